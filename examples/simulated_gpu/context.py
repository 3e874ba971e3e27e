"""The CUDA context: when it starts, and how a failed assertion breaks it."""

from __future__ import annotations

import os
from dataclasses import dataclass

import torch

_DOCS = "https://docs.nvidia.com/cuda/cuda-runtime-api/group__CUDART__TYPES.html"
_ASYNC_HINT = (
    "CUDA kernel errors might be asynchronously reported at some other API call, "
    "so the stacktrace below might be incorrect.\n"
    "For debugging consider passing CUDA_LAUNCH_BLOCKING=1\n"
)


@dataclass
class _State:
    count: int = 1
    started: bool = False
    blocking: bool = False
    # This process is a fork of one that had started CUDA.
    forked: bool = False
    # The line of an assertion that has failed on the device, unknown to the host so far.
    pending: str | None = None
    broken: bool = False


state = _State()


def _error(code: int, text: str) -> Exception:
    error = torch.AcceleratorError(f"CUDA error: {text}")
    vars(error)["error_code"] = code
    return error


def _search_hint(name: str) -> str:
    return f"Search for `{name}' in {_DOCS} for more information.\n"


def is_hidden() -> bool:
    """An empty list does not hide it, because that is how the tests hide real GPUs."""
    return not state.started and os.environ.get("CUDA_VISIBLE_DEVICES", "").startswith("-")


def start() -> None:
    if state.forked:
        raise RuntimeError(
            "Cannot re-initialize CUDA in forked subprocess. To use CUDA with multiprocessing, "
            "you must use the 'spawn' start method"
        )
    if is_hidden():
        raise RuntimeError("No CUDA GPUs are available")
    if not state.started:
        state.blocking = os.environ.get("CUDA_LAUNCH_BLOCKING") == "1"
        state.started = torch.cuda._initialized = True


def select(index: int | None) -> None:
    start()
    if index is not None and index >= state.count:
        hint = "GPU device may be out of range, do you have enough GPUs?\n"
        raise _error(101, f"invalid device ordinal\n{hint}")


def check() -> None:
    """What any call to the driver does. It does not wait for the device."""
    if state.forked:
        raise _error(3, f"initialization error\n{_search_hint('cudaErrorInitializationError')}")
    if state.broken:
        hints = _search_hint("cudaErrorAssert") + ("" if state.blocking else _ASYNC_HINT)
        raise _error(710, f"device-side assert triggered\n{hints}")


def synchronize() -> None:
    if state.pending and not state.broken and not state.forked:
        state.broken = True
        os.write(2, state.pending.encode())
    check()


def fail(kernel: str, condition: str) -> None:
    """An assertion fails on the device. Only in blocking mode does the host learn of it now."""
    where = f"simulated_gpu/{kernel}: block: [0,0,0], thread: [0,0,0]"
    state.pending = state.pending or f"{where} Assertion `{condition}` failed.\n"
    if state.blocking:
        synchronize()


def install() -> None:
    def note_fork() -> None:
        state.forked = state.started

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=note_fork)
