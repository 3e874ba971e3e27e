"""Keeps the user's files through a replay. docs/files.md says how, and what is out of reach."""

from __future__ import annotations

import contextlib
import os
import platform
import time
from pathlib import Path
from typing import Any

from . import (
    files_code,
    files_finish,
    files_guardian,
    files_handles,
    files_journal,
    files_locks,
    files_places,
    files_processes,
    files_scope,
    records,
)
from .files_authors import HEARTBEAT
from .files_children import Interception
from .files_claims import Claims
from .files_compare import MANIFEST
from .files_leases import Leases
from .files_selection import Selection
from .files_state import state_of
from .files_store import RESERVE, Locations
from .files_survey import Survey
from .files_watch import Watch

_BALLAST_BYTES = 2**20
# How long a program that Stop has interrupted gets to end.
_LAST_WRITES_SECONDS = 2
# A guardian on another machine that has been silent for this long is dead.
_SILENCE_SECONDS = 70
# An overlay file system copies a file to link it, so links are not always quick.
_LINKING_SECONDS = 5
_DELETED = "The replay's record was deleted while it ran, so nothing could be put back."
_OTHER_FORMAT = "Another version of CUDA Triage made this record, so it was left as it is."
_OTHER_MACHINE = "The replay ran on another machine, and its files cannot be reached from this one."


class CannotKeep(Exception):
    """Its message is a sentence for the user."""


class _Preparation:
    def __init__(
        self, record: Path, sources: list[str], since: float | None, scope: dict[str, Any] | None
    ) -> None:
        self.scope = files_scope.read(sources, scope)
        self.folder = self.scope["folders"][0]
        self.ignored = files_places.not_work(self.folder, str(record.parent))
        self.survey = Survey(self.scope, since, files_places.Places(self.ignored))
        self.selection = Selection(self.survey, self.scope["named"], Locations(record, self.folder))
        store = Path(self.selection.folder)
        self.disk = str(record.parent if store.parent == record else store.parent)


def estimate(sources: list[str], since: float | None) -> dict[str, Any]:
    prepared = _Preparation(records.location() / "estimate", sources, since, None)
    selection = prepared.selection
    return {
        "needs": selection.needs[selection.folder],
        "free": selection.free,
        "folder": prepared.disk,
        "enough": selection.enough,
        "scope": prepared.scope,
    }


class Keeper:
    def __init__(self, claims: Claims, lock: files_locks.Lock) -> None:
        self._claims = claims
        self._lock = lock
        self._interception = Interception(claims, in_step=False)
        self._hooks = self._interception.hooks
        self._report: dict[str, Any] | None = None
        self._open_before = files_handles.writable()
        self._handles: files_handles.Handles | None = None
        self._interception.start()

    def step_began(self) -> None:
        if not self._hooks.stopped:
            with self._hooks.unheard():
                self._claims.journal.add("step")
            self._interception.mark(os.environ)
            self._hooks.in_step = True

    def step_ended(self) -> None:
        if not self._hooks.stopped:
            self._hooks.in_step = False
            self._interception.unmark()
            with self._hooks.unheard(), contextlib.suppress(OSError):
                self._claims.journal.add("pause")
                self._settle()

    def _settle(self) -> None:
        """The guardian does this too, but a moment later, and only if it is alive."""
        self._claims.journal.catch_up()
        watch = Watch(self._claims, Leases(wanted=False))
        watch.settle(patient=False)
        watch.note_exits()

    def put_back(self) -> dict[str, Any]:
        while self._report is None:
            # Stop can be pressed twice, and must not leave the files half back.
            with contextlib.suppress(KeyboardInterrupt):
                self._report = self._finish()
        self._handles = None
        self._lock.release()
        return self._report

    def _finish(self) -> dict[str, Any]:
        claims, journal = self._claims, self._claims.journal
        self._interception.stop()
        journal.catch_up()
        if not journal.over:
            running = [each.process for each in journal.running.values() if each.process]
            files_processes.wait_for(running, _LAST_WRITES_SECONDS)
            with contextlib.suppress(OSError):
                os.unlink(claims.record / files_finish.BALLAST)
            with contextlib.suppress(OSError):
                journal.add("end")
        with contextlib.suppress(OSError):
            claims.wait_for_guardian()
        self._handles = self._handles or files_handles.Handles(journal, self._open_before)
        finished = files_finish.finish(claims.record, witnessed=True, handles=self._handles)
        return finished or _only_a_note(claims.record, _DELETED)


def _only_a_note(record: Path, reason: str) -> dict[str, Any]:
    entry = {"path": str(record), "reason": reason, "copy": None}
    return files_finish.make_report(str(record), notPutBack=[entry])


def _keep_in_advance(claims: Claims, selection: Selection) -> None:
    states = {path: state_of(path) for path in selection.watched}
    regular = {path: state for path, state in states.items() if state.kind == "file"}
    deadline = time.monotonic() + _LINKING_SECONDS
    for path, state in regular.items():
        if path not in selection.copies and time.monotonic() < deadline:
            claims.store.link(path, state)
    for path in regular.keys() & selection.copies.keys():
        # A file that has gone or cannot be read is no reason to refuse, as a full disk is.
        with contextlib.suppress(FileNotFoundError, PermissionError):
            claims.store.copy(path, regular[path], folder=selection.copies[path])
    entries = [{"event": "saw", "path": path, "state": state} for path, state in states.items()]
    claims.journal.add_all(entries)


def _open_record(record: Path, prepared: _Preparation, since: float | None, began: float) -> Claims:
    (record / files_journal.NAME).touch()
    header = {
        "format": files_finish.FORMAT,
        "folder": prepared.folder,
        "ignored": prepared.ignored,
        "host": platform.node(),
        "since": since,
        "began": began,
        "process": files_processes.identity(os.getpid()),
        "group": os.getpgrp() if hasattr(os, "getpgrp") else None,
    }
    records.write(record / records.HEADER, header)
    (record / files_finish.BALLAST).write_bytes(os.urandom(_BALLAST_BYTES))
    files_guardian.start(record, files_code.write(record))
    claims = Claims(record)
    _keep_in_advance(claims, prepared.selection)
    records.write(record / MANIFEST, prepared.survey.manifest)
    claims.wait_for_guardian()
    return claims


def _size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def begin(
    replay_id: str, sources: list[str], since: float | None, scope: dict[str, Any] | None
) -> Keeper:
    try:
        return _begin(records.folder(replay_id), sources, since, scope)
    except OSError as error:
        raise CannotKeep(
            f"Your files could not be kept, so nothing was replayed: {error}. The record of a "
            f"replay goes to {records.location()}, and the variable {records.VARIABLE} moves it."
        ) from error


def _begin(
    record: Path, sources: list[str], since: float | None, scope: dict[str, Any] | None
) -> Keeper:
    for other in records.every():
        # A damaged record must not stand in the way of every later replay.
        with contextlib.suppress(Exception):
            report(other.name)
    records.prune()
    if (record / records.HEADER).exists():
        raise CannotKeep("This replay has been started before.")
    began = time.time()
    prepared = _Preparation(record, sources, since, scope)
    selection = prepared.selection
    if not selection.enough:
        needs = _size(selection.needs[selection.folder] + RESERVE)
        raise CannotKeep(
            f"Keeping your files needs {needs}, and the disk "
            f"of {prepared.disk} has {_size(selection.free)} free. Nothing was replayed."
        )
    record.mkdir(mode=0o700, exist_ok=True)
    lock = None
    try:
        record.chmod(0o700)
        lock = files_locks.Lock(record / files_locks.KERNEL)
        return Keeper(_open_record(record, prepared, since, began), lock)
    except BaseException:
        files_finish.abandon(record)
        if lock:
            lock.release()
        with contextlib.suppress(OSError):
            files_locks.Lock(record / files_locks.HEIR).release()
        for name in (files_locks.KERNEL, files_locks.HEIR, HEARTBEAT):
            with contextlib.suppress(OSError):
                os.unlink(record / name)
        with contextlib.suppress(OSError):
            record.rmdir()
        raise


def report(replay_id: str) -> dict[str, Any] | None:
    record = records.folder(replay_id)
    header = records.read(record / records.HEADER)
    if header is None:
        return None
    if header.get("format") != files_finish.FORMAT:
        return _only_a_note(record, _OTHER_FORMAT)
    stored = records.read(record / records.REPORT)
    if stored and not (record / files_journal.NAME).exists():
        return dict(stored["report"])
    if files_locks.is_held(record / files_locks.KERNEL):
        return dict(stored["report"]) if stored else None
    if header["host"] != platform.node() and not stored:
        # Machines can share a home folder without sharing its locks, or their other disks.
        if time.time() - state_of(str(record / HEARTBEAT)).mtime_ns / 1e9 < _SILENCE_SECONDS:
            return None
        journal = files_journal.Journal(record)
        journal.catch_up()
        if not all(map(os.path.isdir, [header["folder"], *journal.stores])):
            return _only_a_note(record, _OTHER_MACHINE)
    lock = files_locks.Lock(record / files_locks.HEIR)
    try:
        return files_finish.finish(record)
    finally:
        lock.release()
