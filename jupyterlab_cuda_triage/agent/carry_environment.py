"""The user's changes to the environment variables and to the working folder."""

from __future__ import annotations

import contextlib
import os
import sys

from . import carry_names, hooks, in_force, records

# Every kernel sets these for itself.
_KERNELS_OWN = {
    **dict.fromkeys(("CLICOLOR", "CLICOLOR_FORCE", "FORCE_COLOR"), "1"),
    **dict.fromkeys(("PAGER", "GIT_PAGER"), "cat"),
    "TERM": "xterm-color",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}
_PER_PROCESS = ("JPY_", "IPY_", "PYDEVD_", "CUDA_TRIAGE_REPLAY", "__KMP_REGISTERED_LIB_")
_OF_THE_CPU_RUN = ("CUDA_VISIBLE_DEVICES", "TORCH_COMPILE_DISABLE")


def at_launch() -> dict[str, str] | None:
    launched = {}
    with contextlib.suppress(Exception):
        if sys.platform == "win32":
            launched = {name.upper(): value for name, value in sys.modules["nt"].environ.items()}
        elif sys.platform == "linux":
            with open("/proc/self/environ", "rb") as file:
                entries = os.fsdecode(file.read()).split("\0")
            launched = dict(entry.split("=", 1) for entry in entries if "=" in entry)
        else:
            # ipykernel needs psutil.
            launched = __import__("psutil").Process().environ()
    # Setting the process title overwrites the system's copy.
    return launched if "PATH" in launched else None


def _is_ours(name: str) -> bool:
    assigned = (in_force.assignment or {}).get("variables", {})
    return (
        name.startswith(_PER_PROCESS)
        or (name in assigned and assigned[name] == os.environ.get(name))
        or (name in _OF_THE_CPU_RUN and "cpu_run" in in_force.armed)
    )


def _without_file_keeper(variables: dict[str, str]) -> dict[str, str]:
    """During a replay, a folder of its record is on the path of the programs that it starts."""
    record = os.environ.get("CUDA_TRIAGE_REPLAY")
    if record and "PYTHONPATH" in variables:
        folders = variables.pop("PYTHONPATH").split(os.pathsep)
        if theirs := [folder for folder in folders if not folder.startswith(record)]:
            variables["PYTHONPATH"] = os.pathsep.join(theirs)
    return variables


def changes(settled: list[str]) -> dict[str, str | None]:
    """None stands for a variable that has been removed."""
    now, launched = _without_file_keeper(dict(os.environ)), at_launch()
    if launched is None:
        text = "\n".join(carry_names.cells())
        earlier = in_force.carried.get("environment", ())
        launched = {n: v for n, v in now.items() if n not in text and n not in earlier}
    return {
        name: now.get(name)
        for name in {**launched, **now}
        if now.get(name) not in (launched.get(name), _KERNELS_OWN.get(name, ...))
        and name not in settled
        and not _is_ours(name)
    }


def apply(changed: dict[str, str | None], cells_have_run: bool) -> None:
    spared = changes([]) if cells_have_run else {}
    in_force.carried["environment"] = list(changed)
    for name, value in changed.items():
        if name not in spared and not _is_ours(name):
            _set(name, value)


def _set(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def records_at_launch() -> str:
    """Where the next process will look, even if a cell has changed HOME."""
    launched = at_launch() or os.environ
    names = (records.VARIABLE, "XDG_STATE_HOME", "HOME", "LOCALAPPDATA", "USERPROFILE")
    now = {n: os.environ.get(n) for n in names if os.environ.get(n) != launched.get(n)}
    try:
        for name in now:
            _set(name, launched.get(name))
        return str(records.location())
    finally:
        for name, value in now.items():
            _set(name, value)


def folder() -> str | None:
    """None if the working folder has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return None


def start_folder() -> str | None:
    shell = hooks.ipython()
    return str(shell.history_manager.dir_hist[0]) if shell else folder()


def has_moved() -> bool:
    return folder() != start_folder()
