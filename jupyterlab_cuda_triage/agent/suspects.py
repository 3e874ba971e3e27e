"""A tensor that may hold bad values, and the exception that names them."""

from __future__ import annotations

import inspect
import sys
from typing import Any, Callable, NamedTuple

from .last_error import GUARD_RESULT

PREFIX = "CUDA Triage guard"
# The attribute of a guard's exception that says whether the values were on the CPU.
GUARDED_ON_CPU = "cuda_triage_on_cpu"


class Bounds(NamedTuple):
    """The values that an operation takes. Both ends are included."""

    low: int
    high: int
    ignored: int | None = None


class Suspect(NamedTuple):
    argument: str
    values: Any
    # True where `values` is bad.
    bad: Any
    # Ends the sentence "target[3] is 10, but ...".
    limit: str
    # Given the first bad value. It runs only when the guard fires.
    fix: Callable[[Any], str]
    cause: str
    # What CPU PyTorch raises. A class of our own could not be unpickled from a loader's worker.
    error: type[Exception] = RuntimeError
    # None where a range does not describe what is valid.
    bounds: Bounds | None = None


def _users_name(tensor: Any) -> str | None:
    frame = inspect.currentframe()
    library = sys.modules["torch"].__path__[0]
    while frame and (
        frame.f_code.co_filename.startswith(library)
        or frame.f_globals.get("__package__") == __package__
        or frame.f_code.co_name == "__torch_function__"
    ):
        frame = frame.f_back
    names = list(frame.f_locals.items()) if frame else []
    return next((name for name, value in names if value is tensor and name[0] != "_"), None)


def _result(operation: str, suspect: Suspect) -> dict[str, Any]:
    places = suspect.bad.nonzero()
    position = places[0].tolist()
    value = suspect.values[tuple(position)].item()
    name = _users_name(suspect.values)
    return {
        "cause": suspect.cause,
        "operation": operation,
        "argument": suspect.argument,
        "variable": name if name != suspect.argument else None,
        "position": position,
        # As text, because JSON has no NaN and JavaScript rounds large integers.
        "value": f"{value:.9g}" if isinstance(value, float) else str(value),
        "bad": len(places),
        "total": suspect.bad.numel(),
        "limit": suspect.limit,
        "fix": suspect.fix(value),
    }


def _message(result: dict[str, Any]) -> str:
    """Logs hold this wording, and the rule for device assertions recognises it."""
    position, variable = result["position"], result["variable"]
    where = result["argument"] + (str(position) if position else "")
    alias = f" (your `{variable}`)" if variable else ""
    count = f" Bad values: {result['bad']} of {result['total']}." if position else ""
    return (
        f"{PREFIX} ({result['cause']}): In {result['operation']}, `{where}`{alias} is "
        f"{result['value']}, but {result['limit']}.{count} {result['fix']}"
    )


def error_for(operation: str, suspect: Suspect) -> Exception:
    """It carries the result twice: as a message for people and logs, and as data for the panel."""
    result = _result(operation, suspect)
    error = suspect.error(_message(result))
    setattr(error, GUARD_RESULT, result)
    setattr(error, GUARDED_ON_CPU, bool(suspect.values.is_cpu))
    return error
