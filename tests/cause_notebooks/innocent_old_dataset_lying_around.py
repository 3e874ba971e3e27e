"""The first dataset had bad labels and was replaced. Sampling at temperature 0 is what fails."""
# innocent: True
# cause: "bad-probabilities"
# variable: "clean_ds"
# checked: 180

# %%
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(14)
states = torch.randn(200, 8)
actions = torch.randint(0, 4, (200,))
actions[::10] = 99
train_ds = TensorDataset(states, actions)
train_loader = DataLoader(train_ds, batch_size=30, shuffle=True)

# %%
# 99 means that the controller was unplugged, drop those
keep = actions != 99
clean_ds = TensorDataset(states[keep], actions[keep])
loader2 = DataLoader(clean_ds, batch_size=30, shuffle=True)

# %%
policy = nn.Sequential(nn.Linear(8, 32), nn.Tanh(), nn.Linear(32, 4)).cuda()
opt = torch.optim.Adam(policy.parameters(), 3e-4)
EPOCHS = 3

# %% fails
for ep in range(EPOCHS):
    temperature = 1 - ep / (EPOCHS - 1)
    agree = 0
    for s, a in loader2:
        s, a = s.cuda(), a.cuda()
        logits = policy(s)
        loss = F.cross_entropy(logits, a)
        opt.zero_grad()
        loss.backward()
        opt.step()
        sampled = torch.multinomial(F.softmax(logits.detach() / temperature, -1), 1)
        agree += (sampled[:, 0] == a).sum().item()
    print(ep, agree / len(clean_ds))
