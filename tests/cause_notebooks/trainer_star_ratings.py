"""Ratings from 1 to 5 go to a Trainer whose model has five classes."""
# cause: "class-label"
# kind: "label"
# variable: "train_ds"
# column: "label"
# value: "5"
# rows: [4, 9, 14, 19, 24]
# count: 40
# layer: "model.classifier"
# fix: "- 1"

# %%
import datasets
import matplotlib.pyplot as plt
import pandas as pd
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    DistilBertConfig,
    DistilBertForSequenceClassification,
    PreTrainedTokenizerFast,
    Trainer,
    TrainingArguments,
)

torch.manual_seed(0)
words = ["awful", "poor", "fine", "good", "superb", "the", "food", "was", "service"]
vocab = {w: i for i, w in enumerate(["[PAD]", "[UNK]", *words])}
core = Tokenizer(models.WordLevel(vocab, unk_token="[UNK]"))
core.pre_tokenizer = pre_tokenizers.Whitespace()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=core, pad_token="[PAD]", unk_token="[UNK]")

# %%
reviews = pd.DataFrame({"review_id": range(90000, 90240), "label": [i % 5 + 1 for i in range(240)]})
reviews["text"] = ["the food was " * (s % 3 + 1) + words[s - 1] for s in reviews.label]
plt.hist(reviews.text.str.len())


# %%
def tokenize(batch):
    return tokenizer(batch["text"], truncation=True, max_length=16)


train_ds = datasets.Dataset.from_pandas(reviews[:200]).map(tokenize, batched=True)
eval_ds = datasets.Dataset.from_pandas(reviews[200:]).map(tokenize, batched=True)

# %%
config = DistilBertConfig(
    vocab_size=len(tokenizer), dim=8, hidden_dim=8, n_layers=1, n_heads=2, num_labels=5
)
model = DistilBertForSequenceClassification(config)
args = TrainingArguments("out", per_device_train_batch_size=32, save_steps=2, report_to=[])
trainer = Trainer(
    model, args, train_dataset=train_ds, eval_dataset=eval_ds, processing_class=tokenizer
)

# %% fails
trainer.train()
