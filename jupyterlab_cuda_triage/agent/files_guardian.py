"""A small detached process that watches a replay's files, and puts them back if the kernel dies."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from . import files_finish, files_locks
from .files_authors import HEARTBEAT
from .files_claims import Claims
from .files_leases import Leases
from .files_watch import Watch

NO_LEASES = "CUDA_TRIAGE_NO_LEASES"
_TICK_SECONDS = 0.01
_BUSY_TICK_SECONDS = 0.003
_TICKS_PER_LOOK = 5
_SWEEP_SECONDS = 0.1
# Nothing else is passed on: a launcher finds the processes to trace and to end by its variables.
_INHERITED = (
    *("PATH", "HOME", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONUTF8", "SYSTEMROOT"),
    *("LANG", "LC_ALL", "LC_CTYPE", NO_LEASES),
)


def start(record: Path, program: Path) -> None:
    """Returns once the guardian holds its lock. Without one, the next report puts back."""
    # A process that is not the kernel's child outlives the kernel's clean-up.
    detached = 0x00000008 | 0x00000200 if sys.platform == "win32" else 0
    with contextlib.suppress(OSError):
        process = subprocess.Popen(
            [sys.executable, "-s", "-S", str(program), str(record)],
            env={name: os.environ[name] for name in _INHERITED if name in os.environ},
            cwd=record.parent,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=detached,
        )
        assert process.stdout
        with process.stdout:
            process.stdout.readline()
        if hasattr(os, "fork"):
            process.wait()


def _sleep(seconds: float) -> bool:
    """True if a writer has broken a lease."""
    if sys.platform == "linux":
        return signal.sigtimedwait([signal.SIGIO], seconds) is not None
    time.sleep(seconds)
    return False


class _Guardian:
    def __init__(self, claims: Claims, leases: Leases) -> None:
        self._journal = claims.journal
        self._heartbeat = claims.record / HEARTBEAT
        self._leases = leases
        self._watch = Watch(claims, leases)
        self._busy_until = self._beat_at = self._sweep_at = 0.0

    def tick(self) -> None:
        busy = time.monotonic() < self._busy_until
        broken = _sleep(_BUSY_TICK_SECONDS if busy else _TICK_SECONDS)
        entries = self._journal.catch_up()
        if broken or entries:
            self._busy_until = time.monotonic() + 0.01
        questions = self._journal.asked - self._journal.answered
        try:
            if self._journal.over:
                self._leases.release_all()
            else:
                self._follow(entries, broken)
        finally:
            for question in questions:
                self._journal.add("answer", id=question)

    def _follow(self, entries: list[dict[str, Any]], broken: bool) -> None:
        self._watch.take_in(entries)
        if broken:
            self._watch.admit_writers()
        self._watch.settle()
        self._watch.note_exits()
        self._watch.lease_again()
        now = time.monotonic()
        if now > self._beat_at:
            self._heartbeat.touch()
            self._beat_at = now + _SWEEP_SECONDS
        if now > self._sweep_at:
            self._watch.note_deletions()
            # However many files there are, this takes a small share of one core.
            self._sweep_at = now + max(_SWEEP_SECONDS, (time.monotonic() - now) * 50)


def main(record: Path) -> None:
    if hasattr(os, "fork") and os.fork():
        os._exit(0)
    if sys.platform == "linux":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
    # A batch system warns all of a job's processes before it kills them: time to put back.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    lock = files_locks.Lock(record / files_locks.HEIR)
    claims, leases = Claims(record), Leases(wanted=not os.environ.get(NO_LEASES))
    claims.journal.add("guardian", pid=os.getpid())
    print(flush=True)
    guardian = _Guardian(claims, leases)
    while files_locks.is_held(record / files_locks.KERNEL):
        # On a network disk, each look at the lock is a request.
        for _ in range(_TICKS_PER_LOOK):
            # A full disk must not end the one process that can put the files back.
            with contextlib.suppress(OSError):
                guardian.tick()
    leases.release_all()
    files_finish.finish(record, witnessed=True)
    lock.release()
