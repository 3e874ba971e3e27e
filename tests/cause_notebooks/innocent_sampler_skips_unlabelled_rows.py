"""Unlabelled rows hold -1, but the sampler never draws them. A tally of guesses is too small."""
# innocent: True
# cause: "index-range"

# %%
import numpy as np
import torch
import torch.nn as nn
from sklearn.datasets import load_iris
from torch.utils.data import DataLoader, SubsetRandomSampler, TensorDataset

torch.manual_seed(23)
iris = load_iris()
target = iris.target.copy()
target[np.random.RandomState(23).rand(150) < 0.4] = -1
flowers = TensorDataset(torch.tensor(iris.data).float(), torch.tensor(target))
labelled_idx = np.flatnonzero(target != -1)
labelled_loader = DataLoader(flowers, batch_size=16, sampler=SubsetRandomSampler(labelled_idx))

# %%
mlp = nn.Sequential(nn.Linear(4, 10), nn.ReLU(), nn.Linear(10, 3)).to("cuda")
nn.init.constant_(mlp[2].bias[2:], 9.0)
ce = nn.CrossEntropyLoss()
sgd = torch.optim.SGD(mlp.parameters(), 0.05)

# %% fails
predicted = torch.zeros(2, device="cuda")
for epoch in range(3):
    for x, y in labelled_loader:
        out = mlp(x.to("cuda"))
        loss = ce(out, y.to("cuda"))
        sgd.zero_grad()
        loss.backward()
        sgd.step()
        predicted.scatter_add_(0, out.argmax(1), torch.ones(len(x), device="cuda"))
    print(epoch, predicted.tolist())
