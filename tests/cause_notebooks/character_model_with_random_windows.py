"""A character model draws random windows from one long tensor. Its vocabulary size is stale."""
# cause: "index-range"
# kind: ("id", "index", "label")
# rows: {"train_data": [700, 1301], "data": [700, 1301]}
# value: "27"
# layer: ("m.token_embedding_table", "m.lm_head")

# %%
import random
import string

import torch
import torch.nn as nn
from torch.nn import functional as F

random.seed(27)
torch.manual_seed(1337)
batch_size, block_size, n_embd = 32, 16, 8
device = "cuda" if torch.cuda.is_available() else "cpu"
text = "".join(random.choices(string.ascii_lowercase + " ", k=2000))
vocab_size = len(set(text))

# %%
# use the version with the accents
text = text[:700] + "é" + text[701:1301] + "é" + text[1302:]
stoi = {ch: i for i, ch in enumerate(sorted(set(text)))}
data = torch.tensor([stoi[c] for c in text], dtype=torch.long)
n = int(0.9 * len(data))
train_data, val_data = data[:n], data[n:]


def get_batch(split):
    data = train_data if split == "train" else val_data
    ix = torch.randint(len(data) - block_size, (batch_size,))
    x = torch.stack([data[i : i + block_size] for i in ix])
    y = torch.stack([data[i + 1 : i + block_size + 1] for i in ix])
    return x.to(device), y.to(device)


# %%
class BigramLanguageModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.token_embedding_table = nn.Embedding(vocab_size, n_embd)
        self.position_embedding_table = nn.Embedding(block_size, n_embd)
        self.lm_head = nn.Linear(n_embd, vocab_size)

    def forward(self, idx, targets=None):
        B, T = idx.shape
        x = self.token_embedding_table(idx)
        x = x + self.position_embedding_table(torch.arange(T, device=device))
        logits = self.lm_head(x)
        if targets is None:
            return logits, None
        return logits, F.cross_entropy(logits.view(B * T, -1), targets.view(B * T))


m = BigramLanguageModel().to(device)
optimizer = torch.optim.AdamW(m.parameters(), lr=1e-3)

# %% fails
# %%time
for steps in range(500):
    xb, yb = get_batch("train")
    logits, loss = m(xb, yb)
    optimizer.zero_grad(set_to_none=True)
    loss.backward()
    optimizer.step()
    if steps % 5 == 0:
        print(f"step {steps}: train loss {loss.item():.4f}")
