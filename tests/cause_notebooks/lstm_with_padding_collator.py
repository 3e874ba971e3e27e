"""A vocabulary counts from 1, so its last word is one past the table of an LSTM."""
# cause: "index-range"
# kind: ("id", "index")
# variable: "train_data"
# value: "40"
# rows: [23, 88]
# count: 2
# layer: "model.embedding"

# %%
import random

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence
from torch.utils.data import DataLoader

random.seed(6)
device = torch.device("cuda:0")
common = [f"word{i}" for i in range(39)]
corpus = [random.choices(common, k=random.randint(3, 8)) for _ in range(150)]
corpus[23].append("zeugma")
corpus[88].insert(1, "zeugma")
stoi = {w: i + 1 for i, w in enumerate([*common, "zeugma"])}
train_data = [([stoi[w] for w in sentence], i % 2) for i, sentence in enumerate(corpus)]


# %%
def collate(batch):
    seqs, labels = zip(*batch)
    lengths = torch.tensor([len(s) for s in seqs])
    return (
        pad_sequence([torch.tensor(s) for s in seqs], batch_first=True),
        lengths,
        torch.tensor(labels),
    )


loader = DataLoader(train_data, batch_size=25, shuffle=True, collate_fn=collate)


# %%
class Sentiment(nn.Module):
    def __init__(self, vocab_size):
        super().__init__()
        self.embedding = nn.Embedding(vocab_size, 8, padding_idx=0)
        self.lstm = nn.LSTM(8, 8, batch_first=True)
        self.out = nn.Linear(8, 2)

    def forward(self, tokens, lengths):
        packed = pack_padded_sequence(
            self.embedding(tokens), lengths, batch_first=True, enforce_sorted=False
        )
        _, (h, _) = self.lstm(packed)
        return self.out(h[-1])


def train_one_epoch(model, loader, optimizer):
    model.train()
    running = 0.0
    for tokens, lengths, labels in loader:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(tokens.to(device), lengths), labels.to(device))
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        running += loss.item()
    return running / len(loader)


# %% fails
model = Sentiment(len(stoi)).to(device)
optimizer = torch.optim.Adam(model.parameters())
for epoch in range(1, 4):
    print(epoch, train_one_epoch(model, loader, optimizer))
