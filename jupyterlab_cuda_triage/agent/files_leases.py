"""Linux's file leases: a process that opens a leased file for writing waits until we let go.

That gives the guardian time to keep the file, and to see who the writer is, whatever the program.
"""

from __future__ import annotations

import contextlib
import os
import re
import sys

if sys.platform == "linux":
    import fcntl
    import resource

_MOST = 8000
_WAITER = re.compile(r"(\d+):\s+->\s+LEASE\s+\S+\s+\S+\s+(\d+)")
_HOLDER = re.compile(r"(\d+):\s+LEASE\s+BREAKING\s+\S+\s+(\d+)\s+\w+:\w+:(\d+)")


class Leases:
    def __init__(self, wanted: bool) -> None:
        self.held: dict[str, int] = {}
        self._most = 0
        if wanted and sys.platform == "linux":
            hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            limit = _MOST + 100 if hard < 0 else min(hard, _MOST + 100)
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            self._most = limit - 100

    def take(self, path: str) -> bool | None:
        """False while anyone has the file open for writing. None where there are no leases."""
        if not self._most:
            return None
        self.release(path)
        try:
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        except OSError:
            return None
        try:
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            os.close(descriptor)
            return False if isinstance(error, BlockingIOError) else None
        self.held[path] = descriptor
        return True

    def release(self, path: str) -> None:
        if path in self.held:
            os.close(self.held.pop(path))

    def release_all(self) -> None:
        self._most = 0
        for path in list(self.held):
            self.release(path)

    @property
    def crowded(self) -> bool:
        return len(self.held) >= self._most

    def broken(self) -> list[str]:
        """The paths for which a writer waits."""
        held = self.held.items()
        return [path for path, fd in held if fcntl.fcntl(fd, fcntl.F_GETLEASE) != fcntl.F_RDLCK]


def waiting_writers() -> dict[int, list[int]]:
    """By inode, the processes that wait for a lease of ours."""
    inodes: dict[str, int] = {}
    writers: dict[int, list[int]] = {}
    with contextlib.suppress(OSError), open("/proc/locks") as table:
        for line in table:
            if (holder := _HOLDER.match(line)) and int(holder[2]) == os.getpid():
                inodes[holder[1]] = int(holder[3])
            elif (waiter := _WAITER.match(line)) and waiter[1] in inodes:
                writers.setdefault(inodes[waiter[1]], []).append(int(waiter[2]))
    return writers
