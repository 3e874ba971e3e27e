"""Gives blocking mode and guards to the processes that one step of a replay starts.

The kernel itself never gets the blocking variable. If the step started CUDA in the kernel, it
would be in blocking mode until its next restart.
"""

from __future__ import annotations

import contextlib
import functools
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

# A forked child arms these two, and cannot import them once the agent's call has returned.
from . import eager, files_code, guards, hooks  # noqa: F401
from .children_launches import BLOCKING, Launches, mark
from .children_start import REPORTS, Child
from .files_children import SITE
from .files_natives import Patches
from .search_path import put_first, take_out

_MOST_FILES = 500
_EXIT_CODE = "_exit_code"
_COMMANDS = ("python", "python3", "torchrun", "accelerate", "deepspeed")
# `PYTHONPATH=. python train.py` drops our folders, and this puts them back. It takes itself off
# PATH, because the real command may be a shim that searches PATH too.
_SHIM = """\
#!/bin/sh
ours={bin}
PATH=":$PATH:"
while case $PATH in *":$ours:"*) true ;; *) false ;; esac; do
  PATH=${{PATH%%":$ours:"*}}:${{PATH#*":$ours:"}}
done
PATH=${{PATH#:}}
PATH=${{PATH%:}}
export PYTHONPATH={sites}${{PYTHONPATH:+:$PYTHONPATH}}
exec {command} "$@"
"""


def _system(original: Any, /, command: Any) -> Any:
    return original(f"export {BLOCKING}=1\n{os.fsdecode(command)}")


class Children:
    def __init__(self, record: Path) -> None:
        # The guardian of the files removes this folder if the kernel dies.
        self._folder = (record / SITE).parent / "children"
        self._site = str(
            files_code.write_site(self._folder, "_cuda_triage_agent", "children_start")
        )
        self._reports = Path(self._site, REPORTS)
        self._reports.mkdir()
        self._paths = {"PYTHONPATH": self._site}
        self._patches = Patches()
        self._launches: Launches | None = None
        self._former_exit: Any = None
        if os.name == "posix":
            self._write_shims(os.pathsep.join([str(record / SITE), self._site]))
            os.register_at_fork(after_in_child=self._after_fork)

    def _write_shims(self, sites: str) -> None:
        folder = self._folder / "bin"
        folder.mkdir()
        quoted = functools.partial(_SHIM.format, bin=shlex.quote(str(folder)))
        for command in (*_COMMANDS, "python{}.{}".format(*sys.version_info)):
            if shutil.which(command):
                text = quoted(sites=shlex.quote(sites), command=command)
                (folder / command).write_bytes(os.fsencode(text))
                (folder / command).chmod(0o700)
        if os.environ.get("PATH"):
            self._paths["PATH"] = str(folder)

    def _after_fork(self) -> None:
        """`!` forks to start a program. A fork by `multiprocessing` stays, so it needs guards."""
        if not self._launches:
            return
        mark(os.environ, self._site)
        if sys._getframe(1).f_globals.get("__name__") == "multiprocessing.popen_fork":
            hooks.with_module("torch", Child(self._site).guard)

    def start(self) -> None:
        self._former_exit = hooks.ipython().user_ns.pop(_EXIT_CODE, None)
        for name, folder in self._paths.items():
            put_first(os.environ, name, folder)
        if os.name == "posix":
            self._patches.wrap(os, "system", _system)
        self._launches = Launches(self._site)

    def _stop(self) -> None:
        if not self._launches:
            return
        self._launches.stop()
        self._launches = None
        self._patches.undo()
        for name, folder in self._paths.items():
            take_out(os.environ, name, folder)

    def finish(self) -> dict[str, Any]:
        """Sums up the children's reports, and gives the exit status of the last `!`."""
        self._stop()
        reports = []
        with contextlib.suppress(OSError):
            reports = [os.fsdecode(f.read_bytes()).split("\n") for f in self._reports.iterdir()]
        reports = [report for report in reports if report != [""]]
        ours = str(self._folder.parent)
        files = {file for _, *own in reports for file in own if not file.startswith(ours)}
        names = hooks.ipython().user_ns
        status = names.get(_EXIT_CODE)
        if status is None and self._former_exit is not None:
            names[_EXIT_CODE] = self._former_exit
        return {
            "reached": len(reports),
            "blocking": all(value == "1" for value, *_ in reports),
            "files": sorted(files)[:_MOST_FILES],
            "exit": status if isinstance(status, int) else None,
        }

    def close(self) -> None:
        self._stop()
        shutil.rmtree(self._folder, ignore_errors=True)
