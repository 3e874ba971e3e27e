"""Finds the layer whose size a guard has held a value to."""

from __future__ import annotations

import collections
import re
from typing import Any

from .cause_names import Names
from .guard_stack import is_replica
from .metadata import attributes, is_a

_MOST_NODES = 64
_PRODUCT = re.compile(r"[Mm]mBackward|Convolution|Linear")


def original(module: Any, names: Names) -> Any:
    """DataParallel's replica of a module is a shallow copy, so the two share their hooks."""
    if not is_replica(module):
        return module
    known = (each for _, each in names.each("torch.nn.Module"))
    return next((each for each in known if each._forward_hooks is module._forward_hooks), module)


def _inputs(node: Any) -> list[Any]:
    return [before for before, _ in node.next_functions if before]


def _weights(node: Any) -> list[Any]:
    """Those that a product takes as they are, or only turned or cast."""
    while node.name().startswith(("TBackward", "ToCopy")) and _inputs(node):
        node = _inputs(node)[0]
    return [node.variable] if is_a(getattr(node, "variable", None), "torch.nn.Parameter") else []


def _last_weights(output: Any) -> list[Any]:
    """The weights of the last products in autograd's graph. What came before sets no size."""
    pending: collections.deque[Any] = collections.deque([output.grad_fn])
    found: list[Any] = []
    for _ in range(_MOST_NODES):
        if not pending:
            break
        node = pending.popleft()
        if _PRODUCT.search(node.name()):
            own = [weight for before in _inputs(node) for weight in _weights(before)]
            found += own
            # A graph convolution multiplies by a fixed matrix afterwards.
            pending.extend(_inputs(node) if not own and len(_inputs(node)) == 1 else ())
        else:
            pending.extend(_inputs(node))
    return found


def _outputs(module: Any) -> Any:
    own = attributes(module)
    return own.get("out_features", own.get("out_channels"))


def classifier(output: Any, size: int, at_hand: list[Any], names: Names) -> Any:
    """With no graph, it is the one layer of this size in the models that the code has at hand."""
    is_weight = is_a(output, "torch.nn.Parameter")
    if is_weight or output.grad_fn:
        weights = [output] if is_weight else _last_weights(output)
        known = [*at_hand, *(each for _, each in names.each("torch.nn.Module"))]
        fitting = (
            layer
            for weight in weights
            for model in known
            for layer in model.modules()
            if _outputs(layer) == size and layer._parameters.get("weight") is weight
        )
        return next(fitting, None)
    layers = {layer for model in at_hand for layer in model.modules() if _outputs(layer) == size}
    return layers.pop() if len(layers) == 1 else None


def table(weight: Any, running: list[Any]) -> Any:
    """The embedding layer, or else the tensor itself."""
    is_its_own = running and hasattr(running[0], "embedding_dim")
    return running[0] if is_its_own else weight
