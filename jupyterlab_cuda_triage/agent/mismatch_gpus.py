"""Explains tensors on two different GPUs."""

from __future__ import annotations

import ast
import re
from typing import Any

from .metadata import attributes
from .mismatch_fixes import edited_line, moved, moved_whole
from .mismatch_operands import SOME_GPU, Operand, devices_of, failing_operands
from .scene import Scene
from .scene_bindings import latest
from .scene_stop import Stop
from .scene_wording import explanation, short

_REPLICA = re.compile(r"Caught \w+ in replica (\d+) on device (\d+)")


def _in_replica(device: str) -> dict[str, Any]:
    """DataParallel raises again in the caller's thread, so the replica's frames are gone."""
    return explanation(
        "two-gpus",
        f"The copy of the model on cuda:{device} probably uses a tensor on another GPU",
        "`DataParallel` copies only parameters and buffers to each GPU. A plain attribute, or a "
        "tensor that `forward` sends to a fixed device, stays where it is.",
        (
            "In `forward`, take the device from the input, as in `.to(x.device)`. Keep constant "
            "tensors with `register_buffer`.",
            None,
        ),
        confirmed=False,
    )


def _move(
    scene: Scene, stop: Stop, odd: Operand, other: str, there: str, device: str
) -> dict[str, Any]:
    name = stop.source.quote(odd.node)
    value = stop.value(odd.node)
    text = (
        moved(stop.source, odd.node, device) if value is None else moved_whole(name, value, device)
    )
    made = latest(scene, stop, name)
    return explanation(
        "two-gpus",
        f"`{short(name)}` is on {odd.device}, but `{short(other)}` is on {there}",
        'Both are on a GPU, but not on the same one. "cuda" with no number means the current GPU, '
        "which is cuda:0 at first.",
        (
            "Take the device from what it is used with, and not from a fixed name.",
            edited_line(stop.source, odd.node, text),
        ),
        made[0].place if len(made) == 1 else None,
    )


def _spread(scene: Scene, model: Any) -> dict[str, Any]:
    is_mapped = "hf_device_map" in attributes(model)
    fix = (
        ("If it fits on one GPU, load it onto one.", 'device_map={"": 0}')
        if is_mapped
        else ("Move each part's input to that part's GPU, or the whole model to one GPU.", None)
    )
    devices = " and ".join(sorted(devices_of(model))[:4])
    return explanation(
        "two-gpus",
        f"`{short(scene.name_of(model))}` is spread over {devices}",
        "Probably a tensor from one part reached another without being moved.",
        fix,
        confirmed=False,
    )


def explain(scene: Scene) -> dict[str, Any] | None:
    if replica := _REPLICA.search(scene.message):
        return _in_replica(replica[2])
    stop = scene.users[-1]
    operands = [o for o in failing_operands(stop) if o.device not in ("cpu", SOME_GPU)]
    inner = [s.owner for s in scene.stops[scene.stops.index(stop) + 1 :]]
    called = next(
        (m for m in scene.modules if m is not stop.owner and any(m is o for o in inner)), None
    )
    devices = devices_of(called) if called is not None else set()
    if len(devices) > 1:
        return _spread(scene, called)
    for there in devices:
        name = next((text for text, value in stop.references() if value is called), None)
        odd = next((operand for operand in operands if operand.device != there), None)
        if name and odd and any(attributes(called).get(g) for g in ("_parameters", "_modules")):
            return _move(scene, stop, odd, name, there, f"next({name}.parameters()).device")
    named = [o for o in operands if o.key is None and not isinstance(o.node, ast.Call)]
    for first in named[:1] or operands[:1]:
        odd = next((operand for operand in operands if operand.device != first.device), None)
        if odd:
            other = stop.source.quote(first.node)
            device = f"{other}.device" if named else f'"{first.device}"'
            return _move(scene, stop, odd, other, first.device, device)
    spread = [model for model in scene.modules[:1] if len(devices_of(model) - {"cpu"}) > 1]
    return _spread(scene, spread[0]) if spread else None
