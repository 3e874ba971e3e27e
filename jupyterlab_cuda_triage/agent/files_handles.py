"""Moves the handles that a replay left open to the files that are back. This needs Linux's /proc.

A file goes back as a new inode, so whatever is written through an old handle would be lost.
"""

from __future__ import annotations

import contextlib
import gc
import io
import os
import stat
from types import FrameType
from typing import Any, NamedTuple

from .files_hooks import SQLITE_SUFFIXES
from .files_journal import Journal
from .files_state import ABSENT, parents, state_of

_DESCRIPTORS = "/proc/self/fd"
# Exactly these types, because flushing a subclass would run the user's code.
_LAYERS = (io.TextIOWrapper, io.BufferedWriter, io.FileIO)


class Handle(NamedTuple):
    path: str
    inode: int
    # None for a mapping, which needs no descriptor.
    descriptor: int | None
    write_only: bool


def writable() -> list[Handle]:
    """What this process can write to without opening it."""
    handles = []
    with contextlib.suppress(OSError):
        for entry in list(os.scandir(_DESCRIPTORS)):
            with contextlib.suppress(OSError):
                # The link's own mode says how the file was opened.
                access, found = entry.stat(follow_symlinks=False).st_mode & 0o600, entry.stat()
                if access & 0o200 and stat.S_ISREG(found.st_mode):
                    path = os.readlink(entry.path)
                    handles.append(Handle(path, found.st_ino, int(entry.name), access == 0o200))
        with open("/proc/self/maps", "rb") as maps:
            for fields in (line.rstrip(b"\n").split(None, 5) for line in maps):
                if fields[1] == b"rw-s" and len(fields) == 6:
                    handles.append(Handle(os.fsdecode(fields[5]), int(fields[4]), None, False))
    return handles


def _file_objects(descriptors: set[int | None]) -> list[tuple[int, Any]]:
    """The outermost of Python's own file objects on each of these descriptors."""
    found, inner = [], set()
    for each in gc.get_objects():
        kind = type(each)
        if kind is not _LAYERS[0] and kind is not _LAYERS[1] and kind is not _LAYERS[2]:
            continue
        # One that is closed or detached raises.
        with contextlib.suppress(ValueError):
            buffer = each.buffer if kind is io.TextIOWrapper else each
            raw = buffer.raw if type(buffer) is io.BufferedWriter else buffer
            if type(raw) is io.FileIO and raw.fileno() in descriptors:
                found.append((raw.fileno(), each))
                inner |= {id(buffer), id(raw)} - {id(each)}
    return [(descriptor, each) for descriptor, each in found if id(each) not in inner]


def _is_plain(file: Any) -> bool:
    """Whether more can be appended. A format's writer, such as gzip's, would append its ending."""
    return type(file) is io.TextIOWrapper or all(
        type(holder) in (list, tuple) or (type(holder) is dict and "__builtins__" in holder)
        for holder in gc.get_referrers(file)
        # Before Python 3.11, our own call is among the holders.
        if type(holder) is not FrameType
    )


class _OpenFile:
    def __init__(self, handles: list[Handle], objects: list[tuple[int, Any]]) -> None:
        self.handles = handles
        self.inode = handles[0].inode
        descriptors = {handle.descriptor for handle in handles}
        self._objects = [pair for pair in objects if pair[0] in descriptors]
        self.paths = {handle.path for handle in handles}
        # Native code's buffers cannot be emptied, so it takes a file object to move a handle.
        self.movable = (
            len(self.paths) == 1
            and all(handle.write_only for handle in handles)
            and bool(self._objects)
            and all(_is_plain(pair[1]) for pair in self._objects)
        )

    def move(self, path: str, drop_unwritten: bool) -> None:
        """Can be done again after an interrupt."""
        with open(os.devnull, "wb", 0) as nowhere, open(path, "ab", 0) as target:
            # Another thread can have closed a descriptor, and its number been used again.
            ours = {
                self.inode,
                *(os.fstat(f.fileno()).st_ino for f in (nowhere, target)),
            }
            for number in (each.descriptor for each in self.handles if each.descriptor is not None):
                if number in (nowhere.fileno(), target.fileno()):
                    continue
                if os.fstat(number).st_ino not in ours:
                    continue
                inheritable = os.get_inheritable(number)
                try:
                    if drop_unwritten:
                        os.dup2(nowhere.fileno(), number, inheritable)
                        self._flush(number)
                finally:
                    os.dup2(target.fileno(), number, inheritable)

    def _flush(self, number: int) -> None:
        for descriptor, file in self._objects:
            if descriptor == number:
                with contextlib.suppress(ValueError, RuntimeError):
                    type(file).flush(file)


class Handles:
    """Made in the kernel, before anything is moved. `earlier` were open before the replay."""

    def __init__(self, journal: Journal, earlier: list[Handle]) -> None:
        self._journal = journal
        self._earlier = earlier
        by_inode: dict[int, list[Handle]] = {}
        for handle in writable():
            by_inode.setdefault(handle.inode, []).append(handle)
        groups = [g for g in by_inode.values() if any(each.path in journal.paths for each in g)]
        descriptors = {each.descriptor for group in groups for each in group if each.write_only}
        objects = _file_objects(descriptors) if descriptors else []
        self._files = [_OpenFile(group, objects) for group in groups]

    def harmless(self) -> set[str]:
        """The open files that nothing of the replay's can still reach, if they stay in place."""
        paths = ((path, file.movable) for file in self._files for path in file.paths)
        return {path for path, movable in paths if movable or self._is_idle_database(path)}

    def _is_idle_database(self, path: str) -> bool:
        """SQLite makes its journal before it changes anything, even in memory."""
        log = f"{path}-journal"
        return log in self._journal.paths and not os.path.lexists(log)

    def _destination(self, file: _OpenFile, path: str, put_back: set[str]) -> str:
        """A file that the replay renamed has its earlier name again."""
        names = (name for name in put_back if self._journal.paths[name].earlier.inode == file.inode)
        return path if os.path.lexists(path) else next(names, path)

    def move(self, put_back: set[str], created: set[str]) -> list[str]:
        """Gives the files whose handles could not follow, and that must be opened again."""
        stale = set()
        places = {handle.inode: handle.path for handle in writable()} if self._files else {}
        for file in self._files:
            place = places.get(file.inode)
            if (
                place
                and os.path.lexists(place)
                and not created.isdisjoint([place, *parents(place)])
            ):
                continue
            for opened in file.paths & self._journal.paths.keys():
                path = self._destination(file, opened, put_back)
                now = state_of(path)
                replaced = path in put_back or now.inode != file.inode
                # If the user's own cell has opened the file, what is unwritten may be theirs.
                claimed = bool(self._journal.paths[opened].claim)
                replays = claimed and set(file.handles).isdisjoint(self._earlier)
                old = self._journal.paths[path].earlier != ABSENT
                if file.movable and now.kind == "file" and (replaced or (old and replays)):
                    with contextlib.suppress(OSError):
                        file.move(path, drop_unwritten=replays)
                        continue
                if replaced and not path.endswith(SQLITE_SUFFIXES):
                    stale.add(path)
        return sorted(stale)
