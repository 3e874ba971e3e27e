"""Three ages are missing. The scaler passes NaN on, and the sigmoid passes it to BCE."""
# cause: "bce-range"
# kind: "not-finite"
# rows: {"train_data": [31, 32, 150], "X_train": [31, 32, 150]}
# value: ("nan", "NaN")

# %%
import numpy as np
import pandas as pd
import torch
import torch.nn as nn
from sklearn.preprocessing import StandardScaler
from torch.utils.data import DataLoader, Dataset

rs = np.random.RandomState(1912)
df = pd.DataFrame(
    {
        "PassengerId": np.arange(1, 301),
        "Pclass": rs.randint(1, 4, 300),
        "Sex": rs.choice(["male", "female"], 300),
        "Age": rs.uniform(1, 70, 300).round(),
        "Fare": rs.exponential(30, 300),
        "Cabin": rs.choice(["C85", None], 300),
        "Survived": rs.randint(0, 2, 300),
    }
)
df.loc[[31, 32, 150], "Age"] = np.nan
df.describe()

# %%
df["Sex"] = df["Sex"].map({"male": 0, "female": 1})
cols = ["Pclass", "Sex", "Age", "Fare"]
scaler = StandardScaler()
X_train = scaler.fit_transform(df[cols][:240])
X_test = scaler.transform(df[cols][240:])
y_train, y_test = df.Survived.values[:240], df.Survived.values[240:]


# %%
class TrainData(Dataset):
    def __init__(self, X_data, y_data):
        self.X_data = X_data
        self.y_data = y_data

    def __getitem__(self, index):
        return self.X_data[index], self.y_data[index]

    def __len__(self):
        return len(self.X_data)


train_data = TrainData(torch.FloatTensor(X_train), torch.FloatTensor(y_train.copy()))
train_loader = DataLoader(dataset=train_data, batch_size=32, shuffle=True, drop_last=False)
net = nn.Sequential(
    nn.Linear(4, 16), nn.ReLU(), nn.BatchNorm1d(16), nn.Dropout(0.1), nn.Linear(16, 1), nn.Sigmoid()
).to("cuda")
criterion = nn.BCELoss()
optimizer = torch.optim.Adam(net.parameters(), lr=0.001)


def binary_acc(y_pred, y_true):
    return (torch.round(y_pred) == y_true).sum().float() / y_true.shape[0]


# %% fails
net.train()
for e in range(1, 6):
    epoch_loss = epoch_acc = 0
    for X_batch, y_batch in train_loader:
        X_batch, y_batch = X_batch.to("cuda"), y_batch.to("cuda")
        optimizer.zero_grad()
        y_pred = net(X_batch)
        loss = criterion(y_pred, y_batch.unsqueeze(1))
        acc = binary_acc(y_pred, y_batch.unsqueeze(1))
        loss.backward()
        optimizer.step()
        epoch_loss += loss.item()
        epoch_acc += acc.item()
