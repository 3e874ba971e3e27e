"""What the browser hears during a save or a restore: progress, and nothing else."""

from __future__ import annotations

import contextlib
import gc
import sys
import threading
from typing import Any, Iterator

from . import hooks


class Progress:
    def __init__(self) -> None:
        self.name: str | None = None
        self.done = 0
        self.total: int | None = None


@contextlib.contextmanager
def _ticking(progress: Progress) -> Iterator[None]:
    shell = hooks.ipython()
    kernel, ended = getattr(shell, "kernel", None), threading.Event()
    if not kernel or not getattr(kernel, "session", None):
        yield
        return
    parent = shell.parent_header

    def tick() -> None:
        pause = 0.2
        while not ended.wait(pause):
            done, total, pause = progress.done, progress.total, 0.25
            content = {"name": progress.name, "done": min(done, total or done), "total": total}
            kernel.session.send(kernel.iopub_socket, "cuda_triage_progress", content, parent=parent)

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@contextlib.contextmanager
def _muted(stream: Any) -> Iterator[None]:
    """The stream itself stays, because a library that is imported now may keep it for its log."""
    muted = [threading.get_ident()]
    try:
        own, plain = vars(stream), stream.write
    except (TypeError, AttributeError):
        yield
        return
    former = own.get("write")

    def write(text: str) -> Any:
        return len(text) if threading.get_ident() in muted else plain(text)

    own["write"] = write
    try:
        yield
    finally:
        muted.clear()
        if own.get("write") is write:
            del own["write"]
            own.update({"write": former} if former else {})


@contextlib.contextmanager
def working() -> Iterator[Progress]:
    progress, collects = Progress(), gc.isenabled()
    # In a broken context, collecting a pinned tensor would abort the process.
    gc.disable()
    try:
        with _muted(sys.stdout), _muted(sys.stderr), _ticking(progress):
            yield progress
    finally:
        if collects:
            gc.enable()
