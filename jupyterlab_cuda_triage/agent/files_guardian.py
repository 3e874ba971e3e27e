"""A small detached process that watches a replay's files, and puts them back if the kernel dies."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from . import files_finish, files_locks
from .files_authors import HEARTBEAT
from .files_claims import Claims
from .files_leases import Leases
from .files_watch import Watch

NO_LEASES = "CUDA_TRIAGE_NO_LEASES"
_TICK_SECONDS = 0.01
_BUSY_TICK_SECONDS = 0.002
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


def _follow(claims: Claims, leases: Leases) -> None:
    journal, record = claims.journal, claims.record
    watch = Watch(claims, leases)
    busy_until = beat_at = sweep_at = 0.0
    while not journal.over and files_locks.is_held(record / files_locks.KERNEL):
        broken = _sleep(_BUSY_TICK_SECONDS if time.monotonic() < busy_until else _TICK_SECONDS)
        entries = journal.catch_up()
        if broken or entries:
            busy_until = time.monotonic() + 0.05
        watch.take_in(entries)
        if broken:
            watch.admit_writers()
        questions = journal.asked - journal.answered
        watch.settle()
        watch.note_exits()
        watch.lease_again()
        began = time.monotonic()
        if began > beat_at:
            (record / HEARTBEAT).touch()
            beat_at = began + _SWEEP_SECONDS
        if began > sweep_at:
            watch.note_deletions()
            # However many files there are, this takes a small share of one core.
            sweep_at = began + max(_SWEEP_SECONDS, (time.monotonic() - began) * 50)
        for question in () if journal.over else questions:
            journal.add("answer", id=question)
    (record / HEARTBEAT).touch()


def main(record: Path) -> None:
    if hasattr(os, "fork") and os.fork():
        os._exit(0)
    if sys.platform == "linux":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
    # A batch system warns all of a job's processes before it kills them: time to put back.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    lock = files_locks.Lock(record / files_locks.HEIR)
    claims, leases = Claims(record), Leases(wanted=not os.environ.get(NO_LEASES))
    print(os.getpid(), flush=True)
    with contextlib.suppress(OSError):
        claims.journal.add("guardian", pid=os.getpid())
        _follow(claims, leases)
    leases.release_all()
    while files_locks.is_held(record / files_locks.KERNEL):
        with contextlib.suppress(OSError):
            claims.journal.catch_up()
            for question in claims.journal.asked - claims.journal.answered:
                claims.journal.add("answer", id=question)
        time.sleep(_TICK_SECONDS)
    files_finish.finish(record, witnessed=True)
    lock.release()
