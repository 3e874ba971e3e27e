"""Explains what cannot fit at all: one array, or weights, gradients and optimiser state."""

from __future__ import annotations

import ast
import math
import sys
from typing import Any

from .metadata import (
    attributes,
    class_name,
    device_of,
    lineage,
    module_tensors,
    shape_of,
    tensor_property,
)
from .scene_source import called_name, heading
from .scene_values import is_tensor, items_of
from .scene_wording import explanation, short
from .shortage_figures import amount
from .shortage_ledger import Ledger, parameters_of, size_of, trained_by
from .shortage_phase import is_training
from .shortage_variables import loaded_name, made_at

# How many tensors of a parameter's size each of PyTorch's optimisers keeps.
_STATES = {"Adam": 2, "AdamW": 2, "Adamax": 2, "NAdam": 2, "RAdam": 2, "Adadelta": 2, "Rprop": 2}
_STATES.update(Adagrad=1, RMSprop=1, ASGD=1, SGD=0)
# Above this share of the GPU, hardly any batch has room beside them.
_NEARLY_ALL = 0.85


def _count(tensor: Any) -> int:
    return math.prod(shape_of(tensor) or [0])


def _bytes(tensors: list[Any], dtype: Any = None) -> int:
    """`dtype` is the one that floating-point weights are being converted to."""
    total = 0
    for tensor in tensors:
        own = tensor_property(tensor, "dtype")
        total += (
            _count(tensor)
            * (dtype if dtype is not None and own.is_floating_point else own).itemsize
        )
    return total


def _states(optimizer: Any) -> int:
    name = next((name for name in lineage(optimizer) if name in _STATES), None)
    options = dict(items_of(attributes(optimizer).get("defaults")))
    momentum = options.get("momentum")
    extras = [options.get("amsgrad") is True, options.get("centered") is True]
    extras.append(type(momentum) is float and momentum > 0)
    # Another library's may be named alike, and keep its state in fewer bits.
    is_torchs = vars(type)["__module__"].__get__(type(optimizer)).startswith("torch.optim")
    return _STATES[name] + sum(extras) if name and is_torchs else 0


def _room(ledger: Ledger) -> str:
    figures = ledger.figures
    if figures.usable >= 0.98 * figures.capacity:
        return f"The GPU has {amount(figures.capacity)}."
    return f"PyTorch can use {amount(figures.usable)} of the GPU's {amount(figures.capacity)}."


def _while_loading(ledger: Ledger) -> dict[str, Any] | None:
    scene, model = ledger.scene, ledger.models[0]
    tensors = list({id(tensor): tensor for tensor in module_tensors(model)}.values())
    moves = [stop for stop in scene.stops if stop.function == "to" and stop.owner is model]
    dtype = moves[-1].locals.get("dtype") if moves else None
    size = _bytes(tensors, dtype if class_name(dtype) == "dtype" else None)
    is_shrunk = any(stop.locals.get("hf_quantizer") is not None for stop in scene.stops)
    maps = [items_of(stop.locals.get("device_map")) for stop in scene.stops]
    if size <= ledger.figures.usable or is_shrunk or any(len(found) > 1 for found in maps):
        return None
    name, count = loaded_name(scene, model), sum(map(_count, tensors))
    if size > 2 * count and 2 * count < _NEARLY_ALL * ledger.figures.usable:
        code = f'{name}.to("cuda", torch.bfloat16)' if scene.variable_for(model) else None
        if any(stop.function == "from_pretrained" for stop in scene.stops):
            code = "dtype=torch.bfloat16"
        fix = (f"Load it in 16 bits, where it takes {amount(2 * count)}.", code)
    else:
        fix = ("Load it quantised to 8 or 4 bits, or use a smaller model or a larger GPU.", None)
    return explanation(
        "weights-do-not-fit",
        f"The weights of `{name}` need {amount(size)}, more than the GPU has",
        f"It has {count:,} weights. {_room(ledger)} A smaller batch cannot help.",
        fix,
        made_at(scene, name),
    )


def _trained(ledger: Ledger, weights: list[Any], is_stepping: bool) -> list[Any]:
    """Those that get a gradient. A teacher's, or one that the loss does not use, gets none."""
    due = [*ledger.step_graph.leaves, *(t for o in ledger.optimizers for t in trained_by(o))]
    coming = set() if is_stepping else set(map(id, due))
    return [
        tensor
        for tensor in weights
        if tensor_property(tensor, "requires_grad")
        and (id(tensor) in coming or tensor_property(tensor, "grad") is not None)
    ]


def _lighter_optimizer(ledger: Ledger, model: Any) -> str | None:
    scene = ledger.scene
    if any(stop.package == "transformers.trainer" for stop in scene.stops):
        return 'optim="adafactor"'
    optimizer, name = scene.variable_for(ledger.optimizers[0]), scene.variable_for(model)
    if optimizer and name and "Adafactor" in vars(sys.modules["torch.optim"]):
        return f"{optimizer} = torch.optim.Adafactor({name}.parameters())"
    return None


def _while_training(ledger: Ledger, at_least: float) -> dict[str, Any] | None:
    scene, usable, optimizers = ledger.scene, ledger.figures.usable, ledger.optimizers
    here = [t for t in ledger.parameters if device_of(t) == ledger.figures.device]
    is_stepping = any(stop.owner is optimizer for stop in scene.stops for optimizer in optimizers)
    trained = _trained(ledger, here, is_stepping)
    # Of several optimisers for one weight, the first is taken to be the one in use.
    states = {id(t): _states(o) for o in reversed(optimizers) for t in trained_by(o)}
    weights, gradients = size_of(ledger.storages(here)), _bytes(trained)
    state = sum(_bytes([tensor]) * states.get(id(tensor), 0) for tensor in trained)
    total = weights + gradients + state
    # A step of Adam works on all weights at once, and needs one more copy of them for that.
    lacks_scratch = at_least < 1 and is_stepping and state and total + gradients > usable
    if not trained or not (total > at_least * usable or lacks_scratch):
        return None
    wanted = set(map(id, trained))
    model = max(ledger.models, key=lambda m: sum(id(t) in wanted for t in parameters_of(m)))
    name, fits = scene.name_of(model), total <= usable
    parts = f"Weights {amount(weights)}"
    if weights > 1.1 * _bytes(parameters_of(model)):
        parts += ", with those of the other models in use,"
    parts += f" + gradients {amount(gradients)}"
    parts += f" + `{class_name(optimizers[0])}` state {amount(state)}" if state else ""
    fix: tuple[str, str | None]
    if state and weights + gradients < _NEARLY_ALL * usable:
        advice = f"Use an optimiser with less state, which leaves {amount(weights + gradients)}."
        fix = f"{advice} Freezing layers or LoRA saves more.", _lighter_optimizer(ledger, model)
    else:
        fix = "Train fewer weights, by freezing layers or with LoRA, or use a smaller model.", None
    ending = "which probably leaves too little for a step" if fits else "more than the GPU has"
    hopeless = "" if fits else " A smaller batch cannot help."
    return explanation(
        "training-does-not-fit",
        f"Training `{name}` needs {amount(total)} before any batch, {ending}",
        f"{parts} = {amount(total)}. {_room(ledger)}{hopeless}",
        fix,
        made_at(scene, name),
        not fits,
    )


def cannot_fit(ledger: Ledger) -> dict[str, Any] | None:
    if not ledger.models:
        return None
    if ledger.is_loading:
        return _while_loading(ledger)
    return _while_training(ledger, 1) if is_training(ledger.scene) else None


def barely_fits(ledger: Ledger) -> dict[str, Any] | None:
    is_due = ledger.models and not ledger.is_loading and is_training(ledger.scene)
    return _while_training(ledger, _NEARLY_ALL) if is_due else None


def _bytes_on_cpu(value: Any) -> int:
    if is_tensor(value):
        return _bytes([value]) if device_of(value) == "cpu" else 0
    is_array = type(value) is getattr(sys.modules.get("numpy"), "ndarray", None)
    return int(value.nbytes) if is_array else 0


def data_cannot_fit(ledger: Ledger) -> dict[str, Any] | None:
    """One tensor or array that is larger than the GPU, on its way there."""
    scene, figures, stop = ledger.scene, ledger.figures, ledger.scene.users[-1]
    calls = [n for part in heading(stop.statement) for n in ast.walk(part)]
    calls = calls if stop.operation is None else [stop.operation]
    is_move = any(called_name(call) in ("to", "cuda", "tensor", "as_tensor") for call in calls)
    if not is_move or scene.forward or ledger.is_loading or figures.requested <= figures.usable:
        return None
    # The request is rounded up to 2 MiB, and then to the digits of the message.
    slack = 2 * 2**20 + figures.requested / 100
    found = {
        name: size
        for name, value in stop.references(stop.operation)
        if (size := _bytes_on_cpu(value)) > figures.usable
        and abs(size - figures.requested) <= slack
    }
    if len(found) != 1:
        return None
    name, size = found.popitem()
    return explanation(
        "data-does-not-fit",
        f"`{short(name)}` needs {amount(size)}, more than the GPU has",
        f"This line moves all of it at once. {_room(ledger)}",
        ("Keep it on the CPU, and move one batch at a time.", None),
        stop.source.place(stop.statement),
    )
