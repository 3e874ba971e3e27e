"""Runs one of PyTorch's operations: decides on its device, and does there what CUDA would.

PyTorch's C++ code still sees CPU tensors, so it asks for the CPU when it wants a temporary beside
one on the GPU. Such a tensor is marked with the call from Python that it was made in. It moves to
the GPU if it meets a GPU tensor during that call, and is an ordinary CPU tensor afterwards.
"""

from __future__ import annotations

import math
import re
from typing import Any, Iterator

import torch

from . import assertions, context, mixing
from .allocator import Block, allocator
from .mixing import Operand
from .placement import CPU, gpu_of, mark_of, pin, put_on_gpu, set_mark

# These change how a tensor looks at its storage, and launch nothing.
_HOST_ONLY = {"set_", "_unsafe_view", "is_same_size", "is_set_to"}
_HOST_SHORTAGE = re.compile(r"DefaultCPUAllocator: .* allocate (\d+) bytes")


def _tensors(value: Any) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, (list, tuple)):
        yield from (item for item in value if isinstance(item, torch.Tensor))


def _named(func: Any, args: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    return {
        **{argument.name: value for argument, value in zip(func._schema.arguments, args)},
        **kwargs,
    }


def _operands(func: Any, named: dict[str, Any], call: object, index: int) -> list[Operand]:
    operands = []
    for argument in func._schema.arguments:
        for tensor in _tensors(named.get(argument.name)):
            if mark_of(tensor) == call:
                put_on_gpu(tensor, index)
            operands.append(Operand(argument.name, tensor, argument.is_write, gpu_of(tensor)))
    return operands


def _waits(func: Any, named: dict[str, Any]) -> bool:
    """Whether the host needs a value from the device, if only to know the size of the result."""
    name = func.overloadpacket.__name__
    if name in mixing.INDEXING:
        return any(index.dtype == torch.bool for index in _tensors(named["indices"]))
    if name == "one_hot":
        return "num_classes" not in named
    if torch.Tag.dynamic_output_shape in func.tags:
        return "output_size" not in named
    return torch.Tag.data_dependent_output in func.tags


def _check_room(named: dict[str, Any]) -> None:
    """Refuses a new tensor that is too large before the host has to fill it."""
    if "size" in named and "device" in named:
        dtype = named.get("dtype") or getattr(named.get("self"), "dtype", torch.get_default_dtype())
        allocator.allocate(math.prod(named["size"]) * dtype.itemsize)


def _launch(func: Any, args: Any, kwargs: dict[str, Any], call: object, index: int) -> Any:
    context.check()
    name, named = func.overloadpacket.__name__, _named(func, args, kwargs)
    operands = _operands(func, named, call, index)
    if name in mixing.COPIES:
        if not named.get("non_blocking") and any(
            not operand.on_gpu and (operand.is_written or name != "fill_") for operand in operands
        ):
            context.synchronize()
        return func(*args, **kwargs)
    # An operation with a device argument takes no more than a shape and a type from its operand.
    if "device" not in named:
        mixing.check(func, operands)
    if _waits(func, named):
        context.synchronize()
    _check_room(named)
    try:
        result = assertions.run(func, args, kwargs)
    except RuntimeError as error:
        refused = _HOST_SHORTAGE.search(str(error))
        if not refused:
            raise
    else:
        # The batch sizes of a packed sequence stay on the CPU.
        made = result[0] if name == "_pack_padded_sequence" else result
        for tensor in _tensors(made):
            put_on_gpu(tensor, index)
        return result
    allocator.empty_cache()
    raise allocator.shortage(int(refused[1]))


def run(func: Any, args: Any, kwargs: dict[str, Any], call: object) -> Any:
    """`call` is equal for all operations that one call from Python leads to."""
    if func.is_view or func.overloadpacket.__name__ in _HOST_ONLY:
        return func(*args, **kwargs)
    device = kwargs.get("device")
    if device is not None and device.type == "cuda":
        context.select(device.index)
        return _launch(func, args, {**kwargs, "device": CPU}, call, device.index or 0)
    if kwargs.get("pin_memory"):
        result = func(*args, **{**kwargs, "pin_memory": False})
        pin(result)
        return result
    # Python's bindings always say whether to pin. C++ code that copies a tensor's options does not.
    is_implied = device == CPU and "pin_memory" not in kwargs
    if device is not None and not is_implied:
        return func(*args, **kwargs)

    inputs = [tensor for value in (*args, *kwargs.values()) for tensor in _tensors(value)]
    marks = list(map(mark_of, inputs))
    if block := next((mark for mark in marks if isinstance(mark, Block)), None):
        return _launch(func, args, kwargs, call, block.index)
    result = func(*args, **kwargs)
    is_temporary = call in marks if inputs else is_implied
    if is_temporary and all(mark == call or not t.dim() for t, mark in zip(inputs, marks)):
        for tensor in _tensors(result):
            if not any(tensor is given for given in inputs):
                set_mark(tensor, call)
    return result
