"""The kernel's last exception, as data."""

from __future__ import annotations

import linecache
import re
import sys
import traceback
from types import FrameType
from typing import Any

from . import hooks, in_force

MAX_CHAIN = 4
# Of a deeper stack, the outermost and the innermost frames are kept, and the user's last ones.
OUTER_FRAMES, INNER_FRAMES, USER_FRAMES = 10, 30, 10
MAX_TEXT = 200
MAX_MESSAGE = 2000
# The attributes of an exception in which a guard leaves its result and its explanation, and
# anomaly detection the stack of the forward call.
GUARD_RESULT = "cuda_triage_guard"
EXPLANATION = "cuda_triage_explanation"
FORWARD_STACK = "cuda_triage_forward"
# That which says whether a guard's operation was on the CPU.
GUARDED_ON_CPU = "cuda_triage_on_cpu"

_PRINTED_FRAME = re.compile(r'^ *File "(.+)", line (\d+), in (\S+)$', re.MULTILINE)
_NEXT_IN_CHAIN = re.compile(r"^(?:During handling of the|The above exception was)", re.MULTILINE)
_FAULT = re.compile("device-side assert|illegal memory access|_STATUS_EXECUTION_FAILED")
_LIBRARY = re.compile(r"(?:site|dist)-packages|[\\/]lib[\\/]python\d")


def _text(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def links(error: BaseException) -> list[BaseException]:
    """`error`, then those that led to it. A long chain loses its middle, since it began last."""
    found: dict[int, BaseException] = {}
    link: BaseException | None = error
    while link is not None and id(link) not in found:
        found[id(link)] = link
        link = link.__context__ if link.__cause__ is None else link.__cause__
    return [error, *list(found.values())[1:][1 - MAX_CHAIN :]]


def chain(first_line: str) -> list[BaseException]:
    """The last exception and those that led to it. Empty if another error has replaced it."""
    error = getattr(sys, "last_value", None)
    # The browser has cut the line short, perhaps inside a character.
    if not isinstance(error, BaseException) or not _text(error).startswith(first_line[:200]):
        return []
    return links(error)


def remember(first_line: str) -> None:
    """Keeps a fault's frames for Find the cause, since the user's next error would drop them."""
    found = chain(first_line)
    # The frames of any other error would hold GPU memory that can still be used.
    if found and any(_FAULT.search(_text(link)) for link in found):
        in_force.faults = [*in_force.faults, found[0]][:MAX_CHAIN]


def recall(first_line: str, count: int) -> BaseException | None:
    """The exception of this execution, if it is the last one or was remembered."""
    for error in [*in_force.faults, *chain(first_line)[:1]]:
        files = (each.f_code.co_filename for each, _ in traceback.walk_tb(error.__traceback__))
        counts = (frame(file, 0, "")["count"] for file in files)
        if _text(error).startswith(first_line[:200]) and next(filter(None, counts), count) == count:
            return error
    return None


def is_library(file: str) -> bool:
    return bool(_LIBRARY.search(file))


def _is_plumbing(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__")
    return module == "IPython.core.interactiveshell" or (
        frame.f_globals.get("__package__") == __package__
    )


def _printed_stack(text: str) -> list[tuple[str, int, str]]:
    """The frames of the first traceback in a text."""
    first = _NEXT_IN_CHAIN.split(text.partition("Traceback")[2])[0]
    return [(file, int(line), name) for file, line, name in _PRINTED_FRAME.findall(first)]


def frame(file: str, line: int | None, function: str) -> dict[str, Any]:
    # IPython 8 and later note which execution each made-up file name stands for.
    counts = getattr(getattr(hooks.ipython(), "compile", None), "_filename_map", {})
    return {
        "file": file,
        "count": counts.get(file),
        "line": line,
        "function": function,
        "source": linecache.getline(file, line or 0).strip()[:MAX_TEXT],
    }


def _bounded(stack: list[tuple[str, int, str]]) -> list[dict[str, Any]]:
    outer, rest = stack[:OUTER_FRAMES], stack[OUTER_FRAMES:]
    users = [each for each in rest[:-INNER_FRAMES] if not is_library(each[0])]
    return [frame(*each) for each in (*outer, *users[-USER_FRAMES:], *rest[-INNER_FRAMES:])]


def _shortened(text: str) -> str:
    half = MAX_MESSAGE // 2
    return text if len(text) <= MAX_MESSAGE else f"{text[:half]}\n…\n{text[-half:]}"


def describe(error: BaseException) -> dict[str, Any]:
    text = _text(error)
    whole = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not _is_plumbing(frame)
    ]
    # TorchScript and a loader's worker have no frames here, and print theirs in the message.
    whole += _printed_stack(text)
    stack = _bounded(whole)
    return {
        "summary": text.partition("\n")[0][:MAX_TEXT],
        "message": _shortened(text.strip()),
        "stack": stack,
        "omitted": len(whole) - len(stack),
        "guard": vars(error).get(GUARD_RESULT),
        "forward": _bounded(_printed_stack(vars(error).get(FORWARD_STACK, ""))),
    }
