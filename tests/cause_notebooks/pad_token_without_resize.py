"""A pad token is added to GPT-2's tokenizer, with no resize. Only the collator produces it."""
# cause: "index-range"
# kind: "id"
# value: "30"
# layer: "model.transformer.wte"
# fix: "model.resize_token_embeddings(len(tok))"

# %%
import random

import datasets
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    DataCollatorForLanguageModeling,
    GPT2Config,
    GPT2LMHeadModel,
    PreTrainedTokenizerFast,
    Trainer,
    TrainingArguments,
)

random.seed(1)
vocab = {"<|endoftext|>": 0, **{f"w{i}": i for i in range(1, 30)}}
backend = Tokenizer(models.WordLevel(vocab, unk_token="<|endoftext|>"))
backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tok = PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="<|endoftext|>")
cfg = GPT2Config(
    vocab_size=30, n_positions=32, n_embd=8, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0
)
model = GPT2LMHeadModel(cfg)

# %%
# it complained that there is no pad token
tok.add_special_tokens({"pad_token": "[PAD]"})

# %%
poems = [" ".join(random.choices(list(vocab)[1:], k=random.randint(3, 12))) for _ in range(120)]
raw = datasets.Dataset.from_dict({"text": poems})
tokenized = raw.map(lambda b: tok(b["text"]), batched=True, remove_columns=["text"])
collator = DataCollatorForLanguageModeling(tok, mlm=False)

# %% fails
trainer = Trainer(
    model=model,
    args=TrainingArguments("gpt2-poems", num_train_epochs=1, report_to=[]),
    train_dataset=tokenized,
    data_collator=collator,
)
trainer.train()
trainer.save_model()
