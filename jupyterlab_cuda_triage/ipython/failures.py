"""Follows how cells end: keeps the failure to explain, and says whether it needs a restart."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

from ..agent.last_error import links
from . import errors, gpu_state, shared_agent

_FIRST = "Before you restart, %find_cause can look for the bad value in your data."
_BROKEN = f"A restart is needed: the GPU refuses even a harmless call from this process. {_FIRST}"
_USABLE = "No restart is needed: the GPU still answers. %find_cause looks for the cause."
_UNKNOWN = "Whether a restart is needed is unknown: PyTorch holds nothing on a GPU to test."
_PROBABLY = f"{_UNKNOWN} An error of this kind usually needs one. {_FIRST}"
_UNSURE = f"{_UNKNOWN} %find_cause looks for the cause."


@dataclass
class Failure:
    """It holds no exception, whose frames would keep GPU memory from being freed."""

    # The cell's execution count, the first line of its error, and what a guard says was bad.
    count: int | None
    error: str
    cause: str | None = None
    # Later errors are only its echoes.
    has_broken_cuda: bool = False
    # What tells that the cell is run again: its source, and its id if the front end sends one.
    source: str | None = None
    cell_id: str | None = None
    # Why memory ran out. It is read at once, while the frames are there.
    explanation: dict[str, Any] | None = None


def last_error() -> BaseException | None:
    error = getattr(sys, "last_value", None)
    return error if isinstance(error, BaseException) else None


def explain(error: BaseException) -> dict[str, Any] | None:
    """For a device mismatch or a lack of memory, the error's own frames hold the answer."""
    found: dict[str, Any] | None = shared_agent.module("explanations").explain_or_give_up(
        links(error)
    )
    return found


class Failures:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.current: Failure | None = None
        # The counts of the cells that a guard has stopped.
        self.stopped: set[int | None] = set()
        # Whether the latest cell ended in an error that is neither CUDA's nor a guard's.
        self.has_other_error = False
        self._last_notice = ""
        self._last_error_id = 0
        self._depth = 0
        self._listeners = {"pre_run_cell": self._before_cell, "post_run_cell": self._after_cell}

    def watch(self) -> None:
        self.stop_watching()
        for event, listener in self._listeners.items():
            self.shell.events.register(event, listener)
        self._last_error_id, self._depth = id(last_error()), 0
        self._catch_up()

    def stop_watching(self) -> None:
        for event, listener in self._listeners.items():
            if listener in self.shell.events.callbacks[event]:
                self.shell.events.unregister(event, listener)

    def _catch_up(self) -> None:
        """People load the extension because something has just failed."""
        error = last_error()
        if not self.is_broken and error and any(map(errors.is_cuda_error, links(error))):
            self._note(error, self._first_failed_cell(error))
        self.notice_unseen_fault()

    @property
    def is_broken(self) -> bool:
        return bool(self.current and self.current.has_broken_cuda)

    def notice_unseen_fault(self) -> None:
        """Its error may have been caught, or replaced before the extension was loaded."""
        if not self.is_broken and gpu_state.is_usable() is False:
            self.current = Failure(self._first_failed_cell(None), "", has_broken_cuda=True)
            self._say(_BROKEN)

    def _first_failed_cell(self, last: BaseException | None) -> int | None:
        """The last error may be an echo, but before IPython 9 it is the only one that is kept."""
        for cell in shared_agent.module("past_cells").read()["cells"]:
            for text in (each["evalue"] for each in cell["outputs"] if "evalue" in each):
                if errors.names_a_fault(text) or (last and text == str(last)):
                    return int(cell["count"])
        return None

    def _before_cell(self, _info: Any) -> None:
        self._depth += 1

    def _after_cell(self, result: Any) -> None:
        self._depth = max(self._depth - 1, 0)
        # %%capture runs a cell inside the cell, and would hide the notice. A cancelled cell has
        # no result.
        if self._depth or result is None:
            return
        self.has_other_error = False
        # %run and %%capture show an error, and then report success.
        shown = last_error() if id(last_error()) != self._last_error_id else None
        self._last_error_id = id(last_error())
        source, cell_id = result.info.raw_cell, getattr(result.info, "cell_id", None)
        known = self.current
        if error := result.error_in_exec or shown:
            self._note(error, result.execution_count, source, cell_id)
        elif known and not known.has_broken_cuda:
            is_mended = source == known.source or (cell_id and cell_id == known.cell_id)
            self.current = None if is_mended else known

    def _note(
        self,
        error: BaseException,
        count: int | None,
        source: str | None = None,
        cell_id: str | None = None,
    ) -> None:
        chain = links(error)
        cause = next(filter(None, map(errors.guard_cause, chain)), None)
        from_cuda = [link for link in chain if errors.is_cuda_error(link)]
        if not cause and not from_cuda:
            self.has_other_error = True
            return
        usable = gpu_state.is_usable()
        seems_a_fault = any(errors.names_a_fault(errors.text_of(link)) for link in from_cuda)
        is_fault = seems_a_fault if usable is None else not usable
        if from_cuda:
            notices = {True: _USABLE, False: _BROKEN, None: _PROBABLY if is_fault else _UNSURE}
            self._say(notices[usable])
        else:
            self.stopped.add(count)
        if self.is_broken and not usable:
            return
        first_line = errors.text_of(error).partition("\n")[0]
        self.current = Failure(count, first_line, cause, is_fault, source, cell_id)
        if is_fault:
            # The search reads its frames, which the user's next error would drop.
            shared_agent.module("in_force").faults.append(error)
        elif from_cuda:
            self.current.explanation = explain(error)

    def _say(self, notice: str) -> None:
        if notice != self._last_notice:
            self._last_notice = notice
            print(f"CUDA Triage: {notice}")
