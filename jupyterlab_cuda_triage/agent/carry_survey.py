"""Lists the user's variables before a restart: what each is, what it holds, and their size."""

from __future__ import annotations

import bisect
import sys
import time
from typing import Any

from . import (
    carry,  # noqa: F401 (compiled now, so that the restart need not wait for it)
    carry_names,
)
from .carry_survey_kinds import forget_classes, kind_of, traits_of
from .carry_survey_memory import Block, Tally
from .carry_survey_walk import Walk

SECONDS = 0.2
# How many blocks that start before a view are tried, to find those that it overlaps.
MAX_OVERLAPS = 8


def _walk_all(walks: list[Walk]) -> None:
    """Each gets an equal share of the time, and then of what the quick ones have left."""
    end = time.perf_counter() + SECONDS
    while walks:
        for done, walk in enumerate(walks):
            now = time.perf_counter()
            walk.run(now + (end - now) / (len(walks) - done))
        walks = [walk for walk in walks if not walk.is_done and time.perf_counter() < end]


class _Arrays:
    """Finds the variables that are arrays or tensors in a given piece of memory."""

    def __init__(self, blocks: dict[int, Block]) -> None:
        self._owners: dict[tuple[str, int, int], list[int]] = {}
        for key, block in blocks.items():
            self._owners.setdefault(block[:3], []).append(key)
        self._sorted = sorted(self._owners)

    def sharing(self, block: Block) -> list[int]:
        end = bisect.bisect_left(self._sorted, (block.place, block.start + block.size, 0))
        return [
            key
            for place, start, size in self._sorted[max(0, end - MAX_OVERLAPS) : end]
            if place == block.place and start + size > block.start
            for key in self._owners[place, start, size]
        ]


def _spread(found: set[int], holders: dict[int, list[int]]) -> set[int]:
    """Those objects, and all that hold one of them."""
    waiting = list(found)
    while waiting:
        new = set(holders.get(waiting.pop(), ())) - found
        found |= new
        waiting.extend(new)
    return found


def _bytes(walks: list[Walk]) -> int:
    tally = Tally()
    sizes: dict[int, float] = {}
    for walk in walks:
        sizes.update(walk.sizes)
        for block, weight in walk.blocks:
            tally.add(block, weight)
    return int(tally.total() + sum(sizes.values()))


def _survey(variables: dict[str, Any], barred: set[int], gpu: bool) -> dict[str, Any]:
    objects = {id(value): value for value in variables.values()}
    kinds = {key: kind_of(value) for key, value in objects.items()}
    names: dict[int, list[str]] = {}
    for name, value in variables.items():
        if kinds[id(value)] in ("data", "stateful"):
            names.setdefault(id(value), []).append(name)
    walks = {key: Walk(objects[key], names, barred) for key in objects if kinds[key] != "imported"}
    _walk_all(list(walks.values()))

    holders: dict[int, list[int]] = {}
    dependents: dict[int, list[int]] = {}
    for key, walk in walks.items():
        for held, needed in walk.reached.items():
            holders.setdefault(held, []).append(key)
            dependents.setdefault(held, []).extend([key] if needed else [])
    lost = _spread({key for key, walk in walks.items() if walk.unsavable}, dependents)
    if not gpu:
        lost |= _spread({key for key, walk in walks.items() if walk.on_gpu}, holders)
    weighted = _spread({key for key, walk in walks.items() if walk.has_weights}, holders)
    arrays = _Arrays(
        {
            key: walks[key].blocks[0][0]
            for key in names
            if traits_of(objects[key]).layout in ("array", "tensor") and walks[key].blocks
        }
    )

    def held_by(key: int) -> set[str]:
        if key not in walks:
            return set()
        shared = {owner for block, _ in walks[key].blocks for owner in arrays.sharing(block)}
        return {
            name for held in (key, *walks[key].reached, *shared) for name in names.get(held, ())
        }

    facts = [
        {
            "name": name,
            "kind": kinds[id(value)],
            "savable": id(value) not in lost,
            "hasWeights": id(value) in weighted,
            "holds": sorted(held_by(id(value)) - {name}),
        }
        for name, value in variables.items()
    ]
    return {"variables": facts, "bytes": _bytes([walks[key] for key in walks if key not in lost])}


def read(gpu: bool) -> dict[str, Any]:
    """`gpu` is whether values on the GPU can still be read, and so saved."""
    barred = {id(carry_names.namespace()), id(vars(sys.modules["builtins"])), id(sys.modules)}
    try:
        return _survey(carry_names.variables(), barred, gpu)
    finally:
        forget_classes()
