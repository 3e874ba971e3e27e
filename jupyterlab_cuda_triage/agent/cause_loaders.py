"""Reads a loader's rows without its workers or pinned memory, and hands chosen ones to a pass."""

from __future__ import annotations

import itertools
import sys
from dataclasses import dataclass
from typing import Any, Callable, Iterator, Sequence

from .metadata import is_a

PROBE_ROWS = 16
_OF_ALL_ROWS = ("SequentialSampler", "RandomSampler", "SeedableRandomSampler", "DistributedSampler")


class UnreadableError(BaseException):
    """Its text says why a loader cannot be checked. It passes through the user's handlers."""


@dataclass
class Source:
    """Rows are numbered as in `dataset`, which is what is left when every Subset is taken off."""

    dataset: Any
    rows: Sequence[int]
    read: Callable[[list[int]], list[Any]]
    collate: Callable[[list[Any]], Any]
    batch_size: int
    # The loader's own dataset and collator.
    outer: Any = None
    collator: Any = None
    workers: int = 0

    def spread(self, count: int) -> list[int]:
        count = min(count, len(self.rows))
        return [int(self.rows[at * len(self.rows) // count]) for at in range(count)]

    def batch(self, samples: list[Any]) -> Any:
        """Too few samples are repeated, since code may count on the size of a batch."""
        size = max(len(samples), min(self.batch_size, len(self.rows)))
        return self.collate(list(itertools.islice(itertools.cycle(samples), size)))


def _sampled_rows(sampler: Any, size: int) -> tuple[Sequence[int], int]:
    """The rows of an epoch, and how many make a batch. None do if the loader makes no batches."""
    inner, batch_size = sampler, 0
    if type(sampler).__name__ == "BatchSampler":
        inner, batch_size = sampler.sampler, sampler.batch_size
    kind = type(inner).__name__
    if kind == "SequentialSampler" and getattr(sampler, "drop_last", False):
        return range(size - size % batch_size), batch_size
    if kind in _OF_ALL_ROWS:
        return range(size), batch_size
    if kind == "WeightedRandomSampler":
        return inner.weights.nonzero().flatten().numpy(), batch_size
    drawn = list(itertools.islice(inner, size))
    if drawn and isinstance(drawn[0], (list, tuple)):
        drawn, batch_size = [row for batch in drawn for row in batch], len(drawn[0])
    return sorted(set(map(int, drawn))), batch_size


def _unwrapped(dataset: Any, rows: Sequence[int]) -> tuple[Any, Sequence[int]]:
    torch = sys.modules["torch"]
    while type(dataset).__getitem__ is torch.utils.data.Subset.__getitem__:
        indices = torch.as_tensor(dataset.indices, dtype=torch.int64)
        chosen = indices[: len(rows)] if isinstance(rows, range) else indices[list(rows)]
        dataset, rows = dataset.dataset, (chosen % len(dataset.dataset)).unique().numpy()
    return dataset, rows


def source_of(loader: Any) -> Source:
    """`loader` is a DataLoader, or an iterator of one that is under way."""
    is_loader = is_a(loader, "torch.utils.data.DataLoader")
    outer = loader.dataset if is_loader else loader._dataset
    collator = loader.collate_fn if is_loader else loader._collate_fn
    if is_a(outer, "torch.utils.data.IterableDataset"):
        raise UnreadableError("its rows come from a stream, and reading one may use it up")
    rows, batch_size = _sampled_rows(loader._index_sampler, len(outer))
    dataset, rows = _unwrapped(outer, rows)

    def read(numbers: list[int]) -> list[Any]:
        together = getattr(dataset, "__getitems__", None) if batch_size else None
        return list(together(numbers)) if together else [dataset[number] for number in numbers]

    def collate(samples: list[Any]) -> Any:
        return collator(samples if batch_size else samples[0])

    workers = loader.num_workers if is_loader else loader._num_workers
    return Source(dataset, rows, read, collate, batch_size or 1, outer, collator, workers)


class Taps:
    """Makes every loader give one batch in a pass. They are numbered in the order of first use."""

    def __init__(self, torch: Any) -> None:
        self.loaders: list[Any] = []
        self._give: Callable[[int, Any], Any] = lambda *_: None
        self._spent: list[Any] = []
        # How many passes have begun, and how many batches have been given.
        self.passes = self.given = 0
        taps = self

        class OneBatch:
            def __init__(self, loader: Any) -> None:
                self.loader = loader

            def __iter__(self) -> Iterator[Any]:
                return self

            def __next__(self) -> Any:
                return taps._next(self, self.loader)

        data = torch.utils.data
        data.DataLoader.__iter__ = lambda loader: OneBatch(loader)
        data.dataloader._BaseDataLoaderIter.__next__ = lambda each: taps._next(each, each)

    def open(self, give: Callable[[int, Any], Any]) -> None:
        """Before each pass. `give` has a loader's number and the loader, and returns its batch."""
        self.loaders, self._spent, self._give = [], [], give
        self.passes += 1

    def batch_of(self, loader: Any) -> Any:
        self.given += 1
        if not any(loader is known for known in self.loaders):
            self.loaders.append(loader)
        return self._give(list(map(id, self.loaders)).index(id(loader)), loader)

    def _next(self, iterator: Any, loader: Any) -> Any:
        if any(iterator is spent for spent in self._spent):
            raise StopIteration
        self._spent.append(iterator)
        return self.batch_of(loader)
