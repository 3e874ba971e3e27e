"""The loop shifts labels 1 to 5 down. What fails is an index that the model computes."""
# innocent: True
# cause: "index-range"
# variable: "ds"
# checked: 300

# %%
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(8)
features, stars = torch.randn(300, 6), torch.randint(1, 6, (300,))
order_ids = torch.arange(300) + 7_000_000
ds = TensorDataset(order_ids, features, stars)
dl = DataLoader(ds, batch_size=50, shuffle=True)


# %%
class Quantised(nn.Module):
    def __init__(self):
        super().__init__()
        self.score = nn.Linear(6, 1)
        self.codebook = nn.Embedding(8, 6)
        self.head = nn.Linear(6, 5)

    def forward(self, x):
        code = (torch.sigmoid(self.score(x) * 10) * 8).round().long().squeeze(1)
        return self.head(x + self.codebook(code))


model = Quantised().cuda()
opt = torch.optim.Adam(model.parameters())

# %% fails
for order_id, x, y in dl:
    y = (y - 1).cuda()
    loss = F.cross_entropy(model(x.cuda()), y)
    opt.zero_grad()
    loss.backward()
    opt.step()
    print(loss.item())
