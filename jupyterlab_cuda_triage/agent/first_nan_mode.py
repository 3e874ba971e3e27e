"""The dispatch mode that sees every operation, those of the backward pass included."""

from __future__ import annotations

import contextlib
import functools
from typing import Any, Callable, Iterator

from . import hooks
from .guard_stack import forget_own_frames

Run = Callable[[Any, Any, Any], Any]


def _mode(torch: Any, run: Run) -> Any:
    frames = torch._C._dynamo.eval_frame
    can_mark_code = hasattr(frames, "_FrameExecStrategy")

    class FirstNanMode(torch.utils._python_dispatch.TorchDispatchMode):  # type: ignore[misc]
        supports_higher_order_operators = True

        @classmethod
        def ignore_compile_internals(cls) -> bool:
            # Otherwise the compiler refuses to run, and `cond` and flex attention need it.
            return True

        @classmethod
        def _should_skip_dynamo(cls) -> bool:
            # If this is true, PyTorch imports the compiler and adds frames to tracebacks.
            # Where it is possible, the code is marked as not to be compiled instead.
            return not can_mark_code

        def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            __tracebackhide__ = True
            try:
                with torch._C.DisableTorchFunction():
                    return run(func, args, kwargs or {})
            except Exception as error:
                forget_own_frames(error)
                raise

    if can_mark_code:
        skip = frames._FrameAction.SKIP
        code = FirstNanMode.__torch_dispatch__.__code__
        frames.set_code_exec_strategy(code, frames._FrameExecStrategy(skip, skip))
    return FirstNanMode()


def enter(torch: Any, run: Run) -> list[Callable[[], None]]:
    """Hands each operation to `run`, in this thread and in new ones. Returns what ends that.

    Autograd's own threads need nothing: they take the modes of the thread that calls `backward()`.
    """
    mode, stack = _mode(torch, run), torch.utils._python_dispatch

    def be_in(inside: bool) -> bool:
        """Enters or leaves the mode, and returns whether this thread was in it.

        It goes to the bottom of the stack, since another mode's `with` block pops the top one.
        """
        modes = [stack._pop_mode() for _ in range(torch._C._len_torch_dispatch_stack())]
        others = [other for other in reversed(modes) if other is not mode]
        for each in [mode, *others] if inside else others:
            stack._push_mode(each)
        return len(others) < len(modes)

    @contextlib.contextmanager
    def for_a_while(inside: bool) -> Iterator[None]:
        was_inside = be_in(inside)
        try:
            yield
        finally:
            be_in(was_inside)

    def leave() -> None:
        be_in(False)

    be_in(True)
    return [
        leave,
        hooks.in_new_threads(functools.partial(for_a_while, True)),
        # TorchScript's tracer fails under any dispatch mode.
        hooks.replace(torch.jit, "trace", for_a_while(False)(torch.jit.trace)),
    ]
