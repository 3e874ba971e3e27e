"""Keeps the user's code in a forked copy from changing files, or from reaching other programs."""

from __future__ import annotations

import builtins
import contextlib
import functools
import io
import os
import sys
import tempfile
from typing import Any, Iterator

from . import hooks
from .files_hooks import WRITING
from .files_natives import WRITERS

_CHANGES = {
    *("os.remove", "os.rename", "os.rmdir", "os.truncate", "os.link", "os.symlink"),
    *("os.chmod", "os.chown", "os.utime", "os.kill", "os.killpg"),
}
_REACHES_OUT = {"socket.connect", "socket.sendto", "subprocess.Popen", "os.system", "os.fork"}
_MOST_IN_MEMORY = 16

_is_reading_rows = False
# A dataset may cache a row in a file and read it back, so its latest files are kept in memory.
_in_memory: dict[str, int] = {}


@contextlib.contextmanager
def reading_rows() -> Iterator[None]:
    """A dataset may download its rows, or decode them with a program. A training step may not."""
    global _is_reading_rows
    before, _is_reading_rows = _is_reading_rows, True
    try:
        yield
    finally:
        _is_reading_rows = before


def _stand_in(file: Any, writes: bool) -> Any:
    """What is opened in place of a file."""
    name = os.path.abspath(file)
    if name.startswith("/proc/self/fd/"):
        return file
    if writes and _is_reading_rows and name not in _in_memory:
        _in_memory[name] = os.memfd_create("row")
        if len(_in_memory) > _MOST_IN_MEMORY:
            os.close(_in_memory.pop(next(iter(_in_memory))))
    if name in _in_memory:
        return f"/proc/self/fd/{_in_memory[name]}"
    return os.devnull if writes else file


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        name, _, flags = arguments
        allowed = (os.devnull, *(f"/proc/self/fd/{number}" for number in _in_memory.values()))
        refused = flags & WRITING and not isinstance(name, int) and name not in allowed
    elif event == "sqlite3.connect":
        name = os.fsdecode(arguments[0])
        refused = not (name.startswith((":memory:", "file:")) or os.path.exists(name))
    else:
        refused = event in _CHANGES or (event in _REACHES_OUT and not _is_reading_rows)
    if refused:
        raise PermissionError(f"the check allows no {'writing' if event == 'open' else event}")


def _is_path(target: object) -> bool:
    return isinstance(target, (str, os.PathLike))


def _unless_to_a_path(write: Any, position: int, keyword: str) -> Any:
    def skipping(*args: Any, **kwargs: Any) -> Any:
        target = args[position] if len(args) > position else kwargs.get(keyword)
        return None if _is_path(target) else write(*args, **kwargs)

    return skipping


def _skip_native_writers() -> None:
    for name in (WRITERS.keys() & sys.modules.keys()) - {"h5py"}:
        for dotted, where in WRITERS[name].items():
            *owners, attribute = dotted.split(".")
            with contextlib.suppress(AttributeError, TypeError):
                owner = functools.reduce(getattr, owners, sys.modules[name])
                setattr(owner, attribute, _unless_to_a_path(getattr(owner, attribute), *where))


def _open_databases_for_reading() -> None:
    """SQLite and HDF5 write from native code, and a dataset may have to read them."""
    if sqlite := sys.modules.get("sqlite3"):
        connect = sqlite.connect

        def connect_for_reading(*args: Any, **kwargs: Any) -> Any:
            connection = connect(*args, **kwargs)
            connection.execute("pragma query_only = on")
            return connection

        vars(sqlite)["connect"] = vars(sqlite.dbapi2)["connect"] = connect_for_reading
    if h5py := sys.modules.get("h5py"):
        start = h5py.File.__init__
        h5py.File.__init__ = lambda file, name, mode="r", *args, **kwargs: start(
            file, name, "r", *args, **kwargs
        )


def _redirect_saving(torch: Any) -> None:
    plain = torch.save

    def save(obj: Any, f: Any, *args: Any, **kwargs: Any) -> None:
        if not _is_path(f):
            plain(obj, f, *args, **kwargs)
        elif _is_reading_rows:
            with open(f, "wb") as file:
                plain(obj, file, *args, **kwargs)

    torch.save = save


def protect() -> None:
    """What is written in the usual ways is discarded, and any other change is refused."""
    # Python finds this folder by writing to it, and libraries ask for it as they load.
    tempfile.gettempdir()
    plain = io.open

    def opening(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        file = _stand_in(file, bool(set(mode) & set("wax"))) if _is_path(file) else file
        return plain(file, mode.replace("x", "w"), *args, **kwargs)

    builtins.open = io.open = opening
    # IPython gives the notebook an `open` of its own.
    variables = hooks.ipython().user_ns
    if getattr(variables.get("open"), "__wrapped__", None) is plain:
        variables["open"] = opening
    os.mkdir = lambda *_, **__: None
    _skip_native_writers()
    _open_databases_for_reading()
    _redirect_saving(sys.modules["torch"])
    sys.addaudithook(_audit)
