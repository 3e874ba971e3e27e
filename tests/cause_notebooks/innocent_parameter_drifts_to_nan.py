"""A variance drifts below 0, its root is NaN, and BCE asserts. The rows are all fine."""
# innocent: True
# cause: "bce-range"
# variable: "clicks"
# checked: 192

# %%
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(9)
dev = "cuda"
session_id = torch.randint(10**8, 10**9, (192,))
clicks = TensorDataset(torch.randn(192, 5) * 30, torch.randint(0, 2, (192,)).float(), session_id)
loader = DataLoader(clicks, batch_size=64, shuffle=True)


# %%
class Calibrated(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(5, 1)
        self.var = nn.Parameter(torch.tensor([0.65]))

    def forward(self, x):
        return torch.sigmoid(self.linear(x).squeeze(-1) * self.var.sqrt() / 100)


model = Calibrated().to(dev)
bce = nn.BCELoss()
opt = torch.optim.SGD(model.parameters(), lr=0.1)

# %% fails
for epoch in range(6):
    for x, clicked, _ in loader:
        p = model(x.to(dev))
        loss = bce(p, clicked.to(dev)) + model.var.sum()
        opt.zero_grad()
        loss.backward()
        opt.step()
    print(f"epoch {epoch}: {loss.item():.3f}")
    torch.save({"epoch": epoch, "model": model.state_dict()}, "last.ckpt")
