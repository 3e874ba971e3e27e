"""Puts a case into words, as the protocol's Culprit."""

from __future__ import annotations

import bisect
import math
from typing import Any

from . import cause_fixes
from .cause_case import Case, is_loss, place_of
from .cause_fields import is_pandas
from .cause_findings import UNNAMED
from .cause_names import Names
from .metadata import is_a
from .shadow_trace import Sighting

_NAN_AS_INTEGER = -(2**63)
_NOUNS = {
    "label": "the label ",
    "id": "the id ",
    "index": "the index ",
    "probability": "the value ",
}


def _number(value: float) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else str(value)
    if value == int(value):
        return str(int(value))
    # A value that is only just out of range must not be rounded into it.
    short = f"{value:.6g}"
    return f"{value:.9g}" if float(short) % 1 == 0 else short


def _limit(case: Case) -> str:
    """What the layer or the loss takes, as the end of a sentence about it."""
    if case.kind == "length":
        return f"has positions for {case.longest}"
    if case.kind == "probability":
        return "takes only values from 0 to 1"
    one, many = ("entry", "entries") if case.is_output else ("row", "rows")
    one, many = ("class", "classes") if case.is_about_classes else (one, many)
    return (
        f"has 1 {one} (0)" if case.size == 1 else f"has {case.size} {many} (0 to {case.size - 1})"
    )


def _headline(case: Case) -> str:
    finding, place, column = case.finding, f"`{case.place}`", case.column
    if case.is_output and not case.is_about_classes:
        place = f"a dimension of the tensor after {place}"
    elif case.is_output and not case.sets_classes:
        place = f"the output of {place}"
    elif case.kind == "label" and case.sighting.layer is None:
        place = f"the input of {place}"
    value = _number(finding.value or 0)
    name = case.variable if case.variable == UNNAMED else f"`{case.variable}`"
    subject = f"A batch of {name}" if case.variable else "The input"
    if finding.rows:
        subject = f"Row {finding.rows[0]:,} of {name}"
    if case.kind == "length":
        return f"{subject} is {finding.length} tokens long, but {place} {_limit(case)}"
    if not finding.rows:
        subject = subject if case.variable and not finding.doubt else "The step"
        return f"{subject} gives {value} to {place}, which {_limit(case)}"
    if column is None:
        value = _NOUNS.get(case.kind, "") + value
    else:
        value += f" in column {column}" if isinstance(column, int) else f" in column `{column}`"
    if case.kind == "not-finite":
        return f"{subject} has {value}, and it goes into {place}"
    if case.offset:
        value += f", which the step turns into {_number((finding.value or 0) + case.offset)}"
    return f"{subject} {'has' if finding.link else 'gives'} {value}, but {place} {_limit(case)}"


def _how_many(case: Case) -> str:
    finding, coverage = case.finding, case.coverage
    if not finding.rows and finding.link:
        return "No row holds it. It is added as rows are put into a batch, as padding is."
    if not finding.rows:
        return "The check could not tie it to one row."
    count = f"{'' if finding.is_counted else 'At least '}{finding.count:,}"
    subset = case.names.of(coverage.subset)
    if not subset:
        return f"{count} of {coverage.total:,} {'row' if coverage.total == 1 else 'rows'}."
    said = f"{count} of the {coverage.total:,} rows in `{subset}`"
    indices = list(coverage.subset.indices) if coverage.subset.dataset is coverage.data else []
    if finding.rows[0] in indices:
        said += f", where this is row {indices.index(finding.rows[0]):,}"
    return f"{said}."


def _elsewhere(case: Case) -> str:
    """How else the first row is known."""
    finding, data = case.finding, case.coverage.data
    if finding.rows and is_a(data, "torch.utils.data.ConcatDataset"):
        at = bisect.bisect_right(data.cumulative_sizes, finding.rows[0])
        row = finding.rows[0] - [0, *data.cumulative_sizes][at]
        return f"It is row {row:,} of `{case.names.of(data.datasets[at])}`."
    if finding.rows and is_pandas(finding.holder):
        label = finding.holder.index[finding.rows[0]]
        return "" if label == finding.rows[0] else f"Its label in the table's index is {label}."
    return ""


def _remark(case: Case) -> str:
    tally = case.tally
    if case.finding.value == _NAN_AS_INTEGER:
        return "That is what NaN becomes as an integer, so the value was probably missing."
    if case.kind == "not-finite":
        return "It makes the output NaN, and the weights too after one step."
    if tally and case.finding.rows and tally.least < tally.most:
        what = "lengths" if case.kind == "length" else "values"
        return f"The {what} run from {_number(tally.least)} to {_number(tally.most)}."
    return ""


def _explanation(headline: str, details: list[str], doubt: str | None) -> dict[str, Any]:
    if doubt:
        headline = f"Likely cause: {headline[0].lower()}{headline[1:]}"
    detail = " ".join(filter(None, [*details, doubt]))
    return {"headline": headline, "detail": detail, "confirmed": not doubt}


def culprit(case: Case, doubt: str | None) -> dict[str, Any]:
    finding = case.finding
    text, code = cause_fixes.fix(case)
    return {
        **_explanation(_headline(case), [_how_many(case), _elsewhere(case), _remark(case)], doubt),
        "fix": {"text": text, "code": code},
        "kind": case.kind,
        "variable": case.variable or None,
        "column": str(case.column) if case.column is not None and finding.rows else None,
        "value": _number(finding.length or finding.value or 0),
        "rows": finding.rows,
        "count": finding.count,
        "total": case.coverage.total,
        "counted": finding.is_counted,
        "layer": case.place,
        "histogram": case.tally.bins() if case.tally else [],
    }


def logits(sighting: Sighting, names: Names) -> dict[str, Any]:
    layer, place = names.of(sighting.layer) or "the model", place_of(sighting, names)
    code = "F.binary_cross_entropy_with_logits(output, target)"
    if is_loss(sighting.caller) and names.of(sighting.caller):
        code = f"{place} = torch.nn.BCEWithLogitsLoss()"
    return {
        **_explanation(
            f"The output of `{layer}` goes into `{place}` with no sigmoid",
            ["That loss takes only values from 0 to 1, and this layer can give any number."],
            "The output itself is on the GPU, and was not read.",
        ),
        "fix": {"text": "Use the loss that takes logits.", "code": code},
        "kind": "logits",
        "variable": None,
        "column": None,
        "value": None,
        "rows": [],
        "count": 0,
        "total": 0,
        "counted": False,
        "layer": layer,
        "histogram": [],
    }
