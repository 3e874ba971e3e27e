"""What the guards add to a training step, and how often they read from the device."""

from __future__ import annotations

import itertools
import statistics
import sys
import time
from typing import Any, Callable

import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.data import DataLoader, TensorDataset

from jupyterlab_cuda_triage.agent import guards

VOCABULARY, BATCH, LENGTH, STEPS = 1000, 16, 64, 20


class Training:
    def __init__(self, width: int, device: str = "cpu") -> None:
        layer = nn.TransformerEncoderLayer(width, 4, 4 * width, batch_first=True)
        self.model = nn.Sequential(
            nn.Embedding(VOCABULARY, width),
            nn.TransformerEncoder(layer, 2),
            nn.Linear(width, VOCABULARY),
        ).to(device)
        self.optimizer = torch.optim.AdamW(self.model.parameters())
        rows = TensorDataset(torch.randint(VOCABULARY, (BATCH * STEPS, LENGTH)))
        self.loader, self.device = DataLoader(rows, BATCH, shuffle=True), device

    def loss(self, ids: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(self.model(ids).flatten(0, 1), ids.flatten())

    def seconds(self, steps: int) -> float:
        start = time.perf_counter()
        for (ids,) in itertools.islice(self.loader, steps):
            self.optimizer.zero_grad()
            loss = self.loss(ids.to(self.device))
            loss.backward()
            self.optimizer.step()
        # Between steps nothing waits for a GPU, so the waits that guards add are counted.
        next(self.model.parameters()).flatten()[0].item()
        return time.perf_counter() - start


class ReadCounter(TorchDispatchMode):
    reads = 0

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.reads += func is torch.ops.aten._local_scalar_dense.default
        return func(*args, **(kwargs or {}))


def _median_ratio(measure: Callable[[], float], pairs: int) -> float:
    ratios = []
    for pair in range(pairs):
        seconds = {}
        for guarded in (True, False) if pair % 2 else (False, True):
            (guards.arm if guarded else guards.disarm)()
            seconds[guarded] = measure()
        ratios.append(seconds[True] / seconds[False])
    return statistics.median(ratios)


def step_ratio(width: int, pairs: int, device: str = "cpu", steps: int = 1) -> float:
    training = Training(width, device)
    return _median_ratio(lambda: training.seconds(steps), pairs)


def reads_per_guarded_call() -> float:
    training = Training(32)
    (ids,) = next(iter(training.loader))
    guards.arm()
    counter = ReadCounter()  # type: ignore[no-untyped-call]
    with counter:
        training.loss(ids)
    # The embedding and the loss.
    return counter.reads / 2


def loading_ratio(pairs: int) -> float:
    """The worst case: rows that cost next to nothing, and no model."""
    loader = DataLoader(TensorDataset(torch.rand(10_000, 8), torch.arange(10_000)), 64)

    def seconds() -> float:
        start = time.perf_counter()
        for _ in loader:
            pass
        return time.perf_counter() - start

    return _median_ratio(seconds, pairs)


def main() -> int:
    torch.set_num_threads(1)
    figures = [
        ("Step time with guards, width 256", step_ratio(256, 60), 1.05),
        ("Step time with guards, width 32", step_ratio(32, 200), 1.25),
        ("Reads per guarded call", reads_per_guarded_call(), 1),
    ]
    for name, value, target in figures:
        print(f"{name}: {value:.3g} (at most {target}){' MISSED' if value > target else ''}")
    print(f"A bare pass of a TensorDataset with guards: {loading_ratio(15):.3g}")
    return int(any(value > target for _, value, target in figures))


if __name__ == "__main__":
    sys.exit(main())
