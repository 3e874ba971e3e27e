"""Each speaker of a dialogue gets a token type, and three dialogues have a third speaker."""
# cause: "index-range"
# kind: ("id", "index")
# variable: "dialogue_ds"
# column: "token_type_ids"
# value: "2"
# rows: [9, 40, 77]
# count: 3
# layer: "model.bert.embeddings.token_type_embeddings"

# %%
import random

import torch
from torch.optim import AdamW
from torch.utils.data import DataLoader, Dataset, RandomSampler
from transformers import BertConfig, BertForSequenceClassification, get_linear_schedule_with_warmup

random.seed(12)
torch.manual_seed(12)
MAX_LEN = 20
device = torch.device("cuda")


def turn(speaker):
    return speaker, [random.randrange(5, 80) for _ in range(random.randint(2, 4))]


dialogues = [[turn(0), turn(1), turn(0)] for _ in range(96)]
for k in (9, 40, 77):
    dialogues[k][2] = turn(2)
emotions = [random.randrange(4) for _ in dialogues]

# %%
encodings = {"input_ids": [], "token_type_ids": [], "attention_mask": []}
for d in dialogues:
    ids, types = [1], [0]
    for speaker, words in d:
        ids += [*words, 2]
        types += [speaker] * (len(words) + 1)
    pad = [0] * (MAX_LEN - len(ids))
    encodings["input_ids"].append(ids + pad)
    encodings["token_type_ids"].append(types + pad)
    encodings["attention_mask"].append([1] * len(ids) + pad)


class EmotionDataset(Dataset):
    def __init__(self, encodings, labels):
        self.encodings = encodings
        self.labels = labels

    def __getitem__(self, idx):
        item = {key: torch.tensor(val[idx]) for key, val in self.encodings.items()}
        item["labels"] = torch.tensor(self.labels[idx])
        return item

    def __len__(self):
        return len(self.labels)


dialogue_ds = EmotionDataset(encodings, emotions)
train_dataloader = DataLoader(dialogue_ds, sampler=RandomSampler(dialogue_ds), batch_size=16)

# %%
model = BertForSequenceClassification(
    BertConfig(
        vocab_size=80,
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=8,
        num_labels=4,
    )
)
model.cuda()
optimizer = AdamW(model.parameters(), lr=2e-5, eps=1e-8)
scheduler = get_linear_schedule_with_warmup(optimizer, 0, len(train_dataloader) * 2)

# %% fails
# %%time
for epoch_i in range(2):
    total_train_loss = 0
    model.train()
    for step, batch in enumerate(train_dataloader):
        if step % 40 == 0 and step != 0:
            print(f"  Batch {step:>5,}  of  {len(train_dataloader):>5,}.")
        b_input_ids = batch["input_ids"].to(device)
        b_segments = batch["token_type_ids"].to(device)
        b_mask = batch["attention_mask"].to(device)
        b_labels = batch["labels"].to(device)
        model.zero_grad()
        result = model(
            b_input_ids, token_type_ids=b_segments, attention_mask=b_mask, labels=b_labels
        )
        total_train_loss += result.loss.item()
        result.loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        scheduler.step()
