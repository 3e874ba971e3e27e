"""Says why a device mismatch or a lack of memory came about. It runs none of the user's code."""

from __future__ import annotations

import sys
from typing import Any

from . import mismatch, shortage
from .last_error import EXPLANATION
from .metadata import attributes
from .scene import Scene

MAX_MESSAGE = 20_000


def _message(error: BaseException) -> str:
    arguments = vars(BaseException)["args"].__get__(error)
    return arguments[0][:MAX_MESSAGE] if arguments and type(arguments[0]) is str else ""


def explain(chain: list[BaseException]) -> dict[str, Any] | None:
    """The chain ends with the error that came first, whose frames hold the tensors."""
    if given := next(filter(None, (attributes(link).get(EXPLANATION) for link in chain)), None):
        return dict(given)
    for length in range(len(chain), 0, -1) if "torch" in sys.modules else ():
        message = _message(chain[length - 1])
        for subject in (mismatch, shortage):
            if subject.is_one(message):
                scene = Scene(chain[:length], message)
                return subject.explain(scene) if scene.users else None
    return None


def explain_or_give_up(chain: list[BaseException]) -> dict[str, Any] | None:
    try:
        return explain(chain)
    except Exception:
        # Live objects can be in any state, and the rest of a snapshot is worth having.
        return None
