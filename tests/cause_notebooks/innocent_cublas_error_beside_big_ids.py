"""An Arrow dataset has huge ids that go nowhere. A relative offset is negative, before cuBLAS."""
# innocent: True
# cublas: True
# error: "CUBLAS_STATUS_NOT_INITIALIZED"
# cause: "index-range"
# assertion_seen: False
# variable: ("splits['train']", "train_loader.dataset")
# checked: 160

# %%
import numpy as np
import torch
import torch.nn as nn
from datasets import Dataset
from torch.utils.data import DataLoader

rng = np.random.default_rng(37)
torch.manual_seed(37)
posts = Dataset.from_dict(
    {
        "tweet_id": rng.integers(10**17, 10**18, 200),
        "input_ids": rng.integers(0, 300, (200, 6)).tolist(),
        "label": rng.integers(0, 3, 200),
        "retweets": rng.integers(0, 5000, 200),
    }
)
splits = posts.train_test_split(test_size=0.2, seed=1).with_format("torch")
train_loader = DataLoader(splits["train"], batch_size=32, shuffle=True)


# %%
class RelativeAttention(nn.Module):
    def __init__(self, d=8, max_len=6):
        super().__init__()
        self.words = nn.Embedding(300, d)
        self.rel_bias = nn.Embedding(2 * max_len - 1, 1)
        self.cls = nn.Linear(d, 3)

    def forward(self, input_ids, **unused):
        x = self.words(input_ids)
        pos = torch.arange(x.shape[1], device=x.device)
        bias = self.rel_bias(pos[None, :] - pos[:, None]).squeeze(-1)
        att = (x @ x.transpose(1, 2) + bias).softmax(-1)
        return self.cls((att @ x).mean(1))


model = RelativeAttention().cuda()
optimizer = torch.optim.AdamW(model.parameters())

# %% fails
for batch in train_loader:
    batch = {name: column.cuda() for name, column in batch.items()}
    loss = nn.functional.cross_entropy(model(**batch), batch["label"])
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
