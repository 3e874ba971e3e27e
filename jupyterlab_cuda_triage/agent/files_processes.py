"""Tells the replay's processes from others. Beyond who is alive, this needs Linux's /proc."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import time
from typing import Iterable

# Names the record in the environment of every program that the replay starts.
MARKER = "CUDA_TRIAGE_REPLAY"
_HAS_PROC = os.path.exists("/proc/self/stat")
# Places among the fields of /proc/PID/stat that follow the program's name.
_STATE, _PARENT, _STARTED = 0, 1, 19


def _read(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as file:
            return file.read()
    except OSError:
        return b""


def _status(pid: int) -> list[bytes]:
    return _read(pid, "stat").rpartition(b")")[2].split()


def identity(pid: int) -> list[int]:
    """With its start time, because a process id is used again."""
    status = _status(pid)
    return [pid, int(status[_STARTED]) if status else 0]


def is_alive(process: list[int]) -> bool:
    pid, started = process
    if _HAS_PROC:
        status = _status(pid)
        return bool(status) and status[_STATE] != b"Z" and int(status[_STARTED]) == started
    try:
        if sys.platform == "win32":
            import _winapi

            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            try:
                return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
            finally:
                _winapi.CloseHandle(handle)
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def every() -> list[int]:
    pids = [int(name) for name in os.listdir("/proc") if name.isdigit()] if _HAS_PROC else []
    return [pid for pid in pids if pid != os.getpid()]


def is_marked(pid: int, record: str) -> bool:
    return os.fsencode(f"{MARKER}={record}") in _read(pid, "environ").split(b"\0")


def descends_from(pid: int, ancestor: int) -> bool:
    while pid != ancestor and (status := _status(pid)):
        pid = int(status[_PARENT])
    return pid == ancestor


def open_files(pids: Iterable[int]) -> set[str]:
    """The paths that these processes have open for writing."""
    paths = set()
    for pid in pids:
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(f"/proc/{pid}/fd")):
                with contextlib.suppress(OSError):
                    # The link's own mode says how the file was opened.
                    if entry.stat(follow_symlinks=False).st_mode & 0o200:
                        paths.add(os.readlink(entry.path))
    return paths


def own_offsets() -> dict[str, set[int]]:
    """For each file that this process has open for writing only, where it would write next."""
    offsets: dict[str, set[int]] = {}
    for entry in list(os.scandir("/proc/self/fd")) if _HAS_PROC else ():
        with contextlib.suppress(OSError):
            if entry.stat(follow_symlinks=False).st_mode & 0o600 == 0o200:
                offset = os.lseek(int(entry.name), 0, os.SEEK_CUR)
                offsets.setdefault(os.readlink(entry.path), set()).add(offset)
    return offsets


def wait_for(processes: list[list[int]], seconds: float) -> list[list[int]]:
    """Gives those that are still alive."""
    deadline = time.monotonic() + seconds
    while (processes := list(filter(is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.01)
    return processes


def end_orphans(record: str, known: list[list[int]], group: int | None) -> None:
    """They would go on writing after the files are back.

    Those in the dead kernel's process group are ended, as Jupyter ends them on a restart. One
    that has detached itself is only waited for.
    """
    marked = [identity(pid) for pid in every() if is_marked(pid, record)]
    orphans = wait_for([*known, *marked], 0.5)
    for name in ("SIGTERM", "SIGKILL") if _HAS_PROC else ():
        for pid, _ in orphans:
            with contextlib.suppress(OSError):
                if os.getpgid(pid) == group:
                    os.kill(pid, getattr(signal, name))
        orphans = wait_for(orphans, 2)
