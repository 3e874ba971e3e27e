"""What Find the cause takes to check a million rows, beside one bare pass of their DataLoader."""

from __future__ import annotations

import contextlib
import os
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, Iterator, NamedTuple

import psutil

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

from cause_kernel import Cell, ForkServer

ROWS = int(os.environ.get("ROWS", "1000000"))
ROUNDS = int(os.environ.get("ROUNDS", "3"))
MEMORY_TARGET = 1.25
PATIENCE_SECONDS = 600

COLUMNS = """
import numpy as np
import torch
import torch.nn as nn
from torch.utils.data import DataLoader, Dataset, TensorDataset

rng = np.random.default_rng(0)
item, label = rng.integers(0, 500, {rows}), rng.integers(0, 5, {rows})
price = rng.random({rows}, dtype=np.float32)
item[{planted}] = 500
"""
TENSOR = "ds = TensorDataset(*map(torch.from_numpy, (item, price, label)))"
FRAME = """
import pandas as pd

class Orders(Dataset):
    def __init__(self, df):
        self.df = df

    def __len__(self):
        return len(self.df)

    def __getitem__(self, i):
        row = self.df.iloc[i]
        return (
            torch.tensor(row["item"], dtype=torch.long),
            torch.tensor(row["price"], dtype=torch.float32),
            torch.tensor(row["label"], dtype=torch.long),
        )

ds = Orders(pd.DataFrame({"item": item, "price": price, "label": label}))
"""
ARROW = """
import datasets

ds = datasets.Dataset.from_dict({"item": item, "price": price, "label": label}).with_format("torch")
"""
# Its rows exist only once they are decoded, so there is no column to look at instead.
OTHER = """
import struct

class Records(Dataset):
    def __init__(self, packed):
        self.packed = packed

    def __len__(self):
        return len(self.packed) // 12

    def __getitem__(self, i):
        item, price, label = struct.unpack_from("<ifi", self.packed, 12 * i)
        return torch.tensor(item), torch.tensor(price), torch.tensor(label)

ds = Records(np.rec.fromarrays([item, price, label], formats="<i4,<f4,<i4").tobytes())
"""
MODEL = """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.items = nn.Embedding(500, 8)
        self.head = nn.Linear(9, 5)

    def forward(self, item, price):
        return self.head(torch.cat([self.items(item), price[:, None]], 1))

del item, price, label
loader = DataLoader(ds, batch_size=256)
model = Net().cuda()
optimizer = torch.optim.Adam(model.parameters())
"""
LOOP = """
for {batch} in loader:
    loss = nn.functional.cross_entropy(model({0}.cuda(), {1}.cuda()), {2}.cuda())
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(loss.item())
"""
OVER_TUPLES = LOOP.format("item", "price", "label", batch="item, price, label")
OVER_DICTS = LOOP.format('batch["item"]', 'batch["price"]', 'batch["label"]', batch="batch")


class Source(NamedTuple):
    title: str
    data: str
    loop: str
    target: float
    # Memory is compared at this many rows and at ten times as many.
    memory_rows: int


SOURCES = {
    "tensor": Source("a tensor", TENSOR, OVER_TUPLES, 0.1, ROWS),
    "frame": Source("a DataFrame", FRAME, OVER_TUPLES, 0.1, ROWS),
    "arrow": Source("an Arrow column", ARROW, OVER_DICTS, 0.1, ROWS),
    "other": Source("any other Dataset", OTHER, OVER_TUPLES, 1.5, ROWS // 10),
}


class NotFoundError(Exception):
    """The search's answer is wrong, so its time means nothing."""


def planted(rows: int) -> list[int]:
    """The first makes the loop fail at once. Only a whole sweep finds the others."""
    return [3, rows * 5 // 8 + 1, rows - 2]


@contextlib.contextmanager
def broken_kernel(server: Any, source: Source, rows: int) -> Iterator[Any]:
    cells = [COLUMNS.format(rows=rows, planted=planted(rows)), source.data, MODEL, source.loop]
    with tempfile.TemporaryDirectory() as folder, server.kernel(folder) as kernel:
        failure = kernel.run_notebook([Cell(cell.strip(), "") for cell in cells])
        assert failure, "the loop did not fail"
        assert failure["cause"] == "index-range", kernel.traceback
        # The simulated GPU slows every operation on the CPU, which would flatter the ratios.
        kernel.evaluate("bool(torch.utils._python_dispatch._pop_mode())")
        yield kernel


def search_seconds(kernel: Any, rows: int) -> float:
    began = time.perf_counter()
    search = kernel.begin()
    while search["state"] == "running":
        late = time.perf_counter() - began > PATIENCE_SECONDS
        search = kernel.call("cause.stop" if late else "cause.poll")
    seconds = time.perf_counter() - began
    found = [(each["rows"], each["layer"], each["total"]) for each in search["culprits"]]
    if search["state"] != "done" or found[:1] != [(planted(rows), "model.items", rows)]:
        raise NotFoundError(f"rows {planted(rows)} were not named in {search}")
    return seconds


def pass_seconds(kernel: Any) -> float:
    began = time.perf_counter()
    kernel.evaluate("sum(1 for _ in loader)")
    return time.perf_counter() - began


def time_ratio(server: Any, source: Source) -> float:
    ratios = []
    with broken_kernel(server, source, ROWS) as kernel:
        for _ in range(ROUNDS):
            search, bare = search_seconds(kernel, ROWS), pass_seconds(kernel)
            print(f"Search {search:.2f} s, bare pass {bare:.2f} s", flush=True)
            ratios.append(search / bare)
    return statistics.median(ratios)


def peak_bytes(server: Any, source: Source, rows: int) -> int:
    """The most memory that the kernel's children shared with no other process.

    Sampling slows the search, so these searches are not the timed ones. It can miss a brief peak,
    so the result is the highest of all rounds.
    """
    samples = [0]
    finished = threading.Event()

    def watch(process: psutil.Process) -> None:
        while not finished.wait(0.001):
            with contextlib.suppress(psutil.Error):
                children = process.children(recursive=True)
                samples.append(sum(child.memory_full_info().uss for child in children))

    with broken_kernel(server, source, rows) as kernel:
        watcher = threading.Thread(target=watch, args=(psutil.Process(kernel.pid()),))
        watcher.start()
        try:
            for _ in range(ROUNDS):
                search_seconds(kernel, rows)
        finally:
            finished.set()
            watcher.join()
    assert max(samples), "the search had no process of its own to measure"
    print(f"Peak at {rows:,} rows {max(samples) / 1e6:.1f} MB", flush=True)
    return max(samples)


def memory_ratio(server: Any, source: Source) -> float:
    few, many = (peak_bytes(server, source, source.memory_rows * times) for times in (1, 10))
    return many / few


def main() -> int:
    missed = False
    with ForkServer() as server:
        for source in (SOURCES[key] for key in sys.argv[1:] or SOURCES):
            for name, measure, target in (
                (f"Time for {ROWS:,} rows in {source.title}", time_ratio, source.target),
                (f"Memory at ten times the rows in {source.title}", memory_ratio, MEMORY_TARGET),
            ):
                try:
                    value = measure(server, source)
                except NotFoundError as error:
                    missed = True
                    print(f"{name}: MISSED, {error}", flush=True)
                    continue
                missed |= value > target
                verdict = " MISSED" if value > target else ""
                print(f"{name}: {value:.3g} (at most {target}){verdict}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
