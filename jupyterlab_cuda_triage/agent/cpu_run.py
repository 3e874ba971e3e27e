"""Runs code that was written for "cuda" on the CPU."""

from __future__ import annotations

import contextlib
import os
import sys
import time
import types
from typing import Any, Callable

from . import hooks, in_force

_TENSOR_TYPES = "BFloat16 Bool Byte Char Double Float Half Int Long Short"


def _on_cpu(device: Any) -> Any:
    name = device if isinstance(device, str) else getattr(device, "type", "")
    return "cpu" if type(device) is int or str(name).split(":")[0] == "cuda" else device


def _redirect_calls(torch: Any) -> None:
    device_positions = {torch.Tensor.to: 1, torch._C._nn._parse_to: 0, torch.device: 0}
    stay = (torch.Tensor.cuda, torch.Tensor.pin_memory)

    class CpuMode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            __tracebackhide__ = True
            kwargs = dict(kwargs or {})
            if func in stay:
                return args[0]
            if "device" in kwargs:
                kwargs["device"] = _on_cpu(kwargs["device"])
            kwargs.pop("pin_memory", None)
            at = device_positions.get(func, len(args))
            if at < len(args) and not torch.is_tensor(args[at]) and _on_cpu(args[at]) == "cpu":
                args = ("cpu",) if func is torch.device else (*args[:at], "cpu", *args[at + 1 :])
            if func is torch.Tensor.type and len(args) > 1 and isinstance(args[1], str):
                args = (args[0], args[1].replace(".cuda.", "."), *args[2:])
            return func(*args, **kwargs)

    CpuMode().__enter__()


def redirect_generator(torch: Any) -> None:
    plain = torch.Generator

    class AnyGenerator(type(plain)):  # type: ignore[misc]
        def __call__(cls, device: Any = "cpu") -> Any:
            return plain(_on_cpu(device))

        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, plain)

    torch.Generator = AnyGenerator("Generator", (), {})


class _Marker:
    """A stream or an event. On the CPU everything has already happened."""

    def __init__(self, *_: Any, **__: Any) -> None:
        self._time = time.perf_counter()

    record = synchronize = wait = wait_stream = wait_event = lambda *_, **__: None

    def query(self) -> bool:
        return True

    def elapsed_time(self, end: _Marker) -> float:
        return 1000 * (end._time - self._time)


def _for_the_notebook(plain: Callable[..., Any], answer: Callable[[], Any]) -> Callable[..., Any]:
    """Libraries are told the truth, so that they take their CPU paths."""

    def call(*args: Any, **kwargs: Any) -> Any:
        from_notebook = sys._getframe(1).f_globals.get("__name__") == "__main__"
        return answer() if from_notebook else plain(*args, **kwargs)

    return call


def redirect_cuda_module(torch: Any) -> None:
    cuda = torch.cuda
    name = "CPU, standing in for the GPU"
    card = types.SimpleNamespace(
        name=name, major=0, minor=0, total_memory=1, multi_processor_count=1
    )
    answers: dict[str, Callable[[], Any]] = {
        "is_available is_bf16_supported": lambda: True,
        "device_count": lambda: 1,
        "current_device": lambda: 0,
        "get_device_name memory_summary": lambda: name,
        "get_device_capability": lambda: (0, 0),
        "get_device_properties": lambda: card,
        "mem_get_info": lambda: (1, 1),
        "current_stream default_stream Stream Event": _Marker,
        "stream device": contextlib.nullcontext,
    }
    for names, answer in answers.items():
        for attribute in names.split():
            plain = getattr(cuda, attribute)
            # Libraries subclass these, or use them in annotations.
            replace = _class_for_the_notebook if isinstance(plain, type) else _for_the_notebook
            setattr(cuda, attribute, replace(plain, answer))
    for attribute in (
        "init",
        "synchronize",
        "set_device",
        "reset_peak_memory_stats",
        "ipc_collect",
    ):
        setattr(cuda, attribute, lambda *_, **__: None)
    for kind in _TENSOR_TYPES.split():
        setattr(cuda, f"{kind}Tensor", getattr(torch, f"{kind}Tensor"))


def _class_for_the_notebook(plain: type, answer: Callable[[], Any]) -> type:
    return type(plain.__name__, (plain,), {"__new__": lambda *_, **__: answer()})


def _redirect(torch: Any) -> None:
    _redirect_calls(torch)
    redirect_generator(torch)
    redirect_cuda_module(torch)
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
