"""Counts the values that reach a limit, in a fixed amount of memory."""

from __future__ import annotations

import collections
import math
import sys
from typing import Any

from .cause_links import Link

_BUCKETS = 1024
_BINS = 12
_MOST_BAD_VALUES = 256
_BAD_BINS = 3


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
