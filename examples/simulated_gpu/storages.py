"""Storages on the GPU, which pickle, deepcopy, torch.save and torch.load are built on."""

from __future__ import annotations

from typing import Any

import torch

from .patching import assign
from .placement import gpu_of
from .tensors import answer_on_gpu, read_back
from .transfers import move


def _bytes_of(storage: Any) -> Any:
    return torch.empty(0, dtype=torch.uint8, device=storage.device).set_(storage)


def _to(storage: Any, *, device: Any, non_blocking: bool = False) -> Any:
    return move(_bytes_of(storage), device, non_blocking).untyped_storage()


def install() -> None:
    write_file = torch.UntypedStorage._write_file
    answer_on_gpu(torch.UntypedStorage, "device", gpu_of)
    assign(
        torch.UntypedStorage,
        to=_to,
        clone=lambda storage: _bytes_of(storage).clone().untyped_storage(),
        _write_file=lambda *args: read_back(write_file, *args),
    )
