"""The file's layout: pickles, then memory, then a JSON summary, and last where that begins."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, BinaryIO, Iterator

from . import carry_folder, carry_reaper

FORMAT = 1
# Compiled code loads only in the Python that made it.
PYTHON = importlib.util.MAGIC_NUMBER.hex()
# Nothing else is passed on: a launcher finds the processes to trace and to end by its variables.
_INHERITED = ("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT", "LANG", "LC_ALL", "LC_CTYPE")


def create(path: Path) -> BinaryIO:
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


def make_folder(folder: Path) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A reaper does not outlive its machine or its container.
    for other in folder.parent.glob(f"{carry_folder.PREFIX}*"):
        with contextlib.suppress(OSError):
            if time.time() - other.stat().st_mtime > carry_reaper.LONGEST_SECONDS:
                carry_folder.remove(other)
    folder.mkdir(mode=0o700)
    carry_folder.check_private(folder.lstat(), folder)


def _connection_file() -> str:
    application: Any = getattr(sys.modules.get("ipykernel.kernelapp"), "IPKernelApp", None)
    if application and application.initialized():
        return str(getattr(application.instance(), "abs_connection_file", ""))
    return ""


@contextlib.contextmanager
def reaped(folder: Path, kernel: str) -> Iterator[None]:
    """Starts the reaper first, so that a process which dies while it saves leaves nothing."""
    sources = getattr(sys.modules[__package__], "SOURCES", None)
    source = (
        sources["carry_reaper"].encode() if sources else Path(carry_reaper.__file__).read_bytes()
    )
    # A later save makes the same folder again. The program's name tells a reaper which is its own.
    program = folder / f"reaper-{os.urandom(8).hex()}.py"
    with create(program) as file:
        file.write(source)
    # On Windows this variable holds a handle, not a process id.
    server = "" if sys.platform == "win32" else os.environ.get("JPY_PARENT_PID", "")
    facts = [kernel, _connection_file(), str(os.getpid()), server]
    process = None
    with contextlib.suppress(OSError):
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", str(program), *facts],
            env={name: os.environ[name] for name in _INHERITED if name in os.environ},
            cwd=folder.parent,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=0x00000008 | 0x00000200 if sys.platform == "win32" else 0,
        )
    try:
        yield
    finally:
        # Once it has forked it is no child of the kernel, and outlives the kernel's clean-up.
        if process and hasattr(os, "fork"):
            process.wait()


def write_summary(file: BinaryIO, summary: dict[str, Any]) -> None:
    start = file.tell()
    file.write(json.dumps({"format": FORMAT, "python": PYTHON, **summary}).encode())
    file.write(start.to_bytes(8, "big"))


def open_private(path: Path) -> BinaryIO:
    carry_folder.check_private(path.parent.lstat(), path.parent)
    # With the second flag, Windows deletes the file when its last reader closes it or dies.
    more = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_TEMPORARY", 0)
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(open(path, "rb", opener=lambda n, f: os.open(n, f | more)))
        carry_folder.check_private(os.fstat(file.fileno()), path)
        stack.pop_all()
    return file


def read_summary(file: BinaryIO, kernel: str) -> Any:
    """None unless the file is whole, in this format, and this kernel's."""
    try:
        end = file.seek(-8, os.SEEK_END)
        start = file.seek(int.from_bytes(file.read(8), "big"))
        summary = json.loads(file.read(end - start))
        return summary if (summary["format"], summary["kernel"]) == (FORMAT, kernel) else None
    except (OSError, ValueError, OverflowError, KeyError, TypeError):
        return None
