"""What a tensor says about its device, and the reads that go around PyTorch's dispatcher."""

from __future__ import annotations

from typing import Any, Callable

import torch

from . import context
from .patching import assign, replaces
from .placement import CPU, PINNED, gpu_of, is_on_gpu, mark_of, pin, type_name


def answer_on_gpu(owner: type, name: str, answer: Callable[[Any], object]) -> None:
    """Gives a property of tensors or storages another value for those on the GPU."""
    plain = getattr(owner, name)
    read = property(lambda value: answer(value) if is_on_gpu(value) else plain.__get__(value))
    setattr(owner, name, read)


def read_back(plain: Any, value: Any, *args: Any, **kwargs: Any) -> Any:
    if is_on_gpu(value):
        context.synchronize()
    return plain(value, *args, **kwargs)


def _numpy(plain: Any, tensor: Any, *, force: bool = False) -> Any:
    if not is_on_gpu(tensor):
        return plain(tensor, force=force)
    if force:
        return plain(tensor.detach().cpu(), force=True)
    raise TypeError(
        "can't convert cuda:0 device type tensor to numpy. "
        "Use Tensor.cpu() to copy the tensor to host memory first."
    )


def _pin_memory(_: Any, tensor: Any, device: Any = None) -> Any:
    if is_on_gpu(tensor):
        raise RuntimeError(f"cannot pin '{type_name(tensor)}' only dense CPU tensors can be pinned")
    if mark_of(tensor) == PINNED:
        return tensor
    copy = tensor.clone()
    pin(copy)
    return copy


def _group_by_device(plain: Any, lists: list[list[Any]], with_indices: bool = False) -> Any:
    """Optimisers and gradient clipping send their scalars to the device that this names."""
    groups: dict[Any, Any] = {}
    for (real, dtype), (_, indices) in plain(lists, True).items():
        for index in indices:
            device = (real == CPU and gpu_of(lists[0][index])) or real
            members, places = groups.setdefault((device, dtype), ([[] for _ in lists], []))
            for member, tensors in zip(members, lists):
                member += tensors[index : index + 1]
            if with_indices:
                places.append(index)
    return groups


def install() -> None:
    answer_on_gpu(torch.Tensor, "device", gpu_of)
    answer_on_gpu(torch.Tensor, "is_cuda", lambda _: True)
    answer_on_gpu(torch.Tensor, "is_cpu", lambda _: False)
    replaces(torch.Tensor, "get_device")(
        lambda plain, t: gpu.index if (gpu := gpu_of(t)) else plain(t)
    )
    replaces(torch.Tensor, "tolist")(read_back)
    replaces(torch.Tensor, "numpy")(_numpy)
    replaces(torch.Tensor, "pin_memory")(_pin_memory)
    replaces(torch.Tensor, "is_pinned")(lambda _, tensor, device=None: mark_of(tensor) == PINNED)
    replaces(torch.Tensor, "record_stream")(lambda _, tensor, stream: None)
    # PyTorch turns dispatch modes off while it prints a tensor.
    printing, grouping = torch._tensor_str._str, torch._C._group_tensors_by_device_and_dtype
    assign(torch._tensor_str, _str=lambda tensor, **rest: read_back(printing, tensor, **rest))
    assign(
        torch._C,
        _group_tensors_by_device_and_dtype=lambda *args: _group_by_device(grouping, *args),
    )
