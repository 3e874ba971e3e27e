"""Passes blocking mode and our `sitecustomize` on to the processes that this one starts."""

from __future__ import annotations

import functools
import os
from typing import Any, Callable, MutableMapping

from . import hooks, search_path

BLOCKING = "CUDA_LAUNCH_BLOCKING"
# The place of `env` among the arguments of `Popen._execute_child`, since before Python 3.8.
_ENV = 6


def mark(env: MutableMapping[str, Any], site: str) -> None:
    env[BLOCKING] = "1"
    search_path.put_first(env, "PYTHONPATH", site)


class Launches:
    """Marks what `subprocess` starts, also where it is given an environment of its own."""

    def __init__(self, site: str) -> None:
        self._site = site
        self._active = True
        self._undo: Callable[[], None] | None = None
        hooks.with_module("subprocess", self._wrap)

    def _wrap(self, subprocess: Any) -> None:
        original = subprocess.Popen._execute_child

        @functools.wraps(original)
        def execute_child(process: Any, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            if self._active and len(args) > _ENV:
                args = (*args[:_ENV], self._marked(args[_ENV]), *args[_ENV + 1 :])
            return original(process, *args, **kwargs)

        if self._active:
            self._undo = hooks.replace(subprocess.Popen, "_execute_child", execute_child)

    def _marked(self, env: Any) -> Any:
        if env is None:
            env = os.environ
            # A copy would lack what `os.putenv` has set, so one is made only where it is needed.
            if env.get(BLOCKING) == "1" and env.get("PYTHONPATH", "").startswith(self._site):
                return None
        if not all(isinstance(name, str) for name in env):
            return env
        marked = dict(env)
        mark(marked, self._site)
        return marked

    def stop(self) -> None:
        self._active = False
        if self._undo:
            self._undo()
