"""Runs code that was written for "cuda" on the CPU."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

from . import (
    cpu_run_calls,
    cpu_run_cuda,
    cpu_run_precision,
    cpu_run_trainers,
    eager,
    guards,
    hooks,
    in_force,
)


def _step_plainly(optimizer: Any, *_: Any) -> None:
    """A checkpoint can bring these options back, so they are turned off before each step."""
    for group in optimizer.param_groups:
        if group.get("capturable"):
            group.update(capturable=False, foreach=False)


def _redirect_default_type(torch: Any) -> None:
    plain = torch.set_default_tensor_type
    torch.set_default_tensor_type = lambda t: plain(cpu_run_calls.cpu_type(t))


def _redirect(torch: Any) -> None:
    cpu_run_calls.redirect_calls(torch)
    cpu_run_cuda.redirect_generator(torch)
    cpu_run_cuda.redirect_cuda_module(torch)
    cpu_run_precision.redirect(torch)
    _redirect_default_type(torch)
    # Whichever of the GPU's attention kernels is asked for, the plain one stays on.
    torch._C._set_sdp_use_math = lambda _: None
    # These came with PyTorch 2.
    with contextlib.suppress(AttributeError):
        sys.modules["torch.optim.optimizer"].register_optimizer_step_pre_hook(_step_plainly)
        for storage_class in (torch.UntypedStorage, torch.TypedStorage):
            storage_class.cuda = lambda storage, *_, **__: storage
    # Checkpoints name the GPU that they were saved from. A low number goes before CUDA's handler.
    torch.serialization.register_package(
        1, lambda _: None, lambda storage, where: storage if where.startswith("cuda") else None
    )


def arm() -> None:
    if "cpu_run" in in_force.armed:
        return
    in_force.armed.add("cpu_run")
    # The server has done this already, where it can.
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    hooks.with_torch(_redirect)
    guards.arm()
    # Compiling for the CPU needs a C++ compiler, and hides the line of an error.
    eager.arm()
    cpu_run_trainers.redirect()
