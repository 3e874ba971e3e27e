"""The model has no sigmoid, and its raw scores go to BCELoss."""
# cause: "bce-range"
# kind: "logits"
# rows: []
# fix: ("BCEWithLogitsLoss", "sigmoid")

# %%
import torch
from sklearn.datasets import make_moons
from sklearn.model_selection import train_test_split
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
X, y = make_moons(400, noise=0.1, random_state=42)
X = torch.from_numpy(X).type(torch.float)
y = torch.from_numpy(y).type(torch.float)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
train_dl = torch.utils.data.DataLoader(list(zip(X_train, y_train)), batch_size=32, shuffle=True)


# %%
class MoonModelV1(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer_1 = nn.Linear(in_features=2, out_features=10)
        self.layer_2 = nn.Linear(in_features=10, out_features=1)
        self.relu = nn.ReLU()
        self.sigmoid = nn.Sigmoid()

    def forward(self, x):
        # return self.sigmoid(self.layer_2(self.relu(self.layer_1(x))))
        return self.layer_2(self.relu(self.layer_1(x)))


torch.manual_seed(42)
model_1 = MoonModelV1().to(device)
loss_fn = nn.BCELoss()
optimizer = torch.optim.SGD(params=model_1.parameters(), lr=0.1)

# %% fails
for epoch in range(10):
    model_1.train()
    for xb, yb in train_dl:
        y_pred = model_1(xb.to(device)).squeeze()
        loss = loss_fn(y_pred, yb.to(device))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    if epoch % 5 == 0:
        print(f"Epoch: {epoch} | Loss: {loss:.5f}")
