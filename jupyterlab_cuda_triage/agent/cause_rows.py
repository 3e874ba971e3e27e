"""Reads a loader's rows in groups, and goes on past those that raise."""

from __future__ import annotations

import contextlib
import time
from typing import Any, Iterator, List, NamedTuple, Sequence, Tuple

from . import cause_isolation
from .cause_fields import fields
from .cause_findings import FIRST_ROWS, Coverage
from .cause_loaders import PROBE_ROWS, Source, UnreadableError
from .shadow import Shadow, describe

_VALUES_AT_ONCE = 2**20
_ROWS_AT_ONCE = 512
_SECONDS_AT_ONCE = 0.2

Rows = List[Tuple[int, Any]]


class Group(NamedTuple):
    rows: list[int]
    samples: list[Any]
    batch: Any


class Reader:
    def __init__(self, source: Source, shadow: Shadow) -> None:
        self.source, self._shadow = source, shadow
        self.coverage = Coverage(source.known_as, len(source.rows), [])
        self._uses_gpu = True
        self._counts_errors = False
        wanted, shadow.tensors.wanted_gpu = shadow.tensors.wanted_gpu, False
        rows = source.spread(min(source.batch_size, PROBE_ROWS))
        began = time.monotonic()
        groups = list(self.groups_of(rows)) or list(self.groups_of(source.spread(4 * PROBE_ROWS)))
        self.seconds_a_row = (time.monotonic() - began) / max(len(rows), 1)
        if not groups:
            raise UnreadableError(f"reading it raises {self.coverage.first_error or 'no rows'}")
        # Rows from all over the dataset, for the passes that pair it with the limits.
        self.probe = max(groups, key=lambda group: len(group.rows))
        self._uses_gpu = shadow.tensors.wanted_gpu
        shadow.tensors.wanted_gpu = wanted
        self._counts_errors, self.coverage.first_error = True, ""

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """The shadow slows each operation, so it is on only for rows that go to the GPU."""
        with cause_isolation.reaching_out(), contextlib.ExitStack() as stack:
            if self._uses_gpu:
                stack.enter_context(self._shadow.active())
            yield

    @property
    def at_once(self) -> int:
        if self.source.batch_size == 1 and len(self._collated(self._some_rows(2))) != 1:
            return 1
        numeric = (each.numbers().numel() for each in fields(self.probe.batch) if each.is_numeric)
        size = _VALUES_AT_ONCE * len(self.probe.rows) // max(sum(numeric), 1)
        in_time = int(_SECONDS_AT_ONCE / max(self.seconds_a_row, 1e-9))
        return max(min(size, _ROWS_AT_ONCE, max(in_time, 64)), self.source.batch_size)

    def _some_rows(self, count: int) -> Rows:
        # Without batches, or with a collator of the user's, more than one row may mean another thing.
        is_default = getattr(self.source.collator, "__name__", "") == "default_collate"
        return self.read(self.source.spread(count)) if is_default else []

    def _note(self, row: int, error: BaseException) -> None:
        coverage = self.coverage
        coverage.first_error = coverage.first_error or describe(error)
        if self._counts_errors and row not in coverage.raised:
            coverage.raised = [*coverage.raised, row][:FIRST_ROWS]
            coverage.raised_count += 1

    def read(self, rows: Sequence[int]) -> Rows:
        numbers = list(map(int, rows))
        try:
            with self.reading():
                return list(zip(numbers, self.source.read(numbers)))
        except (Exception, SystemExit) as error:
            if len(numbers) == 1:
                self._note(numbers[0], error)
                return []
        return [each for number in numbers for each in self.read([number])]

    def _collated(self, read: Rows) -> list[Group]:
        if not read:
            return []
        rows, samples = [row for row, _ in read], [sample for _, sample in read]
        try:
            with self.reading():
                return [Group(rows, samples, self.source.collate(list(samples)))]
        except (Exception, SystemExit) as error:
            if len(read) == 1:
                self._note(rows[0], error)
                return []
        half = len(read) // 2
        return [*self._collated(read[:half]), *self._collated(read[half:])]

    def groups_of(self, rows: Sequence[int]) -> list[Group]:
        return self._collated(self.read(rows))

    def count_errors(self, counts: bool) -> None:
        self._counts_errors = counts
