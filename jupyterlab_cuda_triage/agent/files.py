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
    files_journal,
    files_locks,
    files_places,
    files_processes,
    files_scope,
    records,
)
from .files_authors import HEARTBEAT
from .files_claims import Claims
from .files_compare import MANIFEST
from .files_keeper import Keeper
from .files_selection import Selection
from .files_state import state_of
from .files_store import RESERVE, Locations
from .files_survey import Survey

_BALLAST_BYTES = 2**20
# A guardian on another machine that has been silent for this long is dead.
_SILENCE_SECONDS = 70
# An overlay file system copies a file to link it, so links are not always quick.
_LINKING_SECONDS = 5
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
        return files_finish.failure_report(record, _OTHER_FORMAT)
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
            return files_finish.failure_report(record, _OTHER_MACHINE)
    lock = files_locks.Lock(record / files_locks.HEIR)
    try:
        return files_finish.finish(record)
    finally:
        lock.release()
