"""The figures in PyTorch's out-of-memory message, which are those of the moment of failure."""

from __future__ import annotations

import re
from typing import NamedTuple

_UNITS = {"GiB": 2**30, "MiB": 2**20, "KiB": 2**10, "bytes": 1}
_SIZE = r"(\d+(?:\.\d+)?) (GiB|MiB|KiB|bytes)"


class Figures(NamedTuple):
    device: str
    requested: int
    capacity: int
    allocated: int
    # What PyTorch could have in all. The rest is with other processes and the CUDA context.
    usable: int


def _size(message: str, *patterns: str) -> int | None:
    for pattern in patterns:
        if found := re.search(pattern.format(_SIZE), message):
            return int(float(found[1]) * _UNITS[found[2]])
    return None


def read(message: str) -> Figures | None:
    """Takes the wording of PyTorch 2.1 and later, and the earlier one."""
    requested = _size(message, "Tried to allocate {}")
    capacity = _size(message, "total capaci?ty of {}", "{} total capacity")
    allocated = _size(message, "{} is allocated by PyTorch", "{} already allocated")
    free = _size(message, "{} is free", "{} free")
    if requested is None or capacity is None or allocated is None or free is None:
        return None
    cached = _size(message, "{} is reserved by PyTorch but unallocated") or 0
    reserved = _size(message, "{} reserved in total") or allocated + cached
    # `set_per_process_memory_fraction` makes it a smaller GPU, for this process.
    capacity = min(capacity, _size(message, "{} allowed") or capacity)
    usable = min(capacity, reserved + free)
    number = re.search(r"GPU (\d+)", message)
    return Figures(f"cuda:{number[1] if number else 0}", requested, capacity, allocated, usable)


def amount(size: float) -> str:
    for unit, scale in _UNITS.items():
        if size >= scale > 1:
            return f"{size / scale:.{2 if unit == 'GiB' else 1}f} {unit}"
    return f"{size:.0f} bytes"
