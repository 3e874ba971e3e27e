"""Checks the variables of a step that has no loader, and takes its batches from them itself."""

from __future__ import annotations

import itertools
import math
import sys
import time
from typing import Any, Callable, Iterator

from . import cause_columns, cause_elimination, cause_links
from .cause_columns import Column
from .cause_fields import Field, fields_of_each
from .cause_findings import FIRST_ROWS, Block, Coverage, Finding
from .cause_links import MARKER, Link
from .cause_scope import Remade
from .cause_tally import Tally
from .cause_turns import PATIENCE_SECONDS, Turns
from .shadow_trace import Limit, Sighting

_MOST_VALUES = 8


class _Check:
    """One link of one variable."""

    def __init__(self, turns: Turns, field: Field, link: Link) -> None:
        self._turns, self._field, self._link = turns, field, link
        self._tally = Tally(link)
        self.finding = Finding(turns.first.sightings[link.limit], link, self._tally)

    def _blocks(self) -> Iterator[tuple[int, Any]]:
        field = self._field
        for rows in cause_columns.chunks(range(len(field.value)), field.numbers(slice(1)).numel()):
            yield rows[0], self._link.chosen(field.numbers(slice(rows[0], rows[-1] + 1)))

    def _suspects(self) -> list[tuple[int, float]]:
        """The first few bad values on each side of the range, each with its first row."""
        sides: tuple[dict[str, tuple[int, float]], ...] = ({}, {})
        for start, values in self._blocks():
            rows, positions = Block(values).first_of_each_row(self._link.breaks(values))
            for row, value in zip(rows.tolist(), values.flatten()[positions].tolist()):
                if len(side := sides[value > self._tally.high]) < _MOST_VALUES:
                    side.setdefault(repr(value), (start + row, value))
        return sorted(each for side in sides for each in side.values())

    def _with_only(self, row: int) -> Sighting | None:
        """The limit's sighting if it is broken when every row is this one."""
        field, limit = self._field, self._link.limit
        same = field.filled(field.numbers(slice(row, row + 1)))
        trace = self._turns.one_with(field, same, until=[limit])
        return trace.sightings[limit] if trace.bad_at(limit) else None

    def _arrival(self, row: int) -> Sighting | None:
        """From a turn of the real loop in which the limit is broken, near `row` if possible."""
        turns, limit, began = self._turns, self._link.limit, time.monotonic()
        near = row * turns.count // len(self._field.value)
        likely = (turns.one(None, at, [limit]) for at in {near, max(near - 1, 0)})
        later = () if turns.are_alike else itertools.chain(likely, turns.each([limit]))
        for trace in itertools.chain([turns.first], later):
            if trace.bad_at(limit):
                return trace.sightings[limit]
            if time.monotonic() - began > PATIENCE_SECONDS and not turns.are_alike:
                self.finding.doubt = "The check did not reach a turn of the loop that takes it."
                return self._with_only(row)
        return None

    def _rows_used(self) -> Any:
        """Each row is marked with its own number, and those that arrive are read back."""
        torch, field, link = sys.modules["torch"], self._field, self._link
        rows = torch.arange(len(field.value))
        if not self._turns.are_alike or not link.limit.is_whole or len(rows) > MARKER:
            return rows >= 0
        tags = (MARKER + rows).reshape(-1, *[1] * (field.numbers(slice(1)).dim() - 1))
        seen = self._turns.one_with(field, field.filled(tags)).sightings.get(link.limit)
        return torch.isin(rows, seen.values.long() - MARKER - link.offset) if seen else rows >= 0

    def run(self) -> None:
        # The step may mask or clamp some values, and leave out some rows.
        tried = [(row, value, self._with_only(row)) for row, value in self._suspects()]
        real = [row for row, _, is_bad in tried if is_bad]
        if sighting := self._arrival(real[0]) if real else None:
            self._count(sighting, [value for _, value, is_bad in tried if not is_bad])

    def _count(self, sighting: Sighting, spared: list[float]) -> None:
        finding, field, link, used = self.finding, self._field, self._link, self._rows_used()
        for start, values in self._blocks():
            is_bad = link.breaks(values)
            is_bad[~used[start : start + len(values)]] = False
            for value in spared:
                is_bad &= ~values.isnan() if math.isnan(value) else values != value
            self._tally.add(values, is_bad)
            rows, positions = Block(values).first_of_each_row(is_bad)
            if len(rows) and not finding.count:
                finding.witness(sighting, values.flatten()[positions[0]].item())
                at = link.column_at(values, int(positions[0]))
                finding.column = field.headings[at] if field.headings and at is not None else at
            finding.add((rows[:FIRST_ROWS] + start).tolist(), len(rows))
        finding.holder, finding.is_counted = field.value, True


class Variables:
    def __init__(
        self, turns: Turns, progress: Callable[[Coverage], None], remade: dict[int, Remade]
    ) -> None:
        self._turns, self._progress, self._remade = turns, progress, remade
        self._fields, first = fields_of_each(turns.variables), turns.first
        self.links, unexplained = cause_links.pair(turns.one, turns.variables, self._fields, first)
        linked = {link.limit for link in self.links}
        broken = [limit for limit in first.sightings if first.bad_at(limit) and limit.is_whole]
        self.unexplained = [at for at in dict.fromkeys(unexplained + broken) if at not in linked]

    def check_links(self) -> None:
        for field in self._fields:
            size = len(field.value)
            coverage = Coverage(field.value, size, [], size, fallback=str(field.path[0]))
            coverage.root = self._turns.variables[field.path[0]]
            for link in (each for each in self.links if each.path == field.path):
                check = _Check(self._turns, field, link)
                check.run()
                finding = check.finding
                if finding.rows:
                    source = cause_columns.origin(Column(field.value, finding.column), self._remade)
                    finding.holder, finding.column = source[:2]
                    coverage.data = source.holder
                coverage.findings.append(finding)
                self._progress(coverage)

    def check_by_passes(self, limits: list[Limit]) -> None:
        cause_elimination.check(self._turns, self._fields, limits, self._progress)
