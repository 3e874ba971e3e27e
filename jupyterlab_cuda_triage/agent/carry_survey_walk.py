"""Looks through one variable for what it holds. Long containers are sampled."""

from __future__ import annotations

import collections
import gc
import itertools
import sys
import time
import types
from typing import Any, Container, Sequence

from .carry_survey_kinds import SCALARS, is_notebooks_code, traits_of
from .carry_survey_memory import Block, array_block, array_property, arrow_blocks, tensor_block
from .metadata import tensor_property

# A container of up to this many items is read whole, and one inside a sample gets fewer.
WHOLE, SAMPLE, INNER_SAMPLE = 256, 64, 8
# A dictionary or a set can only be stepped through, so its sample comes from its first items.
MAX_STEPPED = 20_000
# What a variable still gets once the time is up.
MIN_OBJECTS = 8
# Roughly what a pickle spends on a number, and on the frame of any other object.
NUMBER_BYTES, OBJECT_BYTES = 5, 16
_COLLECTIONS: dict[str, Any] = {"set": set, "frozenset": frozenset, "deque": collections.deque}


def _places(count: int, weight: float) -> Sequence[int]:
    """Spread evenly, from the first item to the last."""
    whole, size = (WHOLE, SAMPLE) if weight == 1 else (SAMPLE, INNER_SAMPLE)
    if count <= whole:
        return range(count)
    return [index * (count - 1) // (size - 1) for index in range(size)]


def _stepped(items: Any, count: int, weight: float) -> list[Any]:
    first = list(itertools.islice(items, MAX_STEPPED if weight == 1 else SAMPLE))
    return [first[at] for at in _places(min(count, len(first)), weight)]


def _contents(value: Any, layout: str, weight: float) -> tuple[list[Any], int]:
    """Some or all of what it holds, and how many there are in all."""
    if layout in ("list", "tuple"):
        base: Any = list if layout == "list" else tuple
        count = base.__len__(value)
        return [base.__getitem__(value, at) for at in _places(count, weight)], count
    if layout == "dict":
        count = dict.__len__(value)
        pairs = _stepped(dict.items(value), count, weight)
        return [each for pair in pairs for each in pair], 2 * count
    if layout in _COLLECTIONS:
        count = _COLLECTIONS[layout].__len__(value)
        return _stepped(_COLLECTIONS[layout].__iter__(value), count, weight), count
    if layout == "array":
        count = array_property(value, "size") if array_property(value, "dtype").kind == "O" else 0
        item = sys.modules["numpy"].ndarray.item
        return [item(value, at) for at in _places(count, weight)], count
    if layout == "table":
        return [value.column(at) for at in _places(value.num_columns, weight)], value.num_columns
    if layout == "column":
        return [value.chunk(at) for at in _places(value.num_chunks, weight)], value.num_chunks
    if layout == "code" and not is_notebooks_code(value):
        return [], 0
    if type(value) is types.FunctionType:
        return [value.__closure__, value.__defaults__, value.__kwdefaults__], 3
    found = gc.get_referents(value) if layout in ("object", "code") else []
    return [found[at] for at in _places(len(found), weight)], len(found)


class Walk:
    """What one variable holds, short of the objects that are other variables."""

    def __init__(self, root: Any, others: Container[int], barred: Container[int]) -> None:
        self.on_gpu = self.unsavable = self.has_weights = False
        # The other variables' objects that it reached, and whether saving it needs them.
        self.reached: dict[int, bool] = {}
        self.blocks: list[tuple[Block, float]] = []
        # The bytes of each object, apart from its blocks.
        self.sizes: dict[int, float] = {}
        self._root, self._others, self._barred = root, others, barred
        # These stay alive, so that no id is used again.
        self._seen: list[Any] = []
        self._waiting = collections.deque([(root, 1.0, True)])

    @property
    def is_done(self) -> bool:
        return not self._waiting

    def run(self, deadline: float) -> None:
        """It can be called again, to go on."""
        for count in itertools.count():
            if self.is_done or (count >= MIN_OBJECTS and time.perf_counter() > deadline):
                return
            value, weight, needed = self._waiting.popleft()
            if value is not self._root and id(value) in self._others:
                self.reached[id(value)] = needed or self.reached.get(id(value), False)
            elif id(value) not in self.sizes and id(value) not in self._barred:
                self._seen.append(value)
                try:
                    self._visit(value, weight, needed)
                except (RuntimeError, ValueError, IndexError, TypeError, AttributeError):
                    # Another thread has changed it, or it is only half built.
                    continue

    def _visit(self, value: Any, weight: float, needed: bool) -> None:
        traits = traits_of(value)
        self.unsavable |= traits.unsavable and needed
        self.has_weights |= traits.has_weights
        self.on_gpu |= traits.on_gpu
        self.sizes[id(value)] = OBJECT_BYTES * weight
        self._note_memory(value, traits.layout, weight)
        items, count = _contents(value, traits.layout, weight)
        each = weight * count / len(items) if items else 0
        needed = needed and not traits.pickles_itself
        for item in items:
            if type(item) is str or type(item) is bytes:
                self.sizes[id(value)] += _share(item, each) * len(item) + each * NUMBER_BYTES
            elif id(type(item)) in SCALARS:
                self.sizes[id(value)] += each * (9 if type(item) is float else NUMBER_BYTES)
            else:
                self._waiting.append((item, _share(item, each), needed))

    def _note_memory(self, value: Any, layout: str, weight: float) -> None:
        blocks: list[Block | None] = []
        if layout == "tensor":
            self.on_gpu |= tensor_property(value, "device").type == "cuda"
            self.has_weights |= tensor_property(value, "requires_grad")
            blocks = [tensor_block(value)]
        elif layout == "array":
            blocks = [array_block(value)]
        elif layout == "chunk":
            blocks = [*arrow_blocks(value)]
        elif layout == "buffer":
            with memoryview(value) as view:
                self.sizes[id(value)] += weight * view.nbytes
        elif type(value) is str or type(value) is bytes:
            self.sizes[id(value)] += len(value)
        self.blocks.extend((block, weight) for block in blocks if block and block.size)


def _share(item: Any, weight: float) -> float:
    """An item with many references is likely the same one that the unsampled places hold."""
    # Its container, the sample, the caller's loop, this function and getrefcount each have one.
    return max(1.0, weight / max(1, sys.getrefcount(item) - 5)) if weight > 1 else weight
