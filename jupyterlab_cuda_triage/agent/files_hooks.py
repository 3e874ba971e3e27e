"""Keeps a file just before Python changes it, from the audit events that the interpreter raises."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from typing import Any, Callable, Iterator

from .files_claims import Claims
from .files_state import resolved

WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT
SQLITE_SUFFIXES = ("-wal", "-shm", "-journal")


def path_of(name: Any, folder: Any = None, follow: bool = True) -> str | None:
    """None for what is no path, and the call itself will then say so."""
    try:
        if isinstance(name, int):
            path = os.readlink(f"/proc/self/fd/{name}")
            return path if os.path.isabs(path) and os.path.lexists(path) else None
        path = os.fsdecode(name)
        if not path or "\0" in path or path.startswith(("/dev/std", "/dev/fd/")):
            return None
        if isinstance(folder, int) and folder >= 0 and not os.path.isabs(path):
            path = os.path.join(os.readlink(f"/proc/self/fd/{folder}"), path)
        return resolved(path, follow)
    except (OSError, TypeError, ValueError):
        return None


class Hooks:
    """An audit hook cannot be removed, so `stop` leaves it with no event to act on."""

    def __init__(self, claims: Claims, in_step: bool) -> None:
        self.claims = claims
        self.in_step = in_step
        self.stopped = False
        self._shell_threads = {threading.get_ident(), threading.main_thread().ident}
        self._lock = threading.RLock()
        self._inside = threading.local()
        self.events: dict[str, Callable[..., object]] = {
            "open": self._open,
            "os.truncate": lambda name, _: self.write(path_of(name)),
            "os.utime": lambda name, _, __, folder: self.write(path_of(name, folder)),
            "os.chmod": lambda name, _, folder: self.change(path_of(name, folder)),
            "os.remove": lambda name, folder: self.change(path_of(name, folder, False)),
            "os.rmdir": lambda name, folder: self.change(path_of(name, folder, False)),
            "os.mkdir": lambda name, _, folder: self._create(name, folder),
            "os.symlink": lambda _, name, folder: self._create(name, folder),
            "os.link": lambda _, name, __, folder: self._create(name, folder),
            "os.rename": self._rename,
            "sqlite3.connect": self._connect,
            "_winapi.CopyFile2": lambda _, name, __: self.write(path_of(name)),
        }

    def start(self) -> None:
        events, inside = self.events, self._inside

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            action = events.get(event)
            if action and not getattr(inside, "ours", False):
                action(*arguments)

        sys.addaudithook(audit)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forked)

    def stop(self) -> None:
        self.stopped = True
        self.events.clear()
        # A thread that is keeping a file finishes that first.
        with self._lock:
            pass

    def _forked(self) -> None:
        self._lock = threading.RLock()

    @property
    def replaying(self) -> bool:
        """Between steps the user's own cells run, while the replay's threads go on."""
        return self.in_step or threading.get_ident() not in self._shell_threads

    @property
    def idle(self) -> bool:
        return self.stopped or getattr(self._inside, "ours", False)

    @contextlib.contextmanager
    def unheard(self) -> Iterator[None]:
        """For our own work on files, which raises the same events."""
        before = getattr(self._inside, "ours", False)
        try:
            self._inside.ours = True
            with self._lock:
                yield
        finally:
            self._inside.ours = before

    def change(self, *paths: str | None, in_place: bool = False) -> None:
        if self.idle or not any(paths):
            return
        with self.unheard():
            if self.replaying:
                self.claims.claim(filter(None, paths), in_place)
            else:
                self.claims.foreign(filter(None, paths))

    def write(self, *paths: str | None) -> None:
        self.change(*(path for path in paths if path and not os.path.isdir(path)), in_place=True)

    def _open(self, name: Any, _: Any, flags: int) -> None:
        if flags & WRITING and not isinstance(name, int):
            self.opening(name, flags)

    def opening(self, name: Any, flags: int, folder: int | None = None) -> None:
        if flags & os.O_EXCL:
            self._create(name, folder)
        elif flags & WRITING:
            self.write(path_of(name, folder))

    def _create(self, name: Any, folder: int | None) -> None:
        path = path_of(name, folder, False)
        if path and not os.path.lexists(path):
            self.change(path)

    def _rename(self, old: Any, new: Any, old_folder: int, new_folder: int) -> None:
        source, target = path_of(old, old_folder, False), path_of(new, new_folder, False)
        if source and target and os.path.lexists(source):
            moved = list(self.claims.tree(source))
            self.change(*moved, *(target + path[len(source) :] for path in moved))

    def _connect(self, database: Any) -> None:
        name = os.fsdecode(database) if isinstance(database, (str, bytes, os.PathLike)) else ""
        if name.startswith("file:"):
            name, _, options = name[len("file:") :].partition("?")
            name = "" if "mode=ro" in options or "mode=memory" in options else name
        if name != ":memory:" and (path := path_of(name)):
            self.write(path, *(path + suffix for suffix in SQLITE_SUFFIXES))
