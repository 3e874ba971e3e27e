"""Weighs who made a change that no claim explains."""

from __future__ import annotations

import enum
from pathlib import Path

from .files_journal import Change, Command, Journal
from .files_places import is_autosaved, is_text
from .files_state import ABSENT, State, parents, state_of

# The guardian touches this file while it watches.
HEARTBEAT = "heartbeat"
# File times come from a clock that lags by up to a timer tick.
_SLACK_SECONDS = 0.02
_HEARTBEAT_SLACK_SECONDS = 1.0


class Author(enum.Enum):
    REPLAY = enum.auto()
    PROBABLY_REPLAY = enum.auto()
    OTHER = enum.auto()


def last_alive(record: Path, journal: Journal) -> float:
    """About when the replay ended, if all its processes died at once."""
    heartbeat = state_of(str(record / HEARTBEAT)).mtime_ns / 1e9
    return max(journal.last_at, heartbeat) + _HEARTBEAT_SLACK_SECONDS


class Authors:
    def __init__(self, journal: Journal, since: float | None) -> None:
        self._journal = journal
        self._since = since
        self._last_alive = journal.last_at + _SLACK_SECONDS

    def after_the_end(self, state: State) -> bool:
        return state != ABSENT and state.changed_at > self._last_alive

    def _is_unseen(self, command: Command) -> bool:
        """Whether it can change a file that it does not name, with no hook to say so."""
        reported = any(command.began <= at <= command.ended for at in self._journal.pythons)
        return command.kind == "program" or (command.kind == "python" and not reported)

    def _is_remade(self, folder: str, before: float) -> bool:
        """As in `rm -rf repo` and then `git clone`: the replay had taken the whole folder away."""
        history = self._journal.paths.get(folder)
        lineage = [folder, *parents(folder)]
        earlier = (each for each in self._journal.commands.values() if each.began < before)
        named = any(not command.targets.isdisjoint(lineage) for command in earlier)
        return bool(history and (history.claimed or named))

    def _through_another_name(self, path: str, change: Change) -> bool:
        names = self._journal.shared.get((change.state.device, change.state.inode), set()) - {path}
        # If this version is unexplained under the claimed name too, someone else wrote it.
        versions = ({each.state.key for each in self._journal.paths[n].changes} for n in names)
        explained = any(change.state.key not in keys for keys in versions)
        return explained and change.before.inode == change.state.inode

    def of(self, path: str, change: Change, content: str | None) -> Author:
        """`content` is where this version, or the one that was deleted, can be read."""
        if change.foreign or self.after_the_end(change.state):
            return Author.OTHER
        if self._through_another_name(path, change):
            return Author.REPLAY
        deleted = change.state == ABSENT
        first, last = (change.since, change.until) if deleted else (change.state.changed_at,) * 2

        def overlaps(began: float, ended: float) -> bool:
            return began - _SLACK_SECONDS <= last and first <= min(ended, self._last_alive)

        running = [c for c in self._journal.commands.values() if overlaps(c.began, c.ended)]
        lineage = [path, *parents(path)]
        if any(not command.targets.isdisjoint(lineage) for command in running):
            return Author.REPLAY
        unseen = any(map(self._is_unseen, running))
        if is_autosaved(path) and not (deleted and unseen and path.endswith(".ipynb")):
            return Author.OTHER
        if unseen:
            return Author.REPLAY if self._is_remade(lineage[1], last) else Author.PROBABLY_REPLAY
        if not any(overlaps(*step) for step in self._journal.steps):
            return Author.OTHER
        # Native code is left. It writes binary files, and mostly those that the first run wrote.
        if (change.after_claim and change.before != ABSENT) or not content or is_text(content):
            return Author.OTHER
        earlier = self._journal.paths[path].earlier
        fresh = self._since is None or earlier.mtime_ns / 1e9 >= self._since - 2
        return Author.PROBABLY_REPLAY if fresh or change.after_claim else Author.OTHER
