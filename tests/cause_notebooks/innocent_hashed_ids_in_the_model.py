"""Huge ids are folded into their tables by the model. Its own bucket for a score overflows."""
# innocent: True
# cause: "index-range"
# variable: "impressions"
# checked: 400

# %%
import numpy as np
import pandas as pd
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, Dataset

g = np.random.default_rng(15)
torch.manual_seed(15)
log = pd.DataFrame(
    {
        "request_id": g.integers(10**11, 10**12, 400),
        "device_id": g.integers(0, 2**31, 400),
        "ad_id": g.integers(0, 5_000_000, 400),
        "hour": g.integers(0, 24, 400),
        "click": g.integers(0, 2, 400),
    }
)


# %%
class Impressions(Dataset):
    def __init__(self, frame):
        self.frame = frame.reset_index(drop=True)

    def __len__(self):
        return self.frame.shape[0]

    def __getitem__(self, i):
        return {k: int(v) for k, v in self.frame.iloc[i].items()}


class CTR(nn.Module):
    def __init__(self, buckets=64):
        super().__init__()
        self.buckets = buckets
        self.device_emb = nn.Embedding(buckets, 4)
        self.ad_emb = nn.Embedding(buckets, 4)
        self.hour_emb = nn.Embedding(24, 4)
        self.affinity_emb = nn.Embedding(5, 4)
        self.out = nn.Linear(16, 1)

    def forward(self, batch):
        d = self.device_emb(batch["device_id"] % self.buckets)
        a = self.ad_emb(batch["ad_id"] % self.buckets)
        affinity = self.affinity_emb((d * a).sum(-1).abs().long())
        return self.out(torch.cat([d, a, self.hour_emb(batch["hour"]), affinity], -1))[:, 0]


impressions = Impressions(log)
dl = DataLoader(impressions, 100, shuffle=True)
ctr = CTR().cuda()
opt = torch.optim.Adagrad(ctr.parameters())
crit = nn.BCEWithLogitsLoss()

# %% fails
seen = []
for batch in dl:
    seen += batch["request_id"].tolist()
    batch = {k: v.cuda() for k, v in batch.items()}
    loss = crit(ctr(batch), batch["click"].float())
    loss.backward()
    opt.step()
    opt.zero_grad()
    print(round(loss.item(), 4))
