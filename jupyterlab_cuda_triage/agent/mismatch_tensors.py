"""Explains a CPU tensor that belongs to no module: one of a batch, or one made on the way."""

from __future__ import annotations

import ast
from typing import Any

from .metadata import device_of, is_a
from .mismatch_fixes import (
    device_beside,
    device_for,
    edited_line,
    moved,
    moved_whole,
    unassigned_move,
)
from .mismatch_operands import (
    TAKE_DEVICE,
    Reader,
    devices_of,
    failing_operands,
    named_device,
    on_cpu,
)
from .mismatch_trail import Maker, Trail
from .scene import Scene
from .scene_bindings import attribute_bindings, latest, latest_in
from .scene_source import called_name, root_name
from .scene_values import is_tensor, items_of
from .scene_wording import explanation, short


def _name(trail: Trail) -> str:
    """A container's own name, unless only some of its tensors are on the CPU."""
    operand = trail.operands[0]
    items = [item for _, item in items_of(trail.stop.value(operand.node)) if is_tensor(item)]
    is_part = operand.key is not None and any(device_of(item) != "cpu" for item in items)
    return short(trail.variable + (f"[{operand.key!r}]" if is_part else ""))


def _tell(
    trail: Trail, kind: str, why: str, detail: str, fix: tuple[str, str | None], at: Any
) -> dict[str, Any]:
    if not trail.is_certain:
        why = "and is probably the cause"
        detail += " The tensor that failed is likely to have been computed from it."
    headline = f"`{_name(trail)}` is on the CPU, {why}"
    return explanation(kind, headline, detail, fix, at, trail.is_certain)


def _sent_to_cpu(trail: Trail, maker: Maker, device: str) -> dict[str, Any]:
    source, call = maker
    method, receiver = called_name(call), call.func.value
    step = short(source.quote(call)[len(source.quote(receiver)) :].lstrip(") \n"))
    if method == "type":
        dtype = source.quote(call.args[0]).rpartition(".")[2].replace("Tensor", "").lower()
        code = edited_line(source, call, moved(source, receiver, f"{device}, torch.{dtype}"))
        detail = f"`{step}` names a type of CPU tensor, so it sets the device as well as the type."
        advice = "Give the device and the type."
    else:
        code = edited_line(source, call, moved(source, receiver, device))
        detail = f"`{step}` gives a CPU tensor, and it then meets one on the GPU."
        advice = "Keep it on the GPU until the two have been combined."
        if (
            call.args
            and isinstance(call.args[0], ast.Name)
            and named_device(trail.stop.value(call.args[0]))
        ):
            advice = f"`{call.args[0].id}` stands for the CPU. Send the tensor to the GPU instead."
    why = f"because `{step}` put it there"
    return _tell(trail, "sent-to-cpu", why, detail, (advice, code), source.place(call))


def _made_beside(trail: Trail, maker: Maker) -> dict[str, Any]:
    """The calls that make the line's other CPU tensors, which would fail next."""
    stop, found = trail.stop, {}
    for operand in on_cpu(failing_operands(stop)) if maker.source is stop.source else ():
        name = stop.source.quote(operand.node)
        made = latest_in(stop.source, name, stop.line)
        if len(made) == 1 and made[0].is_assignment and not made[0].is_part:
            origins = on_cpu(Reader(stop.source, stop.names).origins(made[0].value))
            calls = [o.node for o in origins if o.is_made and called_name(o.node) in TAKE_DEVICE]
            if len(calls) == 1 and calls[0] is not maker.call and name != trail.variable:
                found[name] = calls[0]
    return found


def _made_inside(trail: Trail, maker: Maker, device: str) -> dict[str, Any]:
    source, call = maker
    place = source.place(call)
    detail = (
        f"`{short(source.quote(call.func))}` makes its tensor on the CPU unless it is told "
        "otherwise. Moving a model does not move the tensors that its code makes later."
    )
    why = f"because `{place['function']}` makes it there"
    if place["function"] != trail.stop.function:
        # The helper's own line cannot see the caller's tensors, so the result is moved instead.
        return _tell(trail, "made-inside", why, detail, _move_before_use(trail, device), place)
    code = edited_line(source, call, moved(source, call, device))
    fix = ("Make it on the device of the input.", code)
    if others := _made_beside(trail, maker):
        detail += f" The same goes for {', '.join(f'`{short(name)}`' for name in others)}."
        calls = sorted([call, *others.values()], key=lambda node: (node.lineno, node.col_offset))
        lines = [edited_line(source, node, moved(source, node, device)) for node in calls]
        # Two edits of one statement would undo each other.
        starts = {id(source.statements_at(n.lineno, n.col_offset)[-1]) for n in calls}
        is_whole = all(lines) and len(starts) == len(calls)
        code = "\n".join(filter(None, lines)) if is_whole else code
        fix = ("Make each on the device of the input.", code)
    return _tell(trail, "made-inside", why, detail, fix, place)


def _move_before_use(trail: Trail, device: str) -> tuple[str, str | None]:
    stop, node = trail.stop, trail.operands[0].node
    value = stop.value(node)
    text = (
        moved(stop.source, node, device)
        if value is None
        else moved_whole(trail.variable, value, device)
    )
    in_comprehension = trail.binding and isinstance(trail.binding.statement, ast.comprehension)
    is_own = stop.function == "<module>" or trail.variable in stop.locals
    if isinstance(node, ast.Name) and is_own and not in_comprehension:
        return "Move it before the failing line.", f"{trail.variable} = {text}"
    return "Move it where it is used.", edited_line(stop.source, node, text) or text


def _where_made(scene: Scene, trail: Trail) -> dict[str, Any] | None:
    stop, node = trail.stop, trail.operands[0].node
    if trail.binding:
        return trail.binding.place
    if trail.maker:
        return trail.maker.source.place(trail.maker.call)
    made = []
    if isinstance(node, ast.Attribute):
        made = attribute_bindings(scene, stop.value(node.value), node.attr)
    if not made and not isinstance(node, ast.Name):
        made = latest(scene, stop, root_name(node) or "")
    return made[0].place if len(made) == 1 else None


def _left_behind(scene: Scene, trail: Trail) -> dict[str, Any]:
    stop, node = trail.stop, trail.operands[0].node
    operands = failing_operands(stop)
    on_gpu = [o for o in operands if o.device != "cpu" and o.key is None and o.node is not node]
    model = scene.forward[0].owner if scene.forward and stop not in scene.forward else None
    devices = devices_of(model) if model is not None else set()
    if devices and "cpu" not in devices and not is_a(model, "torch.nn.modules.loss._Loss"):
        other = f"`{short(scene.name_of(model))}`"
    elif on_gpu:
        other = f"`{short(stop.source.quote(on_gpu[0].node))}`"
    else:
        other = "the tensor that it meets"
    why, detail = f"but {other} is on the GPU", "It was not moved with the rest."
    if trail.operands[0].key is not None:
        detail += f" Each tensor in `{short(trail.variable)}` has to be moved."
    others = {short(stop.source.quote(o.node)) for o in on_cpu(operands) if o.node is not node}
    others -= {short(trail.variable)}
    if others:
        detail += f" Also on the CPU: {', '.join(f'`{name}`' for name in sorted(others)[:3])}."
    at = _where_made(scene, trail)
    return _tell(trail, "not-moved", why, detail, _move_before_use(trail, device_for(stop)), at)


def explain(scene: Scene, trail: Trail) -> dict[str, Any]:
    stop, maker = trail.stop, trail.maker
    if lost := unassigned_move(scene, stop, trail.variable, trail.binding):
        source, call = lost
        text = source.quote(call)
        if not any(
            o.device == "cpu" and o.node is call for o in Reader(source, stop.names).origins(call)
        ):
            why = f"because the result of `{short(text)}` is not kept"
            detail = "Unlike a model, a tensor is not moved in place. The call returns a copy."
            fix = ("Assign the result.", f"{trail.variable} = {text}")
            return _tell(trail, "move-not-kept", why, detail, fix, source.place(call))
    beside = device_beside(stop)
    if maker and called_name(maker.call) in ("cpu", "to", "type"):
        is_here = (
            maker.source is stop.source and maker.source.scope_at(maker.call.lineno) is stop.scope
        )
        if is_here:
            return _sent_to_cpu(trail, maker, beside or device_for(stop))
    elif (
        maker
        and maker.source.place(maker.call)["function"] != "<module>"
        and (beside or stop in scene.forward)
    ):
        return _made_inside(trail, maker, beside or device_for(stop))
    return _left_behind(scene, trail)
