"""Follows which layer each result of a pass comes from, so that a loss can name its classifier."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from .shadow_tensors import each_tensor

_UNBOUNDED = {"linear", "conv1d", "conv2d", "conv3d", "conv_transpose2d", "matmul", "addmm"}
_PRODUCTS = {"linear", "matmul", "__matmul__", "mm"}
_KEEPS_VALUES = {"view", "reshape", "squeeze", "unsqueeze", "flatten", "contiguous", "float"}
_KEEPS_VALUES |= {"__getitem__", "permute", "transpose", "dropout"}
TAKES_FEATURES = _UNBOUNDED | {"batch_norm", "layer_norm", "lstm", "gru", "rnn_tanh"}
JOINS = {"cat", "concat", "concatenate", "hstack"}
_ATTRIBUTE = "cuda_triage_origin"


class Origin(NamedTuple):
    """The last layer with weights that a result has passed, and whether it is that output."""

    layer: Any = None
    is_logits: bool = False


def origin_of(tensor: Any) -> Origin:
    return getattr(tensor, _ATTRIBUTE, Origin())


def after(operation: str, operands: list[Any], module: Any, has_weights: bool) -> Origin:
    if has_weights:
        return Origin(module, operation in _UNBOUNDED)
    if operation in _PRODUCTS:
        # The right operand sets the size, which in a cosine head is not that of the layer before.
        layer = origin_of(operands[-1]).layer if operation != "linear" else None
        return Origin(module if layer is None else layer)
    first = next((origin_of(each) for each in operands if hasattr(each, _ATTRIBUTE)), Origin())
    return Origin(first.layer, first.is_logits and operation in _KEEPS_VALUES)


def marked(result: Any, origin: Origin) -> Any:
    for tensor in each_tensor(sys.modules["torch"], result):
        if tensor.is_meta:
            setattr(tensor, _ATTRIBUTE, origin)
    return result
