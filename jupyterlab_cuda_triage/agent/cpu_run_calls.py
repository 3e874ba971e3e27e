"""Sends PyTorch's calls for "cuda" to the CPU, in every thread and in backward()."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any, Callable

from . import cpu_run_asserts, cpu_run_blame, cpu_run_precision, guard_stack, hooks, last_error
from .cpu_run_copies import Copier


def _is_gpu(device: Any) -> bool:
    name = device if isinstance(device, str) else getattr(device, "type", "")
    return type(device) is int or str(name).split(":")[0] == "cuda"


def on_cpu(device: Any) -> Any:
    return "cpu" if _is_gpu(device) else device


def cpu_type(kind: Any) -> Any:
    return kind.replace(".cuda.", ".") if isinstance(kind, str) else kind


def is_notebook(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__"


def _is_users(frame: FrameType) -> bool:
    """A library knows that it is on the CPU, and may count on a move that changes nothing."""
    return is_notebook(frame) or not last_error.is_library(frame.f_code.co_filename)


def _make_mode(torch: Any) -> Any:
    tensor, copier = torch.Tensor, Copier(torch)
    device_positions = {tensor.to: 1, torch._C._nn._parse_to: 0, torch.device: 0}
    questions = {tensor.is_cuda.__get__, tensor.is_pinned}

    def for_the_cpu(func: Any, args: Any, given: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
        kwargs = dict(given)
        if func is tensor.cuda or func is tensor.pin_memory:
            func, args = tensor.to, (args[0], "cpu")
            kwargs.pop("device", None)
        if "device" in kwargs:
            kwargs["device"] = on_cpu(kwargs["device"])
        kwargs.pop("pin_memory", None)
        at = device_positions.get(func, len(args))
        if at < len(args) and isinstance(args[at], (str, int, torch.device)) and _is_gpu(args[at]):
            rest = () if func is torch.device else args[at + 1 :]
            args = (*args[:at], "cpu", *rest)
        if func is tensor.type and len(args) > 1:
            args = (args[0], cpu_type(args[1]), *args[2:])
        return func, args, kwargs

    class CpuMode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            __tracebackhide__ = True
            caller, kwargs = sys._getframe(1), kwargs or {}
            if func in questions:
                # An assertion must hold. Any other question gets the truth, and so the CPU's path.
                demanded = is_notebook(caller) and cpu_run_asserts.is_demanded(caller)
                return demanded or func(*args, **kwargs)
            if func is torch.device and args == ("cpu",):
                return copier.host
            asked = (func, args, kwargs)
            func, args, kwargs = for_the_cpu(*asked)
            try:
                result = cpu_run_precision.call(torch, func, args, kwargs)
            except Exception as error:
                cpu_run_blame.note(error, caller, func, args, kwargs)
                guard_stack.forget_own_frames(error)
                raise
            return copier.after(*asked, result) if _is_users(caller) else result

    return CpuMode()


def _inside(mode: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        with mode:
            return function(*args, **kwargs)

    return call


class _Engine:
    """A mode is off while it handles backward(), where checkpoints and hooks run user code."""

    def __init__(self, engine: Any, mode: Any) -> None:
        self._engine = engine
        self.run_backward = _inside(mode, engine.run_backward)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)


def redirect_calls(torch: Any) -> None:
    mode = _make_mode(torch)
    mode.__enter__()
    # It refuses anything but a real stream before a mode is asked.
    torch.Tensor.record_stream = lambda *_, **__: None
    variable = torch.autograd.Variable
    variable._execution_engine = _Engine(variable._execution_engine, mode)
    hooks.in_new_threads(lambda: mode)
