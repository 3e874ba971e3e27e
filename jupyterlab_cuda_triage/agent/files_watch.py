"""Follows the files while a replay runs, to tell its changes from other people's."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import time
from typing import Any

from . import files_processes as processes
from .files_claims import Claims
from .files_journal import Claim
from .files_leases import Leases, waiting_writers
from .files_places import is_autosaved
from .files_state import ABSENT, State, from_stat, state_of

# A claim that has changed nothing by then was for a call that failed or only read.
_PATIENCE_SECONDS = 5.0
_LONGEST_PAUSE_SECONDS = 5.0


class Watch:
    def __init__(self, claims: Claims, leases: Leases) -> None:
        self._claims = claims
        self._journal = claims.journal
        self._leases = leases
        self._kernel: int = claims.header["process"][0]
        # What each claimed file was when it was last found open, with the claim's number.
        self._open: dict[str, tuple[int, State]] = {}
        # Files that had another writer: when to try for the lease again, and the last pause.
        self._retry: dict[str, float] = {}
        self._pauses: dict[str, float] = {}
        self._folders: dict[str, set[str]] = {}
        self._folder_times: dict[str, int] = {}
        self._swept_at = time.time()

    def take_in(self, entries: list[dict[str, Any]]) -> None:
        unleased = []
        for entry in entries:
            path = entry.get("path")
            if not path:
                continue
            if self._journal.paths[path].earlier != ABSENT:
                self._folders.setdefault(os.path.dirname(path), set()).add(path)
            if self._journal.paths[path].claim:
                self._leases.release(path)
                self._retry.pop(path, None)
            elif entry["event"] == "foreign" and path not in self._retry:
                self._later(path)
            elif entry["event"] == "saw" and entry["state"][0] == "file" and not self._lease(path):
                unleased.append(path)
        if unleased and not self._journal.steps:
            # Such as the server's own log: it was open before the replay began.
            for path in processes.open_files(processes.every()).intersection(unleased):
                self._journal.add("foreign", path=path, state=self._journal.paths[path].known)

    def _lease(self, path: str) -> bool:
        if is_autosaved(path):
            return True
        held = self._leases.held.get(path)
        if held is not None and os.fstat(held).st_ino == state_of(path).inode:
            return True
        return not self._leases.crowded and bool(self._leases.take(path))

    def _later(self, path: str) -> None:
        self._leases.release(path)
        pause = min(self._pauses.get(path, 0.01) * 2, _LONGEST_PAUSE_SECONDS)
        self._pauses[path] = pause
        self._retry[path] = time.monotonic() + pause

    def lease_again(self) -> None:
        for path in [path for path, due in self._retry.items() if due < time.monotonic()]:
            del self._retry[path]
            if self._journal.paths[path].claim:
                continue
            taken = self._leases.take(path)
            if taken:
                self._note_version(path)
            elif taken is False:
                self._later(path)

    def _note_version(self, path: str) -> None:
        state = state_of(path)
        self._claims.store.link(path, state)
        self._journal.add("saw", path=path, state=state)

    def _is_replays(self, pid: int) -> bool:
        if processes.is_marked(pid, str(self._claims.record)):
            return True
        if processes.identity(pid) in self._journal.processes:
            return True
        return self._journal.in_step and processes.descends_from(pid, self._kernel)

    def admit_writers(self) -> None:
        """Keep each file that a writer waits for, note whose write it is, and let it go on."""
        broken = self._leases.broken()
        # A writer that announced itself did so before it opened the file.
        self.take_in(self._journal.catch_up())
        broken = [path for path in broken if path in self._leases.held]
        writers = waiting_writers() if broken else {}
        for path in broken:
            descriptor = self._leases.held[path]
            state = from_stat(os.fstat(descriptor))
            pids = writers.get(state.inode, [])
            in_place = state_of(path).inode == state.inode
            with contextlib.suppress(OSError):
                if pids and not any(map(self._is_replays, pids)):
                    if in_place:
                        self._journal.add("foreign", path=path, state=state)
                    continue
                try:
                    if not self._claims.is_replays(path, state):
                        self._claims.store.copy(path, state, source=f"/proc/self/fd/{descriptor}")
                finally:
                    if pids and in_place:
                        self._journal.add("claim", path=path, state=state)
        for path in broken:
            self._later(path)

    def _is_due(self, path: str) -> bool:
        claim, state = self._journal.paths[path].claim, state_of(path)
        assert claim
        # Not the size: a truncation sets that first, and the time a moment later.
        marks = [(each.inode, each.mtime_ns, each.mode) for each in (state, claim.state)]
        changed = marks[0] != marks[1]
        return changed or not _is_recent(claim)

    def settle(self, patient: bool = True) -> None:
        """Note what the replay left at each path that it has finished with."""
        entries = []
        due = [path for path in self._journal.unsettled if not patient or self._is_due(path)]
        # Looked up after the changes were seen, or a file that was opened since would be missed.
        opened = functools.lru_cache(None)(self._opened)
        for path in due:
            claim, state = self._journal.paths[path].claim, state_of(path)
            assert claim
            number, last = self._open.get(path, (None, state))
            if number == claim.number and last.inode != state.inode:
                # Something has replaced the file that the replay had open.
                state = last
            elif state.kind == "file":
                closed = self._leases.take(path)
                if closed is None:
                    # A file is emptied a moment before its descriptor appears.
                    opening = patient and not state.size and _is_recent(claim)
                    closed = not (opening or path in opened() or _is_locked(path))
                if not closed:
                    self._open[path] = (claim.number, state)
                    continue
                state = state_of(path)
                if self._leases.crowded:
                    self._leases.release(path)
            self._open.pop(path, None)
            entries.append({"event": "left", "path": path, "state": state, "claim": claim.number})
        if entries:
            self._journal.add_all(entries)

    def _opened(self) -> set[str]:
        known = self._journal.processes
        known[:] = filter(processes.is_alive, known)
        return processes.open_files([self._kernel, *(pid for pid, _ in known)])

    def note_exits(self) -> None:
        for name, command in self._journal.running.items():
            if command.process and not processes.is_alive(command.process):
                self._journal.add("exit", id=name)

    def note_deletions(self) -> None:
        """A deleted file has no times of its own to say when it went."""
        since, self._swept_at = self._swept_at, time.time()
        gone = []
        for folder, paths in self._folders.items():
            changed = state_of(folder).mtime_ns
            # File times are coarse, so a second change can leave a recent one as it is.
            if self._folder_times.get(folder) == changed and changed / 1e9 < since - 0.1:
                continue
            self._folder_times[folder] = changed
            gone += [
                path for path in paths if self._should_exist(path) and not os.path.lexists(path)
            ]
        if gone:
            self.take_in(self._journal.catch_up())
            seen = {"event": "saw", "state": ABSENT, "since": since}
            self._journal.add_all([{**seen, "path": p} for p in gone if self._should_exist(p)])

    def _should_exist(self, path: str) -> bool:
        history = self._journal.paths[path]
        return not history.claim and ABSENT not in (history.known, history.earlier)


def _is_recent(claim: Claim) -> bool:
    return time.time() < claim.at + _PATIENCE_SECONDS


def _is_locked(path: str) -> bool:
    """Windows does not rename a file that Python has open, not even to its own name."""
    if sys.platform == "win32":
        try:
            os.rename(path, path)
        except OSError:
            return True
    return False
