"""Finds the layer whose size a guard has held a value to."""

from __future__ import annotations

import collections
from typing import Any

from .cause_names import Names
from .guard_stack import is_replica
from .metadata import attributes, is_a

_MOST_NODES = 64


def original(module: Any, names: Names) -> Any:
    """DataParallel's replica of a module is a shallow copy, so the two share their hooks."""
    if not is_replica(module):
        return module
    known = (each for _, each in names.each("torch.nn.Module"))
    return next((each for each in known if each._forward_hooks is module._forward_hooks), module)


def _last_weight(output: Any, size: int) -> Any:
    """The nearest weight with this many outputs in the graph that autograd has recorded."""
    pending: collections.deque[Any] = collections.deque([output.grad_fn] if output.grad_fn else [])
    for _ in range(_MOST_NODES):
        if not pending:
            break
        node = pending.popleft()
        weight: Any = getattr(node, "variable", None)
        if is_a(weight, "torch.nn.Parameter") and weight.shape[:1] == (size,):
            return weight
        pending.extend(before for before, _ in node.next_functions if before)
    return None


def _outputs(module: Any) -> Any:
    own = attributes(module)
    return own.get("out_features", own.get("out_channels"))


def classifier(output: Any, size: int, running: list[Any], names: Names) -> Any:
    """None unless the graph shows the layer, or no other has that many outputs."""
    known = [each for _, each in names.each("torch.nn.Module")]
    inside = [each for module in running for each in module.modules()]
    weight = output if is_a(output, "torch.nn.Parameter") else _last_weight(output, size)
    for modules in (inside, known):
        fitting = list({id(each): each for each in modules if _outputs(each) == size}.values())
        if weight is not None:
            fitting = [each for each in fitting if any(p is weight for p in each.parameters())]
        if len(fitting) == 1:
            return fitting[0]
    return None


def table(weight: Any, running: list[Any]) -> Any:
    """The embedding layer, or else the tensor itself."""
    is_its_own = running and hasattr(running[0], "embedding_dim")
    return running[0] if is_its_own else weight
