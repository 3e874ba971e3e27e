"""Whether this process can still use its GPUs."""

from __future__ import annotations

import sys


def is_usable() -> bool | None:
    """None where PyTorch holds nothing on a GPU, since asking would then start CUDA."""
    try:
        cuda = sys.modules["torch"].cuda
        count = cuda.device_count() if cuda.is_initialized() else 0
        # A call to any other GPU would take memory there for a new context.
        used = [index for index in range(count) if cuda.memory_reserved(index)]
    except Exception:
        # PyTorch is not imported, or its import has failed half way.
        return None
    try:
        for index in used:
            # It raises the error of a broken context. Unlike `synchronize`, it never waits.
            cuda.current_stream(index).query()
    except RuntimeError:
        return False
    return True if used else None
