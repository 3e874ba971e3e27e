"""Explains a variable that takes its autograd graph from one step of a loop into the next."""

from __future__ import annotations

import ast
from itertools import chain
from types import FunctionType
from typing import Any, Iterator

from .scene import Scene
from .scene_bindings import Binding, bindings_in
from .scene_source import root_name, within
from .scene_stop import Stop
from .scene_values import is_tensor, items_of
from .scene_wording import explanation, short
from .shortage_graphs import Graph
from .shortage_kept import share
from .shortage_ledger import Ledger, parameters_of, size_of
from .shortage_phase import has_backward, innermost_loop, outside_forward


def _cuts_graph(stop: Stop, node: Any, name: str) -> bool:
    """Whether this takes a variable off its graph, as `h.detach()` or a helper that calls it."""
    if isinstance(node, ast.Attribute) and node.attr in ("detach", "detach_", "data"):
        return root_name(node) == name or stop.source.quote(node.value) == name
    if not isinstance(node, ast.Assign) or name not in map(stop.source.quote, node.targets):
        return False
    callee = stop.value(getattr(node.value, "func", node.value))
    inner = callee.__code__.co_names if type(callee) is FunctionType else ()
    return bool({"detach", "data"} & {*inner, *(getattr(n, "attr", "") for n in ast.walk(node))})


def retains_graph(scene: Scene) -> bool:
    """Whether the failing code has a backward() that leaves its activations in place."""
    return any(
        isinstance(node, ast.keyword)
        and node.arg == "retain_graph"
        and stop.value(node.value) is not False
        for stop in scene.users
        for node in within(stop.scope)
    )


def _carried_over(scene: Scene) -> Iterator[tuple[str, Any, Binding]]:
    """The variables that a round of the failing loop takes from the last, with their graphs."""
    stop = next(
        (s for s in outside_forward(scene) if isinstance(innermost_loop(s), ast.stmt)), None
    )
    if stop is None:
        return
    loop = innermost_loop(stop)
    # Without `retain_graph`, a second backward() through one graph would have failed.
    if has_backward(stop, loop) and not retains_graph(scene):
        return
    reads = [n for n in within(loop) if isinstance(getattr(n, "ctx", None), ast.Load)]
    for name, node in {stop.source.quote(node): node for node in reversed(reads)}.items():
        scene.check_time()
        value = stop.value(node)
        made = None if value is None else next(bindings_in(stop.source, loop, name), None)
        if made and made.is_assignment:
            end = made.statement.end_lineno, made.statement.end_col_offset
            is_read_first = (node.lineno, node.col_offset) < end
            if is_read_first and not any(_cuts_graph(stop, other, name) for other in within(loop)):
                yield name, value, made


def _graph_of(ledger: Ledger, value: Any) -> Graph:
    items = (value, *dict(items_of(value)).values())
    return ledger.graphs.behind([item for item in items if is_tensor(item)])


def _carried_into_model(ledger: Ledger) -> Iterator[tuple[str, Any, Binding]]:
    """An input of the model that the model itself computed at the step before."""
    stops = outside_forward(ledger.scene)
    loop = innermost_loop(stops[0]) if stops and ledger.scene.forward else None
    if not isinstance(loop, ast.stmt):
        return
    stop, weights = stops[0], set(map(id, parameters_of(ledger.scene.forward[0].owner)))
    for name, value in stop.references():
        bindings = bindings_in(stop.source, loop, name)
        made = next((b for b in bindings if b.target.lineno >= stop.statement.lineno), None)
        if not made or any(_cuts_graph(stop, node, name) for node in within(loop)):
            continue
        if weights.intersection(map(id, _graph_of(ledger, value).leaves)):
            yield name, value, made


def carried_through_steps(ledger: Ledger) -> Iterator[tuple[str, Any, Binding]]:
    """Once the model has returned, only a second use of its weights shows an earlier step."""
    weights = set(map(id, ledger.parameters))
    for name, value, made in _carried_over(ledger.scene):
        if weights.intersection(map(id, _graph_of(ledger, value).reused)):
            yield name, value, made


def carried_state(ledger: Ledger) -> dict[str, Any] | None:
    """A variable that takes its graph from step to step, as an RNN's state does."""
    for name, value, made in chain(_carried_into_model(ledger), carried_through_steps(ledger)):
        size = size_of(ledger.storages(_graph_of(ledger, value).saved), ledger.needed)
        if size >= ledger.spare / 2 and ledger.matters(size):
            detached = (
                f"{name}.detach()" if is_tensor(value) else f"tuple(t.detach() for t in {name})"
            )
            return explanation(
                "kept-graphs",
                f"`{short(name)}` carries the graph of earlier steps, which is probably the cause",
                f"The activations behind it take {share(ledger, size)}.",
                ("Detach it between steps, or use shorter sequences.", f"{name} = {detached}"),
                made.place,
                confirmed=False,
            )
    return None
