"""What is at a path, as far as one `lstat` tells."""

from __future__ import annotations

import os
import stat
from typing import Iterator, NamedTuple


class State(NamedTuple):
    """The journal stores this as a list, so the order is part of the record's format."""

    kind: str
    size: int = 0
    mtime_ns: int = 0
    mode: int = 0
    target: str = ""
    device: int = 0
    inode: int = 0
    ctime_ns: int = 0
    links: int = 0
    owner: int = 0
    group: int = 0

    @property
    def key(self) -> str:
        """Names this version of a file's content, whatever path it has."""
        return f"{self.device:x}-{self.inode:x}-{self.mtime_ns:x}-{self.size:x}"

    @property
    def changed_at(self) -> float:
        # On Windows, ctime is when the file was created.
        return (max(self.ctime_ns, self.mtime_ns) if os.name == "nt" else self.ctime_ns) / 1e9

    def looks_like(self, other: State) -> bool:
        """Leaves out what a hard link or a faithful copy changes."""
        if self.kind == "folder":
            return (self.kind, self.mode) == (other.kind, other.mode)
        if self.kind == "symlink":
            return self.target == other.target
        return self[:4] == other[:4]


ABSENT = State("absent")
_KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "symlink"}


def from_stat(found: os.stat_result, target: str = "") -> State:
    return State(
        _KINDS.get(stat.S_IFMT(found.st_mode), "special"),
        *(found.st_size, found.st_mtime_ns, stat.S_IMODE(found.st_mode), target),
        *(found.st_dev, found.st_ino, found.st_ctime_ns, found.st_nlink),
        *(found.st_uid, found.st_gid),
    )


def state_of(path: str) -> State:
    try:
        found = os.lstat(path)
        return from_stat(found, os.readlink(path) if stat.S_ISLNK(found.st_mode) else "")
    except (OSError, ValueError):
        return ABSENT


def resolved(path: str, follow: bool = True) -> str:
    """The one name by which the record knows a path. `follow` is for a final symbolic link."""
    parent, name = os.path.split(path.rstrip(os.sep) or path)
    if follow or name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(parent), name)


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def parents(path: str) -> Iterator[str]:
    """The nearest first."""
    while (parent := os.path.dirname(path)) != path:
        yield parent
        path = parent


def same_bytes(one: str | None, other: str | None) -> bool:
    if not one or not other:
        return False
    try:
        if os.path.samefile(one, other):
            return True
        if os.path.getsize(one) != os.path.getsize(other):
            return False
        with open(one, "rb") as first, open(other, "rb") as second:
            while (chunk := first.read(2**20)) == second.read(2**20):
                if not chunk:
                    return True
    except OSError:
        pass
    return False
