"""Keeps what a replay did from looking like the user's latest work.

Trainers delete the checkpoints with the oldest times, and scripts load the one with the newest.
"""

from __future__ import annotations

import contextlib
import itertools
import os
from typing import Iterable

from .files_journal import Journal
from .files_state import parents, state_of
from .files_survey import listing

# FAT rounds to two seconds, and transformers distrusts times that lie within one.
_GAP_NS = 2 * 10**9
# Some archives date their files to 1970, and a ZIP file cannot hold a time before 1980.
_EARLIEST_NS = 347_000_000 * 10**9
_MOST_SIBLINGS = 20_000


def _set_time(path: str, mtime_ns: int) -> None:
    with contextlib.suppress(OSError):
        os.utime(path, ns=(os.stat(path).st_atime_ns, mtime_ns))


def restore_folders(journal: Journal, put_back: Iterable[str], differing: Iterable[str]) -> None:
    """Replacing a file renews its folder's time. One that holds what it held gets its own back."""
    for folder in set(map(os.path.dirname, put_back)) - set(map(os.path.dirname, differing)):
        history = journal.paths.get(folder)
        if history and history.earlier.kind == state_of(folder).kind == "folder":
            _set_time(folder, history.earlier.mtime_ns)


def backdate(own: Iterable[str], tops: set[str], began: float) -> None:
    """Dates the replay's `own` new paths before all that was beside them, in their own order.

    `tops` are the new paths whose folders are not new.
    """
    began_ns = int(began * 1e9)
    by_folder: dict[str, list[tuple[int, str]]] = {}
    for path in own:
        state = state_of(path)
        top = next((each for each in (path, *parents(path)) if each in tops), None)
        # One with an older time has been dated already, or is a link to a file of the user's.
        if top and state.kind in ("file", "folder") and state.mtime_ns >= began_ns:
            by_folder.setdefault(os.path.dirname(top), []).append((state.mtime_ns, path))
    for folder, paths in by_folder.items():
        entries = itertools.islice(listing(folder), _MOST_SIBLINGS)
        siblings = {os.path.join(folder, each.name) for each in entries} - tops
        times = (state_of(path).mtime_ns for path in siblings)
        oldest = min((time for time in times if _EARLIEST_NS < time < began_ns), default=None)
        if oldest is not None:
            for index, (_, path) in enumerate(sorted(paths)):
                _set_time(path, oldest - (len(paths) - index) * _GAP_NS)
