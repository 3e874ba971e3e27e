"""Loads the pickles, so that an object which fails costs only the variables that hold it."""

from __future__ import annotations

import sys
from typing import Any, BinaryIO, Iterable

from . import carry_globals, carry_names, carry_opcodes
from . import carry_pickler as _  # noqa: F401 (the pickles name functions of its modules)
from .carry_guard import Failure, Guard
from .carry_memory import Piece, Reader
from .carry_progress import Progress

_CONTAINERS = frozenset((list, tuple, set, frozenset, dict))
_ATOMS = frozenset((str, int, float, bool, bytes, type(None)))


def _set_state(value: Any, state: Any, setter: Any, items: Any, pairs: Any) -> None:
    """As pickle itself fills an object."""
    if items and hasattr(value, "extend"):
        value.extend(items)
    else:
        for item in items or ():
            value.append(item)
    for key, item in pairs or ():
        value[key] = item
    if state is None:
        return
    if setter:
        setter(value, state)
    elif hasattr(type(value), "__setstate__"):
        value.__setstate__(state)
    else:
        state, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
        if state:
            value.__dict__.update(state)
        for name, item in (slots or {}).items():
            setattr(value, name, item)


def _contents(container: Any) -> Any:
    return [*container, *container.values()] if type(container) is dict else container


class Load:
    """One reading of the pickles. `earlier` is one that pickle gave up on."""

    def __init__(self, guard: Guard, memory: Reader, earlier: Load | None = None) -> None:
        self._guard, self._memory, self._steps = guard, memory, 0
        self._failed: dict[int, Failure] = dict(earlier._failed) if earlier else {}
        self._is_careful = earlier is not None
        # Each object, followed by what went into it.
        self._made: list[Any] = []
        self._parts: dict[int, list[Any]] = {}
        self._clean = {id(carry_names.namespace())}
        self._unfilled: dict[int, Failure] = {}
        self._passed: dict[int, Any] = dict.fromkeys(self._clean)
        self._pieces: list[Piece] = []

    def _failure_among(self, *given: Any) -> Failure | None:
        """Spares code from being called with a Failure. Only `marks` sees one come in a cycle."""
        waiting, seen = list(given), {}
        while waiting:
            value = waiting.pop()
            kind = type(value)
            if kind is Failure or id(value) in self._unfilled:
                return self._unfilled.get(id(value), value)
            if kind in _CONTAINERS and id(value) not in seen and id(value) not in self._passed:
                seen[id(value)] = value
                waiting += _contents(value)
        self._passed.update(seen)
        return None

    def _step(self, call: Any, *arguments: Any) -> Any:
        self._steps += 1
        result = None
        if self._failed:
            result = self._failed.get(self._steps) or self._failure_among(call, *arguments)
        if result is None:
            result = self._guard.attempt(call, *arguments)
        if type(result) is Failure:
            self._failed[self._steps] = result
        return result

    def _make(self, call: Any, arguments: Any) -> Any:
        if call is carry_globals.find and (failure := self._guard.bad_module(arguments[0])):
            self._steps += 1
            return self._failed.setdefault(self._steps, failure)
        value = self._step(call, *arguments)
        if call is carry_globals.find:
            if type(value) is Failure and arguments[0] not in sys.modules:
                self._guard.bad_modules[arguments[0]] = value
        elif type(value) is Piece:
            self._pieces.append(value)
        elif type(value) is not Failure:
            self._made += (value, (call, arguments))
        return value

    def _fill(self, value: Any, filling: Any) -> None:
        failure = self._step(_set_state, value, *filling)
        self._made += (value, (filling, failure))
        if failure:
            self._unfilled[id(value)] = failure

    def _insert(self, container: Any, call: Any, parts: Any) -> Any:
        result = self._guard.attempt(call, parts)
        self._made += (container, (parts, result))
        return result

    def read(self, file: BinaryIO, names: Iterable[str], progress: Progress) -> dict[str, Any]:
        given = (carry_names.namespace(), self._make, self._fill, self._memory.piece)
        file.seek(0)
        unpickler = carry_opcodes.unpickler(file, given, self._insert if self._is_careful else None)
        values, namespace = {}, carry_names.namespace()
        # An object's own loading code may read the variables that were loaded before it.
        lent = []
        self._guard.is_unpickling = True
        try:
            for progress.name in names:
                start = file.tell()
                value = values[progress.name] = unpickler.load()
                if type(value) is not Failure and progress.name not in namespace:
                    lent.append(progress.name)
                    namespace[progress.name] = value
                progress.done += file.tell() - start
        finally:
            self._guard.is_unpickling = False
            for name in lent:
                namespace.pop(name, None)
        return values

    def marks(self, values: dict[str, Any]) -> dict[str, tuple[Failure | None, bool]]:
        """For each value, the first failure in it, and whether any of it has left the GPU."""
        moved = any(piece.moved_to_cpu for piece in self._pieces)
        if not (self._failed or self._is_careful or moved):
            return dict.fromkeys(values, (None, False))
        for value, parts in zip(self._made[::2], self._made[1::2]):
            self._parts.setdefault(id(value), []).append(parts)
        return {name: self._walk(value) for name, value in values.items()}

    def _walk(self, value: Any) -> tuple[Failure | None, bool]:
        waiting, seen, failures, moved = [value], set(), [], False
        while waiting:
            value = waiting.pop()
            kind = type(value)
            if kind in _ATOMS or id(value) in seen or id(value) in self._clean:
                continue
            seen.add(id(value))
            waiting += self._parts.get(id(value), ())
            if kind is Failure:
                failures.append(value)
            elif kind is Piece:
                moved |= value.moved_to_cpu
            elif kind in _CONTAINERS:
                waiting += _contents(value)
        if not failures and not moved:
            self._clean |= seen
        return min(failures, key=lambda failure: failure.order, default=None), moved
