"""Checked before the run. Masks hold 255, which the loss ignores and the metric masks."""
# innocent: True
# variable: ("tiles", "train_dl.dataset")
# checked: 24

# %%
import lightning as L
import torch
import torch.nn.functional as F
from torch import nn

L.seed_everything(31)
VOID = 255
tiles = []
for k in range(24):
    mask = torch.randint(0, 5, (6, 6))
    mask[0] = VOID
    tiles.append({"pixels": torch.rand(3, 6, 6), "mask": mask, "tile_id": 41_000 + k})
train_dl = torch.utils.data.DataLoader(tiles, batch_size=12, shuffle=True)


# %%
class LandCover(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Conv2d(3, 5, 3, padding=1)

    def training_step(self, batch, batch_idx):
        logits, mask = self.net(batch["pixels"]), batch["mask"]
        valid = mask != VOID
        truth = F.one_hot(mask.masked_fill(~valid, 0), 5) * valid[..., None]
        self.log("hit", (logits.softmax(1).permute(0, 2, 3, 1) * truth).sum() / valid.sum())
        return F.cross_entropy(logits, mask, ignore_index=VOID)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


lit = LandCover()
trainer = L.Trainer(
    max_epochs=1, logger=False, enable_checkpointing=False, enable_model_summary=False
)

# %% later
trainer.fit(lit, train_dataloaders=train_dl)
