"""Decides by passes which rows really break a limit. A number in the data is only a suspect."""

from __future__ import annotations

from typing import Any, Callable, Collection, List, Sequence

from .cause_findings import FIRST_ROWS, Block, Finding
from .cause_rows import Rows
from .shadow_trace import Limit, Sighting, Trace

# Once some rows are known, the count is not worth more passes than this.
_MOST_PASSES = 300
_MOST_NEW_VALUES = 8

RunSamples = Callable[[List[Any], Collection[Limit]], Trace]
Read = Callable[[Sequence[int]], Rows]


class Judge:
    """A pass takes up to `at_once` samples, and a real batch has `usual`."""

    def __init__(self, finding: Finding, run: RunSamples, usual: int, at_once: int) -> None:
        self.finding, self._run, self._usual, self._at_once = finding, run, usual, at_once
        self._limit = finding.sighting.limit
        self._confirmed: set[str] = set()
        # False once a suspect has turned out to be masked, clamped or skipped.
        self._trusts_numbers = True
        self._passes = 0
        self.has_given_up = False
        # The latest rows that kept to the limit.
        self.innocent: Rows | None = None

    def _broken(self, rows: Rows) -> Sighting | None:
        self._passes += bool(self.finding.count)
        trace = self._run([sample for _, sample in rows], [self._limit])
        return trace.sightings[self._limit] if trace.bad_at(self._limit) else None

    def examine(
        self, rows: Sequence[int], block: Block, read: Read, is_in_order: bool = False
    ) -> None:
        """Unless `is_in_order`, the block is a batch, whose rows a collator may have sorted."""
        finding, link = self.finding, self.finding.link
        assert link
        assert finding.tally
        is_bad = link.breaks(block.values)
        has_bad = bool(is_bad.any())
        finding.tally.add(block.values, is_bad if has_bad else None)
        if not has_bad or self.has_given_up:
            return
        if block.ends is not None or len(block.values) == len(rows):
            found, positions = block.first_of_each_row(is_bad)
            suspects = [int(rows[at]) for at in found.tolist()]
            values = block.values.flatten()[positions].tolist()
            self._trusts_numbers &= self._trusts_numbers and self._hold(suspects, values, read)
            if self._trusts_numbers:
                if not finding.count:
                    finding.column = link.column_at(block.values, int(positions[0]))
                finding.add(suspects[:FIRST_ROWS], len(suspects))
                return
            rows = suspects if is_in_order else rows
        self.search(read(rows))

    def _hold(self, suspects: list[int], values: list[float], read: Read) -> bool:
        """Tries the first few rows, and the first row of each new value."""
        for number, (row, value) in enumerate(zip(suspects, values), self.finding.count):
            if number >= FIRST_ROWS and len(self._confirmed) >= _MOST_NEW_VALUES:
                break
            if number < FIRST_ROWS or repr(value) not in self._confirmed:
                alone = read([row])
                sighting = self._broken(alone) if alone else None
                if not sighting:
                    return False
                self._confirmed.add(repr(value))
                if not number:
                    self.finding.witness(sighting, value)
        return True

    def weigh(self, rows: Rows, trace: Trace) -> None:
        """Takes a pass that has been made on these rows."""
        if trace.bad_at(self._limit):
            self.blame(rows)
        elif self._limit in trace.sightings:
            self.innocent = rows
        elif trace.error and len(rows) > 1:
            # One row that raises must not hide the others.
            for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
                self.weigh(half, self._run([sample for _, sample in half], [self._limit]))

    def blame(self, rows: Rows) -> None:
        """With no marker to go by, a row is at fault only if others are still fine after it."""
        self.search(rows)
        is_shown = self.innocent is not None and not self._broken(self.innocent)
        if self.finding.is_found and not is_shown and not self.finding.length:
            self.finding.doubt_unless_length()
            self.has_given_up = True

    def search(self, rows: Rows) -> bool:
        """Halves the rows down to the bad ones. True if any is bad."""
        finding, sighting = self.finding, None
        self.has_given_up |= self._passes > _MOST_PASSES
        if not rows or self.has_given_up:
            return self.has_given_up
        if len(rows) <= self._at_once:
            sighting = self._broken(rows)
            if not sighting:
                self.innocent = rows
                return False
        if sighting and len(rows) == 1:
            if not finding.count:
                offset = finding.link.offset if finding.link else 0
                finding.witness(sighting, sighting.bad[0].item() - offset)
            finding.add([rows[0][0]], 1)
            return True
        has_bad_row = self.search(rows[: len(rows) // 2]) | self.search(rows[len(rows) // 2 :])
        if sighting and not has_bad_row and len(rows) <= self._usual and not finding.count:
            # Only the batch is bad, so the collator or the step makes the value.
            finding.witness(sighting)
            self.has_given_up = True
        return has_bad_row or self.has_given_up
