"""Training succeeds and saves. The test set has a class that training never saw."""
# cause: "class-label"
# kind: "label"
# variable: "test_ds"
# value: "6"
# rows: [17, 58, 71]
# count: 3
# layer: "net.fc2"

# %%
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

DEVICE = "cuda"
torch.manual_seed(5)
X_train, y_train = torch.randn(256, 10), torch.randint(0, 6, (256,))
X_test, y_test = torch.randn(80, 10), torch.randint(0, 6, (80,))
y_test[[17, 58, 71]] = 6
train_ds, test_ds = TensorDataset(X_train, y_train), TensorDataset(X_test, y_test)
train_loader = DataLoader(train_ds, 64, shuffle=True)
test_loader = DataLoader(test_ds, 32)


# %%
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc1 = nn.Linear(10, 24)
        self.drop = nn.Dropout(0.2)
        self.fc2 = nn.Linear(24, len(y_train.unique()))

    def forward(self, x):
        return self.fc2(self.drop(F.relu(self.fc1(x))))


net = Net().to(DEVICE)
criterion = nn.CrossEntropyLoss()
optimizer = torch.optim.SGD(net.parameters(), lr=0.1, momentum=0.9)

# %%
history = []
for epoch in range(2):
    for inputs, labels in train_loader:
        optimizer.zero_grad()
        loss = criterion(net(inputs.to(DEVICE)), labels.to(DEVICE))
        loss.backward()
        optimizer.step()
        history.append(loss.item())
torch.save(net.state_dict(), "final.pt")

# %% fails
net.eval()
test_loss = correct = 0
with torch.no_grad():
    for inputs, labels in test_loader:
        inputs, labels = inputs.to(DEVICE), labels.to(DEVICE)
        outputs = net(inputs)
        test_loss += criterion(outputs, labels).item()
        correct += (outputs.argmax(1) == labels).sum().item()
print(f"accuracy {correct / len(test_ds):.1%}")
