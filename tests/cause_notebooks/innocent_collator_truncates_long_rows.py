"""Rows are longer than the position table, but the collator cuts them. Generating runs past it."""
# innocent: True
# cause: "index-range"

# %%
import random

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader

random.seed(30)
torch.manual_seed(30)
CONTEXT, PAD = 12, 0
melodies = [[random.randint(1, 87) for _ in range(random.randint(5, 40))] for _ in range(96)]


def collate_fn(batch):
    batch = [m[: CONTEXT + 1] for m in batch]
    width = max(map(len, batch))
    return torch.tensor([m + [PAD] * (width - len(m)) for m in batch])


loader = DataLoader(melodies, batch_size=32, shuffle=True, collate_fn=collate_fn)


# %%
class Composer(nn.Module):
    def __init__(self):
        super().__init__()
        self.tok = nn.Embedding(88, 8)
        self.pos = nn.Embedding(CONTEXT, 8)
        self.block = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        self.head = nn.Linear(8, 88)

    def forward(self, notes):
        t = notes.size(1)
        mask = torch.ones(t, t, device=notes.device).triu(1).bool()
        h = self.tok(notes) + self.pos(torch.arange(t, device=notes.device))
        return self.head(self.block(h, src_mask=mask))


composer = Composer().cuda()
opt = torch.optim.AdamW(composer.parameters())

# %% fails
for notes in loader:
    notes = notes.cuda()
    loss = F.cross_entropy(composer(notes[:, :-1]).transpose(1, 2), notes[:, 1:], ignore_index=PAD)
    opt.zero_grad()
    loss.backward()
    opt.step()

tune = torch.tensor([[40] * 10]).cuda()
for _ in range(8):
    tune = torch.cat([tune, composer(tune)[:, -1].argmax(-1, keepdim=True)], 1)
print(tune.tolist())
