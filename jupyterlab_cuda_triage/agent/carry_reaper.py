"""A small detached program that removes saved variables once no process will come for them.

It runs from a copy in their folder, so it imports nothing of the agent.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import time

LONGEST_SECONDS = 36 * 3600
# A server that picks new ports for a restart writes the connection file anew.
_GRACE_SECONDS = 3
# A remote launcher may make a connection file for each process, so its absence says little.
_REMOTE_GRACE_SECONDS = 6 * 3600
# The file that names the kernel's next process, once that has been seen.
_HEIR = "heir"


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def _status(pid: int | str) -> list[str]:
    """Linux's facts about a process. The first is its state, the twentieth when it started."""
    return _read(f"/proc/{pid}/stat").rpartition(")")[2].split()


def _is_alive(pid: int) -> bool:
    if sys.platform == "win32":
        import _winapi

        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
        except OSError:
            return False
        waited = _winapi.WaitForSingleObject(handle, 0)
        _winapi.CloseHandle(handle)
        return waited == _winapi.WAIT_TIMEOUT
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return _status(pid)[:1] != ["Z"]


def _find_heir(connection: str) -> str | None:
    """On Linux, the kernel's next process. Its threads tell it from a launcher or a worker."""
    since, found = int(_status("self")[19]), []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        if f"\0-f\0{connection}\0" in _read(f"/proc/{pid}/cmdline"):
            with contextlib.suppress(OSError, IndexError):
                names = [
                    _read(f"/proc/{pid}/task/{t}/comm") for t in os.listdir(f"/proc/{pid}/task")
                ]
                started = int(_status(pid)[19])
                if started > since and any(name.startswith("ZMQ") for name in names):
                    found.append((started, pid))
    return min(found)[1] if found else None


def is_passed_over(folder: str) -> bool:
    """Whether the kernel's next process has come and gone."""
    heir = _read(os.path.join(folder, _HEIR))
    return heir.isdigit() and not _is_alive(int(heir))


def _note_heir(folder: str, connection: str) -> None:
    path = os.path.join(folder, _HEIR)
    with contextlib.suppress(OSError, IndexError):
        if not os.path.exists(path) and (heir := _find_heir(connection)):
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
            with open(descriptor, "w") as file:
                file.write(heir)


def main(program: str, kernel: str, connection: str, saver: str, server: str) -> None:
    is_local = os.path.basename(connection) == f"kernel-{kernel}.json"
    is_local = is_local and os.path.exists(connection)
    watches_server = is_local and server.isdigit() and _is_alive(int(server))
    if hasattr(os, "fork") and os.fork():
        os._exit(0)
    folder, grace = os.path.dirname(program), _GRACE_SECONDS if is_local else _REMOTE_GRACE_SECONDS
    began = expected_at = time.monotonic()
    while os.path.exists(program):
        now = time.monotonic()
        is_over = now - began > LONGEST_SECONDS
        if _is_alive(int(saver)):
            expected_at = now
        else:
            # The server keeps the connection file over a restart, and deletes it at a shutdown.
            if os.path.exists(connection) and (not watches_server or _is_alive(int(server))):
                expected_at = now
                _note_heir(folder, connection)
            is_whole = os.path.exists(os.path.join(folder, "variables"))
            is_over |= not is_whole or now - expected_at > grace or is_passed_over(folder)
        if is_over and os.path.exists(program):
            shutil.rmtree(folder, ignore_errors=True)
            return
        time.sleep(0.2 if now - began < 60 else 1)


if __name__ == "__main__":
    main(*sys.argv)
