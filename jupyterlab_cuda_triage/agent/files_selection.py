"""Decides which of the surveyed files are copied before a replay, and whether there is room."""

from __future__ import annotations

import collections
import os

from .files_state import State
from .files_store import RESERVE, Locations, free_space
from .files_survey import SPARE_FILES, Survey, on_disk

# What is copied of the files that the first run did not write.
_SPARE_BYTES = 256 * 2**20
_SPARE_COPIES = 500


class Selection:
    """What to copy, and where to. The rest of `watched` gets a hard link."""

    def __init__(self, survey: Survey, named: list[str], locations: Locations) -> None:
        self.copies: dict[str, str] = {}
        self.needs: collections.Counter[str] = collections.Counter({locations.main: 0})
        for path, state in survey.expected.items():
            self._add(path, state, locations.choose(path, state, self.needs[locations.main]))
        for path, (state, size) in survey.deferred.items():
            self.needs[locations.choose(path, state, self.needs[locations.main] + size)] += size
        mentioned = set(named)
        others = sorted(
            survey.others.items(),
            key=lambda each: (each[0] not in mentioned, each[0].count(os.sep), each[1].size),
        )[:SPARE_FILES]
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
        self.needs[folder] += on_disk(state.size)
