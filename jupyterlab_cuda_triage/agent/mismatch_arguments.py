"""Which argument of a failing call is the CPU tensor that failed further in."""

from __future__ import annotations

import ast
from typing import Any, NamedTuple

from .metadata import device_of, shape_of, storage_of
from .mismatch_operands import Operand, Reader, failing_operands, on_cpu
from .scene import Scene
from .scene_source import heading, within
from .scene_stop import Stop
from .scene_values import is_tensor, items_of

_MODULE_CALL = ("_wrapped_call_impl", "_call_impl", "inner")


class Passed(NamedTuple):
    operand: Operand
    is_certain: bool


def shares_memory(one: Any, other: Any) -> bool:
    return is_tensor(one) and is_tensor(other) and storage_of(one)[0] == storage_of(other)[0]


def _call_of(stop: Stop, callee: Stop) -> Any:
    if stop.operation is not None:
        return stop.operation if isinstance(stop.operation, ast.Call) else None
    nodes = (node for part in heading(stop.statement) for node in ast.walk(part))
    calls = [
        node
        for node in nodes
        if isinstance(node, ast.Call)
        and (
            (callee.owner is not None and stop.value(node.func) is callee.owner)
            or getattr(node.func, "attr", getattr(node.func, "id", "")) == callee.function
        )
    ]
    return calls[0] if len(calls) == 1 else None


def _by_parameter(call: Any, callee: Stop) -> dict[str, Any]:
    """The call's arguments, under the names that the callee has for them."""
    names = [name for name in callee.parameters if name != "self"]
    is_counted = not any(isinstance(argument, ast.Starred) for argument in call.args)
    named = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    return {**dict(zip(names, call.args if is_counted else ())), **named}


def _received(call: Any, callee: Stop) -> list[tuple[Any, Any]]:
    """Each argument with its value, which only the callee may have a name for."""
    if callee.function not in _MODULE_CALL:
        return [(n, callee.locals.get(name)) for name, n in _by_parameter(call, callee).items()]
    by_place = [item for _, item in items_of(callee.locals.get("args"))]
    by_name = dict(items_of(callee.locals.get("kwargs")))
    is_counted = not any(isinstance(argument, ast.Starred) for argument in call.args)
    named = [(keyword.value, by_name.get(keyword.arg)) for keyword in call.keywords]
    return [*zip(call.args if is_counted else (), by_place), *named]


def _as_operand(stop: Stop, node: Any, value: Any) -> Operand | None:
    found = on_cpu(Reader(stop.source, stop.names).origins(node))
    if found:
        return found[0]
    return Operand(node, "cpu", value) if is_tensor(value) and device_of(value) == "cpu" else None


def passed_by(
    scene: Scene, stop: Stop, tensor: Any, parameter: tuple[Stop, str] | None
) -> Passed | None:
    """`parameter` is where the trail has left the user's function that this frame led to."""
    candidates = on_cpu(failing_operands(stop))
    for operand in candidates:
        if shares_memory(operand.tensor, tensor):
            return Passed(operand, True)
    inner = scene.stops[scene.stops.index(stop) + 1 :]
    call = _call_of(stop, inner[0])
    received = _received(call, inner[0]) if call else []
    nodes = [node for node, value in received if shares_memory(value, tensor)]
    called = next((s for s in inner if s.function not in _MODULE_CALL), None)
    if call and parameter and parameter[0] is called:
        nodes = nodes or [_by_parameter(call, parameter[0]).get(parameter[1])]
    for node, value in received:
        if node in nodes and (found := _as_operand(stop, node, value)):
            return Passed(found, True)
    # A library has computed the tensor that failed, perhaps from one of these.
    likely = [o for o in candidates if o.tensor is None or shape_of(o.tensor) != []]
    unnamed = [(node, value) for node, value in received if is_tensor(value) and shape_of(value)]
    likely += filter(None, (_as_operand(stop, *pair) for pair in unnamed))
    return Passed(likely[0], False) if likely else None


def caller_of(scene: Scene, module: Any) -> Stop:
    """The user's frame that led to the module's call."""
    stops = scene.stops
    first = next((i for i, stop in enumerate(stops) if stop.owner is module), len(stops))
    return next((stop for stop in reversed(stops[:first]) if stop.is_users), scene.users[0])


def constructor_of(stop: Stop, module: Any) -> Any:
    """The `nn.Linear(3, 4)` of `nn.Linear(3, 4)(x)`."""
    calls = (node for node in within(stop.statement) if isinstance(node, ast.Call))
    return next((call for call in calls if stop.value(call.func) is type(module)), None)
