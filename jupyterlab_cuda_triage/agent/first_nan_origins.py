"""How a value came to be NaN or infinite, and which tensors hold such values now."""

from __future__ import annotations

import dataclasses
import weakref
from typing import Any, Iterable

from .first_nan_moments import Moment
from .first_nan_values import INF, NAN, flaws, is_whole, whole_of

# An operation made it from finite values, or from a mask's infinity.
COMPUTED = "computed"
# It was in a tensor that no watched operation made.
DATA, WEIGHTS, UNSEEN = "data", "weights", "unseen"
# The code asked for it, or for memory that holds anything.
CONSTANT, MASK, EMPTY = "constant", "mask", "empty"
# Where several origins meet in a tensor, these are blamed last, in this order.
_LESS_LIKELY = (CONSTANT, MASK, EMPTY)
MAX_ORIGINS = 4


@dataclasses.dataclass(eq=False)
class Origin:
    """It holds numbers, names and weak references, and so keeps no tensor alive."""

    role: str
    operation: str
    moment: Moment
    made: float = float("nan")
    dtype: str = ""
    # The operands at the bad place. Where places do not correspond, the largest of each.
    given: tuple[float, ...] = ()
    elementwise: bool = False
    # Weak references to the storages by which a parameter or a variable can be named.
    storages: tuple[Any, ...] = ()
    # The mask whose infinity the operation was given.
    mask: Origin | None = None
    # Whether `where` or the like has taken it out of a result, and whether a gradient has had it.
    dropped: bool = False
    in_gradient: bool = False

    @property
    def rank(self) -> int:
        return _LESS_LIKELY.index(self.role) + 1 if self.role in _LESS_LIKELY else 0


def likeliest_first(origins: Iterable[Origin]) -> tuple[Origin, ...]:
    """Of those that one line has made again and again, the first stands for all."""
    distinct: dict[Any, Origin] = {}
    for origin in sorted(origins, key=lambda origin: (origin.rank, origin.moment.order)):
        key = (origin.role, origin.operation, origin.moment.phase, origin.moment.place.line)
        distinct.setdefault(key, origin)
    return tuple(distinct.values())[:MAX_ORIGINS]


class Marks:
    """A mark is on a storage, so views, `.data` and autograd's saved tensors share it."""

    def __init__(self) -> None:
        self._marks: weakref.WeakKeyDictionary[Any, dict[str, tuple[Origin, ...]]] = (
            weakref.WeakKeyDictionary()
        )

    def of(self, tensor: Any) -> dict[str, tuple[Origin, ...]]:
        """The origins of its NaNs and of its infinities, if it still has any."""
        return self._marks.get(tensor.untyped_storage(), {}) if self._marks else {}

    def add(self, tensor: Any, found: dict[str, tuple[Origin, ...]]) -> None:
        former = self.of(tensor)
        self._marks[tensor.untyped_storage()] = {
            kind: likeliest_first((*former.get(kind, ()), *found.get(kind, ())))
            for kind in (NAN, INF)
        }

    def write(self, tensor: Any, found: dict[str, tuple[Origin, ...]]) -> None:
        """`tensor` has new values, and `found` are the origins of the bad ones."""
        former = self.of(tensor)
        if former:
            # A write to one part may have mended the last bad value, which is then innocent.
            suspect = any(o.role == COMPUTED for origins in former.values() for o in origins)
            if is_whole(tensor) or (suspect and not found and not flaws(whole_of(tensor))):
                self._marks.pop(tensor.untyped_storage(), None)
        if found:
            self.add(tensor, found)
