"""Pickles variables so that every object is made, and filled, by a call that can be guarded."""

from __future__ import annotations

import copyreg
import pickle
import types
from typing import Any, Callable

from . import (
    carry_arrays,
    carry_classes,
    carry_frames,
    carry_functions,
    carry_globals,
    carry_names,
    carry_objects,
    carry_tensors,
)
from .carry_losses import Unsavable
from .carry_memory import Region

# A rule is found by the package and the name of a class, or of its nearest base that has one.
# It gives what `__reduce__` would, or None to leave the object to its own.
_RULES: dict[str, Any] = {
    **carry_arrays.RULES,
    **carry_classes.RULES,
    **carry_frames.RULES,
    **carry_functions.RULES,
    **carry_objects.RULES,
    **carry_tensors.RULES,
    "builtins.module": carry_globals.reduce_module,
}


# The unpickler has calls of its own in the places of these three.
def _make() -> None: ...
def _fill() -> None: ...
def _piece() -> None: ...


class Imported:
    """Saved in the place of a variable that `from module import name` has bound."""

    def __init__(self, module: str, name: str) -> None:
        self._place = (module, name)

    def __reduce__(self) -> Any:
        return carry_globals.find, self._place


def _rule_for(kind: type) -> Any:
    for base in kind.__mro__:
        package = str(getattr(base, "__module__", "")).partition(".")[0]
        if rule := _RULES.get(f"{package}.{base.__name__}"):
            return rule
    return None


class Pickler(pickle.Pickler):
    def __init__(self, write: Callable[[Any], Any], gpu: bool, known: dict[int, Any]) -> None:
        super().__init__(types.SimpleNamespace(write=write), protocol=5)
        # What is in the memo is never pickled. This costs less than a `persistent_id`, which
        # would be called for every number in a list.
        given = (carry_names.namespace(), _make, _fill, _piece)
        self.memo = {id(value): (index, value) for index, value in enumerate(given)}
        self.gpu, self._known = gpu, known
        self.regions: list[Region] = []
        self.has_weights = False
        self._rules: dict[int, Any] = {}
        self._stand_ins: dict[Any, Any] = {}

    def stand_in(self, key: Any, value: Any) -> Any:
        """The first value that was offered for this key, so that the memo finds it again."""
        return self._stand_ins.setdefault(key, value)

    def _reduce(self, value: Any, kind: type) -> Any:
        if id(value) in self._known:
            return self._known[id(value)]
        if id(kind) not in self._rules:
            self._rules[id(kind)] = (_rule_for(kind), kind)
        rule = self._rules[id(kind)][0]
        reduced = rule and rule(value, self)
        if reduced is None:
            registered = copyreg.dispatch_table.get(kind)
            reduced = registered(value) if registered else value.__reduce_ex__(5)
        if isinstance(reduced, str):
            if not (found := carry_globals.by_name(value, reduced)):
                raise Unsavable(f"{reduced} cannot be imported.")
            return found
        return reduced

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is Region:
            value.index = len(self.regions)
            self.regions.append(value)
            return _make, (_piece, (value.index,))
        # This cannot be found by a call to itself.
        if value is carry_globals.find:
            return NotImplemented
        call, arguments, state, items, pairs, setter = (*self._reduce(value, kind), *[None] * 4)[:6]
        if not callable(call) or not isinstance(arguments, tuple):
            raise Unsavable(f"{kind.__name__}.__reduce__ gives no way to make the object.")
        if state is None and items is None and pairs is None:
            return _make, (call, arguments)
        filling = (state, setter, items and list(items), pairs and list(pairs))
        return _make, (call, arguments), filling, None, None, _fill
