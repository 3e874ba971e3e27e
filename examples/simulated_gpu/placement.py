"""Where a tensor is. The mark is on its storage, so views, `.data` and parameters share it."""

from __future__ import annotations

from typing import Any

import torch

from . import context
from .allocator import Block, allocator

GPU = torch.device("cuda", 0)
CPU = torch.device("cpu")
PINNED = "pinned"

_MARK = "_simulated_gpu"
_TENSOR: Any = torch._C.TensorBase
_STORAGE: Any = torch._C.StorageBase
_functorch: Any = torch._C._functorch


def _storage(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    while _functorch.is_functorch_wrapped_tensor(value):
        value = _functorch.get_unwrapped(value)
    with torch._C.DisableTorchFunction():
        if value.is_sparse:
            with torch._C._DisableTorchDispatch():
                value = _TENSOR._values(value)
        return _TENSOR.untyped_storage(value) if torch._C._has_storage(value) else None


def mark_of(value: Any) -> object:
    """`value` is a tensor or a storage, here and below."""
    return getattr(_storage(value), _MARK, None)


def set_mark(value: Any, mark: object) -> None:
    storage = _storage(value)
    if storage is not None:
        setattr(storage, _MARK, mark)


def is_on_gpu(value: Any) -> bool:
    return isinstance(mark_of(value), Block)


def gpu_of(value: Any) -> torch.device | None:
    mark = mark_of(value)
    return torch.device("cuda", mark.index) if isinstance(mark, Block) else None


def put_on_gpu(value: Any, index: int | None = None) -> None:
    """Charges for the storage, again if it has been resized."""
    storage = _storage(value)
    if storage is not None and _STORAGE.device.__get__(storage) == CPU:
        block = getattr(storage, _MARK, None)
        if not isinstance(block, Block) or block.requested != storage.nbytes():
            block = allocator.allocate(storage.nbytes())
            block.index = index or 0
            setattr(storage, _MARK, block)


def pin(value: Any) -> None:
    context.start()
    context.check()
    set_mark(value, PINNED)


def as_device(device: Any) -> torch.device:
    """A CPU build of PyTorch does not read a bare number as a GPU."""
    return torch.device("cuda", device) if type(device) is int else torch.device(device)


def type_name(tensor: Any) -> str:
    name: str = _TENSOR.type(tensor)
    return name.replace("torch.", "torch.cuda.") if is_on_gpu(tensor) else name
