"""Finds, among the new paths, those that must go when the earlier files come back."""

from __future__ import annotations

import os
from typing import Any, Callable

from .files_hooks import SQLITE_SUFFIXES
from .files_state import State, parents


def with_contents(tops: set[str]) -> set[str]:
    paths = set(tops)
    for top in tops:
        if tops.isdisjoint(parents(top)) and not os.path.islink(top):
            for folder, folders, names in os.walk(top):
                paths.update(os.path.join(folder, name) for name in (*folders, *names))
    return paths


def leftovers(
    actions: list[dict[str, Any]], created: set[str], found: Callable[[str], State]
) -> list[tuple[str, State]]:
    """The new names of what was renamed, and SQLite's logs for a database that goes back."""
    wanted = [action["wanted"] for action in actions if "beside" not in action]
    files = {state.key for state in wanted if state.kind in ("file", "symlink")}
    folders = {(state.device, state.inode): state for state in wanted if state.kind == "folder"}
    databases = (action["path"] for action in actions if "beside" not in action)
    logs = {path + suffix for path in databases for suffix in SQLITE_SUFFIXES}
    paths = with_contents(created) if folders else created
    states = {path: found(path) for path in paths} if actions else {}
    moved = {path for path, state in states.items() if state.key in files}
    # An inode's number is used again, so a folder counts as moved only with its content or time.
    holders = {parent for path in moved for parent in parents(path)}
    for path, state in states.items():
        original = folders.get((state.device, state.inode)) if state.kind == "folder" else None
        if original and (path in holders or state.mtime_ns == original.mtime_ns):
            moved.add(path)
    return [(path, states[path]) for path in sorted(moved | (logs & paths), reverse=True)]
