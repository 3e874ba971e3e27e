"""Makes of a guard's suspect the case that Find the cause puts into words."""

from __future__ import annotations

import re
from types import FrameType
from typing import Any

from . import cause_columns, cause_wording, guard_layers, guard_rows, guard_stack
from .cause_case import Case
from .cause_columns import Column
from .cause_fields import as_tensor, parts
from .cause_findings import Block, Coverage, Finding, Tally
from .cause_links import Link
from .cause_names import Names
from .guard_rows import Origin, Rows
from .last_error import is_library
from .metadata import is_a
from .shadow_trace import Limit, Sighting, kind_of
from .suspects import Bounds, Suspect

# More would hold the exception up for over a second.
_MOST_COUNTED = 2**24
# With this many values for each class, one that is missing is missing from the data.
_VALUES_FOR_A_CLASS = 8
_OF_POSITIONS = re.compile(r"pos|wpe", re.IGNORECASE)
_ORDER_UNKNOWN = "That is the row if your collator keeps the rows and their values as they are."


def _sighting(
    operation: str, suspect: Suspect, bounds: Bounds, frames: list[FrameType], names: Names
) -> Sighting:
    running = [guard_layers.original(each, names) for each in guard_stack.modules_in(frames)]
    kind, layer = kind_of(suspect, operation), suspect.source
    if kind == "label":
        layer = guard_layers.classifier(suspect.source, bounds.high + 1, running, names)
    elif kind == "id":
        layer = guard_layers.table(suspect.source, running)
    outside = (
        each for each in frames if not str(each.f_globals.get("__name__")).startswith("torch.")
    )
    return Sighting(
        Limit(kind, operation, bounds, id(layer)),
        layer,
        running[0] if running else None,
        [suspect.values.detach().cpu()],
        in_library=is_library(next(outside, frames[0]).f_code.co_filename),
    )


def _sequences(frames: list[FrameType], length: int) -> list[tuple[Any, Any]]:
    """The batches of this length that the running calls hold, with their names."""
    variables = [pair for frame in frames for pair in list(frame.f_locals.items())]
    variables += [pair for _, value in variables for pair in parts(value)]
    return [
        (name, value)
        for name, value in variables
        if is_a(value, "torch.Tensor") and value.dim() == 2 and length in value.shape
    ]


def _count(finding: Finding, link: Link, block: Block, rows: Any) -> None:
    is_bad = link.breaks(block.values)
    places = block.first_of_each_row(is_bad)[0].tolist()
    finding.count += len(places)
    finding.rows += [int(rows[at]) for at in places[:5] if rows[at] not in finding.rows]
    if finding.tally:
        finding.tally.add(block.values, is_bad)


def _add_rows(
    finding: Finding, origin: Origin, link: Link, rows: Rows, column: Column | None
) -> None:
    """The row at fault comes first. The others are counted if they can be read with no code."""
    finding.rows, finding.tally = [rows.numbers[origin.place]], Tally(link)
    width = origin.values.shape[1]
    if column and len(rows.every) * width <= _MOST_COUNTED:
        for some in cause_columns.chunks(rows.every, width):
            _count(finding, link, column.read(some), some)
        finding.is_counted = True
    else:
        _count(finding, link, Block(origin.values), rows.numbers)
    del finding.rows[5:]
    cause_columns.name(finding, [column] if column else [])


def _is_padding(origin: Origin, link: Link, column: Column | None, rows: Rows) -> bool:
    """Whether the collator has added the bad values, at one end of the row."""
    if origin.batch.is_stacked or origin.values.shape[1] == 1:
        return False
    if column:
        return not link.breaks(column.read([rows.numbers[origin.place]]).values).any()
    row = origin.values[origin.place]
    is_bad = link.breaks(row)
    count = int(is_bad.sum())
    return len(row[is_bad].unique()) == 1 and bool(is_bad[:count].all() or is_bad[-count:].all())


def _trace(finding: Finding, first: int, frames: list[FrameType], names: Names) -> Rows | None:
    sighting, column = finding.sighting, None
    origin = guard_rows.of_value(sighting, first)
    length = None if origin else sighting.positions
    if length:
        found = _sequences(frames, length)
        has_tokens = any(name in ("input_ids", "attention_mask") for name, _ in found)
        if has_tokens or _OF_POSITIONS.search(names.of(sighting.layer) or ""):
            finding.length = length
            if not is_a(sighting.layer, "torch.nn.Module"):
                sighting.layer = sighting.caller
            masks = [as_tensor(value).cpu() for name, value in found if name == "attention_mask"]
            origin = guard_rows.of_length(masks, length)
    rows = origin and guard_rows.rows_of(origin.batch)
    if not origin or not rows:
        return None
    if not origin.link:
        finding.rows, finding.count = [rows.numbers[origin.place]], 1
    else:
        rows, column = guard_rows.source_of(origin, rows, names)
        finding.link, finding.value = origin.link, (finding.arrived or 0) - origin.link.offset
        if not _is_padding(origin, origin.link, column, rows):
            _add_rows(finding, origin, origin.link, rows, column)
        elif not column:
            # It only looks like padding, so no row is blamed and none is cleared.
            finding.link, finding.value = None, finding.arrived
    if finding.rows and not column and not origin.batch.is_in_order:
        finding.doubt = _ORDER_UNKNOWN
    return rows


def explain(
    operation: str, suspect: Suspect, first: int, frames: list[FrameType]
) -> dict[str, Any] | None:
    """As the protocol's Explanation. None where there is no layer and no row to name."""
    if not suspect.bounds:
        return None
    names = guard_stack.names_in(frames)
    sighting = _sighting(operation, suspect, suspect.bounds, frames, names)
    values = as_tensor(sighting.values)
    value = values[first].item()
    finding = Finding(sighting, value=value, arrived=value)
    rows = _trace(finding, first, frames, names)
    if not rows and not is_a(sighting.layer, "torch.nn.Module"):
        return None
    coverage = Coverage(None, 0, [finding], fallback="")
    if rows:
        subset = None if rows.outer is rows.dataset or isinstance(rows.every, range) else rows.outer
        coverage = Coverage(rows.dataset, len(rows.every), [finding], subset=subset)
    if not finding.is_counted and not finding.length:
        finding.tally = None
        if len(values) >= _VALUES_FOR_A_CLASS * (suspect.bounds.high + 1):
            link = finding.link or Link(sighting.limit, ())
            finding.tally = Tally(link)
            finding.tally.add(values - link.offset, sighting.limit.breaks(values))
    case = Case(finding, coverage, names)
    case.most = max(case.most, values.max().item())
    said = cause_wording.culprit(case, finding.doubt)
    # One batch cannot tell labels that count from 1 from a class that the model lacks.
    is_undecided = case.kind == "label" and not case.tally and value == case.size and values.all()
    if is_undecided or (case.kind == "probability" and not finding.rows):
        said["fix"] = {"text": suspect.fix(value), "code": None}
    if not rows:
        said["detail"] = ""
    classes = {type(each).__name__ for each in [sighting.layer, *guard_stack.modules_in(frames)]}
    if re.split(r"\W", said["fix"]["code"] or "")[0] in classes:
        # The layer is in no variable, so the code would not run.
        said["fix"] = {"text": said["fix"]["text"].partition(" Change that")[0], "code": None}
    return {key: said[key] for key in ("headline", "detail", "fix", "confirmed")}
