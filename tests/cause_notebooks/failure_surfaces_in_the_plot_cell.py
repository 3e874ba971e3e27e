"""Nothing in the loop waits for the GPU, so the cell that plots is the one that fails."""
# cause: "class-label"
# kind: "label"
# variable: "letters"
# value: "26"
# rows: [25, 51, 77, 103, 129]
# count: 8
# layer: "cnn.classifier[1]"
# fix: "- 1"

# %%
from collections import OrderedDict

import matplotlib.pyplot as plt
import torch
from torch import nn, optim

torch.manual_seed(24)


class EMNISTLetters(torch.utils.data.Dataset):
    def __init__(self, n, transform=None):
        self.data = torch.randint(0, 256, (n, 8, 8), dtype=torch.uint8)
        self.targets = torch.arange(n) % 26 + 1
        self.transform = transform

    def __getitem__(self, index):
        img, target = self.data[index], int(self.targets[index])
        if self.transform is not None:
            img = self.transform(img)
        return img, target

    def __len__(self):
        return len(self.data)


letters = EMNISTLetters(208, transform=lambda im: (im[None] / 255 - 0.17) / 0.33)
trainloader = torch.utils.data.DataLoader(letters, batch_size=52, shuffle=True, num_workers=1)

# %%
cnn = nn.Sequential(
    OrderedDict(
        features=nn.Sequential(nn.Conv2d(1, 4, 3), nn.ReLU(), nn.MaxPool2d(2)),
        classifier=nn.Sequential(nn.Flatten(), nn.Linear(36, 26), nn.LogSoftmax(dim=1)),
    )
).cuda()
criterion = nn.NLLLoss()
optimizer = optim.SGD(cnn.parameters(), lr=0.01)

# %%
images, labels = next(iter(trainloader))
images, labels = images.cuda(), labels.cuda()
curve = []
# can it overfit one batch?
for step in range(5):
    optimizer.zero_grad()
    loss = criterion(cnn(images), labels)
    loss.backward()
    optimizer.step()
    curve.append(loss.detach())

# %%
title = f"{len(curve)} steps, lr {optimizer.param_groups[0]['lr']}"

# %% fails
plt.plot(torch.stack(curve).cpu())
plt.title(title)
