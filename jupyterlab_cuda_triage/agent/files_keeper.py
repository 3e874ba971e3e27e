"""Notes a running replay's writes step by step, and puts the files back when it ends."""

from __future__ import annotations

import contextlib
import os
from typing import Any

from . import files_finish, files_handles, files_locks, files_processes
from .files_children import Interception
from .files_claims import Claims
from .files_leases import Leases
from .files_watch import Watch

# How long a program that Stop has interrupted gets to end.
_LAST_WRITES_SECONDS = 2
_DELETED = "The replay's record was deleted while it ran, so nothing could be put back."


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
        return finished or files_finish.failure_report(claims.record, _DELETED)
