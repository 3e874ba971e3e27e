"""Makes an error in backward() name the forward call that it belongs to."""

from __future__ import annotations

import warnings
from typing import Any, Callable

from . import hooks, in_force
from .last_error import FORWARD_STACK

# How the warning that holds the forward call's stack begins.
_WARNING = "Error detected in "


def _let_the_warning_through() -> None:
    """Notebooks often ignore all warnings, and the filter that was added last wins."""
    pattern = warnings.filters[0][1] if warnings.filters else None
    if getattr(pattern, "pattern", None) != _WARNING:
        warnings.filterwarnings("always", message=_WARNING)


def _noting_the_forward_call(run: Callable[[], Any]) -> Any:
    """The stack goes on the exception, because the output may be captured, logged or unwatched."""
    stacks: list[str] = []
    show = warnings.showwarning

    def note(message: Any, *args: Any, **kwargs: Any) -> None:
        if str(message).startswith(_WARNING):
            stacks.append(str(message))
        show(message, *args, **kwargs)

    _let_the_warning_through()
    warnings.showwarning = note
    try:
        return run()
    except Exception as error:
        if stacks:
            # Where one backward() runs inside another, the inner one is nearer the fault.
            vars(error).setdefault(FORWARD_STACK, stacks[0])
        raise
    finally:
        if warnings.showwarning is note:
            warnings.showwarning = show


def _detect(torch: Any) -> None:
    try:
        # Checking for NaN would stop at faults that are not the one being looked for.
        torch.autograd.set_detect_anomaly(True, check_nan=False)
    except TypeError:
        torch.autograd.set_detect_anomaly(True)
    plain = torch.autograd.Variable._execution_engine

    class Engine(torch._C._ImperativeEngine):  # type: ignore[misc]
        def run_backward(self, *args: Any, **kwargs: Any) -> Any:
            return _noting_the_forward_call(lambda: plain.run_backward(*args, **kwargs))

    torch.autograd.Variable._execution_engine = Engine()


def arm() -> None:
    hooks.with_torch(_detect)
    in_force.armed.add("anomaly")
