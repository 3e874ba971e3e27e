"""Checks the variables of a step that has no loader, and takes its batches from them itself."""

from __future__ import annotations

import collections.abc
import itertools
import sys
import time
from typing import Any, Callable, Collection, Iterator

from . import cause_columns, cause_links, shadow
from .cause_columns import Column
from .cause_fields import Field, fields_of_each, replaced
from .cause_findings import FIRST_ROWS, Block, Coverage, Finding, Tally
from .cause_judge import Judge
from .cause_links import MARKER, Link
from .cause_scope import Remade
from .cause_site import Step
from .shadow_trace import Limit, Sighting, Trace

# How long the loop's own turns are run, to see a bad value of a variable arrive.
_TURN_SECONDS = 5
_MOST_VALUES = 8

RunStep = Callable[[Callable[[], object], Collection[Limit]], Trace]


class Variables:
    def __init__(
        self,
        step: Step,
        run: RunStep,
        progress: Callable[[Coverage], None],
        remade: dict[int, Remade],
    ) -> None:
        self._remade = remade
        self._step, self._run, self._progress = step, run, progress
        self._plain = self._turn()
        self._fields = {each.path: each for each in fields_of_each(step.variables)}
        found = list(self._fields.values())
        self.links, unexplained = cause_links.pair(self._turn, step.variables, found, self._plain)
        linked = {link.limit for link in self.links}
        broken = [at for at in self._plain.sightings if self._plain.bad_at(at) and at not in linked]
        self.unexplained = list(dict.fromkeys([*unexplained, *broken]))
        self._size = 1
        run(self._count_turns, ())

    def _count_turns(self) -> None:
        items = self._step.items(self._step.variables)
        self._size = len(items) if isinstance(items, collections.abc.Sized) else sys.maxsize

    def _turn(self, variables: Any = None, number: int = 0, until: Collection[Limit] = ()) -> Trace:
        return self._run(lambda: self._step.turn(variables or self._step.variables, number), until)

    def _with(self, field: Field, value: Any) -> Any:
        return replaced(self._step.variables, field.path, value)

    def _turns(self, until: Collection[Limit]) -> Iterator[tuple[int, Trace]]:
        """The loop's own, each with other random numbers."""
        step, items = self._step, []
        self._run(lambda: items.append(iter(step.items(step.variables))), ())
        for number in itertools.count() if items else ():
            taken: list[Any] = []

            def turn(number: int = number, taken: list[Any] = taken) -> None:
                shadow.seed(number)
                taken += itertools.islice(items[0], 1)
                step.run(step.variables, *taken)

            trace = self._run(turn, until)
            if not taken:
                return
            yield number, trace

    def _repeats_itself(self) -> bool:
        """Whether every turn takes the same rows, as the epochs of one whole batch do."""
        traces = [trace for _, trace in itertools.islice(self._turns(()), 3)]
        traces += [self._turn(None, self._size // 2)] if 3 < self._size < sys.maxsize else []
        return all(
            cause_links.is_same(sighting, trace.sightings.get(limit))
            for limit, sighting in self._plain.sightings.items()
            for trace in traces
        )

    def check_links(self) -> None:
        repeats = self._repeats_itself()
        for path in dict.fromkeys(link.path for link in self.links):
            field = self._fields[path]
            links = [link for link in self.links if link.path == path]
            findings = [
                Finding(self._plain.sightings[each.limit], each, Tally(each)) for each in links
            ]
            coverage = Coverage(field.value, len(field.value), findings, fallback=str(path[0]))
            for finding, link in zip(findings, links):
                self._check(field, link, finding, repeats)
                if finding.rows:
                    source = cause_columns.origin(Column(field.value, finding.column), self._remade)
                    coverage.data, finding.holder, finding.column = source.holder, *source
            coverage.rows = coverage.total
            self._progress(coverage)

    def _blocks(self, field: Field, link: Link) -> Iterator[tuple[int, Any]]:
        for rows in cause_columns.chunks(range(len(field.value)), field.numbers(slice(1)).numel()):
            yield rows[0], link.chosen(field.numbers(slice(rows[0], rows[-1] + 1)))

    def _check(self, field: Field, link: Link, finding: Finding, repeats: bool) -> None:
        torch = sys.modules["torch"]
        # The first row of each bad value.
        suspects: dict[str, tuple[int, float]] = {}
        for start, values in self._blocks(field, link):
            rows, positions = Block(values).first_of_each_row(link.breaks(values))
            for row, value in zip(rows.tolist(), values.flatten()[positions].tolist()):
                if len(suspects) < _MOST_VALUES:
                    suspects.setdefault(repr(value), (start + row, value))
        if not suspects:
            return
        # The step may mask or clamp some values, and leave out some rows.
        spared = [
            value for row, value in suspects.values() if not self._is_bad_row(field, link, row)
        ]
        real = [row for row, value in suspects.values() if repr(value) not in map(repr, spared)]
        sighting = real and self._arrival(link, real[0] / len(field.value), repeats, finding)
        if not sighting:
            return
        used = self._rows_used(field, link) if repeats else None
        for start, values in self._blocks(field, link):
            is_bad = link.breaks(values) & ~torch.isin(
                values, torch.tensor(spared, dtype=values.dtype)
            )
            if used is not None:
                is_bad[~used[start : start + len(values)]] = False
            if finding.tally:
                finding.tally.add(values, is_bad)
            rows, positions = Block(values).first_of_each_row(is_bad)
            if len(rows) and not finding.count:
                finding.witness(sighting, values.flatten()[positions[0]].item())
                is_table = link.limit.kind == "not-finite" and values.dim() == 2
                at = int(positions[0]) % values.shape[1] if is_table else link.column
                finding.column = field.headings[at] if field.headings and at is not None else at
            finding.add((rows[:FIRST_ROWS] + start).tolist(), len(rows))
        finding.holder, finding.is_counted = field.value, True

    def _is_bad_row(self, field: Field, link: Link, row: int) -> bool:
        variables = self._with(field, field.filled(field.numbers(slice(row, row + 1))))
        return bool(self._turn(variables, 0, [link.limit]).bad_at(link.limit))

    def _arrival(
        self, link: Link, share: float, repeats: bool, finding: Finding
    ) -> Sighting | None:
        """A turn of the real loop in which the limit is broken. `share` says where to look first."""
        limit, began = link.limit, time.monotonic()
        if self._plain.bad_at(limit) or repeats:
            return self._plain.sightings[limit] if self._plain.bad_at(limit) else None
        near = int(share * self._size) if self._size < sys.maxsize else 0
        likely = (self._turn(None, at, [limit]) for at in (near, max(near - 1, 0)))
        for trace in itertools.chain(likely, (each for _, each in self._turns([limit]))):
            if trace.bad_at(limit):
                return trace.sightings[limit]
            if time.monotonic() - began > _TURN_SECONDS:
                finding.doubt = (
                    "The check did not get as far as a turn of the loop that takes this row."
                )
                field = self._fields[link.path]
                row = int(share * len(field.value) + 0.5)
                variables = self._with(field, field.filled(field.numbers(slice(row, row + 1))))
                return self._turn(variables, 0, [limit]).sightings.get(limit)
        return None

    def _rows_used(self, field: Field, link: Link) -> Any:
        """Each row is marked with its own number, and those that arrive are read back."""
        torch, size = sys.modules["torch"], len(field.value)
        if not link.limit.is_whole or size > MARKER or link.column is not None:
            return None
        tags = (MARKER + torch.arange(size)).reshape(
            size, *[1] * (field.numbers(slice(1)).dim() - 1)
        )
        sighting = self._turn(self._with(field, field.filled(tags))).sightings.get(link.limit)
        arrived = (
            sighting.values.long() - MARKER - link.offset if sighting else tags.flatten() - MARKER
        )
        return torch.isin(torch.arange(size), arrived)

    def check_by_passes(self, limits: list[Limit]) -> None:
        """Runs the loop's turns. The rows of a bad turn are found by leaving rows out."""
        fields = sorted(
            self._fields.values(), key=lambda each: (not each.is_opaque, -len(each.value))
        )
        findings = [Finding(self._plain.sightings[limit]) for limit in limits]
        field = next((each for each in fields if self._matters(each, limits)), None)
        size = len(field.value) if field else 0
        coverage = Coverage(
            field and field.value, size, findings, fallback=str(field.path[0]) if field else ""
        )
        repeats, began = self._repeats_itself(), time.monotonic()
        for number, trace in self._turns(limits):
            for finding in findings:
                if trace.bad_at(finding.sighting.limit):
                    self._blame(finding, trace, field, number)
            coverage.rows = min(size, coverage.rows + _batch_size(trace))
            self._progress(coverage)
            has_enough = any(each.arrived is not None for each in findings) or coverage.rows == size
            if repeats or (has_enough and time.monotonic() - began > _TURN_SECONDS):
                break
        else:
            repeats = True
        for finding in findings:
            finding.is_counted = repeats and finding.count < 50

    def _matters(self, field: Field, limits: list[Limit]) -> bool:
        size = len(field.value)
        for row in {0, size // 2, size - 1} if size > 1 else ():
            trace = self._turn(self._with(field, field.taken([row] * size)), 0, limits)
            if any(
                not cause_links.is_same(self._plain.sightings[at], trace.sightings.get(at))
                for at in limits
            ):
                return True
        return False

    def _blame(self, finding: Finding, trace: Trace, field: Field | None, number: int) -> None:
        limit = finding.sighting.limit
        if not finding.count:
            finding.witness(trace.sightings[limit])
        if not field:
            finding.doubt_unless_length()
        if not field or finding.count >= 50:
            return
        size = len(field.value)

        def run_only(rows: Collection[int], filler: int) -> Trace:
            kept = set(rows)
            value = field.taken([row if row in kept else filler for row in range(size)])
            return self._turn(self._with(field, value), number, [limit])

        fillers = (
            row for row in range(0, size, max(size // 8, 1)) if not run_only([], row).bad_at(limit)
        )
        filler = next(fillers, None)
        if filler is None:
            finding.doubt_unless_length()
            return
        judge = Judge(finding, lambda rows, _: run_only(rows, filler), 0, size)
        judge.innocent = []
        judge.blame([(row, row) for row in range(size) if row not in finding.rows])


def _batch_size(trace: Trace) -> int:
    first = [(each.parts[0], limit) for limit, each in trace.sightings.items()]
    return max(
        (
            len(part) if part.dim() > 1 or (limit.kind == "label" and part.dim()) else 1
            for part, limit in first
        ),
        default=0,
    )
