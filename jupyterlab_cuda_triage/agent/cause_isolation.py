"""Cuts a forked copy of the kernel off from what it would still share: files, sockets and locks."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import os
import pathlib
import signal
import stat
import sys
import threading
import warnings
from typing import Any, Iterator

from . import cause_memory, hooks

_SET_PARENT_DEATH_SIGNAL = 1


def _nothing(*_: Any, **__: Any) -> None:
    pass


def _descriptors(are_files: bool) -> Iterator[int]:
    for number in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            if stat.S_ISREG(os.fstat(number).st_mode) == are_files:
                yield number


def reopen_files() -> None:
    """Each is opened anew, for reading, since a fork shares the old one's position."""
    # Windows has no such module, and this one is imported there too.
    fcntl = importlib.import_module("fcntl")
    for number in list(_descriptors(are_files=True)):
        try:
            is_log = fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY
            own = os.open(
                *((os.devnull, os.O_WRONLY) if is_log else (f"/proc/self/fd/{number}", 0))
            )
            os.lseek(own, os.lseek(number, 0, os.SEEK_CUR), os.SEEK_SET)
        except OSError:
            own = os.open(os.devnull, os.O_RDWR)
        os.dup2(own, number)
        os.close(own)


def _detach_descriptors(keep: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for number in set(_descriptors(are_files=False)) - {keep, null}:
        os.dup2(null, number)
    reopen_files()


def _silence() -> None:
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    warnings.simplefilter("ignore")
    session = getattr(getattr(hooks.ipython(), "kernel", None), "session", None)
    if session:
        session.send = _nothing
    # tqdm's lock is shared between processes. Killing its holder would hang the kernel's bars.
    bars = [sys.modules["tqdm"].tqdm] if "tqdm" in sys.modules else []
    for bar in bars:
        bar.set_lock(threading.RLock())
        bars += bar.__subclasses__()


def detach(keep: int) -> None:
    """The first thing that the copy does. `keep` is its pipe to the kernel."""
    # Collecting the kernel's garbage could free pinned memory, which aborts after a fault.
    gc.freeze()
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    # The threads of PyTorch's pool have not come along.
    sys.modules["torch"].set_num_threads(1)
    sys.dont_write_bytecode = True
    # A row that hangs must not outlive a kernel that has crashed.
    ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    # If memory runs out, the system is to end the copy and not the kernel.
    with contextlib.suppress(OSError):
        pathlib.Path("/proc/self/oom_score_adj").write_text("1000")
    cause_memory.unshare()
    _silence()
    _detach_descriptors(keep)
