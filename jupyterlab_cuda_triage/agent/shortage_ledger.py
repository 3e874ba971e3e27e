"""Who holds the memory of the GPU that ran out: the models in use, the failing step, the rest."""

from __future__ import annotations

import ast
import functools
import sys
from typing import Any, Dict, Iterable

from .metadata import attributes, device_of, is_a, module_tensors, storage_of, tensor_property
from .scene import Scene
from .scene_values import is_module, is_tensor, items_of
from .shortage_figures import Figures
from .shortage_graphs import Graph, GraphWalk
from .tensor_walk import TensorWalk

MAX_OBJECTS = 30_000
# For a tensor of 1 to 10 MiB, PyTorch asks for a segment of this size, and reports that.
_SEGMENT = 20 * 2**20

# The size of each storage, by its identity.
Storages = Dict[int, int]


def size_of(storages: Storages, *less: Storages) -> int:
    return sum(size for key, size in storages.items() if not any(key in other for other in less))


def parameters_of(module: Any) -> list[Any]:
    return list({id(t): t for t in module_tensors(module, ("_parameters",))}.values())


def trained_by(optimizer: Any) -> list[Any]:
    groups = (
        dict(items_of(group)) for _, group in items_of(attributes(optimizer).get("param_groups"))
    )
    lists = (group.get("params") for group in groups)
    return [t for found in lists if type(found) is list for t in found if is_tensor(t)]


class Ledger:
    def __init__(self, scene: Scene, figures: Figures) -> None:
        self.scene, self.figures = scene, figures
        self.graphs = GraphWalk(scene)
        self._walk = TensorWalk(with_graphs=True)

    def storages(self, tensors: Iterable[Any]) -> Storages:
        return dict(storage_of(t) for t in tensors if device_of(t) == self.figures.device)

    def tensors_in(self, value: Any, allowed: int = MAX_OBJECTS) -> list[Any]:
        self.scene.check_time()
        self._walk.start_afresh()
        return self._walk.from_root(value, allowed)

    @functools.cached_property
    def models(self) -> list[Any]:
        """Those that were running, then those that the code around the failing lines names."""
        scene = self.scene
        found = scene.modules[:1] + [s.locals.get("model") for s in scene.stops if not s.is_users]
        # While a model is loaded, its name may still stand for an earlier one.
        found += [] if self.is_loading else [*self._named, *self._being_trained()]
        return list({id(model): model for model in found if is_module(model)}.values())

    def _being_trained(self) -> list[Any]:
        """A lone `optimizer.step()` names no model, but leads to its weights."""
        stepping = [s.owner for s in self.scene.stops if is_a(s.owner, "torch.optim.Optimizer")]
        reached = [*self.step_graph.leaves, *(t for o in stepping for t in trained_by(o))]
        weights = set(map(id, reached))
        modules = {id(v): v for _, v in self.scene.variables() if weights and is_module(v)}
        return [m for m in modules.values() if weights.intersection(map(id, parameters_of(m)))]

    @functools.cached_property
    def _named(self) -> list[Any]:
        """What the failing functions read and, in a cell, the failing line's outermost block."""
        stops = [stop for stop in self.scene.users if stop.enclosing]
        blocks = [s.enclosing[0] if s.scope is s.source.tree else s.scope for s in stops]
        return [value for s, block in zip(stops, blocks) for _, value in s.references(block)]

    @functools.cached_property
    def is_loading(self) -> bool:
        """Whether weights were on their way to the GPU."""
        steps = ("_apply", "from_pretrained")
        return any(s.function in steps and not s.is_users for s in self.scene.stops)

    @functools.cached_property
    def parameters(self) -> list[Any]:
        return list({id(t): t for model in self.models for t in parameters_of(model)}.values())

    @functools.cached_property
    def optimizers(self) -> list[Any]:
        """Those that train the models in use. One that was running comes first."""
        owners = [stop.owner for stop in self.scene.stops]
        values = [*owners, *(attributes(owner).get("optimizer") for owner in owners), *self._named]
        # A cell with no loop may reach its optimiser some lines later.
        cell = self.scene.users[0]
        values += [value for _, value in cell.references(cell.scope)]
        # Accelerate and Lightning wrap the real one.
        values = [
            attributes(value).get("optimizer", attributes(value).get("_optimizer", value))
            for value in values
            if is_a(value, "torch.optim.Optimizer")
        ]
        in_use = set(map(id, self.parameters))
        unique = {id(value): value for value in values}.values()
        return [o for o in unique if any(id(t) in in_use for t in trained_by(o))]

    @functools.cached_property
    def needed(self) -> Storages:
        """Weights, their gradients and the optimisers' state, which no step can do without."""
        tensors = [tensor for model in self.models for tensor in module_tensors(model)]
        gradients = [tensor_property(t, "grad") for t in tensors if tensor_property(t, "is_leaf")]
        state = self.tensors_in([attributes(o).get("state") for o in self.optimizers])
        return self.storages([*tensors, *(g for g in gradients if g is not None), *state])

    @functools.cached_property
    def step_tensors(self) -> list[Any]:
        """What the running forward pass holds, and what the user's failing lines work on."""
        scene, last = self.scene, self.scene.stops[-1]
        named = [value for stop in scene.users for _, value in stop.references()]
        named += [
            s.value(s.statement.target)
            for s in scene.users
            if isinstance(s.statement, ast.AugAssign)
        ]
        named += [stop.owner for stop in scene.stops]
        named += [] if last.is_users else last.locals.values()
        values = [value for stop in scene.forward for value in stop.locals.values()]
        values += filter(is_tensor, named)
        for _ in range(2):
            values += [item for value in values for _, item in items_of(value)]
        return list({id(value): value for value in values if is_tensor(value)}.values())

    @functools.cached_property
    def step_graph(self) -> Graph:
        return self.graphs.behind(self.step_tensors)

    @functools.cached_property
    def step_saved(self) -> Storages:
        return self.storages(self.step_graph.saved)

    @functools.cached_property
    def saved_by_previous_step(self) -> int:
        """The loop's variables keep the last step's graph until this step has replaced them."""
        stops = [stop for stop in self.scene.users if stop.enclosing]
        nodes = ((s, node) for s in stops for node in ast.walk(s.enclosing[0]))
        values = [
            s.value(node)
            for s, node in nodes
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        ]
        values += [item for value in values for _, item in items_of(value)]
        graph = self.graphs.behind([value for value in values if is_tensor(value)])
        return size_of(self.storages(graph.saved), self.needed, self.step_saved)

    @functools.cached_property
    def released(self) -> int:
        """What had no name, and went when the error left its frames."""
        now = sys.modules["torch"].cuda.memory_allocated(int(self.figures.device.partition(":")[2]))
        return max(0, self.figures.allocated - int(now))

    @property
    def spare(self) -> int:
        """What was allocated beyond the needs of the models in use."""
        return max(0, self.figures.allocated - size_of(self.needed))

    def matters(self, size: int, is_joined: bool = False) -> bool:
        """Whether giving up this much would make a real difference, and let the request fit.

        `is_joined` says that the request may be for a longer copy of the same data.
        """
        figures = self.figures
        request = _SEGMENT // 2 if figures.requested == _SEGMENT else figures.requested
        request = max(0, request - size) if is_joined else request
        is_large = size >= max(self.spare / 4, figures.allocated / 20, 1)
        return is_large and figures.allocated - size + request <= figures.usable
