"""Checks on ids and indices. Each has the parameter names of the function that it guards."""

from __future__ import annotations

import math
import numbers
import sys
from typing import Any, Iterator

from .suspects import Bounds, Suspect, span


def _is_index(tensor: Any) -> bool:
    return str(getattr(tensor, "dtype", "")) in ("torch.int64", "torch.int32")


def _ids(ids: Any, weight: Any, error: type[Exception]) -> Iterator[Suspect]:
    rows = weight.shape[0]

    def fix(value: int) -> str:
        if value < 0:
            note = " -100 is for labels only." if value == -100 else ""
            return f"Pad inputs with the padding token's id.{note}"
        return f"The table needs {int(ids.max()) + 1} rows."

    if _is_index(ids):
        limit = f"the table has {rows} rows ({span(0, rows - 1)})"
        bad = (ids < 0) | (ids >= rows)
        yield Suspect(
            "input", ids, bad, limit, fix, "index-range", error, Bounds(0, rows - 1), weight
        )


def embedding(input: Any, weight: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
    return _ids(input, weight, IndexError)


def raw_embedding(weight: Any, indices: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
    return _ids(indices, weight, IndexError)


def embedding_bag(
    input: Any, weight: Any, offsets: Any = None, *_: Any, **__: Any
) -> Iterator[Suspect]:
    yield from _ids(input, weight, RuntimeError)
    if _is_index(offsets) and offsets.numel():
        bad = offsets > input.numel()
        bad[:1] |= offsets[:1] != 0
        bad[1:] |= offsets[1:] < offsets[:-1]
        limit = f"offsets must start at 0, never fall, and end by {input.numel()}"
        fix = "Pass where each bag starts, which is the running sum of the lengths before it."
        yield Suspect(
            "offsets", offsets, bad, limit, lambda _: fix, "other", is_checked_by_cpu=False
        )


def raw_embedding_bag(
    weight: Any, indices: Any, offsets: Any, *_: Any, **__: Any
) -> Iterator[Suspect]:
    return embedding_bag(indices, weight, offsets)


def _along(
    source: Any, index: Any, size: int, what: str, wraps: bool, error: type[Exception]
) -> Iterator[Suspect]:
    def fix(value: int) -> str:
        if value < 0 and not wraps:
            return "This operation takes no negative index. Replace padding first, and mask it."
        return "Check what produced the index, and that it is meant for this dimension."

    if _is_index(index):
        low = -size if wraps else 0
        limit = f"{what} has size {size} ({span(low, size - 1)})"
        bad = (index < low) | (index >= size)
        yield Suspect(
            "index", index, bad, limit, fix, "index-range", error, Bounds(low, size - 1), source
        )


def _by_dimension(wraps: bool, error: type[Exception]) -> Any:
    def check(input: Any, dim: int, index: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
        return _along(
            input, index, input.shape[dim] if input.dim() else 1, f"dimension {dim}", wraps, error
        )

    return check


gather_or_scatter = _by_dimension(False, RuntimeError)
index_select = _by_dimension(False, IndexError)
index_fill = _by_dimension(True, IndexError)


def take(input: Any, index: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
    return _along(input, index, input.numel(), "the flattened tensor", True, IndexError)


def max_unpool(dimensions: int) -> Any:
    def each(value: Any) -> Any:
        return [value] * dimensions if isinstance(value, int) else value

    def check(
        input: Any,
        indices: Any,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        output_size: Any = None,
    ) -> Iterator[Suspect]:
        steps = zip(
            input.shape[-dimensions:], each(stride or kernel_size), each(kernel_size), each(padding)
        )
        usual = [(size - 1) * step + kernel - 2 * pad for size, step, kernel, pad in steps]
        size = math.prod((usual if output_size is None else output_size)[-dimensions:])
        fix = "Pass the indices of the matching pooling layer, and its input's size as output_size."
        for suspect in _along(None, indices, size, "each plane of the output", False, RuntimeError):
            yield suspect._replace(argument="indices", fix=lambda _: fix, bounds=None)

    return check


def one_hot(input: Any, num_classes: int = -1) -> Iterator[Suspect]:
    if _is_index(input):
        counted = num_classes != -1
        bad = (input < 0) | (input >= num_classes) if counted else input < 0
        limit = (
            f"there are {num_classes} classes ({span(0, num_classes - 1)})"
            if counted
            else "a class cannot be negative"
        )
        fix = "Count classes from 0, mask padding first, or raise num_classes."
        bounds = Bounds(0, num_classes - 1) if counted else None
        yield Suspect("input", input, bad, limit, lambda _: fix, "index-range", bounds=bounds)


_PLAIN_INDEX = (int, slice, type(None), type(...))
_SHORT_LIST = 32


def _dimensions_taken(item: Any) -> int:
    if item is None or item is ... or isinstance(item, bool):
        return 0
    return (
        int(item.dim()) if str(getattr(item, "dtype", "")) in ("torch.bool", "torch.uint8") else 1
    )


def is_plain_subscript(key: Any) -> bool:
    """Slices and integers are checked on the host, and are most of what code does."""
    if type(key) is tuple:
        return all(type(item) in _PLAIN_INDEX for item in key)
    # A dataset is often asked for a row by one of NumPy's integers.
    return type(key) in _PLAIN_INDEX or isinstance(key, numbers.Integral)


def _is_read_as_tuple(key: Any) -> bool:
    """PyTorch reads a short list of sequences or tensors as an index for each dimension."""
    nested = (list, tuple, slice, type(None), type(...), sys.modules["torch"].Tensor)
    return (
        isinstance(key, list)
        and len(key) < _SHORT_LIST
        and any(isinstance(item, nested) or getattr(item, "ndim", 0) for item in key)
    )


def subscript(input: Any, indices: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
    torch = sys.modules["torch"]
    indices = tuple(indices) if _is_read_as_tuple(indices) else indices
    items: list[Any] = [
        item if isinstance(item, (*_PLAIN_INDEX, torch.Tensor)) else torch.as_tensor(item)
        for item in (indices if isinstance(indices, tuple) else (indices,))
    ]
    if any(torch.is_tensor(item) and not item.numel() for item in items):
        return
    dim = 0
    for item in items:
        if item is ...:
            dim += input.dim() - sum(map(_dimensions_taken, items))
        elif torch.is_tensor(item):
            yield from _along(input, item, input.shape[dim], f"dimension {dim}", True, IndexError)
        dim += _dimensions_taken(item)


def index_put(input: Any, indices: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
    return subscript(input, tuple(indices))
