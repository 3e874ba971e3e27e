"""A collator builds offsets and subtracts 1 from the labels, of which two are already 0."""
# cause: "class-label"
# kind: "label"
# variable: "news"
# value: ("-1", "0")
# rows: [44, 45]
# count: 2
# layer: "model.fc"

# %%
import random
from collections import Counter

import torch
from torch import nn
from torch.utils.data import DataLoader

random.seed(33)
torch.manual_seed(33)
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
stock = ["oil", "shares", "win", "cup", "talks", "chip", "rise", "fall", "the", "in"]
news = [
    (random.randint(1, 4), " ".join(random.choices(stock, k=random.randint(3, 15))))
    for _ in range(160)
]
news[44:46] = [(0, "talks in the cup"), (0, "oil talks")]
counter = Counter(word for _, line in news for word in line.split())
vocab = {word: i for i, (word, _) in enumerate(counter.most_common())}


# %%
def collate_batch(batch):
    label_list, text_list, offsets = [], [], [0]
    for _label, _text in batch:
        label_list.append(int(_label) - 1)
        processed_text = torch.tensor([vocab[w] for w in _text.split()], dtype=torch.int64)
        text_list.append(processed_text)
        offsets.append(processed_text.size(0))
    label_list = torch.tensor(label_list, dtype=torch.int64)
    offsets = torch.tensor(offsets[:-1]).cumsum(dim=0)
    return label_list.to(device), torch.cat(text_list).to(device), offsets.to(device)


class TextClassificationModel(nn.Module):
    def __init__(self, vocab_size, embed_dim, num_class):
        super().__init__()
        self.embedding = nn.EmbeddingBag(vocab_size, embed_dim, sparse=False)
        self.fc = nn.Linear(embed_dim, num_class)

    def forward(self, text, offsets):
        return self.fc(self.embedding(text, offsets))


def train(dataloader):
    model.train()
    total_acc, total_count = 0, 0
    for idx, (label, text, offsets) in enumerate(dataloader):
        optimizer.zero_grad()
        predicted_label = model(text, offsets)
        loss = criterion(predicted_label, label)
        loss.backward()
        optimizer.step()
        total_acc += (predicted_label.argmax(1) == label).sum().item()
        total_count += label.size(0)


# %% fails
model = TextClassificationModel(len(vocab), 8, 4).to(device)
criterion = torch.nn.CrossEntropyLoss()
optimizer = torch.optim.SGD(model.parameters(), lr=5)
train_dataloader = DataLoader(news, batch_size=32, shuffle=True, collate_fn=collate_batch)
for epoch in range(1, 11):
    train(train_dataloader)
