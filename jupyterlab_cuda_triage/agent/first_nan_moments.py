"""Where and when an operation runs: its line, its layer, its pass and its training step."""

from __future__ import annotations

import collections
import functools
import itertools
import re
import sys
import threading
import weakref
from types import FrameType
from typing import Any, Callable, NamedTuple

from . import guard_stack, hooks

FORWARD, BACKWARD, OPTIMIZER = "forward", "backward", "optimizer"
# How many of autograd's latest nodes have their forward line kept.
MAX_NODES = 50_000
# A write to a view makes this many nodes besides the one that the operation is seen with.
_EXTRA_NODES = 3


class Place(NamedTuple):
    # The user's own file, line and function.
    line: tuple[str, int, str] | None
    # Weak references to the layers that were running, the innermost first.
    layers: tuple[Any, ...]


class Moment(NamedTuple):
    phase: str
    # In the backward pass, the place of the forward call.
    place: Place
    # In the backward pass, the forward operation. In an optimiser's step, its class.
    within: str | None
    # Counted from 1. None where there is no optimiser.
    step: int | None
    order: int


def _place_in(frames: list[FrameType]) -> Place:
    frame = guard_stack.users_frame(frames)
    line = (frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name) if frame else None
    return Place(line, tuple(map(weakref.ref, guard_stack.modules_in(frames))))


def _frames() -> list[FrameType]:
    """The callers, less any other dispatch mode and its package, which only pass a call on."""
    frames = list(guard_stack.callers(sys._getframe(1)))
    modes = [at for at, frame in enumerate(frames) if frame.f_code.co_name == "__torch_dispatch__"]
    if not modes:
        return frames
    package = frames[modes[-1]].f_globals.get("__package__") or object()
    return [f for f in frames[modes[-1] + 1 :] if f.f_globals.get("__package__") != package]


def _outside_functions(frames: list[FrameType]) -> list[FrameType]:
    """The node of an `autograd.Function` belongs to the line that applies it."""
    modules = [frame.f_globals.get("__name__") for frame in frames]
    applying = "torch.autograd.function"
    return frames[modules.index(applying) :] if applying in modules else frames


def _forward_name(node: Any) -> str:
    """`LogSoftmaxBackward0` gives `log_softmax`. The user's own Function keeps its name."""
    name, built_in = re.subn(r"Backward\d+$", "", node.name().rpartition("::")[2])
    if built_in:
        return re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower()
    return re.sub("Backward$", "", name)


def _is_recomputing(frames: list[FrameType]) -> bool:
    """Checkpointing runs forward code again during the backward pass."""
    for frame in frames:
        module = frame.f_globals.get("__name__")
        if module in ("torch.utils.checkpoint", "torch.autograd"):
            return bool(module == "torch.utils.checkpoint")
    return False


class Moments:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._order = itertools.count()
        # Autograd numbers the nodes of each thread by itself, so a number can have several entries.
        self._nodes: collections.OrderedDict[int, dict[int, tuple[int, str, Place]]] = (
            collections.OrderedDict()
        )
        self._lock = threading.Lock()
        self._thread = threading.local()
        self._steps: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._step: int | None = None

    def count_steps(self) -> list[Callable[[], None]]:
        """Returns what ends the counting."""
        base = self._torch.optim.Optimizer
        plain = base.__init__

        def begin(optimizer: Any, *args: Any, **kwargs: Any) -> None:
            # The steps that trained an earlier model do not count.
            self._step = 1
            plain(optimizer, *args, **kwargs)

        def stepped(optimizer: Any, *_: Any) -> None:
            # A subclass's step may call its base's, which is one step.
            if not any(other is optimizer for other in self._optimizers_in(_frames())):
                self._steps[optimizer] = self._steps.get(optimizer, 0) + 1
                self._step = self._steps[optimizer] + 1

        hook = sys.modules[base.__module__].register_optimizer_step_post_hook(stepped)
        return [hook.remove, hooks.replace(base, "__init__", functools.wraps(plain)(begin))]

    def _optimizers_in(self, frames: list[FrameType]) -> list[Any]:
        owners = (frame.f_locals.get("self") for frame in frames if frame.f_code.co_name == "step")
        return [owner for owner in owners if issubclass(type(owner), self._torch.optim.Optimizer)]

    def note(self, operation: str) -> None:
        """Autograd makes an operation's node just before the operation runs."""
        number = self._torch._C._autograd._get_sequence_nr() - 1
        if number == getattr(self._thread, "number", -1):
            return
        self._thread.number = number
        frames = _frames() if self._torch.is_grad_enabled() else _outside_functions(_frames())
        entry = (next(self._order), operation, _place_in(frames))
        with self._lock:
            self._nodes.setdefault(number, {})[threading.get_ident()] = entry
            self._nodes.move_to_end(number)
            if len(self._nodes) > MAX_NODES:
                self._nodes.popitem(last=False)

    def _forward_place(self, node: Any) -> Place:
        """The backward pass may run in a thread of autograd's, which has no frame of the user's."""
        name, own = _forward_name(node), node._sequence_nr()
        with self._lock:
            for number in range(own, own - _EXTRA_NODES - 1, -1):
                if entries := self._nodes.get(number):
                    return max(entries.values(), key=lambda e: (e[1] == name, e[0]))[2]
        return Place(None, ())

    def is_in_backward(self) -> bool:
        return self._torch._C._current_autograd_node() is not None and not (
            self._torch.is_grad_enabled() and _is_recomputing(_frames())
        )

    def now(self) -> Moment:
        order = next(self._order)
        if self.is_in_backward():
            node = self._torch._C._current_autograd_node()
            place = self._forward_place(node)
            return Moment(BACKWARD, place, _forward_name(node), self._step, order)
        frames = _frames()
        place = _place_in(frames)
        # A step may run the forward pass as its closure, which it does with gradients on.
        stepping = [] if self._torch.is_grad_enabled() else self._optimizers_in(frames)
        if stepping and not place.layers:
            step = self._steps.get(stepping[0], 0) + 1
            return Moment(OPTIMIZER, place, type(stepping[0]).__name__, step, order)
        return Moment(FORWARD, place, None, self._step, order)
