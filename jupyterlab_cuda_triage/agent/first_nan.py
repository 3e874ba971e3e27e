"""Watches every operation, so that a guard can say where a NaN or an infinity came from.

Stopping at the first one would blame masks, a gradient scaler's trial steps and values that are
dropped. So each one's origin travels with it, and only that of the guard's value is reported.
"""

from __future__ import annotations

from typing import Any, Callable

from . import first_nan_mode, first_nan_report, guards, hooks, in_force
from .first_nan_moments import Moments
from .first_nan_operations import Operation, operation_of
from .first_nan_trace import Trace
from .suspects import Suspect


def _is_supported(torch: Any) -> bool:
    """In older releases a storage does not keep its Python object, and so would lose its mark."""
    probe = torch.empty(0, device="cpu")
    return (
        hasattr(probe, "untyped_storage")
        and probe.untyped_storage() is probe.untyped_storage()
        and hasattr(torch._C._autograd, "_get_sequence_nr")
    )


class _Watch:
    def __init__(self) -> None:
        self.enabled = True
        self._has_answered = False
        self._undo: list[Callable[[], None]] = []

    def arm(self, torch: Any) -> None:
        if not self.enabled:
            return
        self._torch = torch
        self._moments = Moments(torch)
        self._trace = Trace(torch, self._moments) if _is_supported(torch) else None
        guards.listeners.append(self._explain)
        self._undo.append(lambda: guards.listeners.remove(self._explain))
        if shell := hooks.ipython():
            shell.events.register("pre_run_cell", self.end_if_answered)
            self._undo.append(lambda: shell.events.unregister("pre_run_cell", self.end_if_answered))
        if self._trace:
            self._undo += self._moments.count_steps() + first_nan_mode.enter(torch, self._run)

    def disarm(self) -> None:
        self.enabled = False
        while self._undo:
            self._undo.pop()()

    def end_if_answered(self, *_: Any) -> None:
        """Once its replay has the answer, watching would only slow the mended code down."""
        if self._has_answered and in_force.replay and in_force.replay.course["ended"]:
            disarm()

    def _carefully(self, look: Callable[..., Any], *args: Any) -> Any:
        """Nothing that goes wrong in looking, such as a lack of memory, may end the program."""
        try:
            with self._torch._C._DisableTorchDispatch():
                return look(*args)
        except Exception:
            if self._trace:
                self._trace.has_gaps = True
            return None

    def _begin(self, func: Any, args: Any, kwargs: Any) -> tuple[Operation, Any, Any] | None:
        torch, trace = self._torch, self._trace
        # Reading a value would end the capture of a CUDA graph.
        if torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
            return None
        if not trace or not isinstance(func, torch._ops.OpOverload):
            return None
        operation = operation_of(torch, func)
        self._moments.note(operation.name)
        if not operation.computes:
            return None
        arguments = operation.bind(args, kwargs)
        return operation, arguments, trace.before(operation, arguments)

    def _run(self, func: Any, args: Any, kwargs: Any) -> Any:
        __tracebackhide__ = True
        begun = self.enabled and self._carefully(self._begin, func, args, kwargs)
        # An operation's own `__call__` would only add a frame to a traceback.
        result = (func._op if type(func) is self._torch._ops.OpOverload else func)(*args, **kwargs)
        if begun and self._trace:
            self._carefully(self._trace.after, *begun, result)
        return result

    def _explain(self, suspect: Suspect, error: Exception) -> Exception | None:
        def by(trace: Trace | None) -> Any:
            return self._carefully(first_nan_report.explained, trace, self._moments, suspect, error)

        with self._torch._C.DisableTorchFunction():
            explained: Exception | None = by(self._trace) or by(None)
        self._has_answered |= explained is not None
        return explained


_watch: _Watch | None = None


def arm() -> None:
    global _watch
    disarm()
    _watch = _Watch()
    hooks.with_torch(_watch.arm)
    in_force.armed.add("first_nan")


def disarm() -> None:
    in_force.armed.discard("first_nan")
    if _watch:
        _watch.disarm()


def end_if_answered() -> None:
    if _watch:
        _watch.end_if_answered()
