"""Ages past the table are clamped, and sparse codes are mapped. A diffusion step is one too far."""
# innocent: True
# cause: "index-range"
# variable: "people"
# checked: 256

# %%
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(36)
device = "cuda"
T = 20
age = torch.randint(0, 90, (256,))
age[[4, 100]] = torch.tensor([999, -1])
region = torch.tensor([11, 24, 75, 93])[torch.randint(4, (256,))]
people = TensorDataset(torch.randn(256, 4), age, region)
dl = DataLoader(people, 64, shuffle=True)

code_to_index = torch.zeros(100, dtype=torch.long)
code_to_index[region.unique()] = torch.arange(4)
alphas_cumprod = torch.cumprod(1 - torch.linspace(1e-4, 0.2, T), 0).to(device)


# %%
class Denoiser(nn.Module):
    def __init__(self):
        super().__init__()
        self.age_emb = nn.Embedding(90, 4)
        self.region_emb = nn.Embedding(4, 4)
        self.net = nn.Sequential(nn.Linear(5, 16), nn.SiLU(), nn.Linear(16, 4))

    def forward(self, x, t, age, region):
        x = x + self.age_emb(age.clamp(0, 89)) + self.region_emb(region)
        return self.net(torch.cat([x, t[:, None] / T], 1))


def extract(a, t):
    return a.gather(-1, t).reshape(-1, 1)


eps_model = Denoiser().to(device)
opt = torch.optim.Adam(eps_model.parameters(), 1e-3)

# %% fails
for step, (x0, a, r) in enumerate(dl):
    x0, a, r = x0.to(device), a.to(device), code_to_index[r].to(device)
    t = torch.randint(1, T + 1, (len(x0),), device=device)
    noise = torch.randn_like(x0)
    ab = extract(alphas_cumprod, t)
    loss = F.mse_loss(eps_model(ab.sqrt() * x0 + (1 - ab).sqrt() * noise, t, a, r), noise)
    opt.zero_grad()
    loss.backward()
    opt.step()
    print("Loss:", loss.item())
