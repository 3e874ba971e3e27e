"""Why a variable does not come back."""

from __future__ import annotations

import itertools
import sys
from types import ModuleType
from typing import Any

from . import carry_names, hooks, metadata

_MOST_LOOKED_AT = 5000


class Unsavable(Exception):
    """The message is for the user."""


class OnGpu(Exception):
    pass


class Unread(Exception):
    """This memory seemed to belong only to variables that are not wanted."""


def one_line(error: BaseException) -> str:
    try:
        text = str(error).strip().partition("\n")[0][:300]
    except Exception:
        text = ""
    if isinstance(error, Unsavable):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def explain(error: BaseException, otherwise: str) -> dict[str, str]:
    if isinstance(error, (OnGpu, KeyboardInterrupt)):
        return {"reason": "on-gpu" if isinstance(error, OnGpu) else "skipped", "detail": ""}
    return {"reason": otherwise, "detail": one_line(error)}


def parameter_in(value: object) -> Any:
    """The nearest of a model's parameters, found without running any of the value's code."""
    # These lead to every variable.
    barred = (hooks.ipython(), carry_names.namespace(), sys.stdout, sys.stderr)
    found, seen = [value], set(map(id, (value, *barred)))
    for current in itertools.islice(found, _MOST_LOOKED_AT):
        kind = type(current)
        if metadata.is_a(current, "torch.nn.Parameter"):
            return current
        if issubclass(kind, (type, ModuleType)):
            continue
        parts: Any = metadata.attributes(current).values()
        if metadata.is_a(current, "torch.nn.Module"):
            parts = metadata.module_tensors(current, ("_parameters",))
        elif issubclass(kind, dict):
            parts = dict.values(current)  # type: ignore[arg-type]
        elif kind is list or kind is tuple:
            parts = current
        for part in itertools.islice(parts, 200):
            if id(part) not in seen:
                seen.add(id(part))
                found.append(part)
    return None
