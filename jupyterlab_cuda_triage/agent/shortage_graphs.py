"""What an autograd graph keeps alive: the tensors saved for backward, and the weights."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from .metadata import tensor_property
from .scene import Scene
from .scene_values import is_tensor

MAX_NODES = 50_000


class Graph(NamedTuple):
    # `backward()` frees these, so a loss that has been through it keeps none.
    saved: list[Any]
    leaves: list[Any]
    # The leaves that were used more than once, as weights are in a graph of several steps.
    reused: list[Any]


@functools.lru_cache(maxsize=1024)
def _saved_fields(kind: type) -> list[str]:
    # Reading `_saved_x` would run unpack hooks, and so a checkpoint's forward pass. These do not.
    return [name for name in dir(kind) if name.startswith("_raw_saved_")]


class GraphWalk:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        # Older releases of PyTorch do not show a saved tensor without unpacking it.
        self.is_measured = True

    def behind(self, tensors: list[Any]) -> Graph:
        graph = Graph([], [], [])
        roots = (tensor_property(tensor, "grad_fn") for tensor in tensors)
        # Holding a node keeps its Python object, and so its id.
        seen = {id(node): node for node in roots if node is not None}
        waiting = list(seen.values())
        for _ in range(MAX_NODES):
            if not waiting:
                break
            self._scene.check_time()
            node = waiting.pop()
            if type(node).__name__ == "AccumulateGrad":
                graph.leaves.append(node.variable)
            graph.saved.extend(self._saved_by(node))
            for earlier, _ in node.next_functions:
                if earlier is not None and id(earlier) not in seen:
                    seen[id(earlier)] = earlier
                    waiting.append(earlier)
                elif type(earlier).__name__ == "AccumulateGrad":
                    graph.reused.append(earlier.variable)
        return graph

    def _saved_by(self, node: Any) -> list[Any]:
        found = []
        kind: type = type(node)
        for field in _saved_fields(kind):
            try:
                value = getattr(node, field)
                found += [saved.data for saved in (value if type(value) is tuple else [value])]
            except AttributeError:
                self.is_measured = False
            except RuntimeError:
                # Some nodes refuse once backward() has freed their tensors.
                continue
        return [tensor for tensor in found if is_tensor(tensor)]
