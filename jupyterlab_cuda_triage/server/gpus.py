"""The GPUs of the server's machine, and whose the processes on them are."""

from __future__ import annotations

import contextlib
import json
import os
import platform
import subprocess
import sys
from pathlib import Path
from typing import Any

import psutil

# The kernel gives the host's own process namespace this fixed number.
_HOST_NAMESPACE = "pid:[4026531836]"
_REMOTE_LAUNCHERS = ("ssh", "srun", "salloc", "qrsh", "qsub", "bsub", "kubectl")
# The bound for a card that does not tell its size.
_MOST_BYTES = 2**44


def unknown(reason: str, detail: str | None = None) -> dict[str, Any]:
    return {"driver": None, "gpus": [], "unknown": reason, "detail": detail}


def leads_elsewhere(pid: int) -> bool:
    """Whether a kernelspec's local process may be only a way to another machine."""
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        family = [process, *process.children(recursive=True)]
        return any(Path(member.name()).stem in _REMOTE_LAUNCHERS for member in family)
    return False


def _in_container() -> bool:
    try:
        return os.readlink("/proc/self/ns/pid") != _HOST_NAMESPACE
    except OSError:
        return False


def _has_driver_loaded(pid: int) -> bool:
    try:
        return b"/libcuda.so" in Path(f"/proc/{pid}/maps").read_bytes()
    except OSError:
        return False


def _why_owners_are_unknown(gpu: dict[str, Any]) -> str | None:
    if gpu["mig"]:
        return "mig"
    if "microsoft" in platform.release().lower():
        return "wsl"
    if gpu["processes"] is None:
        return "not-reported"
    # Some drivers give a container the host's process ids, which mean other processes in here.
    pids = [process["pid"] for process in gpu["processes"]]
    if _in_container() and not (pids and all(map(_has_driver_loaded, pids))):
        return "container"
    return None


def _owner(pid: int, kernels: dict[int, str]) -> dict[str, str | None]:
    with contextlib.suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(pid)
        line = [pid, *(parent.pid for parent in process.parents())]
        kernel = next((kernels[member] for member in line if member in kernels), None)
        return {"name": process.name(), "kernel": kernel}
    return {"name": None, "kernel": None}


def _possible(size: int | None, total: int | None) -> int | None:
    """A driver that has no figure can give a huge number in its place."""
    return size if size is not None and size <= (total or _MOST_BYTES) else None


def with_owners(gpu: dict[str, Any], kernels: dict[int, str]) -> dict[str, Any]:
    reason = _why_owners_are_unknown(gpu)
    processes = [
        {
            **process,
            "used": _possible(process["used"], gpu["total"]),
            **({"name": None, "kernel": None} if reason else _owner(process["pid"], kernels)),
        }
        for process in gpu["processes"] or []
    ]
    processes.sort(key=lambda process: -(process["used"] or 0))
    used = _possible(gpu["used"], gpu["total"])
    return {**gpu, "used": used, "processes": processes, "unknown": reason}


def survey(kernels: dict[int, str], timeout: float) -> dict[str, Any]:
    """`kernels` maps process ids to kernel ids. This blocks, so run it off the event loop."""
    # As a script, so that the folder of notebooks is not on its import path.
    command = [sys.executable, str(Path(__file__).with_name("nvml.py"))]
    try:
        output = subprocess.run(command, capture_output=True, timeout=timeout, check=True).stdout
        facts = json.loads(output)
    except subprocess.TimeoutExpired:
        return unknown("timeout")
    except (OSError, ValueError, subprocess.CalledProcessError):
        return unknown("no-nvml", "the query failed")
    if "error" in facts:
        return unknown("no-nvml", facts["error"])
    gpus = [with_owners(gpu, kernels) for gpu in facts["gpus"]]
    return {"driver": facts["driver"], "gpus": gpus, "unknown": None, "detail": None}
