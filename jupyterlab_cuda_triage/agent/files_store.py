"""Holds the content of earlier versions, as copies or hard links, on their own file system."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import sys
from pathlib import Path

from .files_journal import Journal
from .files_places import SIDE_STORE
from .files_state import State, is_under, parents, state_of

KEPT = "kept"
# Left free, so that the journal and the notebook can still be saved.
RESERVE = 16 * 2**20
_FICLONE = 0x40049409
_CHECK_ROOM_FROM = 2**20


def free_space(folder: str) -> int:
    """The folder need not exist yet."""
    return shutil.disk_usage(next(filter(os.path.exists, (folder, *parents(folder))))).free


def _clone(source: str, destination: str) -> bool:
    """Btrfs and XFS can share the blocks, which takes no time and no room."""
    if sys.platform != "linux":
        return False
    import fcntl

    with open(source, "rb", 0) as old, open(destination, "wb", 0) as new:
        try:
            fcntl.ioctl(new, _FICLONE, old.fileno())
        except OSError:
            return False
    return True


def copy(source: str, destination: str, size: int) -> None:
    if size < _CHECK_ROOM_FROM or not _clone(source, destination):
        if size >= _CHECK_ROOM_FROM and free_space(destination) < size + RESERVE:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        shutil.copyfile(source, destination)
    # For the extended attributes. Some file systems take neither them nor modes.
    with contextlib.suppress(OSError):
        shutil.copystat(source, destination)


class Locations:
    """Chooses the folder for a file's copy. It makes nothing, so an estimate can use it."""

    def __init__(self, record: Path, working_folder: str) -> None:
        self.main = str(record / KEPT)
        self._side_name = SIDE_STORE + record.name
        self._working_folder = working_folder
        self._main_device = os.stat(next(filter(os.path.exists, parents(self.main)))).st_dev
        self._sides: dict[int, str] = {}

    def on_same_disk(self, path: str, state: State) -> str:
        """The highest folder that is the user's, so that a cell is unlikely to meet the store."""
        if state.device == self._main_device:
            return self.main
        if state.device not in self._sides:
            same = [folder for folder in parents(path) if state_of(folder).device == state.device]
            writable = [folder for folder in same if os.access(folder, os.W_OK | os.X_OK)]
            if not writable:
                return self.main
            self._sides[state.device] = os.path.join(writable[-1], self._side_name)
        return self._sides[state.device]

    def choose(self, path: str, state: State, planned: int = 0) -> str:
        """`planned` is what is about to be copied to the main store besides."""
        folder = self.on_same_disk(path, state)
        in_the_way = folder != self.main and is_under(folder, self._working_folder)
        if in_the_way and (state.size + planned) * 2 + RESERVE < free_space(self.main):
            return self.main
        return folder


class Store:
    """Content is named by its version, so processes need not tell each other what they kept."""

    def __init__(self, record: Path, working_folder: str, journal: Journal) -> None:
        self.locations = Locations(record, working_folder)
        self._journal = journal
        self._made: set[str] = set()

    @property
    def folders(self) -> set[str]:
        return {self.locations.main, *self._journal.stores, *self._made}

    def find(self, state: State, suffixes: tuple[str, ...] = ("copy", "link")) -> str | None:
        for suffix in suffixes:
            for folder in self.folders:
                path = os.path.join(folder, f"{state.key}.{suffix}")
                found = state_of(path)
                # A write in place changes a hard link too.
                if found.kind == "file" and (suffix == "copy" or found[:3] == state[:3]):
                    return path
        return None

    def _prepared(self, folder: str) -> str:
        if folder not in self._made:
            if folder not in self.folders:
                self._journal.add("store", folder=folder)
            os.makedirs(folder, mode=0o700, exist_ok=True)
            self._made.add(folder)
        return folder

    def copy(self, path: str, state: State, source: str = "", folder: str = "") -> None:
        if self.find(state, ("copy",)):
            return
        try:
            folder = self._prepared(folder or self.locations.choose(path, state))
        except OSError:
            folder = self._prepared(self.locations.main)
        partial = os.path.join(folder, f"{os.urandom(8).hex()}.partial")
        try:
            copy(source or path, partial, state.size)
            # A copy of a file that changed meanwhile is no version of it.
            if os.stat(source or path).st_mtime_ns == state.mtime_ns:
                os.replace(partial, os.path.join(folder, f"{state.key}.copy"))
        finally:
            with contextlib.suppress(OSError):
                os.unlink(partial)

    def unlink(self, state: State) -> None:
        """Gzip and its like refuse a file that has another hard link."""
        if self.find(state, ("copy",)) and (link := self.find(state, ("link",))):
            with contextlib.suppress(OSError):
                os.unlink(link)

    def link(self, path: str, state: State) -> bool:
        """Enough against a delete or a rename. False where the file system cannot."""
        if self.find(state):
            return True
        try:
            folder = self._prepared(self.locations.choose(path, state))
            os.link(path, os.path.join(folder, f"{state.key}.link"))
        except OSError as error:
            return error.errno == errno.EEXIST
        return True
