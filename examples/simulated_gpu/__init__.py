"""A stand-in for one GPU, over CPU PyTorch, for the example and the tests.

Every tensor really lives on the CPU, so this proves nothing about how a real GPU behaves.
docs/testing.md lists what it imitates and what it does not.
"""

from __future__ import annotations

import os

import torch

from . import context, cuda_module, kernels, storages, streams, tensors, transfers
from .allocator import allocator

_installed = False


def install(capacity: int | None = None, count: int | None = None) -> None:
    """Make "cuda" mean the simulated GPU, in this thread and in those that start later.

    `capacity` is its memory in bytes, 8 GiB at first. `count` is how many GPUs there are, and
    they all share that memory. A later call may change either.
    """
    global _installed
    if not _installed:
        if context.is_hidden():
            cuda_module.install_without_gpu()
            return
        _installed = True
        for part in (context, cuda_module, streams, tensors, transfers, storages, kernels):
            part.install()
        # Otherwise transformers would download compiled CUDA kernels, which cannot run here.
        os.environ.setdefault("USE_HUB_KERNELS", "NO")
    if capacity is not None:
        allocator.capacity = capacity
    if count is not None:
        context.state.count = count
    kernels.enter_this_thread()


def describe() -> str:
    if torch.cuda.is_available() and not _installed:
        return f"The example uses the real GPU: {torch.cuda.get_device_name()}."
    return "No GPU found. The example uses a SIMULATED GPU over CPU PyTorch."
