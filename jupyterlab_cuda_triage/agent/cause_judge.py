"""Decides by passes which rows really break a limit. A number in the data is only a suspect."""

from __future__ import annotations

from typing import Any, Callable, Collection, List, Sequence

from .cause_findings import FIRST_ROWS, Block, Finding
from .shadow_trace import Limit, Sighting, Trace

# Once rows are known, the count is not worth more passes than this.
_MOST_PASSES = 300
_MOST_NEW_VALUES = 8

RunRows = Callable[[List[Any], Collection[Limit]], Trace]


class Judge:
    """`run` makes a pass on some samples. It takes `at_once` of them, and a real batch has `usual`."""

    def __init__(self, finding: Finding, run: RunRows, usual: int, at_once: int) -> None:
        self.finding, self._run, self._usual, self._at_once = finding, run, usual, at_once
        self._limit = finding.sighting.limit
        self._confirmed: set[str] = set()
        # False once a suspect has turned out to be masked, clamped or skipped.
        self._trusts_numbers = True
        self._passes = 0
        self.has_given_up = False
        # The latest samples that kept to the limit.
        self.innocent: list[Any] | None = None

    def _broken(self, samples: list[Any]) -> Sighting | None:
        self._passes += bool(self.finding.count)
        sighting = self._run(samples, [self._limit]).sightings.get(self._limit)
        return sighting if sighting and len(sighting.bad) else None

    def examine(
        self, rows: Sequence[int], block: Block, sample: Callable[[int], list[Any]]
    ) -> None:
        """`sample` gives the sample at a position in `rows`, in a list that is empty if it raises."""
        finding, link = self.finding, self.finding.link
        assert link
        is_bad = link.breaks(block.values)
        has_bad = bool(is_bad.any())
        if finding.tally:
            finding.tally.add(block.values, is_bad if has_bad else None)
        if not has_bad or self.has_given_up:
            return
        is_aligned = block.ends is not None or len(block.values) == len(rows)
        suspects = range(len(rows))
        if is_aligned:
            found, positions = block.first_of_each_row(is_bad)
            suspects, values = found.tolist(), block.values.flatten()[positions].tolist()
            if self._trusts_numbers and self._holds(rows, suspects, values, sample):
                if (
                    not finding.count
                    and link.limit.kind == "not-finite"
                    and block.values.dim() == 2
                ):
                    finding.column = int(positions[0]) % block.values.shape[1]
                finding.add((int(rows[at]) for at in suspects[:FIRST_ROWS]), len(suspects))
                return
            self._trusts_numbers = False
        # A collator may have sorted the rows, so a suspect's place in a batch says nothing.
        chosen = suspects if finding.holder is not None else range(len(rows))
        self.search([(int(rows[at]), each) for at in chosen for each in sample(at)])

    def _holds(
        self, rows: Sequence[int], suspects: Sequence[int], values: list[Any], sample: Any
    ) -> bool:
        """Tries the first rows, and the first row of each new value."""
        finding = self.finding
        for number, (at, value) in enumerate(zip(suspects, values)):
            is_first = finding.count + number < FIRST_ROWS
            if is_first or repr(value) not in self._confirmed:
                if not is_first and len(self._confirmed) >= _MOST_NEW_VALUES:
                    break
                samples = sample(at)
                sighting = self._broken(samples) if samples else None
                if not sighting:
                    return False
                self._confirmed.add(repr(value))
                if not number and (not finding.rows or rows[at] < finding.rows[0]):
                    finding.witness(sighting, value)
        return True

    def blame(self, group: list[tuple[int, Any]]) -> None:
        """With no marker to go by, a row is at fault only if others are still fine after it."""
        self.search(group)
        is_shown = self.innocent is not None and not self._broken(self.innocent)
        if self.finding.arrived is not None and not is_shown and not self.finding.length:
            self.finding.doubt_unless_length()
            self.has_given_up = True

    def search(self, group: list[tuple[int, Any]]) -> bool:
        """Halves a group of rows with their samples down to the bad ones. True if any is."""
        finding, sighting = self.finding, None
        self.has_given_up |= self._passes > _MOST_PASSES
        if not group or self.has_given_up:
            return self.has_given_up
        if len(group) <= self._at_once:
            sighting = self._broken([sample for _, sample in group])
            if not sighting:
                self.innocent = [sample for _, sample in group]
                return False
        if sighting and len(group) == 1:
            if not finding.count:
                offset = finding.link.offset if finding.link else 0
                finding.witness(sighting, sighting.bad[0].item() - offset)
            finding.add([group[0][0]], 1)
            return True
        half = len(group) // 2
        if any([self.search(group[:half]), self.search(group[half:])]):
            return True
        if sighting and len(group) <= self._usual and not finding.count:
            # Only the batch is bad, so the collator or the step makes the value.
            finding.witness(sighting)
            self.has_given_up = True
        return self.has_given_up
