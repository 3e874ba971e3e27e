"""Turns guards on and off, with the notice after a failure and the magic."""

from __future__ import annotations

import functools
import sys
from typing import Any

from . import find_cause, shared_agent
from .failures import Failures

_MAGIC = "find_cause"
_ON = (
    "Guards are on: a bad label, index or probability now raises an ordinary exception "
    "before it reaches the GPU."
)


@functools.lru_cache(maxsize=None)
def _failures_of(shell: Any) -> Failures:
    """It outlasts `%reload_ext`, as a broken GPU does."""
    return Failures(shell)


def load(shell: Any) -> None:
    shared_agent.module("guards").arm()
    torch = sys.modules.get("torch")
    is_too_old = torch and not hasattr(torch._C, "_len_torch_function_stack")
    print("Guards need PyTorch 2, so nothing is checked." if is_too_old else _ON)

    failures = _failures_of(shell)
    failures.watch()

    def magic(line: str, cell: str | None = None) -> None:
        find_cause.run(failures, line, cell)

    magic.__doc__ = find_cause.run.__doc__
    shell.register_magic_function(magic, "line_cell", _MAGIC)


def unload(shell: Any) -> None:
    shared_agent.module("guards").disarm()
    _failures_of(shell).stop_watching()
    for magics in shell.magics_manager.magics.values():
        magics.pop(_MAGIC, None)
    print("Guards are off.")
