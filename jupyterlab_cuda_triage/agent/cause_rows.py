"""Reads a loader's rows in groups, and goes on past those that raise."""

from __future__ import annotations

import contextlib
import functools
import time
from typing import Any, Iterator, List, NamedTuple, Sequence, Tuple

from . import cause_writes
from .cause_fields import Field, fields, follow
from .cause_findings import FIRST_ROWS, Coverage
from .cause_loaders import PROBE_ROWS, Source, UnreadableError
from .shadow import Shadow, describe
from .shadow_random import random_state

_VALUES_AT_ONCE = 2**20
_ROWS_AT_ONCE = 512
_SECONDS_AT_ONCE = 0.2

Rows = List[Tuple[int, Any]]


class Group(NamedTuple):
    rows: list[int]
    samples: list[Any]
    batch: Any

    def pick(self, rows: Sequence[int]) -> Rows:
        """A dataset that draws random numbers would give other samples if it were read again."""
        wanted = set(rows)
        return [each for each in zip(self.rows, self.samples) if each[0] in wanted]


class Reader:
    def __init__(self, source: Source, shadow: Shadow) -> None:
        self.source, self._shadow = source, shadow
        self.coverage = Coverage(source.dataset, len(source.rows), [])
        self._uses_gpu = self.counts_errors = True
        self._last_error, self._changes = "", 0
        self._layouts: dict[tuple[Any, ...], bool] = {}
        shadow.tensors.wanted_gpu = False
        rows = source.spread(min(source.batch_size, PROBE_ROWS))
        began = time.monotonic()
        groups = self._try(rows) or self._try(source.spread(4 * PROBE_ROWS))
        self.seconds_a_row = (time.monotonic() - began) / max(len(rows), 1)
        if not groups:
            raise UnreadableError(f"its rows raise {self._last_error}" if rows else "it is empty")
        # Rows from all over the dataset, for the passes that pair it with the limits.
        self.probe = max(groups, key=lambda group: len(group.rows))
        self._uses_gpu = shadow.tensors.wanted_gpu

    def change_probe(self) -> None:
        """To one other row, for a step that skips a batch with a bad row in it."""
        row = self.source.rows[(self._changes * 7919 + 1) % len(self.source.rows)]
        self.probe = next(iter(self._try([row])), self.probe)
        self._changes += 1

    def is_sequence_first(self, path: tuple[Any, ...]) -> bool:
        """Whether a field of a batch has its rows along the second dimension."""
        if path not in self._layouts:
            alone = self._try(self.probe.rows[:1])
            shape = Field((), follow(alone[0].batch, path)).numbers().shape if alone else []
            self._layouts[path] = len(shape) > 1 and shape[0] > 1 and shape[1] == 1
        return self._layouts[path]

    def is_drawn_by_collator(self, row: int, value: float) -> bool:
        """As the mask token of a masked language model is."""
        read = self.read([row])
        before = random_state()
        self._collated(read)
        held = (each.numbers() for _, sample in read for each in fields(sample) if each.is_numeric)
        return random_state() != before and not any((each == value).any() for each in held)

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """The shadow slows each operation, so it is on only for rows that go to the GPU."""
        with cause_writes.reading_rows(), contextlib.ExitStack() as stack:
            if self._uses_gpu:
                stack.enter_context(self._shadow.active())
            yield

    @functools.cached_property
    def at_once(self) -> int:
        """How many rows are read and collated together."""
        source = self.source
        # A loader of single rows may have a collator that takes no more, or rows of any shape.
        is_default = getattr(source.collator, "__name__", "") == "default_collate"
        if source.batch_size == 1 and not (is_default and len(self._try(source.spread(8))) == 1):
            return 1
        numeric = (each.numbers().numel() for each in fields(self.probe.batch) if each.is_numeric)
        in_memory = _VALUES_AT_ONCE * len(self.probe.rows) // max(sum(numeric), 1)
        in_time = int(_SECONDS_AT_ONCE / max(self.seconds_a_row, 1e-9))
        return max(min(in_memory, in_time, _ROWS_AT_ONCE), source.batch_size)

    def parts(self, size: int = 0) -> list[Sequence[int]]:
        rows, size = self.source.rows, size or self.at_once
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def _try(self, rows: Sequence[int]) -> list[Group]:
        """Rows that raise here are counted when the sweep comes to them."""
        counts, self.counts_errors = self.counts_errors, False
        groups = self.groups_of(rows)
        self.counts_errors = counts
        return groups

    def _note(self, row: int, error: BaseException) -> None:
        coverage, self._last_error = self.coverage, describe(error)
        if self.counts_errors and row not in coverage.raised:
            coverage.first_error = coverage.first_error or self._last_error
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
