"""Carries out a plan. Any part of it can be done again, after a kill in its middle."""

from __future__ import annotations

import contextlib
import errno
import itertools
import os
import shutil
import stat
from typing import Any, Iterator

from . import files_store, records
from .files_claims import Claims
from .files_hooks import SQLITE_SUFFIXES
from .files_state import ABSENT, State, same_bytes, state_of

# The replay's own small versions stay with the record, in case one was someone else's after all.
DISCARDED = "discarded"
_DISCARDED_FILE_BYTES = 8 * 2**20
_DISCARDED_BYTES = 64 * 2**20
_NO_COPY = "No copy of the earlier version could be kept."
_UNSEEN = "It changed during the replay, by an unknown writer, and no copy had been kept."


def _names_beside(path: str, label: str) -> Iterator[str]:
    stem, suffix = os.path.splitext(path)
    yield f"{stem}.{label}{suffix}"
    yield from (f"{stem}.{label}-{number}{suffix}" for number in itertools.count(2))


def _set_attributes(path: str, state: State) -> None:
    # Some file systems have no owners or modes, and only root may give a file away.
    if hasattr(os, "chown") and state_of(path)[-2:] != state[-2:]:
        with contextlib.suppress(OSError):
            os.chown(path, state.owner, state.group)
    with contextlib.suppress(OSError):
        os.chmod(path, state.mode)
    with contextlib.suppress(OSError):
        os.utime(path, ns=(os.stat(path).st_atime_ns, state.mtime_ns))


class Restorer:
    def __init__(self, claims: Claims) -> None:
        self._record = claims.record
        self._store = claims.store
        self._room = _DISCARDED_BYTES
        self.put_back: list[str] = []
        self.moved_aside: list[str] = []
        self.kept_both: list[dict[str, Any]] = []
        self.not_put_back: list[dict[str, Any]] = []
        self.deleted: list[dict[str, Any]] = []
        # A version is only in the store, which must therefore stay.
        self.needs_store = False

    def _in_record(self, folder: str, path: str) -> str:
        target = self._record / folder / os.path.splitdrive(path)[1].lstrip(os.sep)
        target.parent.mkdir(parents=True, exist_ok=True)
        return str(target)

    def _place(self, state: State, target: str, source: str | None = None) -> None:
        """Replaces `target` in one step. Whatever has the old file open no longer reaches it."""
        partial = os.path.join(os.path.dirname(target), f".~{self._record.name}")
        with contextlib.suppress(FileNotFoundError):
            os.unlink(partial)
        try:
            if state.kind == "symlink":
                os.symlink(state.target, partial)
            elif source:
                # A link to a live file would change with it.
                files_store.copy(source, partial, state.size)
            else:
                self._link_or_copy(self._source(state), partial, state)
                _set_attributes(partial, state)
            os.replace(partial, target)
        finally:
            with contextlib.suppress(OSError):
                os.unlink(partial)

    def _source(self, state: State) -> str:
        source = self._store.find(state, ("link", "copy") if state.links > 1 else ("copy", "link"))
        if not source:
            raise OSError(errno.ENOENT, _NO_COPY)
        return source

    @staticmethod
    def _link_or_copy(source: str, target: str, state: State) -> None:
        # Two names must not share their content unless they did before.
        if state.links > 1 or os.stat(source).st_nlink == 1:
            with contextlib.suppress(OSError):
                os.link(source, target)
                return
        files_store.copy(source, target, state.size)

    def _keep_as(self, state: State, names: Iterator[str], source: str | None = None) -> str:
        for name in names:
            there = state_of(name)
            if there == ABSENT:
                self._place(state, name, source)
            elif not there.looks_like(state):
                continue
            return name
        raise AssertionError("the names never end")

    def _save(self, path: str, state: State) -> str:
        first = self._in_record(records.SAVED, path)
        source = path if state_of(path).key == state.key else None
        return self._keep_as(state, itertools.chain([first], _names_beside(first, "other")), source)

    def _discard(self, path: str, found: State) -> None:
        if found.kind == "file" and found.size <= min(_DISCARDED_FILE_BYTES, self._room):
            self._room -= max(found.size, 2**16)
            with contextlib.suppress(OSError):
                shutil.copyfile(path, self._in_record(DISCARDED, path))

    def _put(self, path: str, wanted: State, now: State) -> None:
        if now != ABSENT and (now.kind == "folder") != (wanted.kind == "folder"):
            aside = next(n for n in _names_beside(path, "from-replay") if not os.path.lexists(n))
            os.rename(path, aside)
            self.moved_aside.append(aside)
        os.makedirs(path if wanted.kind == "folder" else os.path.dirname(path), exist_ok=True)
        if wanted.kind == "folder":
            os.chmod(path, wanted.mode | stat.S_IRWXU)
            return
        self._discard(path, now)
        in_place = now.kind == "file" and now.inode == wanted.inode
        # Its other hard links have changed with it.
        if not (in_place and wanted.links > 1):
            try:
                self._place(wanted, path)
                return
            except OSError:
                # A file can be writable in a folder that is not, or be a mount of its own.
                if not in_place:
                    raise
        source = self._source(wanted)
        if not same_bytes(source, path):
            self._rewrite(source, path)
        _set_attributes(path, wanted)

    def _rewrite(self, source: str, path: str) -> None:
        """Not one step, so a note tells whoever resumes that a half-written file is ours."""
        records.write(self._record / "rewriting.json", path)
        shutil.copyfile(source, path)

    def _act(self, action: dict[str, Any]) -> None:
        path, found, wanted = action["path"], State(*action["found"]), State(*action["wanted"])
        if "deleted" in action:
            copy = self._save(path, State(*action["deleted"]))
            self.deleted.append({"path": path, "copy": copy})
            return
        now = state_of(path)
        beside = State(*action["beside"]) if "beside" in action else None
        ours = now == ABSENT or now.looks_like(found) or now.looks_like(wanted)
        ours = ours or now.kind == "folder" or records.read(self._record / "rewriting.json") == path
        newer = bool(beside) or not ours
        both = {"path": path, "inPlace": "newer" if newer else "earlier"}
        due = ours and not (beside and now.looks_like(wanted))
        if due and wanted.kind == "file":
            # With no copy this raises, before anything has been moved.
            self._source(wanted)
        for state in (State(*each) for each in action.get("saved", [])):
            with contextlib.suppress(FileNotFoundError):
                self.kept_both.append({**both, "other": self._save(path, state)})
        if due:
            self._put(path, wanted, now)
            if not beside and not action.get("quiet"):
                self.put_back.append(path)
        # The path can have been changed again since the plan was made.
        for state in filter(None, [beside, None if ours or wanted.kind == "folder" else wanted]):
            other = self._keep_as(state, _names_beside(path, "before-replay"))
            self.kept_both.append({**both, "other": other})

    def _fail(self, action: dict[str, Any], error: OSError) -> None:
        path, copy = action["path"], None
        for state in (State(*action[k]) for k in ("wanted", "beside", "deleted") if k in action):
            if state.kind == "file" and self._store.find(state):
                try:
                    copy = self._save(path, state)
                except OSError:
                    copy, self.needs_store = self._store.find(state), True
        self.not_put_back.append(
            {"path": path, "reason": error.strerror or str(error), "copy": copy}
        )

    def run(self, plan: dict[str, Any]) -> None:
        for path, fields in plan["leftovers"]:
            state = State(*fields)
            # A file's new name goes only if the store can give it back under its old one.
            safe = state.kind != "file" or self._store.find(state) or path.endswith(SQLITE_SUFFIXES)
            if safe and state_of(path).looks_like(state):
                with contextlib.suppress(OSError):
                    (os.rmdir if state.kind == "folder" else os.unlink)(path)
        for action in plan["actions"]:
            try:
                self._act(action)
            except OSError as error:
                self._fail(action, error)
        for action in reversed(plan["actions"]):
            wanted = State(*action["wanted"])
            if wanted.kind == "folder" and state_of(action["path"]).kind == "folder":
                _set_attributes(action["path"], wanted)
        lost = plan["lost"]
        self.not_put_back += ({"path": path, "reason": _UNSEEN, "copy": None} for path in lost)
