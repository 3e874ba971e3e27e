"""Keeps what is at a path, and notes in the journal that the replay is about to change it."""

from __future__ import annotations

import contextlib
import errno
import os
import time
from pathlib import Path
from typing import Any, Iterable, Iterator

from . import files_locks, records
from .files_journal import Journal
from .files_places import Places
from .files_state import ABSENT, State, state_of
from .files_store import Store

_ANSWER_SECONDS = 10
# The most that one process copies on the chance that a program writes what it mentions.
_SPARE_BYTES = 256 * 2**20


def refusal(path: str, error: OSError) -> OSError:
    reason = error.strerror or error
    message = f"CUDA Triage could not keep a copy ({reason}), so the replay may not change"
    return OSError(error.errno or errno.EIO, message, path)


class Claims:
    """One process's way into a record. Paths are resolved, and threads take turns."""

    def __init__(self, record: Path) -> None:
        self.record = record
        self.header: dict[str, Any] = records.read(record / records.HEADER)
        self.journal = Journal(record)
        self.places = Places(self.header["ignored"])
        self.store = Store(record, self.header["folder"], self.journal)
        self._spare = _SPARE_BYTES

    def is_replays(self, path: str, state: State) -> bool:
        history = self.journal.paths.get(path)
        if not history or not history.claimed:
            return False
        # A claim does not prove that the change was made: the call may have failed.
        theirs = [history.earlier, *(change.state for change in history.changes)]
        if any(state.key == version.key for version in theirs):
            return False
        return bool(history.claim) or state.looks_like(history.known)

    def _keep(self, path: str, state: State, in_place: bool) -> None:
        if state.kind != "file":
            return
        try:
            # After a rename, the replay's file can be the very one that a hard link keeps.
            linked = in_place and self.store.find(state, ("link",))
            wanted = linked or not self.is_replays(path, state)
            if wanted and (in_place or not self.store.link(path, state)):
                self.store.copy(path, state)
        except OSError as error:
            if state_of(path) != ABSENT:
                raise refusal(path, error) from None

    def _note(self, event: str, found: Iterable[tuple[str, State]]) -> None:
        entries = [{"event": event, "path": path, "state": state} for path, state in found]
        if entries:
            self.journal.add_all(entries)

    def _states(self, paths: Iterable[str]) -> Iterator[tuple[str, State]]:
        self.journal.catch_up()
        for path in () if self.journal.over else filter(self.places.is_work, paths):
            state = state_of(path)
            if state.kind != "special":
                yield path, state

    def _kept(self, paths: Iterable[str], in_place: bool) -> Iterator[tuple[str, State]]:
        for path, state in self._states(paths):
            self._keep(path, state, in_place)
            yield path, state

    def claim(self, paths: Iterable[str], in_place: bool = False) -> None:
        """Raises OSError if something cannot be kept, and the change must then not be made."""
        self._note("claim", self._kept(paths, in_place))

    def wrote(self, paths: Iterable[str]) -> None:
        """What is there now is the replay's, however long the writer took."""

        def is_news(path: str, state: State) -> bool:
            history = self.journal.paths.get(path)
            return not history or bool(history.claim) or not state.looks_like(history.known)

        self._note("wrote", (each for each in self._states(paths) if is_news(*each)))

    def unclaimed(self, paths: Iterable[str]) -> list[str]:
        known = self.journal.paths
        return [path for path in paths if path not in known or not known[path].claimed]

    def foreign(self, paths: Iterable[str]) -> None:
        """Someone else is about to change these."""
        self._note(
            "foreign", (each for each in self._states(paths) if each[0] in self.journal.paths)
        )

    def keep(self, paths: Iterable[str]) -> None:
        """For what a program will delete or replace. Raises if something cannot be kept."""
        self._note("saw", self._kept(paths, in_place=False))

    def keep_if_cheap(self, paths: Iterable[str]) -> None:
        """For what a program mentions, and most likely only reads."""
        found = [each for each in self._states(paths) if each[0] not in self.journal.paths]
        for path, state in found:
            if state.kind == "file" and state.size <= self._spare:
                self._spare -= max(state.size, 2**16)
                with contextlib.suppress(OSError):
                    self.store.copy(path, state)
            if state.kind == "file":
                self.store.link(path, state)
        self._note("saw", found)

    def tree(self, top: str) -> Iterator[str]:
        """A path and all that is under it, without following symbolic links."""
        yield top
        if state_of(top).kind != "folder" or not self.places.is_work(top):
            return
        for folder, folders, names in os.walk(top):
            folders[:] = [n for n in folders if self.places.is_work(os.path.join(folder, n))]
            yield from (os.path.join(folder, name) for name in (*folders, *names))

    def wait_for_guardian(self) -> None:
        """Return once it has acted on all that is in the journal, if it is alive."""
        question = os.urandom(8).hex()
        self.journal.add("ask", id=question)
        deadline = time.monotonic() + _ANSWER_SECONDS
        while files_locks.is_held(self.record / files_locks.HEIR) and time.monotonic() < deadline:
            self.journal.catch_up()
            if question in self.journal.answered:
                return
            time.sleep(0.001)
