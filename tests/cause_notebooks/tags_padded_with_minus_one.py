"""Sub-word tags are marked -1, as an older tutorial has it, but the model ignores only -100."""
# cause: "class-label"
# kind: "label"
# variable: "tokenized['train']"
# column: "labels"
# value: "-1"
# rows: [8, 30, 31]
# count: 3
# layer: "model.classifier"
# fix: ("-100", "ignore_index=-1")

# %%
import random

from datasets import Dataset, DatasetDict
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    BertConfig,
    BertForTokenClassification,
    DataCollatorForTokenClassification,
    PreTrainedTokenizerFast,
    Trainer,
    TrainingArguments,
)

random.seed(20)
tag_of = {"anna": 1, "omar": 1, "lives": 0, "in": 0, "near": 0, "oslo": 2, "york": 2}
pieces = ["[PAD]", "[UNK]", *tag_of, "##shire"]
wp = Tokenizer(models.WordPiece({p: i for i, p in enumerate(pieces)}, unk_token="[UNK]"))
wp.pre_tokenizer = pre_tokenizers.Whitespace()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=wp, pad_token="[PAD]", unk_token="[UNK]")

sentences = [random.choices(list(tag_of), k=random.randint(3, 7)) for _ in range(80)]
for n in (8, 30, 31):
    sentences[n].append("yorkshire")
tags = [[tag_of.get(w, 2) for w in s] for s in sentences]
conll = DatasetDict(
    train=Dataset.from_dict({"tokens": sentences[:64], "ner_tags": tags[:64]}),
    validation=Dataset.from_dict({"tokens": sentences[64:], "ner_tags": tags[64:]}),
)


# %%
def tokenize_and_align_labels(examples):
    out = tokenizer(examples["tokens"], is_split_into_words=True)
    out["labels"] = []
    for i, label in enumerate(examples["ner_tags"]):
        previous, label_ids = None, []
        for word_idx in out.word_ids(batch_index=i):
            label_ids.append(-1 if word_idx == previous else label[word_idx])
            previous = word_idx
        out["labels"].append(label_ids)
    return out


tokenized = conll.map(tokenize_and_align_labels, batched=True)

# %%
id2label = {0: "O", 1: "PER", 2: "LOC"}
small = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
model = BertForTokenClassification(BertConfig(vocab_size=len(pieces), id2label=id2label, **small))
trainer = Trainer(
    model=model,
    args=TrainingArguments("ner", eval_strategy="epoch", logging_steps=1, report_to="none"),
    train_dataset=tokenized["train"],
    eval_dataset=tokenized["validation"],
    data_collator=DataCollatorForTokenClassification(tokenizer),
)

# %% fails
trainer.train()
