"""Decides what becomes of each path. The plan is stored before anything is moved."""

from __future__ import annotations

import functools
import os
import time
from typing import Any

from . import files_processes as processes
from .files_authors import Author, Authors
from .files_claims import Claims
from .files_compare import Comparison
from .files_journal import Change, History
from .files_leftovers import leftovers, with_contents
from .files_places import is_autosaved
from .files_state import ABSENT, State, same_bytes, state_of

PLAN = "plan.json"


def _open_elsewhere(claims: Claims) -> set[str]:
    """The files that processes other than the replay's have open for writing."""
    kernel, record = claims.header["process"][0], str(claims.record)
    known = {pid for pid, _ in claims.journal.processes}
    return processes.open_files(
        pid
        for pid in processes.every()
        if not (pid in known or processes.is_marked(pid, record))
        and not processes.descends_from(pid, kernel)
    )


class Planner:
    """An action has a `path`, what was `found` there, and the version that is `wanted` there.

    `beside` is a version to keep next to it, and `saved` are versions to keep in the record.
    `harmless` are open files whose handles hold nothing of the replay's that could land later.
    """

    def __init__(self, claims: Claims, manifest: dict[str, str], harmless: set[str]) -> None:
        self._harmless = harmless
        self._journal = claims.journal
        self._store = claims.store
        self._comparison = Comparison(claims, manifest)
        self._authors = Authors(claims.journal, claims.header["since"])
        self._is_real = functools.lru_cache(None)(lambda folder: os.path.realpath(folder) == folder)
        self._created = set(self._comparison.new)
        # The new paths that the replay is known to have made, and nobody else to have changed.
        self._own: list[str] = []
        self._shared = _open_elsewhere(claims) if claims.journal.unsettled else set()
        self._old_inodes: set[int] = set()
        self._offsets = processes.own_offsets()

    def _found(self, path: str) -> State:
        # Behind a symbolic link that has replaced a folder lies another file.
        return state_of(path) if self._is_real(os.path.dirname(path)) else ABSENT

    def _content(self, path: str, state: State, found: State) -> str | None:
        if state.kind != "file":
            return None
        return path if state.key == found.key else self._store.find(state)

    def _look_last(self, path: str, history: History, found: State) -> None:
        if history.claim and (self._authors.after_the_end(found) or path in self._shared):
            history.claim, history.foreign = None, True
        history.see(found, time.time())

    def _changes(self, path: str, history: History, found: State) -> list[tuple[Change, Author]]:
        judged = []
        for change in history.changes:
            version = change.before if change.state == ABSENT else change.state
            content = self._content(path, version, found)
            judged.append((change, self._authors.of(path, change, content)))
        # The replay still has it open, and the file does not end where the replay stopped writing.
        alone = history.claim and not history.claim.again and found.links == 1
        if alone and found.size not in self._offsets.get(path, {found.size}):
            judged.append((Change(found, False, ABSENT, True, 0, 0), Author.PROBABLY_REPLAY))
        return judged

    def _for_new(self, path: str, history: History, found: State) -> dict[str, Any] | None:
        """What the replay created stays, unless it took the place of someone else's new file."""
        first = Change(history.earlier, False, ABSENT, False, 0, 0)
        theirs = [change.state for change in history.changes if change.foreign]
        renamed = first.state.inode in self._old_inodes
        content = self._store.find(first.state) if first.state.kind == "file" else None
        if content and not renamed and self._authors.of(path, first, content) is Author.OTHER:
            theirs.insert(0, first.state)
        last = theirs[-1] if theirs else ABSENT
        if last.kind == "file" and not last.looks_like(found) and history.claimed:
            return {"path": path, "found": found, "wanted": last}
        if found != ABSENT and not is_autosaved(path) and (history.claimed or not theirs):
            self._created.add(path)
            authors = {author for _, author in self._changes(path, history, found)}
            if authors == {Author.REPLAY} or (history.claimed and not authors):
                self._own.append(path)
        return None

    def _for_old(self, path: str, history: History, found: State) -> dict[str, Any] | None:
        changes, earlier = self._changes(path, history, found), history.earlier
        if earlier == ABSENT or not (changes or history.claimed):
            return None
        touched = history.claimed or any(author is not Author.OTHER for _, author in changes)
        all_seen = all(change.foreign for change, _ in changes)
        if not touched and (is_autosaved(path) or all_seen or found.looks_like(history.first)):
            return None
        action: dict[str, Any] = {"path": path, "found": found, "wanted": earlier}
        if not touched and found == ABSENT:
            deleted = {**action, "wanted": ABSENT, "deleted": earlier}
            return deleted if earlier.kind == "file" else None
        kept = self._store.find(earlier) if earlier.kind == "file" else None
        doubtful = [
            (change.state, author)
            for change, author in changes
            if author is not Author.REPLAY and change.state.kind in ("file", "symlink")
        ]
        versions = [
            state
            for state, _ in doubtful
            if not same_bytes(kept, self._content(path, state, found))
        ]
        theirs = [state for state, author in doubtful if author is Author.OTHER]
        # Someone whose last edit brought the earlier content back wants none of the others.
        if theirs and theirs[-1] in versions and earlier.kind != "folder":
            action.update(wanted=theirs[-1], beside=earlier)
        elif not touched and (not versions or earlier.kind == "folder"):
            return None
        action["saved"] = [state for state in versions if state != action["wanted"]]
        if versions or not found.looks_like(earlier):
            return action
        return self._for_lookalike(action, history, kept) if found.kind == "file" else None

    def _for_lookalike(
        self, action: dict[str, Any], history: History, kept: str | None
    ) -> dict[str, Any] | None:
        """For a file that has the size and the time that it had before."""
        path = action["path"]
        log = self._journal.paths.get(f"{path}-wal")
        logged = bool(log and log.claimed and not state_of(f"{path}-wal").looks_like(log.earlier))
        if not kept or os.path.samefile(kept, path):
            return None
        if logged or not (action["found"] == history.earlier or same_bytes(kept, path)):
            return action
        # What a handle of the replay's has yet to write must not reach the user's file.
        return {**action, "quiet": True} if history.claim and path not in self._harmless else None

    def _without_renames(self, actions: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """A file that someone else renamed is neither lost nor new."""
        deleted = {action["deleted"].key for action in actions if "deleted" in action}
        keys = {p: state_of(p).key for p in with_contents(self._created)} if deleted else {}
        renamed = deleted.intersection(keys.values())
        self._created -= {path for path, key in keys.items() if key in renamed}
        return [a for a in actions if "deleted" not in a or a["deleted"].key not in renamed]

    def plan(self) -> dict[str, Any]:
        histories = self._journal.paths
        found = {path: self._found(path) for path in sorted(histories)}
        for path, state in found.items():
            self._look_last(path, histories[path], state)
        new = set(filter(self._comparison.is_new, found))
        self._old_inodes = {histories[path].earlier.inode for path in found.keys() - new}
        decided = (
            (self._for_new if path in new else self._for_old)(path, histories[path], state)
            for path, state in found.items()
        )
        actions = self._without_renames([action for action in decided if action])
        return {
            "actions": actions,
            "leftovers": leftovers(actions, self._created, self._found),
            "created": sorted(self._created),
            "own": self._own,
            "lost": sorted(self._comparison.lost),
        }
