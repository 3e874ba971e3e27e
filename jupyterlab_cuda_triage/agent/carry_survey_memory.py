"""Finds the memory behind an array, a tensor or an Arrow column, without reading any of it."""

from __future__ import annotations

import mmap
import sys
from typing import Any, NamedTuple

from .metadata import is_a, tensor_property


class Block(NamedTuple):
    """Memory that views share."""

    # "cpu", a GPU's name, "file" where it is mapped, or "arrow" and "arrow-read-only".
    place: str
    start: int
    size: int
    # How much of it this view covers.
    used: int


def array_property(array: Any, name: str) -> Any:
    """The base class's answer, whatever a subclass overrides."""
    return getattr(sys.modules["numpy"].ndarray, name).__get__(array)


def array_block(array: Any) -> Block:
    owner, base = array, array_property(array, "base")
    while is_a(base, "numpy.ndarray"):
        owner, base = base, array_property(base, "base")
    used = array_property(array, "nbytes")
    if is_a(base, "torch.Tensor") and (block := tensor_block(base)):
        return block._replace(used=used)
    if type(base) is memoryview:
        base = base.obj
    start = array_property(owner, "__array_interface__")["data"][0]
    place = "file" if issubclass(type(base), mmap.mmap) else "cpu"
    return Block(place, start, array_property(owner, "nbytes"), used)


def tensor_block(tensor: Any) -> Block | None:
    """None for a tensor with no single storage, such as a sparse or a lazy one."""
    torch = sys.modules["torch"]
    device = tensor_property(tensor, "device")
    try:
        with torch._C.DisableTorchFunction():
            storage = getattr(torch.Tensor, "untyped_storage", torch.Tensor.storage)(tensor)
            size = storage.size() * storage.element_size()
            used = torch.Tensor.numel(tensor) * torch.Tensor.element_size(tensor)
            start = storage.data_ptr()
    except (RuntimeError, NotImplementedError, TypeError):
        return None
    return None if device.type == "meta" else Block(str(device), start, size, used)


def arrow_blocks(chunk: Any) -> list[Block]:
    buffers = sys.modules["pyarrow"].Array.buffers(chunk)
    return [
        Block("arrow" if each.is_mutable else "arrow-read-only", each.address, each.size, each.size)
        for each in buffers
        if each is not None
    ]


class Tally:
    """Adds up blocks of memory, each once."""

    def __init__(self) -> None:
        self._sizes: dict[tuple[str, int], float] = {}

    def add(self, block: Block, weight: float) -> None:
        """`weight` is how many items this one stands for, in a container that was sampled."""
        key = (block.place, block.start)
        # A block that is met twice is shared, so it does not stand for others like it.
        alike = 0 if key in self._sizes else weight * min(block.used, block.size)
        self._sizes[key] = max(block.size, alike)

    def total(self) -> float:
        places: dict[str, float] = {}
        for (place, _), size in self._sizes.items():
            places[place] = places.get(place, 0) + size
        places.pop("file", None)
        if "arrow-read-only" in places:
            # Arrow does not say which buffers are mapped, but it did not allocate those.
            allocated = sys.modules["pyarrow"].total_allocated_bytes() - places.get("arrow", 0)
            places["arrow-read-only"] = max(0, min(places["arrow-read-only"], allocated))
        return sum(places.values())
