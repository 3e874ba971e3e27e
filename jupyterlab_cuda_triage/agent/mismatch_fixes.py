"""The pieces of a fix for a device mismatch, in the user's own names."""

from __future__ import annotations

import ast
from typing import Any

from .metadata import device_of, lineage
from .mismatch_operands import TAKE_DEVICE, named_device
from .scene import Scene
from .scene_source import Source, called_name, heading, within
from .scene_stop import Stop
from .scene_values import is_mapping, is_module, is_tensor, items_of

MAX_LINES = 8


def _is_on_gpu(value: Any) -> bool:
    return is_tensor(value) and device_of(value).startswith("cuda")


def device_beside(stop: Stop) -> str | None:
    """Such as `x.device`, for a GPU tensor that a function was given."""
    return next((f"{n}.device" for n in stop.parameters if _is_on_gpu(stop.locals.get(n))), None)


def device_for(stop: Stop) -> str:
    """How the user's code names the GPU. A `device` that stands for the CPU will not do."""
    named = [
        name
        for name, value in {**stop.globals, **stop.locals}.items()
        if type(name) is str and name[:1] != "_" and (named_device(value) or "").startswith("cuda")
    ]
    return min(named, key=lambda name: name.lower() != "device", default='"cuda"')


def edited_line(source: Source, part: Any, replacement: str) -> str | None:
    """The statement that holds `part`, with that replaced. None for a block or a long one."""
    statement = source.statements_at(part.lineno, part.col_offset)[-1]
    is_inside = any(part in ast.walk(node) for node in heading(statement))
    if hasattr(statement, "body") or not is_inside:
        return None
    text = source.rewrite(statement, part, replacement)
    return text if text.count("\n") < MAX_LINES else None


def moved(source: Source, node: Any, device: str) -> str:
    """An expression that gives the same tensor on `device`."""
    text = source.quote(node)
    takes_device = called_name(node) in TAKE_DEVICE and text.endswith(")")
    if takes_device and not any(keyword.arg == "device" for keyword in node.keywords):
        return f"{text[:-1].rstrip().rstrip(',')}, device={device})"
    is_atom = isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.Call))
    return f"{text}.to({device})" if is_atom else f"({text}).to({device})"


def moved_whole(name: str, value: Any, device: str) -> str:
    """The same for a variable that may hold several tensors."""
    if is_tensor(value) or is_module(value) or "BatchEncoding" in lineage(value):
        return f"{name}.to({device})"
    is_mixed = not all(is_tensor(item) for _, item in items_of(value))
    each = f"v.to({device})" + (" if torch.is_tensor(v) else v" if is_mixed else "")
    if is_mapping(value):
        return f"{{k: {each} for k, v in {name}.items()}}"
    loop = f"{each} for v in {name}"
    return f"tuple({loop})" if issubclass(type(value), tuple) else f"[{loop}]"


def unassigned_move(scene: Scene, stop: Stop, name: str, since: Any) -> tuple[Source, Any] | None:
    """A bare `x.to(device)` after the binding `since`. Its result is thrown away."""
    places = [(stop.source, stop.scope)]
    if since and since.source is not stop.source:
        cells = (c for c in scene.cells(name) if (c.count or 0) >= (since.source.count or 0))
        places += [(cell, cell.tree) for cell in cells]
    for source, scope in places:
        for node in within(scope):
            call: Any = node.value if isinstance(node, ast.Expr) else None
            if called_name(call) not in ("to", "cuda") or not hasattr(call.func, "value"):
                continue
            is_too_early = since and since.source is source and node.lineno < since.target.lineno
            is_too_late = source is stop.source and node.lineno > stop.line
            if source.quote(call.func.value) == name and not is_too_early and not is_too_late:
                return source, call
    return None
