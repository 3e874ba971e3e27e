"""Looks through the folders before a replay, and decides what to keep in advance."""

from __future__ import annotations

import collections
import os
import time
from typing import Iterator

from .files_places import Places, is_autosaved
from .files_state import State, is_under, state_of

_MOST_ENTRIES = 1_000_000
_MOST_SECONDS = 10
# After this many, a folder that is older than the first run is judged by a few of its files.
_MOST_EXAMINED = 20_000
_SAMPLE = 5
# How many files that the first run did not write are watched.
SPARE_FILES = 2000
# A folder with more files than this is taken for a data set.
_CROWD = 500
# The first run's small files are copied in advance up to this number, and then on demand.
_MOST_SMALL = 2000
_SMALL_BYTES = 2**20
# File systems round times by up to this much.
_SLACK_SECONDS = 2
_WEIGHTS = (".pt", ".pth", ".ckpt", ".safetensors", ".bin", ".h5", ".keras", ".onnx")
_SKIPPED = {".git", ".hg", ".svn", "node_modules", ".Trash"}
_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_BLOCK = 4096


def on_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


def listing(folder: str) -> Iterator[os.DirEntry[str]]:
    """Entries have only a name. Through a descriptor, each `stat` has no path to look up."""
    descriptor = None
    try:
        if os.scandir in os.supports_fd:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        with os.scandir(folder if descriptor is None else descriptor) as entries:
            yield from entries
    except OSError:
        return
    finally:
        if descriptor is not None:
            os.close(descriptor)


class Survey:
    def __init__(self, scope: dict[str, list[str]], since: float | None, places: Places) -> None:
        # The names in each folder that was read to its end, joined by slashes.
        self.manifest: dict[str, str] = {}
        # What the first run wrote, which a replay will most likely write again.
        self.expected: dict[str, State] = {}
        self.others: dict[str, State] = {}
        # For each folder with too many such files: one of them, and the size of all.
        self.deferred: dict[str, tuple[State, int]] = {}
        self._examined = 0
        self._since = None if since is None else since - _SLACK_SECONDS
        self._scope = scope
        self._places = places
        self._left = _MOST_ENTRIES
        self._deadline = time.monotonic() + _MOST_SECONDS
        tops = [*scope["outputs"], *scope["folders"], *scope["named"]]
        self._queue = collections.deque(top for top in tops if os.path.isdir(top))
        for path in filter(places.is_work, filter(os.path.isfile, tops)):
            self._sort(path, state_of(path))
        while self._queue and self._in_time():
            folder = self._queue.popleft()
            if folder not in self.manifest and places.is_work(folder):
                self._read(folder)

    def _in_time(self) -> bool:
        return self._left > 0 and time.monotonic() < self._deadline

    def _is_expected(self, path: str, state: State) -> bool:
        if state.kind != "file" or is_autosaved(path):
            return False
        if self._since is not None:
            return state.mtime_ns >= self._since * 1e9
        return path.endswith(_WEIGHTS) or any(is_under(path, top) for top in self._scope["outputs"])

    def _sort(self, path: str, state: State) -> None:
        if self._is_expected(path, state):
            self.expected[path] = state
        elif state.kind not in ("absent", "special"):
            self.others[path] = state

    def _scan(self, folder: str) -> tuple[list[str], list[str], dict[str, int], list[str]]:
        """All names, the folders, the first run's files with their sizes, and older files."""
        names, folders = [], []
        recent: dict[str, int] = {}
        old: list[str] = []
        since = float("inf") if self._since is None else self._since
        quiet = folder not in self._scope["folders"] and state_of(folder).mtime_ns < since * 1e9
        for entry in listing(folder):
            names.append(entry.name)
            try:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.name)
                elif recent or not quiet or len(old) < _SAMPLE or self._examined < _MOST_EXAMINED:
                    self._examined += 1
                    found = entry.stat(follow_symlinks=False)
                    if found.st_mtime >= since:
                        recent[entry.name] = found.st_size
                    else:
                        old.append(entry.name)
            except OSError:
                continue
            if not len(names) % 1000 and not self._in_time():
                break
        else:
            self.manifest[folder] = "/".join(names)
        self._left -= len(names)
        return names, folders, recent, old

    def _without_deferred(self, folder: str, recent: dict[str, int]) -> list[str]:
        small = [name for name, size in recent.items() if size < _SMALL_BYTES]
        # A folder with a few files, such as a checkpoint, is not crowded out by a data set.
        most = _MOST_SMALL * (2 if len(small) < 20 or folder in self._scope["folders"] else 1)
        if not small or len(self.expected) + len(small) <= most:
            return list(recent)
        path = os.path.join(folder, small[0])
        self.deferred[path] = (state_of(path), sum(on_disk(recent[name]) for name in small))
        return [name for name, size in recent.items() if size >= _SMALL_BYTES]

    def _read(self, folder: str) -> None:
        names, folders, sizes, old = self._scan(folder)
        if folder not in self._scope["folders"]:
            if not _ENVIRONMENT.isdisjoint(names):
                return
            if len(names) - len(folders) > _CROWD and len(old) > len(sizes):
                old = []
        recent = self._without_deferred(folder, sizes)
        room = max(0, 2 * SPARE_FILES - len(self.others))
        for name in (*recent, *old[:room], *folders[:room]):
            path = os.path.join(folder, name)
            if name not in _SKIPPED and self._places.is_work(path):
                self._sort(path, state := state_of(path))
                # `data -> /scratch/data` is as much a part of the project as a real folder.
                if state.kind == "symlink" and folder in self._scope["folders"]:
                    self._follow(os.path.realpath(path))
        self._queue.extend(os.path.join(folder, name) for name in folders if name not in _SKIPPED)

    def _follow(self, target: str) -> None:
        if os.path.isfile(target) and self._places.is_work(target):
            self._sort(target, state_of(target))
        elif os.path.isdir(target) and not is_under(self._scope["folders"][0], target):
            self._queue.append(target)
