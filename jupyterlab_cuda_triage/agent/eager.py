"""Runs `torch.compile` eagerly, since guards cannot see into compiled code."""

from __future__ import annotations

import functools
import sys
from typing import Any, Callable

from . import hooks, in_force
from .last_error import is_library

_NOTICE = "CUDA Triage: torch.compile runs eagerly here, so that guards can see into it."

_undo: list[Callable[[], None]] = []


def _stop_compiling(dynamo: Any) -> None:
    if "eager" not in in_force.armed:
        return
    if hasattr(dynamo, "set_stance"):
        stance = dynamo.set_stance("force_eager")
        _undo.append(lambda: stance.__exit__(None, None, None))
    else:
        # Before PyTorch 2.6, what has been compiled already must be forgotten.
        dynamo.reset()
        _undo.append(hooks.replace(dynamo.config, "disable", True))


def _announce(torch: Any) -> None:
    if "eager" not in in_force.armed or not hasattr(torch, "compile"):
        return
    plain, notices = torch.compile, [_NOTICE]

    @functools.wraps(plain)
    def compile(*args: Any, **kwargs: Any) -> Any:
        # Libraries compile helpers of their own as they are imported.
        is_model = bool(args) and isinstance(args[0], torch.nn.Module)
        if notices and (is_model or not is_library(sys._getframe(1).f_code.co_filename)):
            print(notices.pop(), file=sys.stderr)
        return plain(*args, **kwargs)

    _undo.append(hooks.replace(torch, "compile", compile))
    # Importing the compiler takes seconds, so it is left to whoever needs it.
    hooks.with_module("torch._dynamo", _stop_compiling)


def arm() -> None:
    if "eager" not in in_force.armed:
        in_force.armed.add("eager")
        hooks.with_module("torch", _announce)


def disarm() -> None:
    in_force.armed.discard("eager")
    while _undo:
        _undo.pop()()
