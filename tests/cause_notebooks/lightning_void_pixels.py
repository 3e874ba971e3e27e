"""Four masks hold 255, and the loss of a Lightning module does not ignore it."""
# cause: "class-label"
# kind: "label"
# variable: "train_set"
# value: "255"
# rows: [7, 19, 33, 52]
# count: 4
# layer: "model.head"
# fix: "ignore_index=255"

# %%
import random

import lightning as L
import numpy as np
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, Dataset

L.seed_everything(3)
images = np.random.randint(0, 256, (60, 12, 12, 3), dtype=np.uint8)
masks = np.random.randint(0, 4, (60, 12, 12), dtype=np.uint8)
masks[[7, 19, 33, 52], 0, :5] = 255


# %%
class RoadScenes(Dataset):
    def __init__(self, images, masks):
        self.images, self.masks = images, masks

    def __len__(self):
        return len(self.images)

    def __getitem__(self, i):
        image, mask = self.images[i], self.masks[i]
        if random.random() < 0.5:
            image, mask = image[:, ::-1].copy(), mask[:, ::-1].copy()
        return torch.from_numpy(image).permute(2, 0, 1) / 255, torch.from_numpy(mask).long()


train_set = RoadScenes(images, masks)
train_loader = DataLoader(train_set, batch_size=8, shuffle=True, pin_memory=True)


# %%
class Segmenter(L.LightningModule):
    def __init__(self, n_classes=4):
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(3, 6, 3, padding=1), nn.BatchNorm2d(6), nn.ReLU())
        self.head = nn.Conv2d(6, n_classes, 1)
        self.criterion = nn.CrossEntropyLoss()

    def forward(self, x):
        return self.head(self.body(x))

    def training_step(self, batch, batch_idx):
        x, y = batch
        loss = self.criterion(self(x), y)
        self.log("train_loss", loss, prog_bar=True)
        return loss

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), 1e-3)


# %% fails
model = Segmenter()
trainer = L.Trainer(max_epochs=2, enable_model_summary=False)
trainer.fit(model, train_loader)
