"""An unused first model is too small for today's labels. A lookup by rank is off by one."""
# innocent: True
# cause: "index-range"
# variable: "ds"
# checked: 240

# %%
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(29)


def make_model(n_out):
    return nn.Sequential(nn.Embedding(50, 6), nn.Flatten(), nn.Linear(18, n_out)).to("cuda")


def fit(model, loader, cost=None):
    opt = torch.optim.Adam(model.parameters())
    for codes, y in loader:
        logits = model(codes.to("cuda"))
        loss = nn.functional.cross_entropy(logits, y.to("cuda"))
        if cost is not None:
            rank = (logits >= logits.mean() - 10).sum(1)
            loss = loss + cost[rank].mean()
        loss.backward()
        opt.step()
        opt.zero_grad()
        print(f"{loss.item():.3f}", end=" ")


codes = torch.randint(0, 50, (240, 3))
fine = torch.randint(0, 12, (240,))

# %%
# coarse labels first
ds = TensorDataset(codes, fine // 4)
model = make_model(3)
fit(model, DataLoader(ds, 80))

# %%
ds = TensorDataset(codes, fine)
loader = DataLoader(ds, 80, shuffle=True)
model_v2 = make_model(12)

# %% fails
fit(model_v2, loader, cost=torch.linspace(0, 1, 12).to("cuda"))
