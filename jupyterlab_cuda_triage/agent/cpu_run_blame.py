"""Tells a bad value of the user's from an error that the CPU run has made itself."""

from __future__ import annotations

import linecache
import re
import sys
import traceback
from types import FrameType, TracebackType
from typing import Any

from . import guard_checks, index_checks, last_error

_GPU_ONLY = re.compile(
    r"(?:torch\.cuda|triton|flash_attn\w*|cupy\w*|pycuda|numba\.cuda|pynvml|transformer_engine)\b"
)
# These have some code for the CPU too.
_MOSTLY_GPU = re.compile(r"(?:bitsandbytes|xformers|apex|deepspeed|unsloth\w*|vllm)\b")
# The dispatcher's own words for an operation, or a type, that has no kernel for the CPU.
_NO_KERNEL = re.compile(
    r"with arguments from the '\w*CPU' backend|not implemented for '(?:Half|BFloat16|Float8)"
)
_ABOUT_DEVICES = re.compile(
    r"cuda|gpu|cpu|nvidia|nccl|cudnn|cublas|triton|accelerator|device|pinned", re.IGNORECASE
)
_ASKS_FOR_A_GPU = re.compile(r"cuda|gpu|accelerator|\.device\b|is_pinned", re.IGNORECASE)
_ABOUT_A_VALUE = re.compile(
    r"out of range in self|out of bounds|target out of range|tried to access index|expected idx"
    r"|invalid (?:max index|poisson rate)|between 0 and 1|probability tensor|class values must",
    re.IGNORECASE,
)
# The attribute that marks an error as being about one.
_BAD_VALUE = "cuda_triage_bad_value"
# The first bad value since `take_noted`, described as an error.
_noted: list[dict[str, Any]] = []


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _had_bad_value(error: BaseException) -> bool:
    if _BAD_VALUE in vars(error):
        return True
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    # TorchScript and a loader's worker leave only text.
    in_torch = any(_module(frame).startswith("torch.") for frame in frames[-1:])
    text = str(error).strip()
    last_line = text.rpartition("\n")[2]
    return (in_torch or "TorchScript" in text) and bool(_ABOUT_A_VALUE.search(last_line))


def _is_silent_on_a_gpu(error: Exception, func: Any, args: Any, kwargs: Any) -> bool:
    if last_error.GUARD_RESULT in vars(error):
        return True
    torch = sys.modules["torch"]
    check = guard_checks.by_function(torch).get(func)
    # A plain number is checked at the call on a GPU too, and code may rely on that error.
    if check is index_checks.subscript and index_checks.is_plain_subscript(args[1]):
        return False
    if check:
        return bool(guard_checks.first_failed(torch, check, args, kwargs))
    return bool(_ABOUT_A_VALUE.search(str(error)))


def note(error: Exception, caller: FrameType, func: Any, args: Any, kwargs: Any) -> None:
    """Keeps an operation's error if it is about a bad value, since the cell may catch it."""
    if not _is_silent_on_a_gpu(error, func, args, kwargs):
        return
    setattr(error, _BAD_VALUE, True)
    if _noted:
        return
    # Its own traceback will end wherever it is caught, which may be in a library.
    own, whole = error.__traceback__, None
    for frame, line in traceback.walk_stack(caller):
        if _module(frame) == "IPython.core.interactiveshell":
            break
        whole = TracebackType(whole, frame, frame.f_lasti, line)
    _noted.append(last_error.describe(error.with_traceback(whole)))
    error.with_traceback(own)


def take_noted() -> dict[str, Any] | None:
    first = _noted[0] if _noted else None
    _noted.clear()
    return first


def _asked_for_a_gpu(frame: FrameType, line: int) -> bool:
    """Whether the error is an `assert` about the device, or a `raise` right under such a test."""
    before, own = (linecache.getline(frame.f_code.co_filename, at) for at in (line - 1, line))
    asserted = re.search(r"(?:^|[;:])\s*assert\b(.*)", own)
    test = asserted[1] if asserted else before if own.split()[:1] == ["raise"] else ""
    return bool(_ASKS_FOR_A_GPU.search(test))


def doubt(error: BaseException) -> str | None:
    """None for a bad value. Otherwise, how sure it is that the error is the CPU run's own.

    Only a bad value is silent on the GPU. Any other error would have been raised there too, so it
    is never the fault that is being looked for.
    """
    # A library may have put its own words around the error.
    if _had_bad_value(error) or (error.__cause__ and _had_bad_value(error.__cause__)):
        return None
    stack = list(traceback.walk_tb(error.__traceback__))
    modules = [_module(frame) for frame, _ in stack]
    refused = type(error).__name__ == "CpuRunLimitError"
    if refused or any(map(_GPU_ONLY.match, modules)) or _NO_KERNEL.search(str(error)):
        return "certainly"
    signs = (
        _ABOUT_DEVICES.search(str(error)),
        stack and _asked_for_a_gpu(*stack[-1]),
        any(map(_MOSTLY_GPU.match, modules)),
    )
    return "probably" if any(signs) else "possibly"
