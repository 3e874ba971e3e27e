"""A DataModule cuts a series into windows. Months count from 1, and the table has twelve rows."""
# cause: "index-range"
# kind: ("id", "index")
# variable: ("dm.train_ds", "trainer.datamodule.train_ds")
# value: "12"
# rows: "list(range(328, 359))"
# layer: "forecaster.month_emb"

# %%
import lightning.pytorch as pl
import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset

pl.seed_everything(18)
sales = pd.DataFrame({"date": pd.date_range("2023-01-01", periods=460)})
sales["units"] = np.sin(np.arange(460) / 7) + np.random.randn(460) / 10
sales["dow"] = sales.date.dt.dayofweek
sales["month"] = sales.date.dt.month


# %%
class Windows(Dataset):
    def __init__(self, frame, lookback=6):
        self.frame, self.lookback = frame, lookback

    def __len__(self):
        return len(self.frame) - self.lookback

    def __getitem__(self, i):
        past = self.frame.units.values[i : i + self.lookback].astype("float32")
        day = self.frame.iloc[i + self.lookback]
        return past, int(day.dow), int(day.month), np.float32(day.units)


class SalesData(pl.LightningDataModule):
    def __init__(self, frame, batch_size=64):
        super().__init__()
        self.frame, self.batch_size = frame, batch_size

    def setup(self, stage=None):
        self.train_ds = Windows(self.frame[:400])
        self.val_ds = Windows(self.frame[400:])

    def train_dataloader(self):
        return DataLoader(self.train_ds, batch_size=self.batch_size, shuffle=True)

    def val_dataloader(self):
        return DataLoader(self.val_ds, batch_size=self.batch_size)


# %%
class Forecaster(pl.LightningModule):
    def __init__(self, hidden=8, lr=1e-3):
        super().__init__()
        self.save_hyperparameters()
        self.gru = nn.GRU(1, hidden, batch_first=True)
        self.dow_emb = nn.Embedding(7, hidden)
        self.month_emb = nn.Embedding(12, hidden)
        self.proj = nn.Linear(hidden, 1)

    def _step(self, batch, stage):
        past, dow, month, target = batch
        _, h = self.gru(past.unsqueeze(-1))
        guess = self.proj(h[0] + self.dow_emb(dow) + self.month_emb(month)).squeeze(-1)
        loss = F.l1_loss(guess, target)
        self.log(f"{stage}_mae", loss, prog_bar=True)
        return loss

    def training_step(self, batch, _):
        return self._step(batch, "train")

    def validation_step(self, batch, _):
        self._step(batch, "val")

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters(), lr=self.hparams.lr)


# %%
dm = SalesData(sales)
forecaster = Forecaster()
trainer = pl.Trainer(accelerator="gpu", devices=1, max_epochs=2, logger=False)

# %% fails
trainer.fit(forecaster, datamodule=dm)
