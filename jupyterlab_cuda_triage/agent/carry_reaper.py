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
# A server that gives up on a kernel which will not start leaves its connection file behind.
_UNSTARTED_SECONDS = 10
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


def _is_under(pid: str, ancestor: str) -> bool:
    while pid != ancestor and (status := _status(pid)):
        pid = status[1]
    return pid == ancestor


def _is_kernels(pid: str, connection: str) -> bool:
    return os.path.basename(connection) in _read(f"/proc/{pid}/cmdline")


def _has_sockets(pid: str) -> bool:
    """ZeroMQ's threads tell a kernel that has started from its launcher, and from a fork of it."""
    with contextlib.suppress(OSError):
        threads = os.listdir(f"/proc/{pid}/task")
        return any(_read(f"/proc/{pid}/task/{each}/comm").startswith("ZMQ") for each in threads)
    return False


def is_passed_over(folder: str) -> bool:
    """Whether the kernel's next process has come and gone."""
    heir = _read(os.path.join(folder, _HEIR))
    return heir.isdigit() and not _is_alive(int(heir))


def _is_starting(folder: str, connection: str) -> bool:
    """On Linux, whether a next process or its launcher exists. The first to start is noted."""
    path = os.path.join(folder, _HEIR)
    if os.path.exists(path):
        return True
    others = (pid for pid in os.listdir("/proc") if pid.isdigit() and int(pid) != os.getpid())
    found = [pid for pid in others if _is_kernels(pid, connection)]
    for pid in found:
        # A console that attaches to the kernel names the file too, after another option.
        if f"\0-f\0{connection}\0" in _read(f"/proc/{pid}/cmdline") and _has_sockets(pid):
            with contextlib.suppress(OSError):
                with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                    file.write(pid)
                break
    return bool(found)


def main(program: str, kernel: str, connection: str, saver: str, server: str) -> None:
    is_local = os.path.basename(connection) == f"kernel-{kernel}.json"
    is_local = is_local and os.path.exists(connection)
    sees_processes = is_local and _is_under(saver, server) and _is_kernels(saver, connection)
    # The server's process id means nothing on another machine, or in a container.
    sees_server = sees_processes or (is_local and sys.platform == "darwin" and server.isdigit())
    sees_server = sees_server and _is_alive(int(server))
    if hasattr(os, "fork") and os.fork():
        os._exit(0)
    folder, grace = os.path.dirname(program), _GRACE_SECONDS if is_local else _REMOTE_GRACE_SECONDS
    began = known_at = starting_at = time.monotonic()
    while os.path.exists(program):
        now = time.monotonic()
        is_over = now - began > LONGEST_SECONDS
        if _is_alive(int(saver)):
            known_at = starting_at = now
        else:
            # The server keeps the connection file over a restart, and deletes it at a shutdown.
            if os.path.exists(connection) and (not sees_server or _is_alive(int(server))):
                known_at = now
            # A large process can take long to be cleared away, and the server waits for that.
            if not sees_processes or _status(saver) or _is_starting(folder, connection):
                starting_at = now
            is_over |= now - known_at > grace or now - starting_at > _UNSTARTED_SECONDS
            is_over |= is_passed_over(folder) or not os.path.exists(f"{folder}/variables")
        if is_over and os.path.exists(program):
            shutil.rmtree(folder, ignore_errors=True)
            return
        time.sleep(0.2 if now - began < 60 else 1)


if __name__ == "__main__":
    main(*sys.argv)
