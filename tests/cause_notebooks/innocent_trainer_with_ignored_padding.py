"""Checked before the run. Prompts and padding are labelled -100, and an id column is dropped."""
# innocent: True
# variable: "sft"
# checked: 24

# %%
import random

from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    DataCollatorForSeq2Seq,
    GPT2Config,
    GPT2LMHeadModel,
    PreTrainedTokenizerFast,
    Trainer,
    TrainingArguments,
)

random.seed(22)
symbols = ["<s>", "+", "=", *map(str, range(40))]
base = Tokenizer(models.WordLevel({s: i for i, s in enumerate(symbols)}, "<s>"))
base.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=base, eos_token="<s>")
model = GPT2LMHeadModel(
    GPT2Config(
        vocab_size=43, n_positions=16, n_embd=8, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0
    )
)
tokenizer.add_special_tokens({"pad_token": "<pad>"})
model.resize_token_embeddings(48, mean_resizing=False)


# %%
def example(n):
    terms = [random.randrange(10) for _ in range(random.randint(2, 4))]
    return {"uid": 880_000 + n, "q": " + ".join(map(str, terms)) + " =", "a": f"{sum(terms)} <s>"}


def encode(row):
    prompt, answer = tokenizer(row["q"]).input_ids, tokenizer(row["a"]).input_ids
    return {"input_ids": prompt + answer, "labels": [-100] * len(prompt) + answer}


sft = Dataset.from_list([example(n) for n in range(24)]).map(encode)
trainer = Trainer(
    model=model,
    args=TrainingArguments("sums", num_train_epochs=1, save_strategy="no", report_to=[]),
    train_dataset=sft,
    data_collator=DataCollatorForSeq2Seq(tokenizer, padding=True),
)

# %% later
trainer.train()
