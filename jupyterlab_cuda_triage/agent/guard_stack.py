"""What the running call stack says of an operation: whose line it is, and in which layer."""

from __future__ import annotations

import sys
import threading
from types import FrameType, TracebackType
from typing import Any, Iterable, Iterator

from . import hooks
from .cause_names import Names
from .last_error import is_library
from .metadata import attributes, is_a


def _is_ours(frame: FrameType) -> bool:
    # One wrapper of the guards' runs with PyTorch's globals.
    is_wrapper = frame.f_code.co_name == "outside_the_mode"
    return is_wrapper or frame.f_globals.get("__package__") == __package__


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    """From `frame` out to the cell. A function mode only passes a call on, so it is left out."""
    while frame and frame.f_globals.get("__name__") != "IPython.core.interactiveshell":
        if not _is_ours(frame) and frame.f_code.co_name != "__torch_function__":
            yield frame
        frame = frame.f_back


def _is_users(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    is_generated = file.startswith("<") and frame.f_globals.get("__name__") != "__main__"
    return not is_generated and not is_library(file)


def users_frame(frames: Iterable[FrameType]) -> FrameType | None:
    return next(filter(_is_users, frames), None)


def modules_in(frames: Iterable[FrameType]) -> list[Any]:
    """The modules that are being called, innermost first."""
    found: dict[int, Any] = {}
    for frame in frames:
        # Reading the variables of every frame would be slow.
        if frame.f_code.co_name in ("forward", "_call_impl"):
            module = frame.f_locals.get("self")
            if is_a(module, "torch.nn.Module"):
                found.setdefault(id(module), module)
    return list(found.values())


def is_replica(value: object) -> bool:
    return bool(attributes(value).get("_is_replica"))


def users_name(value: Any, frames: Iterable[FrameType]) -> str | None:
    for frame in filter(_is_users, frames):
        for name, item in list(frame.f_locals.items()):
            if item is value and name.isidentifier() and name[0] != "_":
                return name
    return None


def _users_frames(frames: list[FrameType]) -> list[FrameType]:
    """In a thread, the main one's follow, since it has usually handed the work over."""
    main = threading.main_thread()
    waiting = (
        None if threading.current_thread() is main else sys._current_frames().get(main.ident or 0)
    )
    return list(filter(_is_users, [*frames, *callers(waiting)]))


def used_in(frames: list[FrameType]) -> dict[str, Any]:
    """The variables that the user's running code mentions. Of two with one name, the outer."""
    used: dict[str, Any] = {}
    for frame in reversed(_users_frames(frames)):
        code, known = frame.f_code, {**frame.f_globals, **frame.f_locals}
        for name in (*code.co_names, *code.co_varnames, *code.co_freevars, *code.co_cellvars):
            if name[0] != "_" and name in known and not is_replica(known[name]):
                used.setdefault(name, known[name])
    return used


def names_in(frames: list[FrameType]) -> Names:
    """An object goes by the outermost variable of the user's that leads to it."""
    shell, own, used = hooks.ipython(), _users_frames(frames), used_in(frames)
    variables = dict(shell.user_ns if shell else own[-1].f_globals if own else {})
    names, running = Names(variables, used), modules_in(frames)
    is_known = any(names.of(each) or is_replica(each) for each in running)
    if running and running[-1]._modules and not is_known:
        # A model that is in no variable goes by its class.
        return Names(variables, {**used, type(running[-1]).__name__: running[-1]})
    return names


def forget_own_frames(error: BaseException) -> None:
    """From Python 3.11 on, a bare `raise` after this leaves out the frame that raises too."""
    kept: list[TracebackType] = []
    entry = error.__traceback__
    while entry:
        kept += [] if _is_ours(entry.tb_frame) else [entry]
        entry = entry.tb_next
    for outer, inner in zip(kept, [*kept[1:], None]):
        outer.tb_next = inner
    error.__traceback__ = kept[0] if kept else None
