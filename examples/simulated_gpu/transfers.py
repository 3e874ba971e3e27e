"""The calls that copy a tensor from one device to the other."""

from __future__ import annotations

import functools
from typing import Any

import torch
import torch.utils._device

from . import context, kernels
from .patching import replaces
from .placement import CPU, GPU, as_device, is_on_gpu, pin, put_on_gpu, type_name

_plain_to: Any = torch._C.TensorBase.to
_plain_parse_to: Any = torch._C._nn._parse_to


def _copy(tensor: Any, device: torch.device, non_blocking: bool, options: dict[str, Any]) -> Any:
    if non_blocking:
        context.check()
    else:
        context.synchronize()
    with kernels.bypassed():
        copy = _plain_to(tensor, CPU, copy=True, **options)
    if device.type == "cuda":
        put_on_gpu(copy, device.index)
    return copy


class ToCopy(torch.autograd.Function):
    """Sends the gradient back to where the tensor came from."""

    @staticmethod
    def forward(ctx: Any, tensor: Any, *how: Any) -> Any:
        ctx.source = (tensor.device, tensor.dtype)
        return _copy(tensor, *how)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        return gradients[0].to(*ctx.source), None, None, None


def move(
    tensor: Any, device: Any, non_blocking: bool = False, copy: bool = False, **options: Any
) -> Any:
    """`options` are the dtype and the memory format."""
    source = tensor.device
    device = source if device is None else as_device(device)
    if device.type == "cuda":
        context.select(device.index)
    is_other_gpu = source.type == device.type == "cuda" and source.index != (device.index or 0)
    if {source.type, device.type} != {"cpu", "cuda"} and not is_other_gpu:
        real = CPU if device.type == "cuda" else device
        return _plain_to(tensor, real, copy=copy, **options)
    if tensor.requires_grad and torch.is_grad_enabled():
        return ToCopy.apply(tensor, device, non_blocking, options)  # type: ignore[no-untyped-call]
    return _copy(tensor, device, non_blocking, options)


def _parse_to(*args: Any, **kwargs: Any) -> Any:
    if args and isinstance(args[0], torch.Tensor):
        args = (args[0].device, args[0].dtype, *args[1:])
    elif args and type(args[0]) is int:
        args = (as_device(args[0]), *args[1:])
    if type(kwargs.get("device")) is int:
        kwargs["device"] = as_device(kwargs["device"])
    return _plain_parse_to(*args, **kwargs)


def _to(_: Any, tensor: Any, *args: Any, copy: bool = False, **kwargs: Any) -> Any:
    if [type(value) for value in args[-2:]] == [bool, bool]:
        args, copy = args[:-1], args[-1]
    device, dtype, non_blocking, memory_format = _parse_to(*args, **kwargs)
    return move(tensor, device, non_blocking, copy, dtype=dtype, memory_format=memory_format)


def _cuda(_: Any, tensor: Any, device: Any = None, non_blocking: bool = False, **rest: Any) -> Any:
    return move(tensor, GPU if device is None else device, non_blocking, **rest)


def _type(plain: Any, tensor: Any, dtype: Any = None, non_blocking: bool = False) -> Any:
    if dtype is None:
        return type_name(tensor)
    if isinstance(dtype, torch.dtype):
        return plain(tensor, dtype)
    name = dtype if isinstance(dtype, str) else f"{dtype.__module__}.{dtype.__name__}"
    converted = plain(tensor, name.replace(".cuda.", "."))
    return move(converted, GPU if ".cuda." in name else CPU, non_blocking)


def _from_data(
    plain: Any,
    data: Any,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool | None = None,
    pin_memory: bool = False,
    **rest: Any,
) -> Any:
    """`torch.tensor` and its like fill their result where no dispatch mode sees it."""
    if device is None or as_device(device).type in ("cpu", "cuda"):
        tensor = move(plain(data, dtype=dtype, **rest), device)
    else:
        tensor = plain(data, dtype=dtype, device=device, **rest)
    if pin_memory:
        pin(tensor)
    return tensor if requires_grad is None else tensor.requires_grad_(requires_grad)


def _new_tensor(plain: Any, tensor: Any, data: Any, *, device: Any = None, **rest: Any) -> Any:
    device = tensor.device if device is None else device
    return _from_data(functools.partial(plain, tensor), data, device=device, **rest)


def _new(plain: Any, tensor: Any, *args: Any, **kwargs: Any) -> Any:
    made = plain(tensor, *args, **kwargs)
    return move(made, tensor.device) if is_on_gpu(tensor) else made


def install() -> None:
    replaces(torch._C._nn, "_parse_to")(lambda _, *args, **kwargs: _parse_to(*args, **kwargs))
    replaces(torch.Tensor, "to")(_to)
    replaces(torch.Tensor, "cuda")(_cuda)
    replaces(torch.Tensor, "cpu")(lambda _, tensor, **options: move(tensor, CPU, **options))
    replaces(torch.Tensor, "type")(_type)
    replaces(torch.Tensor, "type_as")(lambda plain, tensor, other: _to(plain, tensor, other))
    replaces(torch.Tensor, "new_tensor")(_new_tensor)
    replaces(torch.Tensor, "new")(_new)
    for name in ("tensor", "as_tensor", "asarray"):
        replaces(torch, name)(_from_data)
        # TorchScript and `torch.set_default_device` know these functions by their identity.
        torch.jit._builtins._register_builtin(getattr(torch, name), f"aten::{name}")
    torch.utils._device._device_constructors.cache_clear()
