"""Explains a model, a layer or a loss whose own weights are on the CPU."""

from __future__ import annotations

import ast
from typing import Any

from .metadata import attributes, class_name, is_a, submodules
from .mismatch_fixes import device_beside, device_for, edited_line, moved
from .mismatch_operands import devices_of
from .scene import Scene
from .scene_bindings import Binding, attribute_bindings, latest
from .scene_source import called_name, within
from .scene_stop import Stop
from .scene_values import is_mapping, is_module, items_of
from .scene_wording import explanation, short


def _last(bindings: list[Binding]) -> dict[str, Any] | None:
    return bindings[0].place if len(bindings) == 1 else None


def _holds(outer: Any, inner: Any) -> bool:
    return any(module is inner for _, module in submodules(outer))


def _caller(scene: Scene, module: Any) -> Stop:
    """The user's frame that led to the module's call."""
    stops = scene.stops
    first = next((i for i, stop in enumerate(stops) if stop.owner is module), len(stops))
    return next((stop for stop in reversed(stops[:first]) if stop.is_users), scene.users[0])


def _contains(container: Any, module: Any, depth: int = 2) -> bool:
    items = [item for _, item in items_of(container)]
    return any(
        item is module or (depth > 1 and _contains(item, module, depth - 1)) for item in items
    )


def _in_plain_container(scene: Scene, parent: Any, module: Any) -> dict[str, Any] | None:
    for name, container in list(attributes(parent).items()):
        if type(name) is not str or name == "_modules" or not _contains(container, module):
            continue
        plain, wrapper = ("dict", "ModuleDict") if is_mapping(container) else ("list", "ModuleList")
        made = attribute_bindings(scene, parent, name)[:1]
        is_flat = all(is_module(item) for _, item in items_of(container))
        code = None
        if made and is_flat:
            source, value = made[0].source, made[0].value
            has_alias = "nn" in scene.users[-1].globals
            wrapped = f"{'' if has_alias else 'torch.'}nn.{wrapper}({source.quote(value)})"
            code = edited_line(source, value, wrapped)
        return explanation(
            "plain-container",
            f"`self.{name}` is on the CPU, because `{class_name(parent)}` keeps its layers in a "
            f"plain {plain}",
            f"PyTorch does not see layers in a plain {plain}. They are not moved or trained.",
            (f"Use `nn.{wrapper}`, then make the model and its optimiser again.", code),
            _last(made),
        )
    return None


def _added_later(scene: Scene, model: Any, layer: Any) -> dict[str, Any]:
    name, whole, stop = scene.name_of(layer), scene.variable_for(model), _caller(scene, model)
    made = latest(scene, stop, name)
    for parent in scene.modules:
        if not made and name.rpartition(".")[0] == scene.name_of(parent):
            own = attribute_bindings(scene, parent, name.rpartition(".")[2])
            late = [binding for binding in own if binding.function != "__init__"]
            if any(binding.function == s.function for binding in late for s in scene.forward):
                return _built_inside(scene, name, layer, _last(late))
    target = whole or name
    return explanation(
        "layer-not-moved",
        f"`{short(name)}` is on the CPU, but other parts of the model are on the GPU",
        "A layer that is added or replaced after the model was moved stays on the CPU.",
        (
            "Move the model after the last change to its layers.",
            f"{target}.to({device_for(stop)})" if whole else None,
        ),
        _last(made),
    )


def _built_inside(scene: Scene, name: str, layer: Any, at: Any) -> dict[str, Any]:
    return explanation(
        "layer-made-inside",
        f"`{short(name)}` is on the CPU, because `{_caller(scene, layer).function}` makes it",
        "It was not there when the model was moved. It also gets new weights at each call, which "
        "the optimiser never trains.",
        ("Make the layer in `__init__`, as an attribute of the model.", None),
        at,
    )


def _constructor(stop: Stop, module: Any) -> Any:
    """The `nn.Linear(3, 4)` of `nn.Linear(3, 4)(x)`."""
    calls = (node for node in within(stop.statement) if isinstance(node, ast.Call))
    return next((call for call in calls if stop.value(call.func) is type(module)), None)


def _loss_weights(scene: Scene, loss: Any, tensor: Any) -> dict[str, Any]:
    stop = _caller(scene, loss)
    name = next((text for text, value in stop.references() if value is loss), None)
    buffers = attributes(loss).get("_buffers")
    field = next((key for key, item in items_of(buffers) if item is tensor), "weight")
    weights = scene.variable_for(tensor)
    made = latest(scene, stop, weights or name or "")
    if not made and (name or "").startswith("self.") and name:
        made = attribute_bindings(scene, stop.owner, name[len("self.") :])
    device = device_for(stop)
    call = _constructor(stop, loss)
    if name:
        fix = ("Move the loss like a model, before the failing line.", f"{name}.to({device})")
    else:
        code = call and edited_line(stop.source, call, moved(stop.source, call, device))
        fix = ("Move the loss like a model.", code or None)
    return explanation(
        "loss-weights",
        f"`{short(weights or f'{name or class_name(loss)}.{field}')}` is on the CPU, but the "
        "predictions are on the GPU",
        f"It is the `{field}` of `{short(name or class_name(loss))}`, which moving the model does "
        "not move.",
        fix,
        _last(made) or (stop.source.place(call) if call else None),
    )


def _sent_back(scene: Scene, name: str, made: list[Binding]) -> dict[str, Any] | None:
    """The `model.cpu()` that ran last, if it came after the model was made."""
    since = (made[0].source.count or 0, made[0].target.lineno) if made else (0, 0)
    failing = scene.users[0].source.count or 0, scene.users[0].line
    for cell in scene.cells(f"{name}."):
        for node in reversed(list(within(cell.tree))):
            text = cell.quote(node).replace("'", '"') if called_name(node) in ("cpu", "to") else ""
            is_move = text in (f"{name}.cpu()", f'{name}.to("cpu")')
            if is_move and since < (cell.count or 0, node.lineno) <= failing:
                return cell.place(node)
    return None


def never_moved(scene: Scene, module: Any) -> dict[str, Any] | None:
    stop = _caller(scene, module)
    is_inside = stop in scene.forward
    named = (text for text, value in stop.references() if value is module and text != "self")
    name = next(named, None) or scene.variable_for(module)
    call = None if name else _constructor(stop, module)
    if call and is_inside:
        return _built_inside(scene, stop.source.quote(call), module, stop.source.place(call))
    name = name or (call and stop.source.quote(call))
    if not name:
        return None
    made = latest(scene, stop, name)
    if is_inside and made and made[0].function == stop.function:
        return _built_inside(scene, name, module, _last(made))
    outer = scene.users[0]
    if not made and name in stop.parameters:
        known = next((text for text, value in outer.references() if value is module), None)
        if known:
            name, stop, made = known, outer, latest(scene, outer, known)
    device = (is_inside and device_beside(stop)) or device_for(stop)
    fix: tuple[str, str | None] = ("Move it before the failing line.", f"{name}.to({device})")
    detail, at = f"The whole `{class_name(module)}` is on the CPU.", _last(made)
    if call:
        fix = ("Move it too.", edited_line(stop.source, call, moved(stop.source, call, device)))
        at = stop.source.place(call)
    elif back := _sent_back(scene, name, made):
        detail, at = f"{detail} A model is moved in place, so it stays there after `.cpu()`.", back
    headline = f"`{short(name)}` is on the CPU, but it meets a tensor on the GPU"
    return explanation("model-not-moved", headline, detail, fix, at)


def explain(scene: Scene, module: Any, tensor: Any) -> dict[str, Any] | None:
    """`tensor` is on the CPU, and is one of `module`'s parameters or buffers."""
    if is_a(module, "torch.nn.modules.loss._Loss") and not any(
        outer is not module and _holds(outer, module) for outer in scene.modules
    ):
        return _loss_weights(scene, module, tensor)
    holders = [outer for outer in scene.modules if _holds(outer, module)] or [module]
    left = next((outer for outer in holders if devices_of(outer) == {"cpu"}), module)
    if left is not holders[0] or devices_of(left) != {"cpu"}:
        return _added_later(scene, holders[0], left)
    for parent in reversed(scene.modules):
        if found := _in_plain_container(scene, parent, left):
            return found
    return never_moved(scene, left)
