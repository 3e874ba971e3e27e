"""Makes of a guard's suspect the case that Find the cause puts into words."""

from __future__ import annotations

import math
import re
from types import FrameType
from typing import Any

from . import cause_columns, cause_wording, guard_layers, guard_rows, guard_stack
from .cause_case import Case
from .cause_columns import Column
from .cause_fields import as_tensor, parts
from .cause_findings import FIRST_ROWS, Block, Coverage, Finding
from .cause_links import Link
from .cause_names import Names
from .cause_tally import Tally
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
        used = guard_stack.used_in(frames).values()
        at_hand = [*running, *(each for each in used if is_a(each, "torch.nn.Module"))]
        layer = guard_layers.classifier(suspect.source, bounds.high + 1, at_hand, names)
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
    finding.rows += [int(rows[at]) for at in places[:FIRST_ROWS] if rows[at] not in finding.rows]
    if finding.tally:
        finding.tally.add(block.values, is_bad)


def _add_rows(
    finding: Finding, origin: Origin, link: Link, rows: Rows, column: Column | None
) -> None:
    """The row at fault comes first. The others are counted if they can be read with no code."""
    finding.link, finding.rows, finding.tally = link, [rows.numbers[origin.place]], Tally(link)
    width = origin.values.shape[1]
    # A loop that skips bad batches must not pay for the count each time.
    is_new = link.path not in origin.batch.counted
    if column and is_new and len(rows.every) * width <= _MOST_COUNTED:
        origin.batch.counted.add(link.path)
        for some in cause_columns.chunks(rows.every, width):
            _count(finding, link, column.read(some), some)
        finding.is_counted = True
    else:
        _count(finding, link, Block(origin.values), rows.numbers)
    del finding.rows[FIRST_ROWS:]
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
    if not origin and any(each.f_code.co_name == "generate" for each in frames):
        # With a cache, each call looks up only the newest position.
        is_position = _OF_POSITIONS.search(names.of(sighting.layer) or "")
        finding.length = int(sighting.values.max()) + 1 if is_position and not length else None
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
    link = origin.link
    if link:
        origin, rows, column = guard_rows.source_of(origin, rows, names)
    # With as many rows as places in a row, it cannot be told which way round they were put.
    is_square = link and origin.values.shape == (len(rows.numbers),) * 2 and len(rows.numbers) > 1
    order = "kept" if column else origin.batch.order
    if order == "changed" or (order == "unknown" and is_square):
        return rows
    if not link:
        finding.rows, finding.count = [rows.numbers[origin.place]], 1
    elif not _is_padding(origin, link, column, rows):
        _add_rows(finding, origin, link, rows, column)
    # What only looks like padding blames no row, and clears none.
    if link and (column or finding.rows):
        finding.link, finding.value = link, (finding.arrived or 0) - link.offset
    if finding.rows and order == "unknown":
        finding.doubt = _ORDER_UNKNOWN
    return rows


def _own_fix(case: Case, suspect: Suspect, values: Any) -> str | None:
    """Where a search's fix would not fit, as one batch cannot show that labels are off by one."""
    if case.kind == "length" and not case.sighting.positions:
        return f"Lower `max_new_tokens`, so that the prompt and the output fit in {case.longest}."
    if case.kind == "probability" and not case.finding.rows:
        return suspect.fix(case.value)
    if case.kind != "label" or case.tally:
        return None
    if case.value == -1 and values.max() < case.size - 1:
        return f"{suspect.fix(-1)} If it is a class, count the classes from 0."
    return suspect.fix(case.value) if case.value == case.size and values.all() else None


def explain(
    operation: str, suspect: Suspect, first: int, frames: list[FrameType]
) -> dict[str, Any] | None:
    """As the protocol's SnapshotExplanation. None where there is no layer and no row to name."""
    if not suspect.bounds:
        return None
    names = guard_stack.names_in(frames)
    sighting = _sighting(operation, suspect, suspect.bounds, frames, names)
    values = as_tensor(sighting.values)
    value = values[first].item()
    finding = Finding(sighting, value=value, arrived=value)
    # A model's output that is all NaN would match any column that is.
    is_traceable = math.isfinite(value) or suspect.argument != "input"
    rows = _trace(finding, first, frames, names) if is_traceable else None
    if not rows and not is_a(sighting.layer, "torch.nn.Module"):
        return None
    coverage = Coverage(None, 0, [finding], fallback="")
    if rows:
        subset = None if rows.outer is rows.dataset or isinstance(rows.every, range) else rows.outer
        coverage = Coverage(rows.dataset, len(rows.every), [finding], subset=subset)
        coverage.rows = len(rows.numbers)
    if not finding.is_counted and not finding.length:
        finding.tally = None
        if len(values) >= _VALUES_FOR_A_CLASS * (suspect.bounds.high + 1):
            link = finding.link or Link(sighting.limit, ())
            finding.tally = Tally(link)
            finding.tally.add(values - link.offset, sighting.limit.breaks(values))
    case = Case(finding, coverage, names)
    case.most = max(case.most, values.max().item())
    said = cause_wording.culprit(case, finding.doubt)
    if text := _own_fix(case, suspect, values):
        said["fix"] = {"text": text, "code": None}
    elif (said["fix"]["code"] or "").startswith(f"{names.of(finding.holder)} = "):
        said["fix"]["text"] += " Then make the dataset and its loader again."
    if not rows:
        said["detail"] = ""
    classes = {type(each).__name__ for each in [sighting.layer, *guard_stack.modules_in(frames)]}
    if re.split(r"\W", said["fix"]["code"] or "")[0] in classes:
        # The layer is in no variable, so the code would not run.
        said["fix"] = {"text": said["fix"]["text"].partition(" Change that")[0], "code": None}
    return {
        **{key: said[key] for key in ("headline", "detail", "fix", "confirmed")},
        "kind": "guarded-row" if finding.rows and not finding.doubt else "guarded-value",
        "madeAt": None,
    }
