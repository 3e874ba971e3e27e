"""Looks through the folders before a replay, and decides what to keep in advance."""

from __future__ import annotations

import collections
import os
import time
from typing import Iterator

from .files_places import Places, is_autosaved
from .files_state import State, is_under, state_of
from .files_store import RESERVE, Locations, free_space

_MOST_ENTRIES = 1_000_000
_MOST_SECONDS = 10
# What is kept of the files that the first run did not write.
_SPARE_BYTES = 256 * 2**20
_SPARE_COPIES = 1000
_SPARE_FILES = 4000
# A folder with more files than this is taken for a data set.
_CROWD = 500
_WEIGHTS = (".pt", ".pth", ".ckpt", ".safetensors", ".bin", ".h5", ".keras", ".onnx")
_SKIPPED = {".git", ".hg", ".svn", "node_modules", ".Trash"}
_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_BLOCK = 4096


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
        self._since = since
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
            return state.mtime_ns >= (self._since - 2) * 1e9
        return path.endswith(_WEIGHTS) or any(is_under(path, top) for top in self._scope["outputs"])

    def _sort(self, path: str, state: State) -> None:
        if self._is_expected(path, state):
            self.expected[path] = state
        elif state.kind not in ("absent", "special"):
            self.others[path] = state

    def _read(self, folder: str) -> None:
        names, folders, recent = [], [], []
        old: list[str] = []
        since = float("inf") if self._since is None else self._since - 2
        for entry in listing(folder):
            names.append(entry.name)
            try:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.name)
                elif entry.stat(follow_symlinks=False).st_mtime >= since:
                    recent.append(entry.name)
                elif len(old) <= _CROWD or folder in self._scope["folders"]:
                    old.append(entry.name)
            except OSError:
                continue
            if not len(names) % 1000 and not self._in_time():
                break
        else:
            self.manifest[folder] = "/".join(names)
        self._left -= len(names)
        if folder not in self._scope["folders"]:
            if _ENVIRONMENT.intersection(names):
                return
            if len(old) > _CROWD:
                old = []
        room = max(0, 4 * _SPARE_FILES - len(self.others))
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


class Selection:
    """What to copy, and where to. The rest of `watched` gets a hard link."""

    def __init__(self, survey: Survey, named: list[str], locations: Locations) -> None:
        self.copies: dict[str, str] = {}
        self.needs: collections.Counter[str] = collections.Counter({locations.main: 0})
        for path, state in survey.expected.items():
            self._add(path, state, locations.choose(path, state, self.needs[locations.main]))
        mentioned = set(named)
        others = sorted(
            survey.others.items(),
            key=lambda each: (each[0] not in mentioned, each[0].count(os.sep), each[1].size),
        )[:_SPARE_FILES]
        self.watched = {**dict(others), **survey.expected}
        free = {folder: free_space(folder) for folder in self.needs}
        spare = _SPARE_BYTES
        files = [(path, state) for path, state in others if state.kind == "file"]
        for path, state in sorted(files[:_SPARE_COPIES], key=lambda each: each[1].size):
            folder = locations.choose(path, state, self.needs[locations.main])
            room = free.get(folder) or free.setdefault(folder, free_space(folder))
            if state.size <= spare and (self.needs[folder] + state.size) * 2 + RESERVE < room:
                spare -= state.size
                self._add(path, state, folder)
        # The disk with the least room to spare decides.
        used = [folder for folder, size in self.needs.items() if size] or [locations.main]
        self.folder = min(used, key=lambda folder: free[folder] - self.needs[folder])
        self.free = free[self.folder]
        self.enough = self.needs[self.folder] + RESERVE <= self.free

    def _add(self, path: str, state: State, folder: str) -> None:
        self.copies[path] = folder
        self.needs[folder] += -(-state.size // _BLOCK) * _BLOCK
