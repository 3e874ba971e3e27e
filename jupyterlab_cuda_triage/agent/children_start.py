"""What a script's Python does as it starts. The guards load only when it imports torch."""

from __future__ import annotations

import atexit
import contextlib
import io
import os
import sys
from types import TracebackType
from typing import Any

from . import hooks
from .children_launches import BLOCKING, Launches, mark

# A kernel that wants to hear from its children makes this folder beside the `sitecustomize`.
REPORTS = "reports"
_OURS = (__package__, "jupyterlab_cuda_triage", "jupyterlab_cuda_triage.agent")


def _without_our_frames(first: TracebackType | None) -> TracebackType | None:
    kept: list[TracebackType] = []
    while first:
        names = first.tb_frame.f_globals
        only_starts_it = not kept and names.get("__name__") == "runpy"
        if names.get("__package__") not in _OURS and not only_starts_it:
            kept.append(first)
        first = first.tb_next
    for entry in reversed(kept):
        entry.tb_next, first = first, entry
    return first


def _tidy(error: BaseException | None, seen: set[int]) -> None:
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        error.with_traceback(_without_our_frames(error.__traceback__))
        _tidy(error.__cause__, seen)
        error = error.__context__


class Child:
    def __init__(self, site: str) -> None:
        self._reports = os.path.join(site, REPORTS)
        self._hook: Any = None
        # Kept between reports, because `__main__.__file__` is gone by the time Python exits.
        self._files: set[str] = set()

    def report(self) -> None:
        """Writes the value of the blocking variable, and then the program's own files."""
        if not os.path.isdir(self._reports):
            return
        with contextlib.suppress(Exception):
            # Asking a lazy module for an attribute would load it.
            modules = [each for each in list(sys.modules.values()) if type(each) is type(sys)]
            files = [vars(module).get("__file__") or "" for module in modules]
            library = os.path.dirname(os.__file__)
            own = (f for f in files if f and "-packages" not in f and not f.startswith(library))
            self._files.update(own)
            with open(os.path.join(self._reports, str(os.getpid())), "wb") as file:
                file.write(os.fsencode("\n".join([os.environ.get(BLOCKING, ""), *self._files])))

    def watch_errors(self) -> None:
        former = sys.excepthook
        if former is self._hook:
            return

        def show(kind: Any, error: BaseException, _: Any) -> None:
            # A process whose GPU has faulted may abort before it exits.
            self.report()
            _tidy(error, set())
            if former is not sys.__excepthook__ or "LOCAL_RANK" not in os.environ:
                former(kind, error, error.__traceback__)
                return
            # Ranks share a stream, and Python would write a traceback in many small pieces.
            with contextlib.redirect_stderr(io.StringIO()) as text:
                former(kind, error, error.__traceback__)
            print(text.getvalue(), end="", file=sys.stderr, flush=True)

        sys.excepthook = self._hook = show

    def guard(self, _torch: object) -> None:
        try:
            from . import eager, guards

            guards.arm()
            eager.arm()
        except Exception as error:
            # The user's import must succeed whatever becomes of ours.
            print(f"CUDA Triage could not turn guards on: {error!r}", file=sys.stderr)
            return
        # Another `sitecustomize` may have replaced the hook since.
        self.watch_errors()
        self.report()


def join(site: str) -> None:
    """`site` is the folder of our `sitecustomize`."""
    mark(os.environ, site)
    Launches(site)
    child = Child(site)
    child.watch_errors()
    atexit.register(child.report)
    hooks.with_module("torch", child.guard)
