"""Batches are sliced from NumPy arrays, in which -1 stands for an unlabelled row."""
# cause: "class-label"
# kind: "label"
# variable: "y"
# value: "-1"
# rows: [130, 131, 402]
# count: 3
# layer: "clf[2]"

# %%
import numpy as np
import torch
import torch.nn as nn

rng = np.random.default_rng(7)
X = rng.normal(size=(500, 12)).astype("float32")
y = rng.integers(0, 3, 500)
y[[130, 131, 402]] = -1
patient_ids = rng.integers(10**6, 10**7, 500)

# %%
clf = nn.Sequential(nn.Linear(12, 16), nn.Tanh(), nn.Linear(16, 3)).cuda()
opt = torch.optim.RMSprop(clf.parameters())
loss_fn = nn.CrossEntropyLoss()
bs = 50

# %% fails
for ep in range(5):
    for i in range(0, len(X), bs):
        xb = torch.from_numpy(X[i : i + bs]).cuda()
        yb = torch.tensor(y[i : i + bs], dtype=torch.long).cuda()
        loss = loss_fn(clf(xb), yb)
        opt.zero_grad()
        loss.backward()
        opt.step()
    print(ep, float(loss.detach()))
