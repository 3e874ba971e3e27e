"""Tells the user's variables from IPython's own."""

from __future__ import annotations

import re
import sys
from typing import Any

from . import hooks

_IPYTHONS = re.compile(r"_{1,3}|_i{1,3}|_i?\d+|_[iod]h|_exit_code|__\w+__")
# torch.compile keeps these among a function's globals, and fails if it finds them there already.
_COMPILERS = re.compile(
    r"__(builtins_dict|compiled_fn|resume_at|import)_.*|__\w+_\d+|\w*_\d{6,}_c\d+"
)


def namespace() -> dict[str, Any]:
    shell = hooks.ipython()
    return shell.user_ns if shell else vars(sys.modules["__main__"])


def variables() -> dict[str, Any]:
    hidden = getattr(hooks.ipython(), "user_ns_hidden", {})
    return {
        name: value
        for name, value in list(namespace().items())
        if type(name) is str
        and not _IPYTHONS.fullmatch(name)
        and not _COMPILERS.fullmatch(name)
        and not (name in hidden and hidden[name] is value)
    }


def cells() -> list[str]:
    """What this process has run, with its magics turned into Python."""
    history = getattr(hooks.ipython(), "history_manager", None)
    return [cell for cell in getattr(history, "input_hist_parsed", []) if cell]
