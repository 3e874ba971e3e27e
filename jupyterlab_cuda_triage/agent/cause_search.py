"""The search for a cause, from start to end. It runs only in a forked copy of the kernel."""

from __future__ import annotations

import sys
from typing import Any, Callable

from . import cause_writes, shadow_patches
from .cause_check import Check
from .cause_loaders import Taps, UnreadableError
from .cause_origins import Origins
from .cause_report import Report
from .shadow import Shadow, describe
from .shadow_trace import PassEnded


def _search(failure: Any, cells: list[str], origins: Origins, taps: Taps, report: Report) -> None:
    groups = (
        origins.after_failure(failure["count"], failure["error"])
        if failure
        else origins.before_a_run(cells)
    )
    has_sites = False
    for sites in groups:
        has_limits = False
        for site in sites:
            has_sites = True
            try:
                has_limits |= Check(site, origins.space, taps, report).run()
            except UnreadableError as error:
                has_limits = True
                report.gap(f"The data of {site.title} was not checked: {error}.")
            except (Exception, PassEnded) as error:
                report.gap(f"The check of {site.title} ended early, with {describe(error)}.")
            if failure and report.has_cause:
                return
        if has_limits:
            return
    if not has_sites:
        report.gap("The check found no code that gives data to a model.")


def run(failure: dict[str, Any] | None, cells: list[str], publish: Callable[[Any], None]) -> None:
    torch = sys.modules["torch"]
    shadow = Shadow(torch)
    taps = Taps(torch)
    origins = Origins(shadow, taps)
    report = Report(failure, origins.space, publish)
    try:
        shadow_patches.install(shadow)
        cause_writes.protect()
        _search(failure, cells, origins, taps, report)
    except (Exception, PassEnded) as error:
        report.gap(f"The check ended early, with {describe(error)}.")
    report.tell("done")
