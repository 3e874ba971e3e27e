"""Tells CUDA's errors and the guards' from all others."""

from __future__ import annotations

import re

_GUARD = re.compile(r"CUDA Triage guard \(([\w-]+)\)")
_FAULT = re.compile(
    r"device-side assert|error_?assert|illegal.?(?:memory access|instruction|address)"
    r"|misaligned.?address|launch.?fail|uncorrectable|status_execution_failed",
    re.IGNORECASE,
)
_CUDA = re.compile(
    r"\b(?:CUDA(?: driver| runtime)?|cuda runtime|cuDNN|cuFFT|cusolver|NCCL) error|Error \[CUDA\]"
    r"|CUDA out of memory|\bCU[A-Z]+_STATUS_|\bCUDA_ERROR_|\bcudaError[A-Z]|device-side assert"
)


def text_of(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:
        return type(error).__name__


def guard_cause(error: BaseException) -> str | None:
    found = _GUARD.search(text_of(error))
    return found[1] if found else None


def is_cuda_error(error: BaseException) -> bool:
    # A `KeyError` or a `NameError` only quotes such words.
    is_quoting = type(error).__module__ == "builtins" and not isinstance(error, RuntimeError)
    return not is_quoting and bool(_CUDA.search(text_of(error)))


def names_a_fault(text: str) -> bool:
    """Whether these are the words of an error that breaks CUDA. It is only a guess."""
    return bool(_FAULT.search(text))
