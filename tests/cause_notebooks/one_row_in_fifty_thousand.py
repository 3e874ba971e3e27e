"""One bad row in 50,000, three embeddings of which two have one size, and a shuffled loader."""
# cause: "index-range"
# kind: ("id", "index")
# variable: "train_ds"
# column: "2"
# value: "200"
# rows: [31337]
# count: 1
# layer: "model.embs[2]"

# %%
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(4)
device = torch.device("cuda")
N = 50_000
cardinalities = [1000, 200, 200]
cats = torch.stack([torch.randint(0, c, (N,)) for c in cardinalities], dim=1)
cats[31337, 2] = 200
conts = torch.randn(N, 4)
price = conts.sum(1) + torch.randn(N)

# %%
train_ds = TensorDataset(cats, conts, price)
train_dl = DataLoader(train_ds, batch_size=2048, shuffle=True)


# %%
class TabularNet(nn.Module):
    def __init__(self, sizes, n_cont):
        super().__init__()
        self.embs = nn.ModuleList([nn.Embedding(n, 4) for n in sizes])
        self.mlp = nn.Sequential(
            nn.Linear(4 * len(sizes) + n_cont, 16), nn.ReLU(), nn.Linear(16, 1)
        )

    def forward(self, x_cat, x_cont):
        parts = [emb(x_cat[:, i]) for i, emb in enumerate(self.embs)]
        return self.mlp(torch.cat([*parts, x_cont], 1)).squeeze(1)


model = TabularNet(cardinalities, 4).to(device)
opt = torch.optim.Adam(model.parameters())

# %% fails
for epoch in range(3):
    total = 0
    for xc, xn, y in train_dl:
        xc, xn, y = xc.to(device), xn.to(device), y.to(device)
        loss = F.mse_loss(model(xc, xn), y)
        opt.zero_grad()
        loss.backward()
        opt.step()
        total += loss.item()
    torch.save(model.state_dict(), f"epoch{epoch}.pt")
