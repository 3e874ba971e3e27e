"""`torch.cuda` and `torch.accelerator`, which libraries ask before they choose a device."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any, Callable

import torch
from torch.nn.parallel._functions import Scatter

from . import context
from .allocator import allocator
from .patching import assign


def _device_count() -> int:
    return 0 if context.is_hidden() else context.state.count


def _current_device() -> int:
    context.start()
    return 0


def _exchange_device(index: int) -> int:
    if index < 0:
        return -1
    context.select(index)
    return 0


def _synchronize(device: object = None) -> None:
    context.start()
    context.synchronize()


def _properties(index: int) -> SimpleNamespace:
    return SimpleNamespace(
        name="Simulated GPU",
        major=7,
        minor=5,
        total_memory=allocator.capacity,
        multi_processor_count=1,
    )


def _mem_get_info(device: object = None) -> tuple[int, int]:
    context.start()
    context.check()
    return allocator.free(), allocator.capacity


def _empty_cache() -> None:
    # Giving memory back to the driver waits for the device.
    context.synchronize()
    allocator.empty_cache()


def _call_now(function: Callable[[], None], **_: object) -> None:
    """PyTorch seeds the GPU through this, which is why seeding fails in a broken context."""
    if torch.cuda.is_initialized():
        context.check()
    function()


def install_without_gpu() -> None:
    assign(torch.cuda, _lazy_init=context.start)


def install() -> None:
    cuda: Any = torch.cuda
    replacements: dict[str, Callable[..., Any]] = {
        "_lazy_init": context.start,
        "_lazy_call": _call_now,
        "_is_in_bad_fork": lambda: context.state.forked,
        "_exchange_device": _exchange_device,
        "_maybe_exchange_device": _exchange_device,
        "is_available": lambda: _device_count() > 0,
        "device_count": _device_count,
        "is_bf16_supported": lambda including_emulation=True: including_emulation,
        "mem_get_info": _mem_get_info,
    }
    # These modules have imported the functions by name.
    for module in (cuda, cuda.memory, cuda.random):
        assign(module, **{name: f for name, f in replacements.items() if hasattr(module, name)})
    assign(cuda, _get_device_properties=_properties)
    cuda.default_generators = (torch.Generator(),)
    assign(torch.backends.cudnn, is_acceptable=lambda tensor: False)
    assign(
        torch._C,
        _cuda_getDevice=_current_device,
        _cuda_setDevice=context.select,
        _cuda_synchronize=_synchronize,
        _cuda_emptyCache=_empty_cache,
        _cuda_memoryStats=lambda index: allocator.statistics(),
        _cuda_resetPeakMemoryStats=lambda index: allocator.reset_peaks(),
        _cuda_clearCublasWorkspaces=lambda: None,
        _cuda_ipc_collect=context.check,
        _accelerator_getAccelerator=lambda: torch.device("cuda"),
        _accelerator_getDeviceIndex=_current_device,
        _accelerator_setDeviceIndex=context.select,
        _accelerator_synchronizeDevice=_synchronize,
        _accelerator_isAllocatorInitialized=lambda: context.state.started,
        _accelerator_emptyCache=_empty_cache,
        _accelerator_getDeviceStats=lambda index: allocator.statistics(),
        _accelerator_resetPeakStats=lambda index: allocator.reset_peaks(),
        _accelerator_getMemoryInfo=_mem_get_info,
    )
    # DataParallel scatters its inputs even to one GPU.
    assign(Scatter, apply=lambda gpus, sizes, dim, tensor: tuple(map(tensor.cuda, gpus)))
