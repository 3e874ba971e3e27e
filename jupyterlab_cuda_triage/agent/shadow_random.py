"""Sets and reads the random states that a pass depends on."""

from __future__ import annotations

import sys
from typing import Any


def seed(number: int = 0) -> None:
    """So that two passes differ only in their data. `torch.manual_seed` would reach the GPU."""
    sys.modules["torch"].default_generator.manual_seed(number)
    for name in ("random", "numpy.random"):
        if name in sys.modules:
            sys.modules[name].seed(number)


def random_state() -> list[Any]:
    numpy, python = sys.modules.get("numpy.random"), sys.modules.get("random")
    return [
        sys.modules["torch"].default_generator.get_state().tolist(),
        numpy and (numpy.get_state()[1].tolist(), numpy.get_state()[2]),
        python and python.getstate(),
    ]
