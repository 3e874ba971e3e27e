"""Cuts a forked copy of the kernel off from what it would still share: files, sockets and locks."""

from __future__ import annotations

import builtins
import contextlib
import functools
import gc
import io
import os
import pathlib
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


def _descriptors(are_files: bool) -> Iterator[int]:
    for number in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            if stat.S_ISREG(os.fstat(number).st_mode) == are_files:
                yield number


def reopen_files() -> None:
    """Each is opened anew, for reading, since a fork shares the old one's position."""
    for number in list(_descriptors(are_files=True)):
        try:
            own = os.open(f"/proc/self/fd/{number}", os.O_RDONLY)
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
    # If memory runs out, the system is to end the copy and not the kernel.
    with contextlib.suppress(OSError):
        pathlib.Path("/proc/self/oom_score_adj").write_text("1000")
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


def _unless_to_a_path(write: Any, position: int, keyword: str) -> Any:
    def skipping(*args: Any, **kwargs: Any) -> Any:
        target = args[position] if len(args) > position else kwargs.get(keyword)
        return None if isinstance(target, (str, os.PathLike)) else write(*args, **kwargs)

    return skipping


def _skip_native_writers() -> None:
    writers = {**WRITERS, "torch": {**WRITERS["torch"], "save": (1, "f")}}
    # h5py opens files for reading in the same way.
    for name in (writers.keys() & sys.modules.keys()) - {"h5py"}:
        for dotted, where in writers[name].items():
            *owners, attribute = dotted.split(".")
            with contextlib.suppress(AttributeError, TypeError):
                owner = functools.reduce(getattr, owners, sys.modules[name])
                setattr(owner, attribute, _unless_to_a_path(getattr(owner, attribute), *where))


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
    # IPython gives the notebook an `open` of its own.
    variables = hooks.ipython().user_ns
    if getattr(variables.get("open"), "__wrapped__", None) is plain:
        variables["open"] = discarding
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
