"""Checks every row of one loader against the limits that its batches reach."""

from __future__ import annotations

import collections.abc
import contextlib
import functools
import sys
from typing import Any, Callable, Collection, Iterator, Sequence

from . import cause_columns, cause_links
from .cause_columns import Column
from .cause_fields import Field, fields, follow, replaced
from .cause_findings import Block, Coverage, Finding, Tally
from .cause_judge import Judge
from .cause_links import Link
from .cause_loaders import PROBE_ROWS
from .cause_rows import Group, Reader
from .shadow_trace import Limit, Trace

# A dataset that can be read in this time is read, whatever its arrays say.
_QUICK_SECONDS = 3

RunBatch = Callable[[Callable[[], Any], Collection[Limit]], Trace]


class Sweep:
    """`run` makes a pass with the batch that its first argument makes."""

    def __init__(self, reader: Reader, run: RunBatch, progress: Callable[[Coverage], None]) -> None:
        self._reader, self._source, self._run, self._progress = reader, reader.source, run, progress
        self._plain = self._run_rows(reader.probe.samples)
        with reader.reading():
            batch = self._source.batch(reader.probe.samples)
        found = list(fields(batch))

        def run_changed(changed: Any) -> Trace:
            return run(functools.partial(_copied, changed), self._plain.sightings.keys())

        pairing = cause_links.pair(run_changed, batch, found, self._plain)
        self.links, self.unexplained = cause_links.with_lengths(pairing, found, self._plain)

    def _run_rows(self, samples: list[Any], until: Collection[Limit] = ()) -> Trace:
        return self._run(lambda: _copied(self._source.batch(samples)), until)

    def _judges(self, findings: list[Finding], at_once: int) -> list[Judge]:
        return [Judge(each, self._run_rows, self._source.batch_size, at_once) for each in findings]

    def _groups(self, coverage: Coverage) -> Iterator[Group]:
        rows, size = self._source.rows, self._reader.at_once
        coverage.rows = 0
        for start in range(0, len(rows), size):
            yield from self._reader.groups_of(rows[start : start + size])
            coverage.rows = min(start + size, len(rows))
            self._progress(coverage)

    def check_links(self) -> None:
        coverage = self._reader.coverage
        coverage.findings = [
            Finding(self._plain.sightings[each.limit], each, Tally(each)) for each in self.links
        ]
        judges = self._judges(coverage.findings, self._source.batch_size)
        self._progress(coverage)
        columns = self._columns()
        is_plain = all(columns) and cause_columns.is_plain(self._source)
        is_slow = self._reader.seconds_a_row * coverage.total > _QUICK_SECONDS
        if (is_plain and coverage.total > 10_000) or (is_slow and any(columns)):
            self._check_columns(judges, columns)
            if is_plain or any(each.count for each in coverage.findings):
                return self._finish(judges, is_plain)
            for finding in coverage.findings:
                finding.tally = finding.link and Tally(finding.link)
        for group in self._groups(coverage):
            for judge in judges:
                self._examine(judge, group)
        self._finish(judges, True)
        for finding, found in zip(coverage.findings, columns):
            _name_column(finding, found)
        return None

    def _finish(self, judges: list[Judge], is_whole: bool) -> None:
        for judge in judges:
            judge.finding.is_counted = is_whole and not judge.has_given_up

    def _columns(self) -> list[list[Column]]:
        # Whatever goes wrong here, reading the rows will still do.
        with contextlib.suppress(Exception), self._reader.reading():
            matcher = cause_columns.Matcher(self._source, self._source.spread(2 * PROBE_ROWS))
            return list(map(matcher.columns, self.links))
        return [[] for _ in self.links]

    def _examine(self, judge: Judge, group: Group) -> None:
        link = judge.finding.link
        assert link
        numbers = Field((), follow(group.batch, link.path)).numbers()
        block = Block(link.chosen(numbers))
        if link.length_of is not None:
            block = Block(_lengths(group, numbers.shape[link.length_of], link))
        judge.examine(group.rows, block, lambda at: [group.samples[at]])

    def _check_columns(self, judges: list[Judge], columns: list[list[Column]]) -> None:
        coverage, probe = self._reader.coverage, self._reader.probe
        for judge, found in zip(judges, columns):
            # Padding is in no column.
            if found and self._plain.bad_at(judge.finding.sighting.limit):
                trial = Finding(judge.finding.sighting, judge.finding.link)
                self._judges([trial], len(probe.rows))[0].search(
                    list(zip(probe.rows, probe.samples))
                )
                if trial.arrived is not None and not trial.count:
                    judge.finding.witness(trial.sighting)
            judge.finding.holder = found[0].holder if found else None
        width = max(
            sum(each.read(probe.rows[:1]).values.numel() for each in found) for found in columns
        )
        for rows in cause_columns.chunks(self._source.rows, width):
            for judge, found in zip(judges, columns):
                if found and judge.finding.link:
                    block = _block(judge.finding.link, found, rows)
                    judge.examine(rows, block, functools.partial(self._sample, rows))
            coverage.rows += len(rows)
            self._progress(coverage)
        for judge, found in zip(judges, columns):
            _name_column(judge.finding, found)

    def _sample(self, rows: Sequence[int], at: int) -> list[Any]:
        return [sample for _, sample in self._reader.read([rows[at]])]

    def check_by_passes(self, limits: list[Limit]) -> None:
        """For values that the step computes from the rows, such as those of a tokenizer."""
        first = self._reader.coverage
        findings = [Finding(self._plain.sightings[limit]) for limit in limits]
        coverage = (
            Coverage(first.data, first.total, findings, subset=first.subset)
            if self.links
            else first
        )
        coverage.findings = findings
        self._reader.count_errors(not self.links)
        many = self._reader.probe.samples * (self._reader.at_once // len(self._reader.probe.rows))
        takes_many = set(limits) <= self._run_rows(many, limits).sightings.keys()
        at_once = self._reader.at_once if takes_many else self._source.batch_size
        judges = self._judges(findings, at_once)
        for group in self._groups(coverage):
            pairs = list(zip(group.rows, group.samples))
            for start in range(0, len(pairs), at_once):
                part = pairs[start : start + at_once]
                trace = self._run_rows([sample for _, sample in part], limits)
                for judge in judges:
                    if trace.bad_at(judge.finding.sighting.limit):
                        judge.blame(part)
                    elif judge.finding.sighting.limit in trace.sightings:
                        judge.innocent = [sample for _, sample in part]
            if any(judge.has_given_up for judge in judges):
                return
        self._finish(judges, True)


def _copied(value: Any) -> Any:
    """A step may change its batch in place, and the batch may be a view of the dataset."""
    for field in fields(value):
        if sys.modules["torch"].is_tensor(field.value):
            value = replaced(value, field.path, field.value.clone())
    return value


def _lengths(group: Group, padded: int, link: Link) -> Any:
    """Each row's own, where the samples show it. A pass decides in any case."""

    def length(sample: Any) -> int:
        with contextlib.suppress(LookupError, TypeError):
            inner = (
                follow(sample, link.path)
                if isinstance(sample, (tuple, collections.abc.Mapping))
                else sample
            )
            return padded if isinstance(inner, str) else len(inner)
        return padded

    lengths = list(map(length, group.samples))
    fits = max(lengths) == padded or not link.breaks(sys.modules["torch"].tensor(padded))
    return sys.modules["torch"].tensor(
        lengths if fits and max(lengths) <= padded else [padded] * len(lengths)
    )


def _block(link: Link, columns: list[Column], rows: Sequence[int]) -> Block:
    torch, blocks = sys.modules["torch"], [column.read(rows) for column in columns]
    first = blocks[0]
    if link.length_of is not None and first.ends is not None:
        return Block(first.ends.diff(prepend=first.ends.new_zeros(1)))
    if link.length_of is not None:
        return Block(torch.full((len(rows),), first.values.numel() // len(rows)))
    return (
        first
        if len(blocks) == 1
        else Block(torch.stack([each.values.double() for each in blocks], 1))
    )


def _name_column(finding: Finding, columns: list[Column]) -> None:
    if len(columns) > 1:
        columns = columns[finding.column : finding.column + 1] if finding.column is not None else []
    for column in columns:
        finding.holder = column.holder
        finding.column = finding.column if column.key is None else column.key
