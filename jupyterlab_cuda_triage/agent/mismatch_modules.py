"""Explains a model or a layer whose own weights are on the CPU."""

from __future__ import annotations

from typing import Any

from . import mismatch_losses
from .metadata import attributes, class_name, is_a, registered, submodules
from .mismatch_arguments import caller_of, constructor_of
from .mismatch_fixes import device_beside, device_for, edited_line, moved
from .mismatch_operands import devices_of
from .scene import Scene
from .scene_bindings import Binding, attribute_bindings, latest, latest_in, only_place
from .scene_source import called_name, within
from .scene_values import is_mapping, is_module, items_of
from .scene_wording import explanation, short


def _holds(outer: Any, inner: Any) -> bool:
    return any(module is inner for _, module in submodules(outer))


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
            only_place(made),
        )
    return None


def _assigned_while_running(scene: Scene) -> dict[str, Any] | None:
    """A `self.fc = nn.Linear(…)` inside `forward`."""
    for stop in (stop for stop in scene.forward if stop.is_users):
        for name, child in registered(stop.owner, "_modules").items():
            has_failed = any(child is m for m in scene.modules) and devices_of(child) == {"cpu"}
            made = latest_in(stop.source, f"self.{name}", stop.line) if has_failed else []
            if made:
                return _built_inside(scene, f"self.{name}", child, only_place(made))
    return None


def _added_later(scene: Scene, model: Any, layer: Any) -> dict[str, Any]:
    name, whole, stop = scene.name_of(layer), scene.variable_for(model), caller_of(scene, model)
    made = latest(scene, stop, name)
    return explanation(
        "layer-not-moved",
        f"`{short(name)}` is on the CPU, but other parts of the model are on the GPU",
        "A layer that is added or replaced after the model was moved stays on the CPU.",
        (
            "Move the model after the last change to its layers.",
            f"{whole}.to({device_for(stop)})" if whole else None,
        ),
        only_place(made),
    )


def _built_inside(scene: Scene, name: str, layer: Any, at: Any) -> dict[str, Any]:
    return explanation(
        "layer-made-inside",
        f"`{short(name)}` is on the CPU, because `{caller_of(scene, layer).function}` makes it",
        "It was not there when the model was moved. It also gets new weights at each call, which "
        "the optimiser never trains.",
        ("Make the layer in `__init__`, as an attribute of the model.", None),
        at,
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
    stop = caller_of(scene, module)
    is_inside = stop in scene.forward
    named = (text for text, value in stop.references() if value is module and text != "self")
    name = next(named, None) or scene.variable_for(module)
    call = None if name else constructor_of(stop, module)
    if call and is_inside:
        return _built_inside(scene, stop.source.quote(call), module, stop.source.place(call))
    name = name or (call and stop.source.quote(call))
    if not name:
        return None
    made = latest(scene, stop, name)
    if is_inside and made and made[0].function == stop.function:
        return _built_inside(scene, name, module, only_place(made))
    outer = scene.users[0]
    where = ""
    # A comprehension has its function's parameters as free variables.
    if not made and name in (*stop.parameters, *stop.code.co_freevars):
        variables = [(text, value) for text, value in outer.globals.items() if type(text) is str]
        pairs = (*outer.references(), *(pair for pair in variables if pair[0][:1] != "_"))
        known = next((text for text, value in pairs if value is module), None)
        if known:
            name, stop, made = known, outer, latest(scene, outer, known)
        else:
            # The notebook may have another model under the parameter's name.
            where = f" in `{getattr(stop.scope, 'name', stop.function)}`"
    device = (is_inside and device_beside(stop)) or device_for(stop)
    fix: tuple[str, str | None] = ("Move it before the failing line.", f"{name}.to({device})")
    detail, at = f"The whole `{class_name(module)}` is on the CPU.", only_place(made)
    if call:
        fix = ("Move it too.", edited_line(stop.source, call, moved(stop.source, call, device)))
        at = stop.source.place(call)
    elif back := _sent_back(scene, name, made):
        detail, at = f"{detail} A model is moved in place, so it stays there after `.cpu()`.", back
    headline = f"`{short(name)}`{where} is on the CPU, but it meets a tensor on the GPU"
    return explanation("model-not-moved", headline, detail, fix, at)


def explain(scene: Scene, module: Any, tensor: Any) -> dict[str, Any] | None:
    """`tensor` is on the CPU, and is one of `module`'s parameters or buffers."""
    if is_a(module, "torch.nn.modules.loss._Loss") and not any(
        outer is not module and _holds(outer, module) for outer in scene.modules
    ):
        return mismatch_losses.explain(scene, module, tensor)
    if told := _assigned_while_running(scene):
        return told
    holders = [outer for outer in scene.modules if _holds(outer, module)] or [module]
    left = next((outer for outer in holders if devices_of(outer) == {"cpu"}), module)
    if left is not holders[0] or devices_of(left) != {"cpu"}:
        return _added_later(scene, holders[0], left)
    for parent in reversed(scene.modules):
        if found := _in_plain_container(scene, parent, left):
            return found
    return never_moved(scene, left)
