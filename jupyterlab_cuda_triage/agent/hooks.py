"""Ways into PyTorch that leave importing it to the user."""

from __future__ import annotations

import contextlib
import importlib.machinery
import sys
import threading
from types import ModuleType
from typing import Any, Callable, ContextManager


class _ImportWatch:
    def __init__(self, name: str, action: Callable[[Any], None]) -> None:
        self._name, self._action = name, action

    def find_spec(self, name: str, *args: Any) -> importlib.machinery.ModuleSpec | None:
        if name != self._name:
            return None
        finders: list[Any] = list(sys.meta_path)
        later = (finder.find_spec(name, *args) for finder in finders[finders.index(self) + 1 :])
        spec: Any = next(filter(None, later), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_then_act(module: ModuleType) -> None:
                load(module)
                if module.__name__ == name and self in sys.meta_path:
                    sys.meta_path.remove(self)
                    self._action(module)

            spec.loader.exec_module = load_then_act
        return spec  # type: ignore[no-any-return]


def ipython() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def with_module(name: str, action: Callable[[Any], None]) -> None:
    """Call `action` with that module, as soon as something else has imported it."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, _ImportWatch(name, action))


def with_torch(action: Callable[[Any], None]) -> None:
    """Call `action` with torch, in this thread, as soon as something else has imported it."""
    thread = threading.current_thread()

    def before_cell(*_: object) -> None:
        ipython().events.unregister("pre_run_cell", before_cell)
        action(sys.modules["torch"])

    def imported(torch: Any) -> None:
        # Function modes belong to a thread.
        if threading.current_thread() is thread:
            action(torch)
        elif ipython():
            ipython().events.register("pre_run_cell", before_cell)

    if "torch" in sys.modules:
        action(sys.modules["torch"])
    else:
        sys.meta_path.insert(0, _ImportWatch("torch", imported))


def mode_stack(torch: Any) -> list[Any]:
    """This thread's function modes, the innermost last."""
    depth = torch._C._len_torch_function_stack()
    return [torch._C._get_function_stack_at(index) for index in range(depth)]


def set_mode_stack(torch: Any, modes: list[Any]) -> None:
    """`__exit__` pops whichever mode is on top, so ours is taken out by rebuilding the stack."""
    while torch._C._len_torch_function_stack():
        torch._C._pop_torch_function_stack()
    for mode in modes:
        torch._C._push_on_torch_function_stack(mode)


def enter_beneath(torch: Any, mode: Any) -> None:
    """A mode that a `with` block has entered must stay on top, and a default device at the foot."""
    stack = mode_stack(torch)
    default = getattr(getattr(torch, "_GLOBAL_DEVICE_CONTEXT", None), "device_context", None)
    foot = 1 if stack and stack[0] is default else 0
    set_mode_stack(torch, [*stack[:foot], mode, *stack[foot:]])


def replace(owner: Any, name: str, value: Any) -> Callable[[], None]:
    """Returns what undoes it. That leaves alone whatever has been put there since."""
    former = getattr(owner, name)
    setattr(owner, name, value)

    def undo() -> None:
        if getattr(owner, name) is value:
            setattr(owner, name, former)

    return undo


def in_new_threads(make_context: Callable[[], ContextManager[Any]]) -> Callable[[], None]:
    """A mode belongs to one thread. Returns what ends this for the threads that start later."""
    # Subclasses override `run`, so its caller is wrapped.
    plain = vars(threading.Thread)["_bootstrap_inner"]
    makers = [make_context]

    def bootstrap(thread: threading.Thread) -> None:
        with makers[0]() if makers else contextlib.nullcontext():
            plain(thread)

    undo = replace(threading.Thread, "_bootstrap_inner", bootstrap)

    def end() -> None:
        makers.clear()
        undo()

    return end
