"""Finds the arrays, columns and lists inside a batch or a variable, and swaps them for others."""

from __future__ import annotations

import collections
import contextlib
import copy
import dataclasses
import itertools
import math
import sys
import types
from typing import Any, Iterator, Mapping, NamedTuple

from .last_error import is_library
from .metadata import attributes, is_a, tensor_property

_DEPTH = 4
_MOST_PARTS = 32
_MOST_COPIED = 2**24


class Attribute(str):
    """A step of a path that is no key."""


def is_array(value: object) -> bool:
    return is_a(value, "torch.Tensor") or is_a(value, "numpy.ndarray")


def is_pandas(value: object) -> bool:
    return is_a(value, "pandas.DataFrame") or is_a(value, "pandas.Series")


def is_dataset(value: object) -> bool:
    return is_a(value, "datasets.Dataset") or is_a(value, "torch.utils.data.Dataset")


def _is_record(value: object) -> bool:
    """An object that only holds things, as the user's own classes and graph batches do."""
    if isinstance(value, type) or is_a(value, "torch.nn.Module") or is_dataset(value):
        return False
    module = type(value).__module__
    file = getattr(sys.modules.get(module), "__file__", None)
    is_own = module == "__main__" or bool(file and not is_library(file))
    is_plain = dataclasses.is_dataclass(value) or isinstance(value, types.SimpleNamespace)
    return is_own or is_plain or module.startswith("torch_geometric.data")


def parts(value: Any) -> list[tuple[Any, Any]]:
    """The named pieces of a container. A list of rows has none."""
    if isinstance(value, (dict, collections.UserDict)):
        return list(value.items()) if len(value) <= _MOST_PARTS else []
    if isinstance(value, (list, tuple)):
        is_rows = len(value) > _MOST_PARTS or all(map(_is_scalar, value))
        return [] if is_rows else list(enumerate(value))
    if _is_record(value):
        return [(Attribute(name), item) for name, item in attributes(value).items()]
    return []


def _is_scalar(value: object) -> bool:
    return isinstance(value, (str, int, float)) or is_a(value, "numpy.generic")


def follow(value: Any, path: tuple[Any, ...]) -> Any:
    for step in path:
        value = vars(value)[step] if isinstance(step, Attribute) else value[step]
    return value


def replaced(value: Any, path: tuple[Any, ...], new: Any) -> Any:
    """A copy of `value` that has `new` at `path`, and shares the rest."""
    if not path:
        return new
    inner = replaced(follow(value, path[:1]), path[1:], new)
    if isinstance(value, tuple):
        items = [inner if at == path[0] else item for at, item in enumerate(value)]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    changed = copy.copy(value)
    (vars(changed) if isinstance(path[0], Attribute) else changed)[path[0]] = inner
    return changed


def as_tensor(value: Any) -> Any:
    """Whole numbers as int64, and others as floats of at least 32 bits."""
    torch = sys.modules["torch"]
    if is_pandas(value):
        is_nullable = not is_a(getattr(value, "dtype", None), "numpy.dtype")
        value = value.to_numpy(dtype=float, na_value=float("nan")) if is_nullable else value.values
    if is_a(value, "numpy.ndarray"):
        value = value.astype("int64" if value.dtype.kind in "iub" else "float64", order="C")
    tensor = torch.as_tensor(value).detach().as_subclass(torch.Tensor)
    if not tensor.is_floating_point():
        return tensor.long()
    return tensor if tensor.element_size() >= 4 else tensor.float()


class Field(NamedTuple):
    path: tuple[Any, ...]
    value: Any

    @property
    def headings(self) -> list[Any]:
        """The numeric columns of a DataFrame."""
        if not is_a(self.value, "pandas.DataFrame"):
            return []
        return [name for name, kind in self.value.dtypes.items() if kind.kind in "iuf"]

    @property
    def is_numeric(self) -> bool:
        value = self.value
        if is_a(value, "torch.Tensor"):
            is_elsewhere = not tensor_property(value, "is_cpu")
            is_plain = not (is_elsewhere or value.is_sparse or value.is_complex())
            return is_plain and str(value.dtype) != "torch.bool"
        if isinstance(value, (list, tuple)):
            return all(
                _is_scalar(item) and not isinstance(item, (str, bool)) for item in value[:64]
            )
        return bool(self.headings or getattr(getattr(value, "dtype", 0), "kind", "O") in "iuf")

    @property
    def is_opaque(self) -> bool:
        """It holds texts, or rows of any shape, in which no number can be planted."""
        if is_a(self.value, "pandas.DataFrame"):
            return len(self.headings) < len(self.value.columns)
        is_flags = "bool" in str(getattr(self.value, "dtype", ""))
        return not (self.is_numeric or is_flags or is_a(self.value, "torch.Tensor"))

    def numbers(self, rows: Any = slice(None)) -> Any:
        if is_pandas(self.value):
            chosen = self.value.iloc[rows]
            return as_tensor(chosen[self.headings] if self.headings else chosen)
        if isinstance(self.value, (list, tuple)) and not isinstance(rows, slice):
            return as_tensor([self.value[row] for row in rows])
        return as_tensor(self.value[rows])

    @property
    def is_large(self) -> bool:
        return is_array(self.value) and math.prod(self.value.shape) > _MOST_COPIED

    def filled(self, numbers: Any) -> Any:
        """A value of the same kind and shape that holds these numbers, broadcast."""
        value, first = self.value, self.numbers(slice(1))
        is_single = str(getattr(value, "dtype", "")).endswith(("float32", "int32"))
        kind = (
            sys.modules["torch"].as_tensor(value[:1]).dtype
            if is_single and is_array(value)
            else first.dtype
        )
        whole = numbers.to(kind).expand(len(value), *first.shape[1:])
        whole = whole if self.is_large else whole.contiguous()
        if is_a(value, "torch.Tensor"):
            return whole
        if isinstance(value, (list, tuple)):
            return type(value)(whole.tolist())
        if self.headings:
            changed = value.copy(deep=False)
            for heading, column in zip(self.headings, whole.T):
                is_float = value[heading].dtype.kind == "f"
                changed[heading] = (column if is_float else column.nan_to_num().long()).numpy()
            return changed
        if is_pandas(value):
            return type(value)(whole.numpy(), value.index, name=value.name)
        return whole.numpy()

    def taken(self, rows: list[int]) -> Any:
        """A value of the same kind and length that holds these of its rows."""
        value = self.value
        if is_pandas(value):
            return value.iloc[rows].set_axis(value.index)
        if is_a(value, "datasets.Dataset"):
            return value.select(rows, keep_in_memory=True)
        if is_dataset(value):
            return sys.modules["torch"].utils.data.Subset(value, rows)
        return value[rows] if is_array(value) else type(value)(value[row] for row in rows)


def _has_rows(value: Any) -> bool:
    if is_array(value):
        return bool(value.ndim and 0 not in value.shape and not is_a(value, "torch.nn.Parameter"))
    is_sized = isinstance(value, (list, tuple)) or is_pandas(value) or is_dataset(value)
    with contextlib.suppress(Exception):
        return is_sized and len(value) > 0
    return False


def fields(value: Any, path: tuple[Any, ...] = ()) -> Iterator[Field]:
    pieces = parts(value) if len(path) < _DEPTH else []
    for step, piece in pieces:
        yield from fields(piece, (*path, step))
    if not pieces and _has_rows(value):
        yield Field(path, value)


def fields_of_each(variables: Mapping[Any, Any]) -> list[Field]:
    return [field for name, value in variables.items() for field in fields(value, (name,))]


def is_data(value: object) -> bool:
    is_container = isinstance(value, (list, tuple, dict, collections.UserDict))
    return is_container or is_array(value) or is_pandas(value)


def is_lost(value: Any, depth: int = _DEPTH) -> bool:
    """Whether it holds data on the GPU, which cannot be read."""
    if is_a(value, "torch.Tensor"):
        # A shadow pass would answer that every tensor is on the CPU.
        return bool(tensor_property(value, "is_cuda")) and not is_a(value, "torch.nn.Parameter")
    if is_a(value, "torch.utils.data.DataLoader"):
        inner = [value.dataset]
    elif is_dataset(value):
        inner = list(attributes(value).values())
    elif isinstance(value, (list, tuple)):
        inner = list(itertools.islice(value, _MOST_PARTS))
    else:
        inner = [piece for _, piece in parts(value)]
    return depth >= 0 and any(is_lost(piece, depth - 1) for piece in inner)
