"""The states of the global random generators, as JSON."""

from __future__ import annotations

import contextlib
import importlib
import random
import sys
from typing import Any


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value


def read(gpu: bool) -> dict[str, Any]:
    states: dict[str, Any] = {"random": random.getstate()}
    with contextlib.suppress(Exception):
        states["numpy.random"] = _plain(sys.modules["numpy.random"].get_state(legacy=False))
    with contextlib.suppress(Exception):
        torch = sys.modules["torch"]
        states["torch"] = torch.get_rng_state().tolist()
        # Where the GPU's own state cannot be read, its generators start again from the seed.
        states["torch.cuda"] = {"seed": torch.initial_seed(), "states": []}
        if gpu and torch.cuda.is_initialized():
            states["torch.cuda"]["states"] = [s.tolist() for s in torch.cuda.get_rng_state_all()]
    return states


def write(name: str, state: Any) -> None:
    if name.partition(".")[0] not in sys.modules:
        return
    module = importlib.import_module(name)
    if name == "random":
        module.setstate((state[0], tuple(state[1]), state[2]))
    elif name == "numpy.random":
        module.set_state(state)
    elif name == "torch":
        module.set_rng_state(_as_tensor(state))
    elif state["states"]:
        # PyTorch puts these calls off until CUDA starts.
        for index, each in enumerate(state["states"][: module.device_count()]):
            module.set_rng_state(_as_tensor(each), index)
    else:
        module.manual_seed_all(state["seed"])


def _as_tensor(state: list[int]) -> Any:
    torch = sys.modules["torch"]
    return torch.tensor(state, dtype=torch.uint8, device="cpu")
