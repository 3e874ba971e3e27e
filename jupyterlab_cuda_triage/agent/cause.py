"""Find the cause: starts a search in a forked copy of the kernel, and relays how far it has come.

The copy has all the kernel's data and no GPU. Whatever the user's code changes there is thrown
away, and a row that hangs or crashes costs only the copy.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
import threading
import warnings
from typing import Any, Callable, NoReturn

from . import cause_isolation, cause_search, in_force

# The kernel runs no cell while it waits for news.
_WAIT_SECONDS = 0.1
_STOPS = (signal.SIGINT, signal.SIGTERM)


def _work_in_copy(work: Callable[[Callable[[Any], None]], None], pipe: int) -> NoReturn:
    try:
        cause_isolation.detach(keep=pipe)
        with open(pipe, "w", encoding="ascii") as news:
            work(lambda state: print(json.dumps(state), file=news, flush=True))
    finally:
        # An ordinary exit would free pinned memory, and run the kernel's own clean-up.
        os._exit(0)


class _Search:
    def __init__(self, work: Callable[[Callable[[Any], None]], None]) -> None:
        self.latest: dict[str, Any] = {
            "state": "running",
            "culprits": [],
            "checked": [],
            "gaps": [],
        }
        self.ended = threading.Event()
        reading, writing = os.pipe()
        with warnings.catch_warnings(), contextlib.ExitStack() as closing:
            closing.callback(os.close, writing)
            # Python warns about any fork beside threads. A loader's workers are made the same way.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._pid = os.fork()
            if not self._pid:
                _work_in_copy(work, writing)
        self._was_stopped = False
        threading.Thread(target=self._listen, args=(reading,), daemon=True).start()

    def _listen(self, pipe: int) -> None:
        with open(pipe, encoding="ascii") as news:
            for line in news:
                if line.endswith("\n"):
                    self.latest = json.loads(line)
        status = 0
        with contextlib.suppress(ChildProcessError):
            status = os.waitpid(self._pid, 0)[1]
        if self.latest["state"] == "running":
            self.latest = {**self.latest, "state": "stopped", "gaps": self._gaps_after(status)}
        self.ended.set()

    def _gaps_after(self, status: int) -> list[str]:
        gaps: list[str] = self.latest["gaps"]
        if self._was_stopped or os.WTERMSIG(status) in _STOPS:
            return gaps
        how = f" of {signal.Signals(os.WTERMSIG(status)).name}" if os.WIFSIGNALED(status) else ""
        return [*gaps, f"The process that was reading the data died{how}. The kernel is unharmed."]

    def stop(self) -> None:
        if not self.ended.is_set():
            self._was_stopped = True
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
            self.ended.wait(5)


def _nothing_checked(reason: str) -> dict[str, Any]:
    return {"state": "done", "culprits": [], "checked": [], "gaps": [reason]}


def begin(failure: dict[str, Any] | None, cells: list[str]) -> dict[str, Any]:
    """With no failure, the code to check is that of the notebook's `cells`, run or not."""
    stop()
    torch = sys.modules.get("torch")
    if sys.platform != "linux":
        return _nothing_checked("This needs a kernel on Linux or in WSL.")
    if not torch:
        return _nothing_checked("This kernel has not imported PyTorch.")
    if not hasattr(torch._C, "_len_torch_function_stack"):
        return _nothing_checked("This needs PyTorch 2.")
    in_force.search = _Search(lambda publish: cause_search.run(failure, cells, publish))
    return poll()


def poll() -> dict[str, Any]:
    if not in_force.search:
        return {**_nothing_checked("No search is under way."), "state": "stopped"}
    in_force.search.ended.wait(_WAIT_SECONDS)
    return dict(in_force.search.latest)


def stop() -> dict[str, Any]:
    if in_force.search:
        in_force.search.stop()
    return poll()
