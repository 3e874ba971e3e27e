"""The magic that runs Find the cause."""

from __future__ import annotations

import contextlib
import signal
import threading
from typing import Any, Iterator

from IPython.core.error import UsageError

from . import answer_text, shared_agent
from .failures import Failure, Failures, explain, last_error


@contextlib.contextmanager
def _interrupts() -> Iterator[list[int]]:
    """Collects them, since an exception in the middle of the fork would leave the copy running."""
    received: list[int] = []
    with contextlib.ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            former = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
            undo.callback(signal.signal, signal.SIGINT, former)
        yield received


def _search(failure: Failure | None, cells: list[str]) -> dict[str, Any]:
    cause = shared_agent.module("cause")
    asked = failure and {"count": failure.count, "error": failure.error, "cause": failure.cause}
    with _interrupts() as interrupts:
        search: dict[str, Any] = cause.begin(asked, cells)
        while search["state"] == "running" and not interrupts:
            search = cause.poll()
        return dict(cause.stop()) if search["state"] == "running" else search


def _cells_so_far(failures: Failures) -> list[str]:
    """In the order of their last runs. One that a guard has stopped may be mended by now."""
    ran = shared_agent.module("past_cells").sources(failures.shell)
    latest_first = [text for count, text in reversed(ran.items()) if count not in failures.stopped]
    return list(dict.fromkeys(latest_first))[::-1]


def _explanation(failures: Failures) -> dict[str, Any] | None:
    """An answer that needs no search. A device mismatch has one, although it is no CUDA error."""
    failure, error = failures.current, last_error()
    if failures.is_broken:
        return None
    latest = explain(error) if error and failures.has_other_error else None
    return latest or (failure.explanation if failure else None)


def run(failures: Failures, line: str, cell: str | None) -> None:
    """Find the row of your data that a layer or a loss cannot take.

    %find_cause
        Explains the CUDA error or the guard's exception. If there has been none, it checks the
        data against the code that has run so far.

    %%find_cause
        Checks the data against the code in this cell, such as a training loop, before you run it.

    The work is done on the CPU, in a copy of this process. An interrupt stops it.
    """
    if line.partition("#")[0].strip():
        raise UsageError(
            "%find_cause takes no arguments. To check code, put it under %%find_cause."
        )
    failures.notice_unseen_fault()
    failure = failures.current if cell is None else None
    if cell is None and (explanation := _explanation(failures)):
        print(answer_text.of_explanation(explanation))
        return
    if failure:
        place = f" in cell {failure.count}" if failure.count else ""
        print(f"Looking for the cause of the error{place}. Interrupt to stop.", flush=True)
    else:
        print("Checking the data before a run. Interrupt to stop.", flush=True)
    cells = _cells_so_far(failures) if cell is None else [cell]
    print(f"\n{answer_text.of_search(_search(failure, cells))}")
