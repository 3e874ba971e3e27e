"""The exception with which a guard names a bad value."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any

from . import guard_case, guard_stack
from .last_error import EXPLANATION, GUARD_RESULT, GUARDED_ON_CPU
from .suspects import Suspect

PREFIX = "CUDA Triage guard"
# The rule that recognises the message reads this much of its first line.
LONGEST_LINE = 600


def _result(operation: str, suspect: Suspect, frames: list[FrameType]) -> dict[str, Any]:
    places = suspect.bad.nonzero()
    position = places[0].tolist()
    value = suspect.values[tuple(position)].item()
    name = guard_stack.users_name(suspect.values, frames)
    return {
        "cause": suspect.cause,
        "operation": "indexing" if operation.startswith("__") else operation,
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


def _explanation(operation: str, suspect: Suspect, frames: list[FrameType]) -> Any:
    try:
        first = int(suspect.bad.flatten().nonzero()[0])
        return guard_case.explain(operation, suspect, first, frames)
    except Exception:
        # Live objects can be in any state, and the value is worth naming without them.
        return None


def _message(result: dict[str, Any], explanation: Any, own: Exception | None) -> str:
    """Logs hold this wording. What does not fit in the first line follows it."""
    position, variable = result["position"], result["variable"]
    where = result["argument"] + (str(position) if position else "")
    alias = f" (your `{variable}`)" if variable else ""
    found = f"In {result['operation']}, `{where}`{alias} is {result['value']}"
    count = f"Bad values: {result['bad']} of {result['total']}." if position else ""
    said = [f"{found}, but {result['limit']}.", count, result["fix"]]
    extras = []
    if explanation:
        headline, detail, fix = (explanation[key] for key in ("headline", "detail", "fix"))
        said = [f"{headline}.", detail, f"{found}.", count, fix["text"]]
        code = fix["code"] or ""
        extras += [code if "\n" in code else f"Use `{code}`."] if code else []
    if own:
        # A program may look for these words in the errors that it catches.
        extras.append(f"PyTorch says: {str(own).rstrip('.')}.")
    message = " ".join(filter(None, said))
    for extra in extras:
        fits = len(message) + len(extra) < LONGEST_LINE and "\n" not in message + extra
        message += f" {extra}" if fits else f"\n{extra}"
    return f"{PREFIX} ({result['cause']}): {message}"


def error_for(operation: str, suspect: Suspect, own: Exception | None, on_cpu: bool) -> Exception:
    """It holds the result twice: as a message for people and logs, and as data for the panel.

    `own` is what PyTorch has raised by itself. It is reworded, and so keeps its type.
    """
    torch, frames = sys.modules["torch"], list(guard_stack.callers(sys._getframe()))
    with torch._C.DisableTorchFunction(), torch.no_grad():
        result = _result(operation, suspect, frames)
        explanation = _explanation(operation, suspect, frames)
    error = own or suspect.error()
    error.args = (_message(result, explanation, own),)
    if explanation:
        result["fix"] = explanation["fix"]["text"]
        setattr(error, EXPLANATION, explanation)
    setattr(error, GUARD_RESULT, result)
    setattr(error, GUARDED_ON_CPU, on_cpu)
    return error
