"""What this process was launched with, what it has now, and whether CUDA has read it yet."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import itertools
import os
import sys
from types import FrameType
from typing import Any

from . import hooks, in_force

_FRAMEWORKS = ("torch", "tensorflow", "jax", "cupy", "numba.cuda", "pycuda")
_NOT_INITIALIZED = 3
# The modules that stand between a line that sets a variable and `os.putenv`.
_PLUMBING = ("os", "collections", "_collections_abc", "IPython", "importlib")
_IPYTHON_NAMES = ("In", "Out", "get_ipython", "exit", "quit", "open")
# The attribute of the watching `os.putenv` that holds its records, for every version of the agent.
_WATCHES = "cuda_triage_watches"
# For each variable's latest change: when it came, and the value and the record that it replaced.
_undoable: dict[str, tuple[Any, ...]] = {}


def _at_launch() -> dict[str, str] | None:
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = os.fsdecode(file.read()).split("\0")
    except OSError:
        return None
    launched = dict(entry.split("=", 1) for entry in entries if "=" in entry)
    # Setting the process title overwrites this file.
    return launched or None


def _driver_started() -> bool:
    """Asks a driver that is already loaded. This call fails, and starts nothing, before cuInit."""
    try:
        if sys.platform == "win32":
            if not ctypes.WinDLL("kernel32").GetModuleHandleW("nvcuda.dll"):
                return False
            driver = ctypes.WinDLL("nvcuda.dll")
        else:
            driver = ctypes.CDLL("libcuda.so.1", mode=os.RTLD_NOLOAD)
        return bool(driver.cuDeviceGetCount(ctypes.byref(ctypes.c_int())) != _NOT_INITIALIZED)
    except (OSError, AttributeError):
        return False


def cuda_started() -> bool:
    is_initialized = getattr(sys.modules.get("torch.cuda"), "is_initialized", None)
    return bool(is_initialized and is_initialized()) or _driver_started()


def _value(name: str) -> str | None:
    """What C code gets. `os.putenv` changes that and leaves `os.environ` as it was."""
    if sys.platform == "win32":
        return os.environ.get(name)
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_char_p
    value = getenv(os.fsencode(name))
    return None if value is None else os.fsdecode(value)


def _origin(frame: FrameType | None) -> dict[str, Any]:
    """The innermost line in a cell, and the line in a file if the cell left the work to one."""
    counts = getattr(getattr(hooks.ipython(), "compile", None), "_filename_map", {})
    file = None
    while frame and frame.f_code.co_filename not in counts:
        path, module = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
        if not file and not path.startswith("<") and module.partition(".")[0] not in _PLUMBING:
            file = {"path": path, "line": frame.f_lineno}
        frame = frame.f_back
    cell = frame and {"count": counts[frame.f_code.co_filename], "line": frame.f_lineno}
    return {"cell": cell, "file": file}


def _note(name: str, watch: dict[str, Any], former: str | None, change: dict[str, Any]) -> None:
    side = "afterStart" if cuda_started() else "beforeStart"
    moment = (side, getattr(hooks.ipython(), "execution_count", None))
    earlier = _undoable.pop(name, None)
    if earlier and earlier[:2] == (moment, change["value"]):
        # Libraries such as accelerate clear the environment for a moment, and then restore it.
        watch[side] = earlier[2]
    elif not watch["afterStart"]:
        _undoable[name] = (moment, former, watch[side])
        watch[side] = change


def _watching(setter: Any, watches: dict[str, Any]) -> Any:
    @functools.wraps(setter)
    def watching(key: Any, *value: Any) -> None:
        name = os.fsdecode(key)
        watch = watches.get(name)
        former = _value(name) if watch else None
        setter(key, *value)
        # Whatever goes wrong here, the user's line has worked.
        with contextlib.suppress(Exception):
            if watch and _value(name) != former:
                _note(name, watch, former, {"value": _value(name), **_origin(sys._getframe(1))})

    setattr(watching, _WATCHES, watches)
    return watching


def _watch(name: str) -> Any:
    """Notes from now on who changes the variable, and on which side of CUDA's start."""
    watches = getattr(os.putenv, _WATCHES, None)
    if watches is None:
        watches = {}
        # An audit hook would slow down every import and open(), and could never be removed.
        # On Python 3.8, os.environ holds these functions itself.
        for owner, setter in itertools.product((os, os.environ), ("putenv", "unsetenv")):
            if hasattr(owner, setter):
                setattr(owner, setter, _watching(getattr(owner, setter), watches))
    if name not in watches:
        first = {"value": _value(name), "cudaStarted": cuda_started()}
        watches[name] = {"first": first, "beforeStart": None, "afterStart": None}
    return watches[name]


def _ran_startup_code() -> bool:
    """IPython notes the names that start-up files leave behind, to hide them from `%who`."""
    hidden = getattr(hooks.ipython(), "user_ns_hidden", {})
    return any(not name.startswith("_") and name not in _IPYTHON_NAMES for name in hidden)


def _visible_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES would name them. Counting them before CUDA starts could start it."""
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if listed is not None:
        names = (name.strip() for name in listed.split(","))
        return list(itertools.takewhile(lambda name: name[:1].isalnum(), names))
    cuda: Any = sys.modules.get("torch.cuda")
    count = cuda.device_count() if cuda and cuda.is_initialized() else 1
    return [str(index) for index in range(count)]


def read(name: str, others: list[str]) -> dict[str, Any]:
    launched = _at_launch()
    return {
        "launchKnown": launched is not None,
        "atLaunch": (launched or {}).get(name),
        "now": _value(name),
        "cudaStarted": cuda_started(),
        "watch": _watch(name),
        "cellsRun": getattr(hooks.ipython(), "execution_count", 1) - 1,
        "ranStartupCode": _ran_startup_code(),
        "assignment": in_force.assignment,
        "armed": sorted(in_force.armed),
        "restored": "answer" in in_force.carried,
        "gpus": _visible_gpus(),
        "variables": {other: os.environ[other] for other in others if other in os.environ},
        "frameworks": [framework for framework in _FRAMEWORKS if framework in sys.modules],
        "windows": sys.platform == "win32",
    }


def assign(variables: dict[str, str | None]) -> None:
    """Sets variables where the server cannot. A second call, as after a reload, does nothing."""
    if in_force.assignment is not None:
        return
    in_force.assignment = {
        "cudaStarted": cuda_started(),
        "frameworkLoaded": any(name in sys.modules for name in _FRAMEWORKS),
        "variables": variables,
    }
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
