"""Texts are cut to the size of RoBERTa's position table, of which two rows are reserved."""
# cause: "index-range"
# kind: "length"
# variable: "encoded"
# value: "18"
# rows: [37, 52]
# count: 2
# layer: "encoder.embeddings.position_embeddings"

# %%
import random

import torch
from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from torch.utils.data import DataLoader
from tqdm.auto import tqdm
from transformers import (
    DataCollatorWithPadding,
    PreTrainedTokenizerFast,
    RobertaConfig,
    RobertaModel,
)

random.seed(34)
residues = list("ACDEFGHIKLMNPQRSTVWY")
raw_tok = Tokenizer(
    models.WordLevel({t: i for i, t in enumerate(["<s>", "<pad>", "<unk>", *residues])}, "<unk>")
)
raw_tok.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=raw_tok, pad_token="<pad>")
config = RobertaConfig(
    vocab_size=len(tokenizer),
    max_position_embeddings=18,
    hidden_size=8,
    num_hidden_layers=1,
    num_attention_heads=1,
    intermediate_size=8,
)
encoder = RobertaModel(config).to("cuda").eval()

# %%
lengths = [random.randint(4, 15) for _ in range(70)]
lengths[37], lengths[52] = 60, 25
peptides = Dataset.from_dict({"seq": [" ".join(random.choices(residues, k=k)) for k in lengths]})
encoded = peptides.map(
    lambda ex: tokenizer(ex["seq"], truncation=True, max_length=config.max_position_embeddings),
    remove_columns="seq",
)
encoded.set_format("torch")
batches = DataLoader(encoded, batch_size=16, collate_fn=DataCollatorWithPadding(tokenizer))

# %% fails
vectors = []
for batch in tqdm(batches, desc="embedding"):
    batch = {k: v.to("cuda") for k, v in batch.items()}
    with torch.inference_mode():
        hidden = encoder(**batch).last_hidden_state
    vectors.append(hidden[:, 0].cpu().numpy())
