"""Reads where a tensor is not finite. The caller has turned PyTorch's modes off."""

from __future__ import annotations

import math
import sys
from typing import Any, Iterable, Iterator

NAN, INF = "nan", "inf"


def tensors_in(values: Iterable[Any]) -> Iterator[Any]:
    """Those that could hold a NaN."""
    tensor = sys.modules["torch"].Tensor
    for value in values:
        if isinstance(value, (list, tuple)):
            yield from tensors_in(value)
        elif isinstance(value, tensor) and (value.is_floating_point() or value.is_complex()):
            yield value


def is_readable(tensor: Any) -> bool:
    """Not sparse, nested, complex, 8-bit, meta, fake or distributed."""
    torch = sys.modules["torch"]
    return (
        type(tensor).__torch_dispatch__ is torch.Tensor.__torch_dispatch__
        and tensor.layout is torch.strided
        and not (tensor.is_meta or tensor.is_nested)
        and tensor.dtype in (torch.float32, torch.float16, torch.bfloat16, torch.float64)
    )


def flaws(tensor: Any) -> dict[str, Any]:
    """For NaN and for infinity, if it holds any, a tensor that is true at those places."""
    # A finite sum clears nearly every tensor in one pass, with no copy on a GPU.
    wide = sys.modules["torch"].float32 if tensor.element_size() < 4 else None
    if math.isfinite(tensor.sum(dtype=wide).item()):
        return {}
    found = {NAN: tensor.isnan(), INF: tensor.isinf()}
    return {kind: places for kind, places in found.items() if places.any()}


def spread(places: Any, like: Any) -> Any:
    """An operand's places, in the shape and on the device of a result's."""
    return like.new_empty(like.shape).copy_(places)


def first_of(places: Any) -> tuple[int, ...]:
    """`nonzero` would list them all, which can take far more memory than the tensor."""
    offset = int(places.reshape(-1).view(sys.modules["torch"].uint8).argmax())
    position = []
    for size in reversed(places.shape):
        offset, index = divmod(offset, size)
        position.append(index)
    return tuple(reversed(position))


def largest(tensor: Any) -> float:
    """The finite value that is farthest from 0."""
    low, high = (float(end) for end in tensor.nan_to_num(0, 0, 0).aminmax())
    return low if -low > high else high


def holds_only(tensor: Any, first: float, second: float) -> bool:
    return bool(((tensor == first) | (tensor == second)).all())


def is_whole(tensor: Any) -> bool:
    return bool(tensor.numel() * tensor.element_size() >= tensor.untyped_storage().nbytes())


def whole_of(tensor: Any) -> Any:
    """All the memory that a view is part of."""
    return tensor.as_strided((tensor.untyped_storage().nbytes() // tensor.element_size(),), (1,), 0)
