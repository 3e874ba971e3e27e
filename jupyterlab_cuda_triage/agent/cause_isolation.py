"""Cuts a forked copy of the kernel off from what it would still share: files, sockets and locks."""

from __future__ import annotations

import builtins
import contextlib
import functools
import gc
import io
import os
import signal
import stat
import sys
import tempfile
import threading
import warnings
from typing import Any, Iterator

from . import hooks
from .files_hooks import WRITING
from .files_natives import WRITERS

_CHANGES = {
    *("os.remove", "os.rename", "os.rmdir", "os.truncate", "os.link", "os.symlink"),
    *("os.chmod", "os.chown", "os.utime", "os.kill", "os.killpg"),
}
_REACHES_OUT = {"socket.connect", "socket.sendto", "subprocess.Popen", "os.system", "os.fork"}
_may_reach_out = False


def _nothing(*_: Any, **__: Any) -> None:
    pass


def _detach_descriptors(keep: int) -> None:
    """A file is opened anew for reading, since the two processes share the old one's position."""
    null = os.open(os.devnull, os.O_RDWR)
    for number in set(map(int, os.listdir("/dev/fd"))) - {keep, null}:
        with contextlib.suppress(OSError):
            is_file = stat.S_ISREG(os.fstat(number).st_mode)
            position = os.lseek(number, 0, os.SEEK_CUR) if is_file else 0
            os.dup2(_reopened(number, position) if is_file else null, number)


def _reopened(number: int, position: int) -> int:
    try:
        own = os.open(f"/proc/self/fd/{number}", os.O_RDONLY)
    except OSError:
        return os.open(os.devnull, os.O_RDWR)
    os.lseek(own, position, os.SEEK_SET)
    return own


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
    _silence()
    _detach_descriptors(keep)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        name, _, flags = arguments
        refused = flags & WRITING and not isinstance(name, int) and name != os.devnull
    else:
        refused = event in _CHANGES or (event in _REACHES_OUT and not _may_reach_out)
    if refused:
        raise PermissionError(f"the check allows no {'writing' if event == 'open' else event}")


def _skip_native_writers() -> None:
    for name in (WRITERS.keys() & sys.modules.keys()) - {"h5py"}:
        for dotted in WRITERS[name]:
            *owners, attribute = dotted.split(".")
            with contextlib.suppress(AttributeError, TypeError):
                setattr(functools.reduce(getattr, owners, sys.modules[name]), attribute, _nothing)
    sys.modules["torch"].save = _nothing  # type: ignore[attr-defined]


def protect_files() -> None:
    """What is written in the usual ways is discarded, and any other change is refused."""
    # Python finds this folder by writing to it, and libraries ask for it as they load.
    tempfile.gettempdir()
    plain = io.open

    def discarding(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        writes = not isinstance(file, int) and set(mode) & set("wax")
        return plain(
            *((os.devnull, mode.replace("x", "w")) if writes else (file, mode)), *args, **kwargs
        )

    builtins.open = io.open = discarding
    os.mkdir = _nothing
    _skip_native_writers()
    sys.addaudithook(_audit)


@contextlib.contextmanager
def reaching_out() -> Iterator[None]:
    """A dataset may download its rows, or decode them with a program. A training step may not."""
    global _may_reach_out
    before, _may_reach_out = _may_reach_out, True
    try:
        yield
    finally:
        _may_reach_out = before
