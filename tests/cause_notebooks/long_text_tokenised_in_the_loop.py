"""One text in 2,000 is longer than the position table, and the loop does the tokenising."""
# cause: "index-range"
# kind: "length"
# variable: "texts"
# value: "45"
# rows: [141]
# count: 1
# layer: "model.transformer.wpe"
# fix: "truncation=True"

# %%
import random

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from torch.utils.data import DataLoader
from tqdm.auto import tqdm
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

device = "cuda" if torch.cuda.is_available() else "cpu"
random.seed(2)
lexicon = [f"t{i}" for i in range(60)]
inner = Tokenizer(models.WordLevel({w: i for i, w in enumerate(["<eos>", *lexicon])}, "<eos>"))
inner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=inner, eos_token="<eos>")
tokenizer.pad_token = tokenizer.eos_token

# %%
texts = [" ".join(random.choices(lexicon, k=random.randint(4, 20))) for _ in range(2000)]
texts[141] = " ".join(random.choices(lexicon, k=45))
loader = DataLoader(texts, batch_size=64)

# %%
config = GPT2Config(
    vocab_size=61, n_positions=32, n_embd=8, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0
)
model = GPT2LMHeadModel(config).to(device)
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-4)

# %% fails
model.train()
for step, batch in enumerate(tqdm(loader)):
    enc = tokenizer(list(batch), return_tensors="pt", padding=True).to(device)
    loss = model(**enc, labels=enc["input_ids"]).loss
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    print(step, loss.item())
    if step % 50 == 0:
        torch.save(model.state_dict(), f"step{step}.pt")
