"""Two clips that training never gets to cannot be read. A bad speaker comes before and after."""
# cause: "class-label"
# kind: "label"
# rows: {"clips": [10, 85], "meta": [10, 85]}
# value: "12"
# layer: "asr.to_speaker"
# raised: [60, 61]

# %%
import wave
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, Dataset

rng = np.random.default_rng(25)
torch.manual_seed(25)
root = Path("wavs")
root.mkdir()
meta = pd.DataFrame({"file": [f"{i}.wav" for i in range(90)], "speaker": rng.integers(0, 8, 90)})
meta.loc[[10, 85], "speaker"] = 12
for name in meta.file:
    with wave.open(str(root / name), "wb") as w:
        w.setparams((1, 2, 8000, 0, "NONE", ""))
        w.writeframes(rng.integers(-3000, 3000, 64).astype("<i2").tobytes())
for name in meta.file[60:62]:
    (root / name).write_text("<html>404 Not Found</html>")


# %%
class Clips(Dataset):
    def __init__(self, annotations, folder):
        self.annotations = annotations
        self.folder = folder

    def __len__(self):
        return len(self.annotations)

    def __getitem__(self, index):
        with wave.open(str(self.folder / self.annotations.iloc[index, 0])) as w:
            signal = np.frombuffer(w.readframes(64), "<i2") / 32768
        return torch.tensor(signal).float().unsqueeze(0), self.annotations.iloc[index, 1]


class SpeakerNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(1, 6, 8, stride=4)
        self.to_speaker = nn.Linear(6, 8)

    def forward(self, wav):
        return self.to_speaker(F.gelu(self.conv(wav)).mean(-1))


def train_single_epoch(model, data_loader, loss_fn, optimiser, device):
    for signal, target in data_loader:
        signal, target = signal.to(device), target.to(device)
        loss = loss_fn(model(signal), target)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        print(f"loss: {loss.item()}")


def train(model, data_loader, loss_fn, optimiser, device, epochs):
    for i in range(epochs):
        print(f"Epoch {i + 1}")
        train_single_epoch(model, data_loader, loss_fn, optimiser, device)


# %% fails
clips = Clips(meta, root)
asr = SpeakerNet().to("cuda")
adam = torch.optim.Adam(asr.parameters())
train(asr, DataLoader(clips, batch_size=8), nn.CrossEntropyLoss(), adam, "cuda", 10)
