"""Explains another copy of the model on the GPU, such as the one that a re-run cell leaves."""

from __future__ import annotations

import collections
import re
from typing import Any, NamedTuple

from . import holders, hooks, leftovers
from .metadata import is_a, shape_of, tensor_property
from .scene_values import is_module
from .scene_wording import explanation
from .shortage_kept import share
from .shortage_ledger import Ledger, Storages, parameters_of, size_of
from .shortage_variables import loaded_name, made_at

MAX_NAMES = 6
# Enough to reach the weights of a large model inside a trainer.
MAX_OBJECTS = 15_000
_OUTPUTS = "Out"


class _Holder(NamedTuple):
    name: str
    value: Any
    # Its GPU tensors that the models in use have no need of.
    weights: list[Any]
    storages: Storages


def _shapes(tensors: list[Any]) -> collections.Counter[tuple[int, ...]]:
    return collections.Counter(tuple(shape_of(tensor) or ()) for tensor in tensors)


def _holders(ledger: Ledger, shell: Any) -> list[_Holder]:
    found = []
    for name, value in [*holders.user_variables(shell), (_OUTPUTS, leftovers.outputs(shell))]:
        if any(value is model for model in ledger.models):
            continue
        tensors = ledger.tensors_in(value, MAX_OBJECTS)
        # An old loss keeps the weights that it was computed from.
        tensors += ledger.graphs.behind(tensors[:2]).leaves if not is_module(value) else []
        weights = [
            tensor for tensor in tensors if size_of(ledger.storages([tensor]), ledger.needed)
        ]
        if weights:
            gradients = [
                tensor_property(t, "grad") for t in weights if tensor_property(t, "is_leaf")
            ]
            tensors += [gradient for gradient in gradients if gradient is not None]
            found.append(_Holder(name, value, weights, ledger.storages(tensors)))
    return found


def _times_assigned(shell: Any, name: str) -> int:
    pattern = re.compile(rf"^\s*(?:\w+, *)*{re.escape(name)}(?:, *\w+)* *=(?!=)", re.MULTILINE)
    return sum(bool(pattern.search(cell)) for cell in shell.history_manager.input_hist_raw[-1000:])


def _fix(names: list[str], has_outputs: bool) -> tuple[str, str | None]:
    if not names:
        return (
            "Press Free memory, which empties `Out`. A `;` after `.to(…)` keeps a model out of it.",
            None,
        )
    also = ", which also empties `Out`" if has_outputs else ""
    return f"Delete what holds it, then press Free memory{also}.", f"del {', '.join(names)}"


def second_copy(ledger: Ledger) -> dict[str, Any] | None:
    shell, scene = hooks.ipython(), ledger.scene
    model = max(ledger.models, key=lambda model: len(parameters_of(model)), default=None)
    if shell is None or model is None:
        return None
    # Where too little memory is unaccounted for, the variables need not be searched.
    if (
        not ledger.is_loading
        and ledger.spare - size_of(ledger.step_saved, ledger.needed)
        < size_of(ledger.storages(parameters_of(model))) / 4
    ):
        return None
    shapes = _shapes(parameters_of(model))
    # A head of another size does not make it another model.
    found = [
        holder
        for holder in _holders(ledger, shell)
        if sum((_shapes(holder.weights) & shapes).values()) >= 0.7 * sum(shapes.values()) > 0
    ]
    storages = {key: size for holder in found for key, size in holder.storages.items()}
    size = size_of(storages, ledger.needed, ledger.step_saved)
    if not ledger.matters(size):
        return None
    name = loaded_name(scene, model) if ledger.is_loading else scene.name_of(model)
    names = [holder.name for holder in found if holder.name != _OUTPUTS]
    # A model under a name of its own may be kept on purpose.
    is_named = any(is_module(h.value) and h.name != name for h in found)
    is_model = any(is_a(tensor, "torch.nn.Parameter") for h in found for tensor in h.weights)
    is_sure = is_model and not is_named and _times_assigned(shell, name) > 1
    listed = ", ".join(f"`{holder.name}`" for holder in found[:MAX_NAMES])
    if is_sure:
        headline = f"An earlier copy of `{name}` is still on the GPU"
        detail = f"`{name}` has been made more than once. The earlier one is held by {listed}"
    else:
        headline = f"Another copy of `{name}` is on the GPU, which is probably the cause"
        detail = f"Weights of the same shapes are held by {listed}"
    return explanation(
        "second-copy",
        headline,
        f"{detail}. That takes {share(ledger, size)}.",
        _fix(names, len(names) < len(found)),
        made_at(scene, name),
        is_sure,
    )
