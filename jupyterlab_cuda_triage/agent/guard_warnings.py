"""Gives PyTorch's warnings back the line that they would have named with no guards."""

from __future__ import annotations

import sys
import warnings
from typing import Any, Callable

from . import guard_stack, hooks


def keep_their_lines(passer: dict[str, Any]) -> Callable[[], None]:
    """`passer` holds the globals of the module whose frame passes calls on. Returns the undoing."""
    show: Callable[[Any], None] = vars(warnings)["_showwarnmsg"]

    def show_or_move(warning: Any) -> None:
        frame: Any = sys._getframe(1)
        while frame and frame.f_globals is not passer:
            frame = frame.f_back
        if not frame or warning.filename != frame.f_code.co_filename:
            return show(warning)
        callers = list(guard_stack.callers(frame))
        # A function that is written in Python has come here through a helper of PyTorch's.
        while len(callers) > 2 and callers[0].f_code.co_name == "handle_torch_function":
            del callers[:2]
        if not callers:
            return show(warning)
        # Whether it has been shown already is for the caller's line to decide.
        passer.get("__warningregistry__", {}).clear()
        names, line = callers[0].f_globals, callers[0].f_lineno
        return warnings.warn_explicit(
            warning.message,
            warning.category,
            callers[0].f_code.co_filename,
            line,
            names.get("__name__"),
            names.setdefault("__warningregistry__", {}),
        )

    return hooks.replace(warnings, "_showwarnmsg", show_or_move)
