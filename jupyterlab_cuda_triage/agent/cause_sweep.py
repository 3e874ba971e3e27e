"""Checks every row of one loader against the limits that its batches reach."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from typing import Any, Callable, Collection, Iterator, Sequence

from . import cause_blocks, cause_columns, cause_links, cause_matching, cause_workers
from .cause_columns import Column
from .cause_fields import fields, replaced
from .cause_findings import Coverage, Finding
from .cause_judge import Judge
from .cause_loaders import PROBE_ROWS
from .cause_rows import Reader
from .cause_tally import Tally
from .shadow_trace import Limit, Trace

# A dataset that is this quick, or this small, is read whatever its arrays say.
_QUICK_SECONDS = 3
_FEW_ROWS = 10_000
_FEWEST_WORKERS = 4

# It makes a pass with the batch that its first argument makes.
RunBatch = Callable[[Callable[[], Any], Collection[Limit]], Trace]


def _copied(batch: Any) -> Any:
    """A step may change its batch in place, and the batch may be a view of the dataset."""
    for field in fields(batch):
        if sys.modules["torch"].is_tensor(field.value):
            batch = replaced(batch, field.path, field.value.clone())
    return batch


class Sweep:
    def __init__(self, reader: Reader, run: RunBatch, progress: Callable[[Coverage], None]) -> None:
        self._reader, self._source, self._run, self._progress = reader, reader.source, run, progress
        self._coverage = reader.coverage
        self._is_slow = reader.seconds_a_row * len(reader.source.rows) > _QUICK_SECONDS
        self._plain = plain = self._run_rows(reader.probe.samples)
        with reader.reading():
            batch = self._source.batch(reader.probe.samples)
        found = list(fields(batch))

        def run_changed(changed: Any) -> Trace:
            return run(functools.partial(_copied, changed), plain.sightings.keys())

        pairing = cause_links.pair(run_changed, batch, found, plain)
        self.links, self.unexplained = cause_links.with_lengths(pairing, found, plain)

    def _run_rows(self, samples: list[Any], until: Collection[Limit] = ()) -> Trace:
        return self._run(lambda: _copied(self._source.batch(samples)), until)

    def _judge(self, finding: Finding, at_once: int = 0) -> Judge:
        usual = self._source.batch_size
        return Judge(finding, self._run_rows, usual, at_once or usual)

    def _new_judges(self) -> list[Judge]:
        seen = self._plain.sightings
        self._coverage.findings = [Finding(seen[at.limit], at, Tally(at)) for at in self.links]
        self._coverage.rows = 0
        self._progress(self._coverage)
        return list(map(self._judge, self._coverage.findings))

    def _in_parts(self, parts: Sequence[Sequence[int]]) -> Iterator[Sequence[int]]:
        for rows in parts:
            yield rows
            self._coverage.rows += len(rows)
            self._progress(self._coverage)

    def check_links(self) -> None:
        judges, columns = self._new_judges(), self._columns()
        is_plain = all(columns) and cause_matching.is_plain(self._source)
        is_settled = is_whole = False
        if (is_plain and self._coverage.total > _FEW_ROWS) or (self._is_slow and any(columns)):
            self._check_columns(judges, columns)
            is_settled, is_whole = is_plain or any(each.finding.count for each in judges), is_plain
        if not is_settled:
            judges, is_whole = self._new_judges(), True
            self._check_rows(judges)
        for judge, found in zip(judges, columns):
            finding = judge.finding
            finding.is_counted = is_whole and not judge.has_given_up and not self._coverage.raised
            cause_columns.name(finding, found)
            if finding.rows and self._reader.is_drawn_by_collator(
                finding.rows[0], finding.value or 0
            ):
                finding.rows, finding.count = [], 0

    def name_columns(self, frames: list[Any]) -> None:
        found = [each for each in self._coverage.findings if each.rows]
        for finding in found:
            cause_columns.heading(finding, frames)
            # A collator may make one field from another, as it does a decoder's input.
            for other in found if finding.holder is None else ():
                is_same = (other.rows, other.value) == (finding.rows, finding.value)
                if is_same and other.holder is not None:
                    finding.holder, finding.column = other.holder, other.column

    def _columns(self) -> list[list[Column]]:
        # Whatever goes wrong here, reading the rows will still do.
        with contextlib.suppress(Exception), self._reader.reading():
            matcher = cause_matching.Matcher(self._source, self._source.spread(2 * PROBE_ROWS))
            return list(map(matcher.columns, self.links))
        return [[] for _ in self.links]

    def _check_columns(self, judges: list[Judge], columns: list[list[Column]]) -> None:
        probe = self._reader.probe
        for judge in judges:
            # Padding is in no column.
            trial = Finding(judge.finding.sighting, judge.finding.link)
            if self._plain.bad_at(trial.sighting.limit):
                self._judge(trial).search(list(zip(probe.rows, probe.samples)))
            if trial.is_found and not trial.count:
                judge.finding.witness(trial.sighting)
        width = max(sum(at.read(probe.rows[:1]).values.numel() for at in each) for each in columns)
        for rows in self._in_parts(cause_columns.chunks(self._source.rows, width)):
            for judge, link, found in zip(judges, self.links, columns):
                if found:
                    block = cause_blocks.of_columns(link, found, rows)
                    judge.examine(rows, block, self._reader.read, is_in_order=True)

    def _check_rows(self, judges: list[Judge]) -> None:
        parts = self._reader.parts()
        workers = min(max(self._source.workers, _FEWEST_WORKERS), len(os.sched_getaffinity(0)))
        is_shared = self._is_slow and workers > 1
        results = cause_workers.shared_out(self._tally, parts, workers) if is_shared else iter(())
        for rows in self._in_parts(parts):
            tallies = next(results, None)
            for judge, tally in zip(judges, tallies or []):
                if judge.finding.tally:
                    judge.finding.tally.merge(tally)
            for group in [] if tallies else self._reader.groups_of(rows):
                for judge, link in zip(judges, self.links):
                    block = cause_blocks.of_group(link, group, self._reader)
                    judge.examine(group.rows, block, group.pick)

    def _tally(self, rows: Sequence[int]) -> list[Tally] | None:
        """A worker's part. Rows of which any is bad, or raises, are left to the search itself."""
        groups, tallies = self._reader.groups_of(rows), list(map(Tally, self.links))
        for group in groups:
            for link, tally in zip(self.links, tallies):
                values = cause_blocks.of_group(link, group, self._reader).values
                if link.breaks(values).any():
                    return None
                tally.add(values, None)
        return tallies if sum(len(group.rows) for group in groups) == len(rows) else None

    def check_by_passes(self, limits: list[Limit]) -> None:
        """For values that the step computes from the rows, such as those of a tokenizer."""
        reader, first = self._reader, self._coverage
        if self.links:
            self._coverage = Coverage(
                first.data, first.total, [], subset=first.subset, root=first.root
            )
            reader.counts_errors = False
        self._coverage.findings = [Finding(self._plain.sightings[limit]) for limit in limits]
        self._coverage.has_texts = any(each.is_opaque for each in fields(reader.probe.batch))
        self._progress(self._coverage)
        many = reader.probe.samples * (reader.at_once // len(reader.probe.rows))
        takes_many = set(limits) <= self._run_rows(many, limits).sightings.keys()
        at_once = reader.at_once if takes_many else self._source.batch_size
        judges = [self._judge(each, at_once) for each in self._coverage.findings]
        for rows in self._in_parts(reader.parts(at_once)):
            read = reader.read(rows)
            trace = self._run_rows([sample for _, sample in read], limits) if read else Trace()
            for judge in judges:
                judge.weigh(read, trace)
            if any(judge.has_given_up for judge in judges):
                return
        for judge in judges:
            judge.finding.is_counted = not first.raised
