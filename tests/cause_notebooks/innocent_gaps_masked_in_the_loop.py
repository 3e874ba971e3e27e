"""The loop fills missing readings and masks missing outcomes. Its pooling divides 0 by 0."""
# innocent: True
# cause: "bce-range"
# variable: "icu"
# checked: 120

# %%
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(35)
vitals = torch.randn(120, 6, 3)
vitals[torch.rand_like(vitals) < 0.2] = float("nan")
outcome = torch.randint(0, 2, (120,)).float()
outcome[::7] = -1
stay_id = torch.arange(200_000, 200_120)
icu = TensorDataset(stay_id, vitals, outcome)
loader = DataLoader(icu, batch_size=40, shuffle=True)


# %%
class AttentionPool(nn.Module):
    def __init__(self):
        super().__init__()
        self.enc = nn.Linear(3, 8)
        self.gate = nn.Linear(8, 1)
        self.risk = nn.Linear(8, 1)

    def forward(self, x):
        h = torch.tanh(self.enc(x))
        w = F.relu(self.gate(h) - 0.2)
        return torch.sigmoid(self.risk((w * h).sum(1) / w.sum(1))).flatten()


net = AttentionPool().cuda()
opt = torch.optim.Adam(net.parameters())

# %% fails
for epoch in range(3):
    for _, x, y in loader:
        x, y = torch.nan_to_num(x).cuda(), y.cuda()
        known = y >= 0
        loss = F.binary_cross_entropy(net(x)[known], y[known])
        opt.zero_grad()
        loss.backward()
        opt.step()
    print(epoch, loss.item())
