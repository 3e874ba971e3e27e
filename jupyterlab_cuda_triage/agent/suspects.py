"""A tensor that may hold bad values, as a check describes it."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple


class Bounds(NamedTuple):
    """The values that an operation takes. Both ends are included."""

    low: int
    high: int
    ignored: int | None = None


class Suspect(NamedTuple):
    argument: str
    values: Any
    # True where `values` is bad.
    bad: Any
    # Ends the sentence "target[3] is 10, but ...".
    limit: str
    # Given the first bad value. It runs only when the guard fires.
    fix: Callable[[Any], str]
    cause: str
    # What CPU PyTorch raises. A class of our own could not be unpickled from a loader's worker.
    error: type[Exception] = RuntimeError
    # None where a range does not describe what is valid.
    bounds: Bounds | None = None
    # The table, the weight or the output whose size sets the bounds.
    source: Any = None
    # If not, CPU PyTorch reads past the end of its memory, and so must not be tried.
    is_checked_by_cpu: bool = True


def span(low: int, high: int) -> str:
    return f"{low} to {high}" if high >= low else "none is valid"
