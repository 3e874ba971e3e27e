"""Follows a replay's cells as they run. It carries on by itself when no page sends the next one."""

from __future__ import annotations

import contextlib
import sys
import threading
from typing import Any

from . import hooks, own_client, replay_record
from .children import Children
from .files_keeper import Keeper
from .own_threads import OwnThreads
from .replay_kept import KeptValues
from .step_outcome import RunningStep

# How long an idle kernel waits for the page to claim the next step, and then to send it.
CLAIM_SECONDS, SEND_SECONDS = 5, 60


class _Rejection:
    """Keeps a cell from running. IPython swallows whatever a listener raises."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def visit(self, _: Any) -> None:
        raise sys.modules["IPython.core.error"].InputRejected(self._reason)


class Run:
    def __init__(
        self,
        course: dict[str, Any],
        steps: list[dict[str, Any]],
        keeper: Keeper | None,
        kept: KeptValues,
        await_threads: bool,
        children: Children | None,
    ) -> None:
        self.course, self._steps, self._keeper = course, steps, keeper
        self._kept, self._children = kept, children
        self._threads = OwnThreads() if await_threads else None
        self._running: RunningStep | None = None
        # Magics such as %%capture run a cell inside the cell.
        self._depth = 0
        self._unattended = False
        # The page that has been granted a step and has not sent it yet, and that step.
        self._claim: tuple[str, int] | None = None
        self._client: own_client.OwnClient | None = None
        self._timer: threading.Timer | None = None
        self._lock = threading.RLock()
        self._listeners = {"pre_run_cell": self._before_cell, "post_run_cell": self._after_cell}
        for event, listener in self._listeners.items():
            hooks.ipython().events.register(event, listener)
        self._wait(CLAIM_SECONDS)

    @property
    def _next(self) -> int | None:
        return None if self.course["ended"] else len(self.course["steps"])

    def claim(self, index: int) -> bool:
        with self._lock:
            granted = index == self._next and not self._unattended
            if granted:
                self._claim = (own_client.running_sender(), index)
                self._wait(SEND_SECONDS)
            return granted

    def release(self) -> None:
        """A page's requests come in order, so one that asks something else will send no step."""
        if self._claim and self._claim[0] == own_client.running_sender():
            self._claim = None

    def end(self) -> None:
        with self._lock:
            self.course["ended"] = True
            self._wait(None)
        if self._threads:
            self._threads.close()
        if self._children:
            self._children.close()
        if self._keeper:
            self._keeper.put_back()
        self._kept.end(self._was_stopped())
        self._save()

    def _was_stopped(self) -> bool:
        begun = self.course["steps"]
        if not begun or begun[-1]["asBefore"]:
            return len(begun) < len(self._steps)
        return bool(begun[-1]["outcome"] == "interrupted")

    def _save(self) -> None:
        # A full disk costs only the account for a later process.
        with contextlib.suppress(OSError):
            replay_record.save(self.course)

    def _wait(self, seconds: float | None) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._timer = None
            if seconds is not None:
                self._timer = threading.Timer(seconds, self._on_timeout)
                self._timer.daemon = True
                self._timer.start()

    def _on_timeout(self) -> None:
        with self._lock:
            if threading.current_thread() is self._timer:
                self._unattended = True
                self._send_next()

    def _send_next(self) -> None:
        index = len(self.course["steps"])
        try:
            self._client = self._client or own_client.OwnClient()
            self._client.send(index, self._steps[index]["code"])
        except Exception:
            # Only ipykernel can do that. The files must come back all the same.
            self.end()

    def _before_cell(self, info: Any) -> None:
        self._depth += 1
        if self._depth > 1:
            return
        with self._lock:
            self._wait(None)
            index = self._index_of(info.raw_cell)
            if index is not None and index == self._next:
                self._begin_step(index)
            elif index is not None:
                # It has come late, and would run twice or with no files kept.
                self._reject("The replay has ended, or has run this step already.")

    def _index_of(self, code: str) -> int | None:
        """Which step the cell that begins is, or None if it is the user's own."""
        sender, index = self._claim or ("", 0)
        if self._claim and (sender, self._steps[index]["code"]) == (
            own_client.running_sender(),
            code,
        ):
            self._claim = None
            return index
        return own_client.running_index()

    def _reject(self, reason: str) -> None:
        hooks.ipython().ast_transformers.append(_Rejection(reason))

    def _begin_step(self, index: int) -> None:
        try:
            caught = self.course["steps"][-1].get("caught") if index else None
            self._running = RunningStep(self._steps[index], caught)
            self.course["steps"].append(self._running.facts)
            self._kept.step_began()
            self._save()
            if self._children:
                self._children.start()
            if self._keeper:
                self._keeper.step_began()
        except BaseException as error:
            self._reject(f"This step did not run, because your files could not be kept: {error!r}")

    def _after_cell(self, result: Any) -> None:
        # An empty cell has an end and no beginning.
        if result is not None and not result.info.raw_cell.strip():
            return
        self._depth = max(0, self._depth - 1)
        if self._depth:
            return
        transformers = hooks.ipython().ast_transformers
        transformers[:] = [each for each in transformers if not isinstance(each, _Rejection)]
        if self._running:
            self._end_step(self._running, result)
        elif self._next is not None:
            # The user ran a cell of their own, and the page's request may be waiting behind it.
            self._wait(SEND_SECONDS if self._claim else CLAIM_SECONDS)

    def _end_step(self, step: RunningStep, result: Any) -> None:
        self._running = None
        is_last = len(self.course["steps"]) == len(self._steps)
        try:
            with contextlib.suppress(KeyboardInterrupt):
                if is_last and self._threads and result and result.success:
                    self._threads.wait()
            step.end(result)
            if self._children:
                step.facts["children"] = self._children.finish()
            self._kept.step_ended(len(self.course["steps"]) - 1)
            if self._keeper:
                self._keeper.step_ended()
        except BaseException:
            self.end()
            raise
        if is_last or not step.facts["asBefore"]:
            self.end()
            return
        self._save()
        with self._lock:
            if self._unattended:
                self._send_next()
            else:
                self._wait(CLAIM_SECONDS)

    def close(self) -> None:
        """Until this is called, the listeners stay to turn away a step that comes late."""
        self.end()
        for event, listener in self._listeners.items():
            hooks.ipython().events.unregister(event, listener)
        if self._client:
            self._client.close()
