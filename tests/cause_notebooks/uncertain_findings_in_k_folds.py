"""A table of findings marks the uncertain ones -1, and they become targets of BCE in each fold."""
# cause: "bce-range"
# kind: ("probability", "label")
# rows: {"xrays": [70, 71, 133], "findings": [70, 71, 133], "train_subset": [20, 21, 83], "train_part": [20, 21, 83]}  # noqa: E501
# value: ("-1", "-1.0")

# %%
import numpy as np
import pandas as pd
import torch
import torch.nn as nn
from sklearn.model_selection import KFold
from torch.utils.data import DataLoader, Dataset, Subset

np.random.seed(32)
torch.manual_seed(32)
LABELS = ["Atelectasis", "Edema", "Effusion"]
findings = pd.DataFrame(np.random.choice([0, 1, np.nan], (150, 3)), columns=LABELS)
findings.insert(0, "Patient", np.arange(150) + 64_000)
findings.loc[[70, 71, 133], "Edema"] = -1
findings = findings.fillna(0)
embeddings = np.random.randn(150, 12).astype(np.float32)


# %%
class CheXpert(Dataset):
    def __init__(self, df):
        self.df = df

    def __len__(self):
        return len(self.df)

    def __getitem__(self, idx):
        row = self.df.iloc[idx]
        return embeddings[idx], torch.tensor(row[LABELS].to_numpy(dtype="float32"))


def run_fold(fold, train_subset, valid_subset):
    probe = nn.Sequential(nn.Linear(12, len(LABELS)), nn.Sigmoid()).cuda()
    optimizer = torch.optim.AdamW(probe.parameters(), 1e-2)
    for x, y in DataLoader(train_subset, batch_size=20, shuffle=True):
        loss = nn.BCELoss()(probe(x.cuda()), y.cuda())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    with torch.no_grad():
        hits = [(probe(x.cuda()).cpu().round() == y) for x, y in DataLoader(valid_subset, 50)]
    return torch.cat(hits).float().mean().item()


# %% fails
xrays = CheXpert(findings)
results = {}
for fold, (train_idx, valid_idx) in enumerate(KFold(n_splits=3).split(findings)):
    print(f"FOLD {fold}\n" + "-" * 20)
    train_part, valid_part = Subset(xrays, train_idx), Subset(xrays, valid_idx)
    results[fold] = run_fold(fold, train_part, valid_part)
