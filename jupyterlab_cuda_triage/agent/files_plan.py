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
from .files_hooks import SQLITE_SUFFIXES
from .files_journal import Change, History
from .files_places import is_autosaved
from .files_state import ABSENT, State, parents, same_bytes, state_of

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
    """

    def __init__(self, claims: Claims, manifest: dict[str, str]) -> None:
        self._journal = claims.journal
        self._store = claims.store
        self._comparison = Comparison(claims, manifest)
        self._authors = Authors(claims.journal, claims.header["since"])
        self._is_real = functools.lru_cache(None)(lambda folder: os.path.realpath(folder) == folder)
        self._created = set(self._comparison.new)
        self._shared = _open_elsewhere(claims) if claims.journal.unsettled else set()
        self._offsets = processes.own_offsets()

    def _found(self, path: str) -> State:
        # Behind a symbolic link that has replaced a folder lies another file.
        return state_of(path) if self._is_real(os.path.dirname(path)) else ABSENT

    def _content(self, path: str, state: State, found: State) -> str | None:
        if state.kind != "file":
            return None
        return path if state.key == found.key else self._store.find(state)

    def _changes(self, path: str, history: History, found: State) -> list[tuple[Change, Author]]:
        if history.claim and (self._authors.after_the_end(found) or path in self._shared):
            history.claim, history.foreign = None, True
        history.see(found, time.time())
        judged = []
        for change in history.changes:
            version = change.before if change.state == ABSENT else change.state
            judged.append(
                (change, self._authors.of(path, change, self._content(path, version, found)))
            )
        # The replay still has it open, and the file does not end where the replay stopped writing.
        if history.claim and found.size not in self._offsets.get(path, {found.size}):
            judged.append((Change(found, False, ABSENT, True, 0, 0), Author.PROBABLY_REPLAY))
        return judged

    def _for_new(self, path: str, history: History, found: State) -> dict[str, Any] | None:
        """What the replay created stays, unless it took the place of someone else's new file."""
        first = Change(history.earlier, False, ABSENT, False, 0, 0)
        theirs = [
            change.state for change, _ in self._changes(path, history, found) if change.foreign
        ]
        content = self._store.find(first.state) if first.state.kind == "file" else None
        if not theirs and content and self._authors.of(path, first, content) is Author.OTHER:
            theirs = [first.state]
        if theirs and theirs[-1].kind == "file" and not theirs[-1].looks_like(found):
            return {"path": path, "found": found, "wanted": theirs[-1]}
        if found != ABSENT and not is_autosaved(path) and (history.claimed or not theirs):
            self._created.add(path)
        return None

    def _for_old(self, path: str, history: History, found: State) -> dict[str, Any] | None:
        changes = self._changes(path, history, found)
        earlier = history.earlier
        if earlier == ABSENT or not (changes or history.claimed):
            return None
        touched = history.claimed or any(author is not Author.OTHER for _, author in changes)
        if not touched and (is_autosaved(path) or all(change.foreign for change, _ in changes)):
            return None
        action: dict[str, Any] = {"path": path, "found": found, "wanted": earlier}
        if not touched and found == ABSENT:
            return (
                {**action, "wanted": ABSENT, "deleted": earlier} if earlier.kind == "file" else None
            )
        kept = (
            self._content(path, earlier, found)
            if not history.claimed
            else self._store.find(earlier)
        )
        versions = [
            (change.state, author)
            for change, author in changes
            if author is not Author.REPLAY
            and change.state.kind in ("file", "symlink")
            and not same_bytes(kept, self._content(path, change.state, found))
        ]
        theirs = [state for state, author in versions if author is Author.OTHER]
        if theirs and earlier.kind != "folder":
            action.update(wanted=theirs[-1], beside=earlier)
        elif not touched:
            return None
        action["saved"] = [state for state, _ in versions if state != action["wanted"]]
        if not theirs and not versions and found.looks_like(earlier):
            if found.kind != "file" or (not history.claim and not self._has_new_log(path)):
                unchanged = found == earlier or found.kind != "file" or not kept
                return None if unchanged or same_bytes(kept, path) else action
            # The replay still has it open, and must not go on writing to the user's file.
            if not kept or os.path.samefile(kept, path):
                return None
            action["quiet"] = not self._has_new_log(path) and same_bytes(kept, path)
        return action

    def _has_new_log(self, path: str) -> bool:
        log = self._journal.paths.get(f"{path}-wal")
        return bool(log and log.claimed and not state_of(f"{path}-wal").looks_like(log.earlier))

    def _leftovers(self, actions: list[dict[str, Any]]) -> list[tuple[str, State]]:
        """The new names of what was renamed, and SQLite's logs for a database that goes back."""
        wanted = [action["wanted"] for action in actions if "beside" not in action]
        files = {state.key for state in wanted if state.kind in ("file", "symlink")}
        folders = {(state.device, state.inode): state for state in wanted if state.kind == "folder"}
        logs = {action["path"] + suffix for action in actions for suffix in SQLITE_SUFFIXES}
        paths = self._with_contents(self._created) if folders else self._created
        states = {path: self._found(path) for path in paths} if actions else {}
        moved = {path for path, state in states.items() if state.key in files}
        # An inode's number is used again, so a folder counts as moved only with its content.
        holders = {parent for path in moved for parent in parents(path)}
        for path, state in states.items():
            original = folders.get((state.device, state.inode)) if state.kind == "folder" else None
            if original and (path in holders or state.mtime_ns == original.mtime_ns):
                moved.add(path)
        return [(path, states[path]) for path in sorted(moved | (logs & paths), reverse=True)]

    def plan(self) -> dict[str, Any]:
        actions = []
        for path, history in sorted(self._journal.paths.items()):
            decide = self._for_new if self._comparison.is_new(path) else self._for_old
            if action := decide(path, history, self._found(path)):
                actions.append(action)
        # A file that someone else renamed is not lost.
        if any("deleted" in action for action in actions):
            keys = {path: state_of(path).key for path in self._with_contents(self._created)}
            deleted = {action["deleted"].key for action in actions if "deleted" in action}
            renamed = deleted.intersection(keys.values())
            self._created -= {path for path, key in keys.items() if key in renamed}
            actions = [a for a in actions if "deleted" not in a or a["deleted"].key not in renamed]
        return {
            "actions": actions,
            "leftovers": self._leftovers(actions),
            "created": sorted(self._created),
            "lost": sorted(self._comparison.lost),
        }

    @staticmethod
    def _with_contents(tops: set[str]) -> set[str]:
        paths = set(tops)
        for top in tops:
            if tops.isdisjoint(parents(top)) and not os.path.islink(top):
                for folder, folders, names in os.walk(top):
                    paths.update(os.path.join(folder, name) for name in (*folders, *names))
        return paths
