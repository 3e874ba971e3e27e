"""Locks that the system releases when their process dies, so they also say who is alive."""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path

# The replay's process holds the first until it has put back. After that process's death,
# whoever holds the second does it: the guardian, for as long as it lives.
KERNEL = "kernel.lock"
HEIR = "heir.lock"

if sys.platform == "win32":
    import msvcrt

    def _try(descriptor: int, shared: bool) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def _try(descriptor: int, shared: bool) -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class Lock:
    """Waits until it has the lock."""

    def __init__(self, path: Path) -> None:
        self._descriptor: int | None = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            while not _try(self._descriptor, shared=False):
                time.sleep(0.01)
        except BaseException:
            self.release()
            raise
        if hasattr(os, "register_at_fork"):
            # A forked worker that outlived this process would keep the lock held.
            os.register_at_fork(after_in_child=self.release)

    def release(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            os.close(descriptor)


def is_held(path: Path) -> bool:
    try:
        descriptor = os.open(path, os.O_RDWR)
    except FileNotFoundError:
        return False
    try:
        return not _try(descriptor, shared=True)
    finally:
        os.close(descriptor)
