"""Compares the surveyed folders with their manifest, for changes that the journal lacks."""

from __future__ import annotations

import contextlib
import os
import time

from .files_claims import Claims
from .files_places import is_autosaved
from .files_state import ABSENT, parents, state_of
from .files_survey import listing

MANIFEST = "manifest.json"
# How long files that were not kept are examined for changes: a share of the replay's time.
_SHARE, _LEAST_SECONDS, _MOST_SECONDS = 0.01, 0.3, 10
_LEAST_FILES = 5000


class Comparison:
    def __init__(self, claims: Claims, manifest: dict[str, str]) -> None:
        self._claims = claims
        self._manifest = manifest
        self._names: dict[str, set[str]] = {}
        self.new: list[str] = []
        # Changed or deleted, with nothing kept.
        self.lost: list[str] = []
        self._examined = 0
        began = claims.header["began"]
        seconds = max(_LEAST_SECONDS, (time.time() - began) * _SHARE)
        self._deadline = time.monotonic() + min(seconds, _MOST_SECONDS)
        for folder in manifest:
            # A folder's own time changes when a name is added or removed.
            if self._in_time() or not 0 < state_of(folder).changed_at < began - 2:
                self._compare(folder)

    def _in_time(self) -> bool:
        return self._examined < _LEAST_FILES or time.monotonic() < self._deadline

    def _names_in(self, folder: str) -> set[str]:
        return set(filter(None, self._manifest[folder].split("/")))

    def _compare(self, folder: str) -> None:
        before, began = self._names_in(folder), self._claims.header["began"]
        new, lost = [], []
        for entry in listing(folder):
            if entry.name not in before:
                new.append(entry.name)
                continue
            before.discard(entry.name)
            if not self._in_time():
                continue
            self._examined += 1
            with contextlib.suppress(OSError):
                found = entry.stat(follow_symlinks=False)
                # The second test leaves out a file that is dated in the future.
                if found.st_mtime > began and found.st_ctime > began and not entry.is_dir():
                    lost.append(entry.name)
        self.new += self._work(folder, new)
        known = self._claims.journal.paths
        unknown = (path for path in self._work(folder, [*lost, *before]) if path not in known)
        self.lost += (path for path in unknown if path not in self._manifest)

    def _work(self, folder: str, names: list[str]) -> list[str]:
        paths = (os.path.join(folder, name) for name in names)
        return [
            path for path in paths if self._claims.places.is_work(path) and not is_autosaved(path)
        ]

    def is_new(self, path: str) -> bool:
        """Whether there was nothing at this path when the replay began, as far as is known."""
        for each in (path, *parents(path)):
            folder, name = os.path.split(each)
            if folder in self._manifest:
                if folder not in self._names:
                    self._names[folder] = self._names_in(folder)
                return name not in self._names[folder]
            history = self._claims.journal.paths.get(each)
            if history and history.earlier == ABSENT:
                return True
        return False
