"""Waits for the threads that a replay's cells have started, in case one of them fails."""

from __future__ import annotations

import inspect
import sysconfig
import threading
from typing import Any

_LIBRARIES = ("site-packages", "dist-packages", sysconfig.get_paths()["stdlib"])


def _runs_users_code(thread: threading.Thread) -> bool:
    """A library's pool or monitor never ends, and is not waited for."""
    code = getattr(thread, "_target", None) or getattr(thread, "function", None) or thread.run
    try:
        file = inspect.getfile(getattr(code, "func", code))
    except TypeError:
        return False
    return not any(folder in file for folder in _LIBRARIES)


class OwnThreads:
    def __init__(self) -> None:
        self._earlier = set(threading.enumerate())
        self._failed = threading.Event()
        self._former_hook = threading.excepthook
        threading.excepthook = self._on_failure

    def _on_failure(self, arguments: Any) -> None:
        self._former_hook(arguments)
        self._failed.set()

    def wait(self) -> None:
        """Returns when one of them has failed, or all have ended."""
        for thread in filter(_runs_users_code, set(threading.enumerate()) - self._earlier):
            while thread.is_alive() and not self._failed.is_set():
                thread.join(0.1)

    def close(self) -> None:
        if threading.excepthook == self._on_failure:
            threading.excepthook = self._former_hook
