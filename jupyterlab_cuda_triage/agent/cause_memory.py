"""Gives a forked copy its own version of the memory that a fork leaves shared.

That is a writable np.memmap, a tensor after share_memory_(), and multiprocessing's values.
"""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import os
from pathlib import Path

# Memory with no file behind it has to be copied at once.
_MOST_COPIED = 2**26
_MAP_FIXED = 0x10


def _map_privately(start: int, size: int, file: int, offset: int) -> None:
    remap = ctypes.CDLL(None).mmap
    remap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
    flags = mmap.MAP_PRIVATE | _MAP_FIXED | (mmap.MAP_ANONYMOUS if file < 0 else 0)
    remap(start, size, mmap.PROT_READ | mmap.PROT_WRITE, flags, file, offset)


def _open_files() -> dict[str, int]:
    """By the name that the list of mappings has for them, even after they were deleted."""
    found = {}
    for number in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            found[os.readlink(f"/proc/self/fd/{number}")] = int(number)
    return found


def unshare() -> None:
    files = _open_files()
    for line in Path("/proc/self/maps").read_text(errors="surrogateescape").splitlines():
        span, access, offset, _, _, *named = line.split(maxsplit=5)
        name = "".join(named)
        is_device = name.startswith(("/dev/", "anon_inode")) and not name.startswith("/dev/shm/")
        if access != "rw-s" or is_device:
            continue
        start, end = (int(address, 16) for address in span.split("-"))
        if name in files:
            _map_privately(start, end - start, files[name], int(offset, 16))
        elif end - start <= _MOST_COPIED:
            content = ctypes.string_at(start, end - start)
            _map_privately(start, end - start, -1, 0)
            ctypes.memmove(start, content, end - start)
