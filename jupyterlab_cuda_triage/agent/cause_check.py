"""Checks one site: runs it once, then checks each loader that it reads, or else its variables."""

from __future__ import annotations

import functools
from typing import Any, Callable, Collection

from . import cause_links
from .cause_case import place_of
from .cause_findings import Coverage, Finding
from .cause_loaders import Source, Taps, source_of
from .cause_names import Names
from .cause_report import Report
from .cause_rows import Reader
from .cause_scope import Namespace
from .cause_site import Site, Step
from .cause_sweep import Sweep
from .cause_turns import Turns
from .cause_variables import Variables
from .shadow_trace import Limit, Trace

_PROBES_TRIED = 4
_UNREAD = {"label": "The labels for", "id": "The ids for", "index": "The indices used after"}


class Check:
    def __init__(self, site: Site, notebook: Namespace, taps: Taps, report: Report) -> None:
        self._site, self._shadow, self._taps, self._report = site, notebook.shadow, taps, report
        self._readers: dict[int, Reader] = {}
        self._taps.open(self._probe_batch)
        with self._shadow.active():
            self._step = site.prepare()
        if taps.loaders:
            # Its variables come from a batch, as after `next(iter(loader))`.
            self._step = Step(self._prepare_and_run, self._step.variables)
        self._names = Names(notebook.now, self._step.variables, notebook.remade.values())
        self._progress = functools.partial(report.progress, site, self._names)
        self._remade = notebook.remade

    def _prepare_and_run(self, *_: Any) -> None:
        step = self._site.prepare()
        step.turn(step.variables)

    def _reader(self, number: int, loader: Any) -> Reader:
        if number not in self._readers:
            with self._shadow.inactive():
                source = loader if isinstance(loader, Source) else source_of(loader)
                self._readers[number] = Reader(source, self._shadow)
                self._readers[number].coverage.root = loader
        return self._readers[number]

    def _probe_batch(self, number: int, loader: Any) -> Any:
        reader = self._reader(number, loader)
        with self._shadow.inactive(), reader.reading():
            return reader.source.batch(reader.probe.samples)

    def _run(self, step: Callable[[], object], until: Collection[Limit] = ()) -> Trace:
        self._taps.open(self._probe_batch)
        return self._shadow.run(step, until)

    def _run_batch(self, number: int, make: Callable[[], Any], until: Collection[Limit]) -> Trace:
        def give(at: int, loader: Any) -> Any:
            if at != number:
                return self._probe_batch(at, loader)
            with self._shadow.inactive(), self._readers[number].reading():
                return make()

        self._taps.open(give)
        return self._shadow.run(lambda: self._step.turn(self._step.variables), until)

    def _first_pass(self) -> Trace:
        for _ in range(_PROBES_TRIED):
            trace = self._run(lambda: self._step.turn(self._step.variables))
            if trace.sightings or trace.unread or not self._readers:
                break
            for reader in self._readers.values():
                reader.change_probe()
        return trace

    def run(self) -> bool:
        """True if the site has anything to check."""
        plain = self._first_pass()
        self._note_gaps(plain)
        for sighting in plain.given_logits[:1]:
            self._report.logits(sighting, self._names)
        if not plain.sightings:
            return bool(plain.unread)
        checks: list[Sweep | Variables] = [
            Sweep(self._named(reader), functools.partial(self._run_batch, number), self._progress)
            for number, reader in list(self._readers.items())
        ] or [Variables(Turns(self._step, self._run), self._progress, self._remade)]
        for check in checks:
            if check.links:
                check.check_links()
            if isinstance(check, Sweep):
                check.name_columns([frame for _, frame in self._names.each("pandas.DataFrame")])
        self._note_constants(plain, checks)
        for check in checks:
            limits = cause_links.worth_passes(check.unexplained, plain)
            if limits and not self._report.has_cause:
                check.check_by_passes(limits)
        return True

    def _named(self, reader: Reader) -> Reader:
        coverage, source = reader.coverage, reader.source
        known = self._step.known_as
        # A library's copy of the dataset has the same rows, but no name.
        if known is not None and not hasattr(known, "indices"):
            coverage.data = known
        elif source.outer is not source.dataset and hasattr(source.outer, "indices"):
            coverage.subset = source.outer
        return reader

    def _note_constants(self, plain: Trace, checks: list[Sweep | Variables]) -> None:
        """A limit can be broken by values that come from no row, as a range of positions is."""
        covered = {link.limit for check in checks for link in check.links}
        covered.update(limit for check in checks for limit in check.unexplained)
        for limit, sighting in plain.sightings.items():
            if limit not in covered and plain.bad_at(limit) and limit.kind != "not-finite":
                finding = Finding(sighting)
                finding.witness(sighting)
                finding.doubt_unless_length()
                self._progress(Coverage(None, 0, [finding], fallback=""))

    def _note_gaps(self, plain: Trace) -> None:
        if plain.error:
            rest = "past that point" if plain.sightings else "at all"
            self._report.gap(
                f"In the check, {self._site.title} raised {plain.error}. It was not checked {rest}."
            )
        for limit, sighting in plain.unread.items():
            if limit.is_whole and (limit.kind == "label" or not sighting.in_library):
                what = f"{_UNREAD[limit.kind]} `{place_of(sighting, self._names)}`"
                self._report.gap(f"{what} are computed or kept on the GPU, and were not read.")
        if self._site.is_guess and not any(limit.kind == "label" for limit in plain.sightings):
            self._report.gap("No code that computes a loss was found, so no labels were checked.")
