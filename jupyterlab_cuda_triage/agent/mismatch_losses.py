"""Explains the class weights of a loss, which moving the model leaves on the CPU."""

from __future__ import annotations

from typing import Any

from .metadata import attributes, class_name
from .mismatch_arguments import caller_of, constructor_of
from .mismatch_fixes import device_for, edited_line, moved
from .scene import Scene
from .scene_bindings import latest, only_place
from .scene_values import items_of
from .scene_wording import explanation, short


def explain(scene: Scene, loss: Any, tensor: Any) -> dict[str, Any]:
    stop = caller_of(scene, loss)
    name = next((text for text, value in stop.references() if value is loss), None)
    buffers = attributes(loss).get("_buffers")
    field = next((key for key, item in items_of(buffers) if item is tensor), "weight")
    weights = scene.variable_for(tensor)
    made = latest(scene, stop, weights or name or "")
    device = device_for(stop)
    call = constructor_of(stop, loss)
    fix: tuple[str, str | None]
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
        only_place(made) or (stop.source.place(call) if call else None),
    )
