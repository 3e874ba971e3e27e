"""Finds a variable that gains a GPU tensor, or a whole graph, at every step."""

from __future__ import annotations

import ast
from collections import ChainMap
from typing import Any, Iterator, Mapping, NamedTuple

from .metadata import lineage, tensor_property
from .scene import Scene
from .scene_bindings import bindings_in
from .scene_source import FUNCTIONS, LOOPS, Source, called_name, root_name, within
from .scene_stop import Stop
from .scene_values import is_module, is_tensor, items_of, value_of
from .shortage_ledger import Ledger, size_of
from .shortage_phase import innermost_loop, is_in_backward

MAX_CANDIDATES = 60


class Growth(NamedTuple):
    """A statement such as `losses.append(loss)` or `total += loss`."""

    source: Source
    holder: Any
    added: Any
    is_sum: bool = False
    is_joined: bool = False


class Hoard(NamedTuple):
    name: str
    growth: Growth
    tensors: list[Any]
    # The bytes of the tensors themselves, and of what their graphs have saved.
    own: int
    graphs: int
    # Whether it was growing in the code that failed.
    is_running: bool
    # Whether it is a tensor, or holds nothing but tensors.
    is_flat: bool
    # How many models it holds, where it holds nothing else.
    models: int


def _growth(source: Source, node: Any) -> Growth | None:
    if (
        called_name(node) in ("append", "extend", "add")
        and node.args
        and hasattr(node.func, "value")
    ):
        return Growth(source, node.func.value, node.args[0])
    if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add):
        return Growth(source, node.target, node.value, True)
    if not isinstance(node, ast.Assign):
        return None
    target, value = node.targets[0], node.value
    parts: list[Any] = []
    if isinstance(value, ast.BinOp):
        parts = [value.left, value.right]
    elif called_name(value) in ("cat", "concat", "vstack") and value.args:  # type: ignore[attr-defined]
        parts = getattr(value.args[0], "elts", [])  # type: ignore[attr-defined]
    others = [part for part in parts if source.quote(part) != source.quote(target)]
    if len(parts) == 2 and len(others) == 1:
        is_sum = isinstance(value, ast.BinOp)
        return Growth(source, target, others[0], is_sum, not is_sum)
    return Growth(source, target.value, value) if isinstance(target, ast.Subscript) else None


def _in_loops(scope: Any) -> Iterator[Any]:
    loops = (node for node in within(scope) if isinstance(node, LOOPS))
    yield from {id(node): node for loop in loops for node in within(loop)}.values()


def _starts_afresh(scene: Scene, stop: Stop, growth: Growth) -> bool:
    """Whether the step makes the holder anew, so that all it holds belongs to this one step."""
    name, root = stop.source.quote(growth.holder), root_name(growth.holder)
    loops = [n for n in stop.source.statements_at(growth.holder.lineno) if isinstance(n, LOOPS)]
    is_local = root != "self" and root in stop.locals and root not in stop.parameters
    if is_local and (stop in scene.forward or not loops):
        return True
    # Outside a model's passes, the failing loop may be one of epochs, which joins what it gathered.
    loop = innermost_loop(stop) if scene.forward or is_in_backward(scene) else None
    step = stop.scope if stop in scene.forward else loop
    made = bindings_in(stop.source, step, name) if step else ()
    return any(_growth(stop.source, binding.statement) is None for binding in made)


def _in_frame(stop: Stop) -> Iterator[tuple[Growth, Mapping[str, Any], bool]]:
    running = {id(node) for block in stop.enclosing[:1] for node in within(block)}
    is_function = isinstance(stop.scope, FUNCTIONS)
    own = set(stop.locals) - set(stop.parameters)
    for node in within(stop.scope) if is_function else _in_loops(stop.scope):
        if growth := _growth(stop.source, node):
            outlives_call = is_function and root_name(growth.holder) not in own
            yield growth, stop.names, outlives_call or id(node) in running


def _in_cells(scene: Scene) -> Iterator[tuple[Growth, Mapping[str, Any], bool]]:
    """Earlier loops, and functions that are not running, such as hooks."""
    names = scene.users[0].globals
    for cell in scene.cells(""):
        for node in _in_loops(cell.tree):
            if growth := _growth(cell, node):
                yield growth, names, False
        for function in (node for node in ast.walk(cell.tree) if isinstance(node, FUNCTIONS)):
            own = [
                n.id
                for n in within(function)
                if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
            ]
            hidden = dict.fromkeys([*own, *(argument.arg for argument in function.args.args)])
            for growth in filter(None, (_growth(cell, node) for node in within(function))):
                yield growth, ChainMap(hidden, names), False


def _in_methods(scene: Scene, ledger: Ledger) -> Iterator[tuple[Growth, Mapping[str, Any], bool]]:
    """What `self` gains in the methods of an object that the failing loop uses, such as a meter."""
    used = [v for s in scene.users for block in s.enclosing[:1] for _, v in s.references(block)]
    owners = {
        name: value for value in (*used, *scene.modules, *ledger.models) for name in lineage(value)
    }
    for cell in scene.cells("class "):
        for kind in (node for node in cell.tree.body if isinstance(node, ast.ClassDef)):
            methods = [m for m in kind.body if getattr(m, "name", "__init__") != "__init__"]
            for node in (
                (n for method in methods for n in within(method)) if kind.name in owners else ()
            ):
                if growth := _growth(cell, node):
                    yield growth, {"self": owners[kind.name]}, True


def _measure(ledger: Ledger, name: str, value: Any, growth: Growth, is_running: bool) -> Hoard:
    tensors = ledger.tensors_in(value)
    own = ledger.storages(tensors)
    with_graphs = [tensor for tensor in tensors if not tensor_property(tensor, "is_leaf")]
    saved = ledger.storages(ledger.graphs.behind(with_graphs).saved)
    sizes = size_of(own, ledger.needed), size_of(saved, ledger.needed, own)
    is_flat = all(is_tensor(item) for _, item in items_of(value))
    items = {id(item): item for _, item in items_of(value)}.values()
    models = len(items) if all(map(is_module, items)) else 0
    return Hoard(name, growth, tensors, *sizes, is_running, is_flat, models)


def largest(ledger: Ledger) -> Hoard | None:
    scene = ledger.scene
    found: dict[int, Hoard] = {}
    in_frames, per_step = [], set()
    for stop in reversed(scene.users):
        for item in _in_frame(stop):
            in_frames.append(item)
            if _starts_afresh(scene, stop, item[0]):
                per_step.add(id(stop.value(item[0].holder)))
    for growth, names, is_running in (*in_frames, *_in_methods(scene, ledger), *_in_cells(scene)):
        value = value_of(growth.holder, names)
        is_number = type(value) is int or type(value) is float or value is None
        if (
            is_number
            or is_module(value)
            or id(value) in {*found, *per_step}
            or len(found) >= MAX_CANDIDATES
        ):
            continue
        # A tensor whose elements are set does not grow.
        if is_tensor(value) and tensor_property(value, "is_leaf") and not growth.is_joined:
            continue
        name = growth.source.quote(growth.holder)
        if root_name(growth.holder) == "self" and (owner := scene.variable_for(names.get("self"))):
            name = owner + name[len("self") :]
        hoard = _measure(ledger, name, value, growth, is_running)
        if is_tensor(value) or len(hoard.tensors) > 1:
            found[id(value)] = hoard
    return max(found.values(), key=lambda hoard: hoard.own + hoard.graphs, default=None)


def feeds_backward(hoard: Hoard) -> bool:
    """Whether a backward() is computed from it, so that its graphs are kept on purpose."""
    source, holder = hoard.growth.source, hoard.growth.holder
    nodes = [
        n for n in within(source.scope_at(holder.lineno)) if getattr(n, "lineno", 0) > holder.lineno
    ]
    carriers = {source.quote(holder)}
    for node in nodes:
        is_backward = called_name(node) == "backward"
        if is_backward or isinstance(node, ast.Assign):
            read = ast.walk(node if is_backward else node.value)
            if carriers & {source.quote(part) for part in read if hasattr(part, "ctx")}:
                if is_backward:
                    return True
                carriers.update(map(source.quote, node.targets))
    return False
