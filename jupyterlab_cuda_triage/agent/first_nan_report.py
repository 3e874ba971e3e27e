"""Adds the origin of a value that is not finite to the exception of the guard that found it."""

from __future__ import annotations

import math
import sys
from typing import Any

from . import first_nan_wording, guard_stack
from .cause_names import Names
from .first_nan_moments import Moments
from .first_nan_origins import UNSEEN, Origin
from .first_nan_trace import Trace
from .first_nan_values import INF, NAN, is_readable
from .guard_error import LONGEST_LINE
from .last_error import EXPLANATION, GUARD_RESULT
from .metadata import is_a
from .suspects import Suspect


def _input_of(origin: Origin, names: Names) -> str | None:
    """The parameter, buffer or variable that the operation was given, if that is still alive."""
    storages = [reference() for reference in origin.storages]
    sharing = [
        (not is_a(tensor, "torch.nn.Parameter"), name)
        for name, tensor in names.each("torch.Tensor")
        if not is_a(tensor, "torch.nn.parameter.UninitializedTensorMixin")
        and is_readable(tensor)
        and any(tensor.untyped_storage() is storage for storage in storages)
    ]
    return min(sharing)[1] if sharing else None


def _message(message: str, guards_fix: str, explanation: dict[str, Any]) -> str:
    """The guard's advice was to look for what has now been found."""
    first, *rest = message.split("\n")
    first = first.replace(guards_fix, "").rstrip()
    headline = f"{explanation['headline']}."
    lines = [f"{first} {headline}"]
    if len(lines[0]) >= LONGEST_LINE:
        lines = [first, headline]
    if frame := explanation["madeAt"]:
        where = frame["file"] if frame["count"] is None else f"In [{frame['count']}]"
        lines.append(f"It comes from {where}, line {frame['line']}: {frame['source']}")
    return "\n".join([*lines, explanation["detail"], f"Fix: {explanation['fix']['text']}", *rest])


def explained(
    trace: Trace | None, moments: Moments, suspect: Suspect, error: Exception
) -> Exception | None:
    """None for a finite value. With no `trace`, it says that the origin is unknown."""
    result = getattr(error, GUARD_RESULT)
    value = float(result["value"])
    if math.isfinite(value):
        return None
    if trace is None:
        explanation = first_nan_wording.unwatched(value)
    else:
        origins: tuple[Origin, ...] = (Origin(UNSEEN, result["operation"], moments.now(), value),)
        if is_readable(suspect.values):
            known = trace.operand(suspect.values, result["operation"]).origins
            origins = known[NAN if math.isnan(value) else INF]
        names = guard_stack.names_in(list(guard_stack.callers(sys._getframe())))
        given = _input_of(origins[0], names)
        explanation = first_nan_wording.explanation(origins, value, names.of, given)
    error.args = (_message(str(error), result["fix"], explanation),)
    setattr(error, GUARD_RESULT, {**result, "fix": explanation["fix"]["text"]})
    setattr(error, EXPLANATION, explanation)
    return error
