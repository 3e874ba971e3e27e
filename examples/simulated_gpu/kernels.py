"""Sends every operation through the simulator, in every thread."""

from __future__ import annotations

import contextlib
import functools
import sys
import threading
from typing import Any, Iterator

import torch
from torch.utils._python_dispatch import (
    TorchDispatchMode,
    _get_current_dispatch_mode_stack,
    _pop_mode,
    _push_mode,
)

from . import operations
from .patching import frameless

_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
_libraries: list[Any] = []
_thread = threading.local()


@contextlib.contextmanager
def bypassed() -> Iterator[None]:
    """For what the simulator does by itself. Other dispatch modes still see it, as on a GPU."""
    former, _thread.bypassed = getattr(_thread, "bypassed", False), True
    try:
        yield
    finally:
        _thread.bypassed = former


@functools.lru_cache(maxsize=None)
def _is_composite(func: Any) -> bool:
    name, has_kernel = func.name(), torch._C._dispatch_has_kernel_for_dispatch_key
    return bool(
        torch._C._dispatch_has_kernel(name)
        and has_kernel(name, _COMPOSITE)
        and not has_kernel(name, torch._C.DispatchKey.CPU)
    )


class _Kernels(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        # Otherwise the first operation imports the compiler, which takes seconds.
        return False

    @frameless
    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        with torch._C.DisableTorchFunction():
            if getattr(_thread, "bypassed", False):
                return func(*args, **kwargs)
            if _is_composite(func):
                # In inference mode these arrive whole, and a GPU runs only their parts.
                _push_mode(self)
                try:
                    return func._op_dk(_COMPOSITE, *args, **kwargs)
                finally:
                    _pop_mode()
            backward_pass = torch._C._current_graph_task_id()
            caller = sys._getframe(2)
            call = backward_pass if backward_pass >= 0 else (caller.f_code, caller.f_lasti)
            return operations.run(func, args, kwargs, call)


def _keep_one_hot_whole() -> None:
    """Its parts check the classes on the host, which they skip only for a real CUDA tensor."""
    one_hot = torch.ops.aten.one_hot.default
    library = torch.library.Library("aten", "IMPL")
    library.impl("one_hot", functools.partial(one_hot._op_dk, _COMPOSITE), "CPU")
    # The kernel lasts as long as its library.
    _libraries.append(library)


def enter_this_thread() -> None:
    if not any(isinstance(mode, _Kernels) for mode in _get_current_dispatch_mode_stack()):
        _Kernels().__enter__()  # type: ignore[no-untyped-call]


def install() -> None:
    _keep_one_hot_whole()
    thread_class: Any = threading.Thread
    bootstrap = thread_class._bootstrap_inner

    # A mode belongs to one thread. Subclasses override `run`, so this wraps its caller.
    def bootstrap_in_the_mode(thread: threading.Thread) -> None:
        _push_mode(_Kernels())  # type: ignore[no-untyped-call]
        try:
            bootstrap(thread)
        finally:
            _pop_mode()

    thread_class._bootstrap_inner = bootstrap_in_the_mode
