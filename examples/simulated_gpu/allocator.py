"""The accounts of PyTorch's caching allocator. The bytes themselves are the host's."""

from __future__ import annotations

import collections
import threading
from dataclasses import dataclass
from typing import Any

import torch

MIB = 2**20
_ADVICE = (
    "If reserved but unallocated memory is large try setting "
    "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True to avoid fragmentation.  "
    "See documentation for Memory Management  (https://docs.pytorch.org/docs/stable/notes/"
    "cuda.html#optimizing-memory-usage-with-pytorch-cuda-alloc-conf)"
)


def _round_up(size: int, step: int) -> int:
    return -(-size // step) * step


def _segment_size(size: int) -> int:
    if size <= MIB:
        return 2 * MIB
    return 20 * MIB if size < 10 * MIB else _round_up(size, 2 * MIB)


def _format(size: int) -> str:
    for unit, scale in (("GiB", 2**30), ("MiB", MIB), ("KiB", 2**10)):
        if size > scale:
            return f"{size / scale:.2f} {unit}"
    return f"{size} bytes"


@dataclass
class _Segment:
    """Memory taken from the driver in one piece. It goes back only when all of it is free."""

    size: int
    free: int

    def fits(self, size: int) -> bool:
        # Small and large blocks never share a segment.
        return self.free >= size and (size <= MIB) == (self.size == 2 * MIB)


class Block:
    """One storage's share of a segment, which it gives back when it dies."""

    def __init__(self, owner: _Allocator, segment: _Segment | None, requested: int) -> None:
        self.requested = requested
        # The number of the GPU that it is on.
        self.index = 0
        self._share = (segment, _round_up(requested, 512))
        self._returned = owner.returned

    def __del__(self) -> None:
        self._returned.append(self._share)


class _Allocator:
    def __init__(self) -> None:
        self.capacity = 8 * 2**30
        # A block can die in any thread, even in the middle of `allocate`, so it only queues up.
        self.returned: collections.deque[tuple[_Segment | None, int]] = collections.deque()
        self._lock = threading.RLock()
        self._segments: list[_Segment] = []
        self._now = {"allocated": 0, "reserved": 0}
        self._peak = dict(self._now)

    def _add(self, name: str, size: int) -> None:
        self._now[name] += size
        self._peak[name] = max(self._peak[name], self._now[name])

    def _take_back(self) -> None:
        while self.returned:
            segment, size = self.returned.popleft()
            if segment:
                segment.free += size
                self._add("allocated", -size)

    def _find_room(self, size: int) -> _Segment:
        self._take_back()
        fitting = [segment for segment in self._segments if segment.fits(size)]
        if fitting:
            return min(fitting, key=lambda segment: segment.free)
        needed = _segment_size(size)
        if needed > self.free():
            self.empty_cache()
        if needed > self.free():
            raise self.shortage(size)
        self._segments.append(_Segment(needed, needed))
        self._add("reserved", needed)
        return self._segments[-1]

    def allocate(self, requested: int) -> Block:
        if not requested:
            return Block(self, None, 0)
        size = _round_up(requested, 512)
        with self._lock:
            segment = self._find_room(size)
            segment.free -= size
            self._add("allocated", size)
            return Block(self, segment, requested)

    def empty_cache(self) -> None:
        with self._lock:
            self._take_back()
            self._segments = [s for s in self._segments if s.free < s.size]
            self._now["reserved"] = sum(segment.size for segment in self._segments)

    def free(self) -> int:
        return max(0, self.capacity - self._now["reserved"])

    def statistics(self) -> dict[str, Any]:
        with self._lock:
            self._take_back()
            return {
                f"{name}_bytes": {"all": {"current": size, "peak": self._peak[name]}}
                for name, size in self._now.items()
            }

    def reset_peaks(self) -> None:
        with self._lock:
            self._take_back()
            self._peak = dict(self._now)

    def shortage(self, size: int) -> Exception:
        allocated, reserved = self._now["allocated"], self._now["reserved"]
        return torch.OutOfMemoryError(
            f"CUDA out of memory. Tried to allocate {_format(_segment_size(size))}. "
            f"GPU 0 has a total capacity of {_format(self.capacity)} "
            f"of which {_format(self.free())} is free. "
            f"Including non-PyTorch memory, this process has {_format(reserved)} memory in use. "
            f"Of the allocated memory {_format(allocated)} is allocated by PyTorch, "
            f"and {_format(reserved - allocated)} is reserved by PyTorch but unallocated. {_ADVICE}"
        )


allocator = _Allocator()
