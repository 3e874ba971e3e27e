"""Gathers what the checks find, weighs it against the failure, and tells the kernel."""

from __future__ import annotations

import time
from typing import Any, Callable, Iterator

from . import cause_wording
from .cause_case import Case, place_of
from .cause_findings import Coverage
from .cause_names import Names
from .cause_scope import Namespace
from .cause_site import NOT_REACHED, Site
from .shadow_trace import Sighting

_NEWS_SECONDS = 0.2
_MOST_CULPRITS = 5
_ASSERTED_BY = {
    "class-label": ("label",),
    "index-range": ("id", "index"),
    "bce-range": ("probability", "not-finite"),
    "bad-probabilities": ("probability", "not-finite"),
}


class Report:
    def __init__(self, failure: Any, notebook: Namespace, publish: Callable[[Any], None]) -> None:
        self._failure, self._notebook, self._publish = failure, notebook, publish
        self._checked: dict[int, tuple[Coverage, Site, Names]] = {}
        self._logits: list[dict[str, Any]] = []
        self._gaps: list[str] = []
        self._told_at = 0.0

    def gap(self, sentence: str) -> None:
        self._gaps += [] if sentence in self._gaps else [sentence]

    def logits(self, sighting: Sighting, names: Names) -> None:
        if not self._failure or self._failure["cause"] in (None, "bce-range"):
            self._logits = [cause_wording.logits(sighting, names)]

    def progress(self, site: Site, names: Names, coverage: Coverage) -> None:
        self._checked[id(coverage)] = (coverage, site, names)
        if time.monotonic() - self._told_at > _NEWS_SECONDS:
            self.tell("running")

    def _doubt(self, case: Case, site: Site) -> str | None:
        """Why a finding is only likely."""
        finding, coverage = case.finding, case.coverage
        kind, cause = finding.sighting.limit.kind, (self._failure or {}).get("cause")
        if finding.doubt:
            return finding.doubt
        sources = (coverage.root, coverage.data, coverage.subset, finding.holder)
        if any(map(self._notebook.is_redrawn, sources)):
            return "The check had to make this data again, with other random numbers."
        if self._notebook.was_lost(coverage.root) and not cause:
            return "The data on the GPU was not read. This copy, made by your code, may differ."
        if site.is_guess:
            return "No code shows that this data goes to this model."
        is_common = finding.count * 10 > max(coverage.rows, 10)
        is_computed = not finding.link and not finding.length and not coverage.has_texts
        if (case.is_output and not case.is_about_classes) or (is_computed and is_common):
            return "The fault may be in the code that uses this value, and not in the data."
        if site.has_passed and is_common:
            return "This code has run without a failure, so it may mend the value unseen."
        if not self._failure:
            return None
        if cause and kind not in _ASSERTED_BY.get(cause, ()):
            return "The GPU's own message points to another kind of value."
        if kind == "not-finite" and not cause:
            return "A NaN fails on the GPU only where it reaches a loss or a draw that checks it."
        return "The failure came from other code." if site.standing == NOT_REACHED else None

    def _found(self) -> Iterator[tuple[Case, str | None]]:
        for coverage, site, names in self._checked.values():
            for finding in filter(lambda each: each.is_found, coverage.findings):
                case = Case(finding, coverage, names)
                yield case, self._doubt(case, site)

    @property
    def has_cause(self) -> bool:
        return any(not doubt for _, doubt in self._found())

    def _culprits(self) -> list[dict[str, Any]]:
        def rank(each: tuple[Case, str | None]) -> tuple[bool, ...]:
            case, doubt = each
            is_vague = not case.finding.rows
            return bool(doubt), case.kind == "not-finite", is_vague, case.sighting.is_incidental

        # One bad token breaks both the table and the loss, and is told once.
        found: dict[str, dict[str, Any]] = {}
        for case, doubt in sorted(self._found(), key=rank):
            culprit = cause_wording.culprit(case, doubt)
            found.setdefault(repr([culprit[key] for key in ("variable", "rows", "value")]), culprit)
        return [*found.values(), *self._logits]

    def _coverage(self) -> list[dict[str, Any]]:
        merged: dict[tuple[Any, ...], dict[str, Any]] = {}
        for coverage, _, names in self._checked.values():
            subset = names.of(coverage.subset) if not coverage.raised else None
            variable = subset or names.of(coverage.data) or coverage.fallback
            raised = {
                "count": coverage.raised_count,
                "rows": coverage.raised,
                "error": coverage.first_error,
            }
            entry = {"variable": variable, "rows": coverage.rows, "total": coverage.total}
            known = merged.setdefault(
                tuple(entry.values()), {**entry, "against": [], "raised": None}
            )
            against = (
                place_of(each.sighting, names)
                for each in coverage.findings
                if not each.sighting.is_incidental
            )
            known["against"] = list(dict.fromkeys([*known["against"], *against]))
            known["raised"] = known["raised"] or (raised if coverage.raised else None)
        return [each for each in merged.values() if each["total"] and each["against"]]

    def tell(self, state: str) -> None:
        culprits, checked = self._culprits()[:_MOST_CULPRITS], self._coverage()
        if state == "done" and not (culprits or checked or self._gaps):
            self.gap("The check could tie no rows to a layer or a loss that has a limit.")
        self._publish(
            {"state": state, "culprits": culprits, "checked": checked, "gaps": self._gaps}
        )
        self._told_at = time.monotonic()
