"""Tumour masks are labelled 0, 1, 2 and 4, and a Dice loss makes four one-hot planes of them."""
# cause: "index-range"
# kind: ("label", "index")
# variable: "scans"
# column: "mask"
# value: "4"
# rows: [5, 6, 21]
# count: 3

# %%
import os
from glob import glob

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
from tqdm import tqdm


class CFG:
    n_classes = 4
    bs = 4
    lr = 1e-3
    device = "cuda"


np.random.seed(19)
torch.manual_seed(19)
os.makedirs("slices")
for k in range(28):
    seg = np.random.randint(0, 3, (8, 8)).astype("uint8")
    if k in (5, 6, 21):
        seg[3:5, 3:5] = 4
    np.savez(f"slices/{k:03}.npz", flair=np.random.rand(8, 8), seg=seg)


# %%
class Brats(torch.utils.data.Dataset):
    def __init__(self, paths):
        self.paths = paths

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, k):
        with np.load(self.paths[k]) as f:
            image, mask = torch.tensor(f["flair"]).float()[None], torch.tensor(f["seg"])
        return {"id": os.path.basename(self.paths[k]), "image": image, "mask": mask}


class DiceLoss(nn.Module):
    def forward(self, logits, target, eps=1e-6):
        probs = logits.softmax(1)
        onehot = F.one_hot(target.long(), CFG.n_classes).permute(0, 3, 1, 2).float()
        inter = (probs * onehot).sum((0, 2, 3))
        return 1 - (2 * inter / (probs.sum((0, 2, 3)) + onehot.sum((0, 2, 3)) + eps)).mean()


# %%
class Engine:
    def __init__(self, net, dataset):
        self.net = net.to(CFG.device)
        self.criterion = DiceLoss()
        self.optimizer = torch.optim.Adam(self.net.parameters(), CFG.lr)
        self.loader = torch.utils.data.DataLoader(dataset, CFG.bs, shuffle=True)
        self.history = []

    def _step(self, sample):
        images, masks = sample["image"].to(CFG.device), sample["mask"].to(CFG.device)
        return self.criterion(self.net(images), masks)

    def run(self, epochs):
        for self.epoch in range(epochs):
            for sample in tqdm(self.loader):
                loss = self._step(sample)
                loss.backward()
                self.optimizer.step()
                self.optimizer.zero_grad()
                self.history.append(loss.item())


# %% fails
scans = Brats(sorted(glob("slices/*.npz")))
unet = nn.Sequential(nn.Conv2d(1, 4, 3, padding=1), nn.ReLU(), nn.Conv2d(4, CFG.n_classes, 1))
engine = Engine(unet, scans)
engine.run(3)
