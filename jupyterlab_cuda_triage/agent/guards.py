"""Stops a bad index, label or probability before PyTorch hands it to the GPU."""

from __future__ import annotations

import contextlib
import functools
import sys
import types
from typing import Any, Callable, Iterator

from . import (
    eager,
    guard_batches,
    guard_checks,
    guard_error,
    guard_warnings,
    hooks,
    in_force,
    index_checks,
)
from .guard_stack import forget_own_frames
from .shadow_tensors import each_tensor
from .suspects import Suspect

# Any function mode turns their fast path off, which changes masked results.
_FAST_PATHS = ("TransformerEncoder", "TransformerEncoderLayer", "MultiheadAttention")

# Each may give an exception that says more, to be raised in the guard's place.
listeners: list[Callable[[Suspect, Exception], Exception | None]] = []


def _refuse(torch: Any, suspect: Suspect, func: Any, args: Any, kwargs: Any) -> Any:
    """On the CPU a bad value breaks nothing, so PyTorch decides whether and what to raise."""
    __tracebackhide__ = True
    own = None
    with torch._C.DisableTorchFunction():
        on_cpu = all(each.is_cpu for each in each_tensor(torch, [args, list(kwargs.values())]))
    if on_cpu and suspect.is_checked_by_cpu:
        try:
            return func(*args, **kwargs)
        except Exception as error:
            own = error
    objection = guard_error.error_for(func.__name__, suspect, own, on_cpu)
    raise next(filter(None, (each(suspect, objection) for each in listeners)), objection)


class _Guards:
    def __init__(self) -> None:
        self.enabled = True
        self._undo: list[Callable[[], None]] = []

    def arm(self, torch: Any) -> None:
        # PyTorch 1 has no stack of function modes.
        if not self.enabled or not hasattr(torch._C, "_len_torch_function_stack"):
            return
        checks = guard_checks.by_function(torch)
        compiler = getattr(torch, "compiler", None)
        is_compiling = getattr(compiler, "is_compiling", None) or torch._utils.is_compiling
        subscript, is_plain = index_checks.subscript, index_checks.is_plain_subscript

        class GuardMode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
            def __torch_function__(
                self, func: Any, _: Any, args: Any = (), kwargs: Any = None
            ) -> Any:
                __tracebackhide__ = True
                kwargs = kwargs or {}
                if is_compiling():
                    return func(*args, **kwargs)
                try:
                    check = checks.get(func)
                    if check is subscript and is_plain(args[1]):
                        check = None
                    elif check is subscript and args[0].is_cpu:
                        # Datasets do this for every row, so it is checked only once it has failed.
                        with contextlib.suppress(IndexError):
                            return func(*args, **kwargs)
                    if check:
                        suspect = guard_checks.first_failed(torch, check, args, kwargs)
                        if suspect:
                            return _refuse(torch, suspect, func, args, kwargs)
                    return func(*args, **kwargs)
                except Exception as error:
                    forget_own_frames(error)
                    raise

        mode = GuardMode()

        def leave() -> None:
            hooks.set_mode_stack(torch, [m for m in hooks.mode_stack(torch) if m is not mode])

        @contextlib.contextmanager
        def in_thread() -> Iterator[None]:
            hooks.enter_beneath(torch, mode)
            try:
                yield
            finally:
                leave()

        hooks.enter_beneath(torch, mode)
        self._undo += [checks.clear, leave, hooks.in_new_threads(in_thread)]
        self._undo += [*guard_batches.follow(torch), guard_warnings.keep_their_lines(globals())]
        for name in _FAST_PATHS:
            self._spare_fast_path(torch, getattr(torch.nn, name), leave, is_compiling)

    def _spare_fast_path(
        self, torch: Any, module: Any, leave: Callable[[], None], is_compiling: Callable[[], bool]
    ) -> None:
        forward, get_stack, set_stack = module.forward, hooks.mode_stack, hooks.set_mode_stack
        forget = forget_own_frames

        def outside_the_mode(self: Any, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            if is_compiling():
                return forward(self, *args, **kwargs)
            stack = None if self.training else get_stack(torch)
            try:
                if stack:
                    leave()
                return forward(self, *args, **kwargs)
            except Exception as error:
                forget(error)
                raise
            finally:
                if stack:
                    set_stack(torch, stack)

        # TorchScript reads the wrapped source, and resolves its names in the wrapper's globals.
        wrapper = types.FunctionType(
            outside_the_mode.__code__, forward.__globals__, closure=outside_the_mode.__closure__
        )
        self._undo.append(
            hooks.replace(module, "forward", functools.update_wrapper(wrapper, forward))
        )

    def disarm(self) -> None:
        self.enabled = False
        while self._undo:
            self._undo.pop()()


_guards: _Guards | None = None


def arm() -> None:
    global _guards
    if not (_guards and _guards.enabled):
        _guards = _Guards()
        hooks.with_torch(_guards.arm)
    in_force.armed.add("guards")


def disarm() -> None:
    """Also ends what a replay has armed for the guards' sake."""
    if "first_nan" in in_force.armed:
        sys.modules[f"{__package__}.first_nan"].disarm()
    # The CPU run cannot compile.
    if "cpu_run" not in in_force.armed:
        eager.disarm()
    in_force.armed.discard("guards")
    if _guards:
        _guards.disarm()
