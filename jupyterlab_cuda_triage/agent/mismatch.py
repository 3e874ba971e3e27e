"""Which tensor is on the wrong device, and the one change that moves it."""

from __future__ import annotations

import ast
import re
from typing import Any

from . import mismatch_attributes, mismatch_gpus, mismatch_modules, mismatch_tensors
from .metadata import attributes, device_of, is_a, module_tensors, registered, submodules
from .mismatch_arguments import shares_memory
from .mismatch_operands import Operand, Reader, devices_of, failing_operands, on_cpu
from .mismatch_trail import follow
from .scene import Scene
from .scene_stop import Stop
from .scene_values import is_module, is_tensor

_MISMATCH = re.compile(
    r"(?:on|at|have) the same device|must be on the same device|on different GPUs"
    r"|Input type \((?:torch\.\w+Tensor|CPU\w+)\) and \w+ type \((?:torch\.cuda|CUDA)"
    r"|Input type \((?:torch\.cuda\.\w+|CUDA\w+)\) and \w+ type \((?:torch\.\w+Tensor\)|CPU)"
    r"|is on CPU, but expected (?:it|them) to be on GPU"
    r"|must have its parameters and buffers on device cuda.* on device: cpu"
)


def is_one(message: str) -> bool:
    # Moving a tensor does not help with weights that were never loaded.
    return bool(_MISMATCH.search(message)) and not re.search(r"\b(?:meta|mps|xpu|xla)\b", message)


def _owner(scene: Scene, tensor: Any) -> Any:
    """The module that has a tensor among its parameters or buffers."""
    named = [value for stop in scene.users for _, value in stop.references() if is_module(value)]
    inner = (m for outer in (*scene.modules, *named) for _, m in submodules(outer))
    for module in (*reversed(scene.modules), *inner):
        scene.check_time()
        own = [
            *registered(module, "_parameters").values(),
            *registered(module, "_buffers").values(),
        ]
        if any(is_tensor(held) and shares_memory(held, tensor) for held in own):
            return module
    return None


def _of_a_module(scene: Scene, tensor: Any) -> dict[str, Any] | None:
    owner = _owner(scene, tensor)
    if owner is not None:
        return mismatch_modules.explain(scene, owner, tensor)
    # A metric of torchmetrics keeps its state in plain attributes, and moves them itself.
    for metric in (m for m in scene.modules if is_a(m, "torchmetrics.metric.Metric")):
        if any(shares_memory(held, tensor) for held in list(attributes(metric).values())):
            return mismatch_modules.never_moved(scene, metric)
    return None


def _whole_model(scene: Scene) -> dict[str, Any] | None:
    """A model with every weight on the CPU is the cause, whichever tensor happened to fail."""
    for model in scene.modules[:1]:
        weight = next(module_tensors(model, ("_parameters",)), None)
        is_local = scene.forward and devices_of(model) == {"cpu"}
        if weight is not None and is_local and device_of(weight) == "cpu":
            return mismatch_modules.explain(scene, model, weight)
    return None


def _by_elimination(stop: Stop) -> list[Operand]:
    """Where one side of an operator is on the GPU, the other is the one on the CPU."""
    if not stop.is_users or not isinstance(stop.operation, ast.BinOp):
        return []
    reader, sides = Reader(stop.source, stop.names), (stop.operation.left, stop.operation.right)
    unknown = [side for side in sides if not reader.origins(side)]
    return [Operand(unknown[0], "cpu")] if len(unknown) == 1 else []


def _suspects(scene: Scene) -> tuple[list[Operand], bool]:
    """The failing operation's CPU operands, and whether the first is surely at fault."""
    stop = scene.stops[-1]
    found = on_cpu(failing_operands(stop)) or _by_elimination(stop)
    # Packing takes its lengths from the CPU on purpose.
    found = [
        o for o in found if stop.source.quote(o.node) not in ("batch_sizes", "lengths")
    ] or found
    is_exact = stop.operation is not None
    return found, is_exact or len({stop.source.quote(operand.node) for operand in found}) == 1


def explain(scene: Scene) -> dict[str, Any] | None:
    if len(set(re.findall(r"cuda:\d+", scene.message))) > 1 or "different GPUs" in scene.message:
        return mismatch_gpus.explain(scene)
    if told := mismatch_attributes.optimizer_state(scene) or _whole_model(scene):
        return told
    suspects, is_certain = _suspects(scene)
    for operand in suspects:
        if told := _of_a_module(scene, operand.tensor):
            return told
    # With no source for the innermost frame, only the user's own call can say anything.
    operand = suspects[0] if suspects else Operand(ast.Pass(), "cpu")
    if not suspects and scene.stops[-1].is_users:
        return None
    trail = follow(scene, operand, is_certain and bool(suspects))
    earlier = [step.tensor for step in trail.operands] if trail else []
    # A batch that a model has merely kept a reference to is still a batch.
    is_inside = not trail or trail.stop in scene.forward or trail.stop.owner is not None
    for tensor in (operand.tensor, *earlier) if is_inside else ():
        if tensor is not None:
            told = _of_a_module(scene, tensor) or mismatch_attributes.plain_attribute(scene, tensor)
            if told:
                return told
    return mismatch_tensors.explain(scene, trail) if trail else None
