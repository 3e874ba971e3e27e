"""Checked before the run. The cell that shifts the labels was run twice, so one grade is -1."""
# cause: "class-label"
# kind: "label"
# rows: {"wine_ds": "np.flatnonzero(wine.quality < 0).tolist()", "wine": "np.flatnonzero(wine.quality < 0).tolist()"}  # noqa: E501
# value: "-1"
# layer: "model.layers[4]"

# %%
import numpy as np
import pandas as pd
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset, WeightedRandomSampler

np.random.seed(26)
torch.manual_seed(26)
wine = pd.DataFrame(np.random.rand(320, 4), columns=["acidity", "sugar", "pH", "alcohol"])
wine["quality"] = np.random.choice([1, 2, 3, 4], 320, p=[0.04, 0.46, 0.4, 0.1])

# %% twice
wine["quality"] -= 1

# %%
wine_ds = TensorDataset(
    torch.tensor(wine.drop(columns="quality").values, dtype=torch.float32),
    torch.tensor(wine["quality"].values),
)
weights = 1 / wine.quality.map(wine.quality.value_counts())
sampler = WeightedRandomSampler(weights.tolist(), num_samples=len(weights), replacement=True)
train_loader = DataLoader(wine_ds, batch_size=64, sampler=sampler)


class MulticlassClassification(nn.Module):
    def __init__(self, num_feature, num_class):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(num_feature, 16),
            nn.BatchNorm1d(16),
            nn.ReLU(),
            nn.Dropout(0.2),
            nn.Linear(16, num_class),
        )

    def forward(self, x):
        return self.layers(x)


device = torch.device("cuda:0")
model = MulticlassClassification(4, wine.quality.nunique()).to(device)
criterion = nn.CrossEntropyLoss(label_smoothing=0.0)
optimizer = torch.optim.Adam(model.parameters(), lr=7e-4)

# %% later
loss_stats = {"train": []}
print("Begin training.")
for e in range(1, 301):
    train_epoch_loss = 0
    for X_train_batch, y_train_batch in train_loader:
        X_train_batch, y_train_batch = X_train_batch.to(device), y_train_batch.to(device)
        optimizer.zero_grad()
        train_loss = criterion(model(X_train_batch), y_train_batch)
        train_loss.backward()
        optimizer.step()
        train_epoch_loss += train_loss.item()
    loss_stats["train"].append(train_epoch_loss / len(train_loader))
