"""Finds the GPU tensors that an object holds. It is bounded, and runs none of the user's code."""

from __future__ import annotations

import collections
import gc
import itertools
import sys
import types
from typing import Any, Iterable, Iterator

from . import hooks
from .metadata import is_a, tensor_property

MAX_OBJECTS = 400_000
MAX_PER_VARIABLE = 60_000
# What a variable still gets once larger ones have used up the total.
MIN_PER_VARIABLE = 500
# Strings and numbers are passed over in compiled code, so they have a far larger bound.
MAX_SCANNED = 10_000_000
MAX_SCANNED_AT_ONCE = 1_000_000
# Containers take turns, so that a long one cannot hide what lies beside it.
TURN = 32
# These lead to the whole interpreter.
_NOT_DATA = (type, types.ModuleType, types.FunctionType, types.CodeType)
_COLLECTIONS: tuple[Any, ...] = (list, tuple, set, frozenset, collections.deque)


def _contents(value: Any) -> Iterable[Any]:
    kind = type(value)
    if issubclass(kind, dict):
        return dict.values(value)
    for base in _COLLECTIONS:
        if issubclass(kind, base):
            return base.__iter__(value)  # type: ignore[no-any-return]
    if kind is types.FrameType:
        return () if value.f_locals is value.f_globals else list(value.f_locals.values())
    return () if issubclass(kind, _NOT_DATA) else gc.get_referents(value)


class TensorWalk:
    """Visits each object once, whichever root reaches it first."""

    def __init__(self, with_graphs: bool = False) -> None:
        """`with_graphs` adds CPU tensors that have a graph, which may lead back to the GPU."""
        self._with_graphs = with_graphs
        self.complete = True
        self._objects_left = MAX_OBJECTS
        self._scans_left = MAX_SCANNED
        self.start_afresh()

    def start_afresh(self) -> None:
        """Lets later roots reach what earlier ones did. The bounds go on counting."""
        shell = hooks.ipython()
        barred = [vars(sys.modules["builtins"]), *([shell, shell.user_ns] if shell else [])]
        self._seen = {id(value): value for value in barred}

    def from_root(self, root: Any, allowed: int | None = None) -> list[Any]:
        """The GPU tensors that it holds, with their gradients. `allowed` counts objects."""
        found: list[Any] = []
        allowed = allowed or min(MAX_PER_VARIABLE, max(self._objects_left, MIN_PER_VARIABLE))
        waiting = collections.deque([iter([root])])
        while waiting and allowed > 0:
            values = waiting.popleft()
            turn = list(itertools.islice(values, TURN))
            for value in turn:
                if id(value) not in self._seen:
                    self._seen[id(value)] = value
                    if inner := self._visit(value, found):
                        waiting.append(iter(inner))
            if len(turn) == TURN:
                waiting.append(values)
            allowed -= len(turn)
            self._objects_left -= len(turn)
        self.complete &= not waiting
        return found

    def _visit(self, value: Any, found: list[Any]) -> list[Any]:
        if not is_a(value, "torch.Tensor"):
            return self._may_hold_tensors(iter(_contents(value)))
        is_on_gpu = tensor_property(value, "device").type == "cuda"
        is_leaf = tensor_property(value, "is_leaf")
        if is_on_gpu or (self._with_graphs and not is_leaf):
            found.append(value)
        return [tensor_property(value, "grad")] if is_on_gpu and is_leaf else []

    def _may_hold_tensors(self, contents: Iterator[Any]) -> list[Any]:
        room = min(MAX_SCANNED_AT_ONCE, max(self._scans_left, MIN_PER_VARIABLE))
        scanned = list(itertools.islice(contents, room + 1))
        self.complete &= len(scanned) <= room
        self._scans_left -= len(scanned)
        # The collector tracks every tensor, and whatever holds something that it tracks.
        return list(filter(gc.is_tracked, scanned))
