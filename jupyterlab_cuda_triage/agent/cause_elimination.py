"""Checks values that a loop computes from a variable, as when it tokenises a slice of texts.

The loop's own turns are run. The rows of a bad turn are found by replacing others with a good one.
"""

from __future__ import annotations

import time
from typing import Callable, Collection

from .cause_fields import Field, is_lost
from .cause_findings import Coverage, Finding
from .cause_judge import Judge
from .cause_links import is_same
from .cause_turns import PATIENCE_SECONDS, Turns
from .shadow_trace import Limit, Trace

_MOST_ROWS = 50
_FILLERS_TRIED = 8


def _matters(turns: Turns, field: Field, limits: list[Limit]) -> bool:
    size, first = len(field.value), turns.first.sightings
    if size == 1 or field.is_large or is_lost(field.value):
        return False
    for row in {0, size // 2, size - 1}:
        seen = turns.one_with(field, field.taken([row] * size), until=limits).sightings
        if any(not is_same(first[limit], seen.get(limit)) for limit in limits):
            return True
    return False


def _blame(turns: Turns, finding: Finding, field: Field, turn: int) -> None:
    size, limit = len(field.value), finding.sighting.limit

    def run_only(rows: Collection[int], filler: int) -> Trace:
        kept = set(rows)
        value = field.taken([row if row in kept else filler for row in range(size)])
        return turns.one_with(field, value, turn, [limit])

    tried = range(0, size, max(size // _FILLERS_TRIED, 1))
    filler = next((row for row in tried if not run_only([], row).bad_at(limit)), None)
    if filler is None:
        finding.doubt_unless_length()
        return
    judge = Judge(finding, lambda rows, _: run_only(rows, filler), 0, size)
    judge.innocent = []
    judge.blame([(row, row) for row in range(size) if row not in finding.rows])


def _rows_in(trace: Trace) -> int:
    """A label stands for a row, and so does a sequence."""
    firsts = ((limit, each.parts[0]) for limit, each in trace.sightings.items())
    sizes = (len(part) if part.dim() > (limit.kind != "label") else 1 for limit, part in firsts)
    return max(sizes, default=0)


def check(
    turns: Turns, fields: list[Field], limits: list[Limit], progress: Callable[[Coverage], None]
) -> None:
    likeliest = sorted(fields, key=lambda each: (not each.is_opaque, -len(each.value)))
    field = next((each for each in likeliest if _matters(turns, each, limits)), None)
    findings = [Finding(turns.first.sightings[limit]) for limit in limits]
    coverage = Coverage(None, 0, findings, fallback="")
    if field:
        coverage = Coverage(field.value, len(field.value), findings, fallback=str(field.path[0]))
        coverage.has_texts, coverage.root = field.is_opaque, turns.variables[field.path[0]]
    began = time.monotonic()
    for turn, trace in enumerate(turns.each(limits)):
        for finding in (each for each in findings if trace.bad_at(each.sighting.limit)):
            if not finding.count:
                finding.witness(trace.sightings[finding.sighting.limit])
            if not field:
                finding.doubt_unless_length()
            elif finding.count < _MOST_ROWS:
                _blame(turns, finding, field, turn)
        coverage.rows = min(coverage.total, coverage.rows + _rows_in(trace))
        progress(coverage)
        has_enough = coverage.rows == coverage.total or any(each.is_found for each in findings)
        if turns.are_alike:
            break
        if has_enough and time.monotonic() - began > PATIENCE_SECONDS:
            return
    for finding in findings:
        finding.is_counted = finding.count < _MOST_ROWS and coverage.rows == coverage.total
