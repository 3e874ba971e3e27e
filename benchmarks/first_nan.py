"""What tracing NaNs adds to a training step of transformers' GPT-2, on one core."""

from __future__ import annotations

import statistics
import time

import torch
import transformers

from jupyterlab_cuda_triage.agent import first_nan, guards

VOCABULARY, BATCH, LENGTH, ROUNDS = 1000, 8, 64, 9


def slowdown(width: int) -> str:
    sizes = {"n_embd": width, "n_layer": 4, "n_head": 4, "vocab_size": VOCABULARY}
    config = transformers.AutoConfig.for_model("gpt2", bos_token_id=0, eos_token_id=0, **sizes)
    model = transformers.AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    optimizer = torch.optim.AdamW(model.parameters())
    ids = torch.randint(VOCABULARY, (BATCH, LENGTH))

    def step_seconds() -> float:
        start = time.process_time()
        optimizer.zero_grad()
        model(ids, labels=ids).loss.backward()
        optimizer.step()
        return time.process_time() - start

    plain, traced = [], []
    for _ in range(ROUNDS):
        plain.append(step_seconds())
        guards.arm()
        first_nan.arm()
        traced.append(step_seconds())
        guards.disarm()
    before, after = statistics.median(plain), statistics.median(traced)
    times = f"{before * 1000:.0f} ms, traced {after * 1000:.0f} ms"
    return f"Width {width}: {times}, {after / before:.2f}x"


if __name__ == "__main__":
    torch.set_num_threads(1)
    for width in (32, 256):
        print(slowdown(width))
