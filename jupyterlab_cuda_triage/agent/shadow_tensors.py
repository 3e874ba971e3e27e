"""Runs PyTorch's operations with real data and no weights.

Weights and whatever is on the GPU are replaced with meta tensors, which have a shape and no
values. Work on the data alone stays real, on the CPU, so ids and labels reach their layers.
"""

from __future__ import annotations

import contextlib
from typing import Any, Callable, Iterator

from .metadata import storage_of

# These are slow or missing for meta tensors. The last two also give lengths, which must be real.
_RUN_ON_ZEROS = {"lstm", "gru", "rnn_tanh", "rnn_relu"}
_PACKING = {"_pack_padded_sequence", "_pad_packed_sequence"}
_MOST_ZEROS = 200_000_000
_SHAPED_AS = {"view_as": "reshape", "reshape_as": "reshape", "expand_as": "expand"}
_IN_PLACE = ("__setitem__", "__iadd__", "__isub__", "__imul__", "__itruediv__", "__ior__")


def each_tensor(torch: Any, value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, (list, tuple)):
        for item in value:
            if isinstance(item, (torch.Tensor, list, tuple)):
                yield from each_tensor(torch, item)


class Tensors:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        # Whether any call has named the GPU, or used a tensor that is there.
        self.wanted_gpu = False
        # Real tensors into which a result of the model has been written, by storage.
        self.overwritten: dict[int, Any] = {}

    def is_hidden(self, tensor: Any) -> bool:
        if tensor.is_cuda:
            self.wanted_gpu = True
            return True
        return bool(
            tensor.is_meta
            or isinstance(tensor, self.torch.nn.Parameter)
            or (self.overwritten and storage_of(tensor)[0] in self.overwritten)
        )

    def _type_of(self, tensor: Any) -> Any:
        # With one floating type, mixed precision needs no autocast.
        return self.torch.float32 if tensor.is_floating_point() else tensor.dtype

    def meta(self, tensor: Any) -> Any:
        if tensor.is_meta and tensor.dtype == self._type_of(tensor):
            return tensor
        return self.torch.empty(tensor.shape, dtype=self._type_of(tensor), device="meta")

    def zeros(self, tensor: Any) -> Any:
        if not self.is_hidden(tensor):
            return tensor.to(self._type_of(tensor))
        if tensor.numel() > _MOST_ZEROS:
            raise MemoryError("an operation cannot run without its weights")
        return self.torch.zeros(tensor.shape, dtype=self._type_of(tensor))

    def mapped(self, change: Callable[[Any], Any], value: Any) -> Any:
        if isinstance(value, self.torch.Tensor):
            return change(value)
        if isinstance(value, dict):
            return {key: self.mapped(change, item) for key, item in value.items()}
        if isinstance(value, (list, tuple)) and not isinstance(value, self.torch.Size):
            items = [self.mapped(change, item) for item in value]
            return type(value)(items) if not hasattr(value, "_fields") else type(value)(*items)
        return value

    def moved(self, name: str, tensor: Any, how: list[Any]) -> Any:
        """What `to` and its like give. A move copies, so later work in place spares the data."""
        torch = self.torch
        self.wanted_gpu |= name in ("cuda", "pin_memory") or "cuda" in str(
            list(map(self._word, how))
        )
        result = self.meta(tensor) if self.is_hidden(tensor) else tensor.clone()
        for item in how:
            with contextlib.suppress(AttributeError):
                if isinstance(item, str) and item.startswith("torch."):
                    item = getattr(torch, item.rpartition(".")[2])
                dtype = item if isinstance(item, torch.dtype) else item.dtype
                result = result.to(dtype)
        return result

    def _word(self, item: Any) -> Any:
        return "cuda" if type(item) is int else None if self.torch.is_tensor(item) else item

    def without_values(self, func: Any, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        """Runs an operation of which some operand has no values."""
        first = args[0] if args else None
        is_real = self.torch.is_tensor(first) and not self.is_hidden(first)
        if is_real and name in _SHAPED_AS:
            return getattr(first, _SHAPED_AS[name])(args[1].shape)
        if name == "new_tensor":
            return self.torch.tensor(args[1], dtype=kwargs.get("dtype") or args[0].dtype)
        if is_real and (name in _IN_PLACE or (name.endswith("_") and not name.endswith("__"))):
            self.overwritten[storage_of(first)[0]] = first
        if name == "__setitem__":
            return None
        if name not in _RUN_ON_ZEROS | _PACKING:
            with contextlib.suppress(Exception):
                return self._on_meta(func, name, args, kwargs)
        result = func(*self.mapped(self.zeros, args), **self.mapped(self.zeros, kwargs))
        if name in _PACKING:
            return self.meta(result[0]), result[1]
        return self.mapped(self.meta, result)

    def _on_meta(self, func: Any, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        if name == "__getitem__":
            # A mask's values decide the shape of the result, so a real one stays real.
            def index(tensor: Any) -> Any:
                if tensor.dtype != self.torch.bool:
                    return self.meta(tensor)
                return (
                    self.torch.ones(tensor.shape, dtype=bool) if self.is_hidden(tensor) else tensor
                )

            return func(self.meta(args[0]), self.mapped(index, args[1]))
        return func(*self.mapped(self.meta, args), **self.mapped(self.meta, kwargs))
