"""Runs a script in blocking mode with guards. docs/scripts.md describes it."""

from __future__ import annotations

import os
import runpy
import subprocess
import sys
from typing import NoReturn

from .agent import children_launches, children_start

_SITE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "site")
_NAME = "jupyterlab_cuda_triage"
_USAGE = f"""\
usage: python -m {_NAME} SCRIPT [ARGS]
       python -m {_NAME} -m MODULE [ARGS]"""
_HELP = f"""\
{_USAGE}

Runs a Python program with CUDA_LAUNCH_BLOCKING=1, so that a CUDA error is raised at its real
line, and with guards, which name a bad label, id or index before it reaches the GPU. The
processes that it starts get both. Everything after SCRIPT or MODULE is the program's own.

examples:
  python -m {_NAME} train.py --epochs 3
  python -m {_NAME} -m torch.distributed.run --nproc-per-node 2 train.py"""


def _refuse(reason: str) -> NoReturn:
    print(f"{_USAGE}\nerror: {reason}", file=sys.stderr)
    sys.exit(2)


def _program(words: list[str]) -> tuple[str, str, list[str]]:
    """Python's option for this kind of program, its name, and its arguments."""
    first = words[0] if words else "--"
    if first in ("-h", "--help"):
        print(_HELP)
        sys.exit(0)
    if first in ("-m", "--"):
        if len(words) < 2:
            _refuse("-m needs the name of a module" if first == "-m" else "name a script to run")
        return first, words[1], words[2:]
    if first.startswith("-m"):
        return "-m", first[2:], words[1:]
    if first.startswith("-"):
        _refuse(f"unknown option {first}. Python's own options go before -m {_NAME}")
    return "--", first, words[1:]


def _interpreter_options() -> list[str]:
    whole: list[str] = getattr(sys, "orig_argv", [])
    options = whole[1 : len(whole) - len(sys.argv) + 1]
    if not options or not options[-1].endswith((_NAME, f"{_NAME}.__main__")):
        # Python 3.9 does not keep its command line.
        unbuffered = ["-u"] if getattr(sys.stdout, "write_through", False) else []
        return [*subprocess._args_from_interpreter_flags(), *unbuffered]  # type: ignore[attr-defined]
    # They end in our name and its -m, which may be joined to it and to others, as in -um.
    last = options.pop().rpartition(_NAME)[0] or options.pop()
    return options if last == "-m" else [*options, last[:-1]]


def _run_here(option: str, name: str, arguments: list[str]) -> None:
    children_start.join(_SITE)
    sys.argv[:] = [name, *arguments]
    if option == "-m":
        runpy.run_module(name, run_name="__main__", alter_sys=True)
        return
    if not os.path.exists(name):
        _refuse(f"there is no file {name!r}")
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = os.path.dirname(os.path.realpath(name))
    runpy.run_path(name, run_name="__main__")


def _main() -> None:
    option, name, arguments = _program(sys.argv[1:])
    # Windows has no true exec, and these flags would keep a new Python from our `sitecustomize`.
    if sys.platform == "win32" or sys.flags.ignore_environment or sys.flags.no_site:
        _run_here(option, name, arguments)
        return
    children_launches.mark(os.environ, _SITE)
    program = [name] if option == "--" and not name.startswith("-") else [option, name]
    os.execv(sys.executable, [sys.executable, *_interpreter_options(), *program, *arguments])


if __name__ == "__main__":
    _main()
