"""Counts the rows that break a limit, and all the values, in a fixed amount of memory."""

from __future__ import annotations

import collections
import math
import sys
from dataclasses import dataclass, field
from typing import Any, Iterable, NamedTuple

from .cause_links import Link
from .shadow_trace import Sighting

FIRST_ROWS = 5
UNNAMED = "the dataset"
_BUCKETS = 1024
_BINS = 12
_MOST_BAD_VALUES = 256
_BAD_BINS = 3


class Block(NamedTuple):
    """The numbers of some rows. If the rows differ in length, `ends` has where each one ends."""

    values: Any
    ends: Any = None

    def rows_at(self, positions: Any) -> Any:
        """For positions in the flattened values."""
        if self.ends is not None:
            return sys.modules["torch"].searchsorted(self.ends, positions, right=True)
        return positions // (self.values.numel() // len(self.values))

    def first_of_each_row(self, is_bad: Any) -> tuple[Any, Any]:
        """The rows that hold a bad value, and the position of the first in each."""
        positions = is_bad.flatten().nonzero().flatten()
        rows, counts = self.rows_at(positions).unique_consecutive(return_counts=True)
        return rows, positions[counts.cumsum(0) - counts]


class Tally:
    """Values are counted as they are in the data, so the bounds are moved by the link's offset."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self.low, self.high = (bound - link.offset for bound in link.limit.bounds[:2])
        self._size = self.high - self.low + 1
        self._buckets = min(self._size, _BUCKETS) if link.limit.is_whole else 10
        self._good = sys.modules["torch"].zeros(max(self._buckets, 1), dtype=int)
        self.bad: collections.Counter[float] = collections.Counter()
        self._is_lumped = False
        self.least, self.most = math.inf, -math.inf

    def add(self, values: Any, is_bad: Any) -> None:
        if self._link.limit.kind == "not-finite":
            return
        good = values[(values >= self.low) & (values <= self.high)] - self.low
        if good.numel():
            least, most = good.aminmax()
            self._widen(least.item() + self.low, most.item() + self.low)
            is_whole = self._link.limit.is_whole
            at = good.long() * self._buckets // self._size if is_whole else (good * 10).clamp(max=9)
            self._good += at.long().bincount(minlength=self._buckets)
        if is_bad is not None:
            bad = values[is_bad]
            distinct, counts = bad[bad.isfinite()].unique(return_counts=True)
            if len(distinct):
                self._widen(distinct[0].item(), distinct[-1].item())
                self._count_bad(distinct, counts)

    def merge(self, other: Tally) -> None:
        """Adds a tally that has no bad values."""
        self._good += other._good
        self._widen(other.least, other.most)

    def _widen(self, least: float, most: float) -> None:
        self.least, self.most = min(self.least, least), max(self.most, most)

    def _count_bad(self, distinct: Any, counts: Any) -> None:
        if len(distinct) <= _MOST_BAD_VALUES and len(self.bad) <= _MOST_BAD_VALUES:
            self.bad.update(dict(zip(distinct.tolist(), counts.tolist())))
            return
        self._is_lumped = True
        # So many values share one bin on each side, and only its count matters.
        for side, edge in (
            (distinct < self.low, self.low - 1),
            (distinct > self.high, self.high + 1),
        ):
            self.bad += collections.Counter({edge: int(counts[side].sum())})

    @property
    def values(self) -> list[int]:
        """Every value that has been seen, or none if there are too many to tell apart."""
        if self._size > _BUCKETS or self._is_lumped or not self._link.limit.is_whole:
            return []
        good = (self._good.nonzero().flatten() + self.low).tolist()
        return sorted([*good, *map(int, self.bad)])

    def _bad_bins(self, values: list[float], low: float, high: float) -> list[dict[str, Any]]:
        if len(values) <= _BAD_BINS and (not values or (values[0], values[-1]) == (low, high)):
            return [_bin(value, value, self.bad[value], True) for value in values]
        return [_bin(low, high, sum(self.bad[value] for value in values), True)]

    def bins(self) -> list[dict[str, Any]]:
        if self.least > self.most:
            return []
        step, good = -(-self._buckets // _BINS), []
        for at in range(0, self._buckets, step):
            end = min(at + step, self._buckets)
            low, high = (self.low - (-edge * self._size // self._buckets) for edge in (at, end))
            edges = (low, high - 1) if self._link.limit.is_whole else (at / 10, end / 10)
            good.append(_bin(edges[0], edges[1], int(self._good[at:end].sum()), False))
        below = sorted(value for value in self.bad if value < self.low)
        above = sorted(value for value in self.bad if value > self.high)
        return [
            *self._bad_bins(below, self.least, below[-1] if below else 0),
            *good,
            *self._bad_bins(above, above[0] if above else 0, self.most),
        ]


def _bin(low: float, high: float, count: int, bad: bool) -> dict[str, Any]:
    return {"low": low, "high": high, "count": count, "bad": bad}


@dataclass
class Finding:
    """What is known of one limit against one source of rows."""

    sighting: Sighting
    link: Link | None = None
    tally: Tally | None = None
    rows: list[int] = field(default_factory=list)
    count: int = 0
    # Of the first row: its number in the data, and the number that reached the limit.
    value: float | None = None
    arrived: float | None = None
    # The length of that row, if it is the length that is at fault.
    length: int | None = None
    column: Any = None
    # The object that holds the numbers, where it is known.
    holder: Any = None
    is_counted: bool = False
    # Why this is only likely, as a sentence.
    doubt: str | None = None

    @property
    def is_found(self) -> bool:
        return self.arrived is not None

    def witness(self, sighting: Sighting, value: float | None = None) -> None:
        """Takes the details from a pass in which the limit was broken."""
        self.sighting, self.arrived = sighting, sighting.bad[0].item()
        self.value = self.arrived if value is None else value
        is_length = not self.link or self.link.length_of is not None
        self.length = sighting.positions if is_length else None
        if sighting.after_guess:
            self.doubt = "On the way there, the code reads a result that the check had to make up."

    def doubt_unless_length(self) -> None:
        """For a value that no row can be shown to cause."""
        if not self.length:
            self.rows, self.count = [], 0
            self.doubt = (
                "The step seems to make this value itself, and may have made another when it ran."
            )

    def add(self, rows: Iterable[int], count: int) -> None:
        self.rows = sorted({*self.rows, *rows})[:FIRST_ROWS]
        self.count += count


@dataclass
class Coverage:
    """One source of rows, and how far it has been checked."""

    # A dataset, or the variable that holds the rows.
    data: Any
    total: int
    findings: list[Finding]
    rows: int = 0
    # A name for data that has none among the notebook's variables.
    fallback: str = UNNAMED
    # The loader's own dataset, if that is a Subset of `data`.
    subset: Any = None
    # The loader or the variable through which the step reaches the rows.
    root: Any = None
    # The rows hold texts, or other things that the step has to turn into numbers.
    has_texts: bool = False
    raised: list[int] = field(default_factory=list)
    raised_count: int = 0
    first_error: str = ""
