"""What IPython keeps alive without being asked: the last error, and displayed results."""

from __future__ import annotations

import gc
import sys
from typing import Any

from . import allocator, hooks

_LAST_ERROR = ("last_value", "last_exc", "last_traceback", "last_type")
_RECENT = ("_", "__", "___")


def last_error(shell: Any) -> list[Any]:
    """After %debug, the debugger holds the frames of the error that it looked at."""
    return [*(getattr(sys, name, None) for name in _LAST_ERROR), shell.InteractiveTB.pdb]


def outputs(shell: Any) -> list[Any]:
    recent = [getattr(shell.displayhook, name, None) for name in _RECENT]
    return [*shell.history_manager.output_hist.values(), *recent]


def _cache_names(shell: Any) -> list[str]:
    return [*_RECENT, *(f"_{count}" for count in shell.history_manager.output_hist)]


def output_names(shell: Any) -> list[str]:
    """A `_` or `_7` that the user has assigned is a variable, and is not among them."""
    names, hidden = _cache_names(shell), shell.user_ns_hidden
    return [name for name in names if name in hidden and shell.user_ns.get(name) is hidden[name]]


def _forget_last_error(shell: Any) -> None:
    for name in _LAST_ERROR:
        vars(sys).pop(name, None)
    shell.InteractiveTB.tb = None
    # IPython makes a new debugger when it next needs one.
    shell.InteractiveTB.pdb = None
    shell.SyntaxTB.last_syntax_error = None
    shell.last_execution_result = None


def _forget_outputs(shell: Any) -> None:
    for name in output_names(shell):
        shell.user_ns.pop(name, None)
    for name in _cache_names(shell):
        shell.user_ns_hidden.pop(name, None)
    shell.history_manager.output_hist.clear()
    for name in _RECENT:
        setattr(shell.displayhook, name, "")


def release() -> dict[str, int] | None:
    """The bytes that tensors and the process gave up, or None where PyTorch has none to count."""
    shell = hooks.ipython()
    before = allocator.totals()
    _forget_last_error(shell)
    _forget_outputs(shell)
    gc.collect()
    allocator.empty_cache()
    after = allocator.totals()
    return {name: before[name] - after[name] for name in before} if before and after else None
