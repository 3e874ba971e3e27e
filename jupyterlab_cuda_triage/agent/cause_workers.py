"""Shares out the reading of a slow dataset among several processes, as a loader does."""

from __future__ import annotations

import os
import pickle
import threading
from typing import Any, Callable, Iterator, NoReturn, Sequence

from . import cause_isolation, cause_writes


def _end_with(pipe: int) -> NoReturn:
    os.read(pipe, 1)
    os._exit(0)


def _work(work: Callable[[Any], Any], tasks: Sequence[Any], results: int, alive: int) -> NoReturn:
    try:
        # A row may hang, so the end of the search must not wait for the next write to be noticed.
        threading.Thread(target=_end_with, args=(alive,), daemon=True).start()
        with open(results, "wb") as pipe:
            for task in tasks:
                pickle.dump(work(task), pipe)
                pipe.flush()
    finally:
        os._exit(0)


def shared_out(work: Callable[[Any], Any], tasks: Sequence[Any], count: int) -> Iterator[Any]:
    """The result of each task, in order. It is None for those of a worker that has died."""
    alive, keeping_alive = os.pipe()
    pipes = []
    for number in range(count):
        reading, writing = os.pipe()
        with cause_writes.reading_rows():
            pid = os.fork()
        if not pid:
            os.close(keeping_alive)
            cause_isolation.reopen_files()
            _work(work, tasks[number::count], writing, alive)
        os.close(writing)
        pipes.append(open(reading, "rb"))  # noqa: SIM115
    try:
        for at in range(len(tasks)):
            pipe = pipes[at % count]
            yield pickle.load(pipe) if pipe.peek(1) else None
    finally:
        os.close(keeping_alive)
