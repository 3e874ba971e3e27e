"""Puts a finding into words, in the user's own names."""

from __future__ import annotations

import math
from typing import Any

from . import cause_fixes
from .cause_findings import Coverage, Finding
from .cause_fixes import Subject
from .cause_names import Names
from .metadata import is_a
from .shadow_trace import Sighting

_NAN_AS_INTEGER = -(2**63)


def number(value: float) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else str(value)
    return str(int(value)) if value == int(value) else f"{value:.6g}"


def variable_of(coverage: Coverage, names: Names) -> str:
    return names.of(coverage.data) or coverage.fallback


def place_of(sighting: Sighting, names: Names) -> str:
    """The layer that sets a limit, or else the operation."""
    is_loss = sighting.limit.kind == "probability"
    part = sighting.caller if is_loss and cause_fixes.is_loss(sighting.caller) else sighting.layer
    if (is_loss and part is sighting.layer) or sighting.limit.operation == "one_hot":
        return sighting.limit.operation
    is_module = is_a(part, "torch.nn.Module")
    operation = sighting.limit.operation.replace("__getitem__", "x[index]").replace(
        "__setitem__", "x[index]"
    )
    return names.of(part) or (type(part).__name__ if is_module else operation)


def _subject(finding: Finding, coverage: Coverage, names: Names) -> Subject:
    link, column = finding.link, finding.column
    if column is None and link and link.column is not None:
        column = link.column
    keys = [step for step in (link.path if link else ()) if type(step) is str]
    if column is None and keys and finding.holder is not coverage.data:
        column = keys[-1]
    kind = "length" if finding.length else finding.sighting.limit.kind
    return Subject(kind, variable_of(coverage, names), column, place_of(finding.sighting, names))


def _limit(finding: Finding, subject: Subject) -> str:
    low, high, _ = finding.sighting.limit.bounds
    place, span = f"`{subject.place}`", f"({max(low, 0)} to {high})"
    if subject.kind == "length":
        return f"{place} has positions for {cause_fixes.longest(finding)}"
    if subject.kind == "label" or subject.place == "one_hot":
        classes = "1 class" if not high else f"{high + 1} classes"
        return f"{place} has {classes} {span}"
    if subject.kind == "probability":
        return f"{place} takes only values from 0 to 1"
    return f"{place} has {high + 1} {'rows' if subject.kind == 'id' else 'entries'} {span}"


def _headline(finding: Finding, subject: Subject) -> str:
    value, limit = number(finding.value or 0), _limit(finding, subject)
    name = (
        f"`{subject.variable}`" if " " not in subject.variable.split("[")[0] else subject.variable
    )
    if not finding.rows:
        batch = f"A batch of {name}" if subject.variable else "The step"
        if subject.kind == "length":
            return (
                f"{batch} is {finding.length} long, but {limit}"
                if subject.variable
                else f"The input is {finding.length} long, but {limit}"
            )
        return f"{batch} gives {value} to `{subject.place}`, but {limit.replace(f'`{subject.place}`', 'that', 1)}"
    row = f"Row {finding.rows[0]:,} of {name}"
    if subject.kind == "length":
        return f"{row} is {finding.length} tokens long, but {limit}"
    column = subject.column
    where = (
        ""
        if column is None
        else f" in column {column if isinstance(column, int) else f'`{column}`'}"
    )
    if subject.kind == "not-finite":
        return f"{row} has {value}{where}, and it goes into `{subject.place}`"
    noun = {"label": "the label ", "id": "the id ", "probability": "the value "}.get(
        subject.kind, ""
    )
    has = f"{'has' if finding.link else 'gives'} {'' if where else noun}{value}{where}"
    if finding.link and finding.link.offset and finding.value is not None:
        has += f", which the step turns into {number(finding.value + finding.link.offset)}"
    return f"{row} {has}, but {limit}"


def _details(finding: Finding, coverage: Coverage, names: Names) -> list[str]:
    said = []
    subset = names.of(coverage.subset)
    if finding.rows:
        least = "" if finding.is_counted else "At least "
        among = (
            f"the {coverage.total:,} rows in `{subset}`" if subset else f"{coverage.total:,} rows"
        )
        said.append(f"{least}{finding.count:,} of {among}.")
        if subset and finding.rows[0] in (indices := list(map(int, coverage.subset.indices))):
            is_direct = coverage.subset.dataset is coverage.data
            said += [f"There it is row {indices.index(finding.rows[0]):,}."] if is_direct else []
    elif finding.link:
        said.append("No row holds it: it is added when rows are put into a batch, as padding is.")
    else:
        said.append("No single row accounts for it.")
    tally = finding.tally
    if finding.value == _NAN_AS_INTEGER:
        said.append("That is what a NaN becomes as an integer, so the value was probably missing.")
    elif tally and finding.rows and tally.least < tally.most:
        what = "lengths" if finding.length else "values"
        said.append(f"The {what} run from {number(tally.least)} to {number(tally.most)}.")
    if finding.sighting.limit.kind == "not-finite":
        said.append("It makes the output NaN, and every weight after one step.")
    return said


def _hedged(culprit: dict[str, Any], doubt: str | None) -> dict[str, Any]:
    if doubt:
        headline = culprit["headline"]
        culprit["headline"] = f"Likely cause: {headline[0].lower()}{headline[1:]}"
        culprit["detail"] += f" {doubt}"
    return {**culprit, "confirmed": not doubt}


def culprit(
    finding: Finding, coverage: Coverage, names: Names, doubt: str | None
) -> dict[str, Any]:
    subject = _subject(finding, coverage, names)
    text, code = cause_fixes.fix(finding, coverage, subject, names)
    has_column = subject.column is not None and bool(finding.rows)
    answer = {
        "headline": _headline(finding, subject),
        "detail": " ".join(_details(finding, coverage, names)),
        "fix": {"text": text, "code": code},
        "kind": subject.kind,
        "variable": subject.variable or None,
        "column": str(subject.column) if has_column else None,
        "value": number(finding.length or finding.value or 0),
        "rows": finding.rows,
        "count": finding.count,
        "total": coverage.total,
        "counted": finding.is_counted,
        "layer": subject.place,
        "histogram": finding.tally.bins() if finding.tally and finding.tally.bad else [],
    }
    return _hedged(answer, finding.doubt or doubt)


def logits(sighting: Sighting, names: Names) -> dict[str, Any]:
    layer = names.of(sighting.layer) or type(sighting.layer).__name__
    loss = names.of(sighting.caller) if cause_fixes.is_loss(sighting.caller) else None
    code = f"{loss} = torch.nn.BCEWithLogitsLoss()" if loss else None
    answer = {
        "headline": f"The output of `{layer}` goes into `{place_of(sighting, names)}` with no sigmoid",
        "detail": "That loss takes only values from 0 to 1, and nothing keeps this layer's there.",
        "fix": {
            "text": "Use the loss that takes logits.",
            "code": code
            or "loss = torch.nn.functional.binary_cross_entropy_with_logits(output, target)",
        },
        **dict.fromkeys(("variable", "column", "value")),
        **{"kind": "logits", "rows": [], "count": 0, "total": 0, "counted": False},
        **{"layer": layer, "histogram": []},
    }
    return _hedged(answer, "The output itself was on the GPU, and cannot be read.")
