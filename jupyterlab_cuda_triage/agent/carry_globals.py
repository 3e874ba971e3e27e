"""Objects that the next process has of its own, so that only their names are saved."""

from __future__ import annotations

import importlib
import pickle
import sys
import types
from typing import Any

from . import hooks
from .carry_losses import Unsavable

# Each of these belongs to its process. A copy would look the same, and have no effect.
_OF_THE_PROCESS = """
    sys:stdout sys:stderr sys:stdin sys:__stdout__ sys:__stderr__ sys:__stdin__ os:environ
    random:_inst numpy.random.mtrand:_rand torch:default_generator matplotlib:rcParams
    builtins:Ellipsis builtins:NotImplemented dataclasses:MISSING dataclasses:KW_ONLY
    dataclasses:_FIELD dataclasses:_FIELD_CLASSVAR dataclasses:_FIELD_INITVAR
    dataclasses:_HAS_DEFAULT_FACTORY
"""
# Where the CPU run and the file keeper put their stand-ins.
_PATCHED = ("torch", "torch.cuda", "torch.cuda.amp", "torch.cuda.nvtx", "torch.amp", "os")


def find(module: str, path: str) -> Any:
    found = sys.modules.get(module) or importlib.import_module(module)
    for name in filter(None, path.split(".")):
        found = getattr(found, name)
    return found


def _of_shell(name: str) -> Any:
    return getattr(hooks.ipython(), name) if name else hooks.ipython()


def of_the_process() -> dict[int, Any]:
    """How to get each such object, by its id."""
    known: dict[int, Any] = {}
    for module, name in (entry.split(":") for entry in reversed(_OF_THE_PROCESS.split())):
        if (value := getattr(sys.modules.get(module), name, None)) is not None:
            known[id(value)] = (find, (module, name))
    for name in ("", "kernel", "exiter"):
        if hooks.ipython() and (not name or hasattr(hooks.ipython(), name)):
            known[id(_of_shell(name))] = (_of_shell, (name,))
    return known


def _is_at(value: object, module: str, path: str) -> bool:
    try:
        return module != "__main__" and module in sys.modules and find(module, path) is value
    except Exception:
        return False


def by_name(value: Any, *paths: Any) -> Any:
    """None unless importing would give this very object."""
    for path in (path for path in paths if type(path) is str and "<" not in path):
        module = pickle.whichmodule(value, path)  # type: ignore[attr-defined]
        if _is_at(value, module, path):
            return find, (module, path)
    return None


def _search(value: object, modules: tuple[str, ...]) -> Any:
    for module in modules:
        for name, found in list(getattr(sys.modules.get(module), "__dict__", {}).items()):
            if found is value:
                return find, (module, name)
    return None


def builtin_class(kind: type) -> Any:
    """Such as the class of None, which `builtins` does not list."""
    return (type, (None,)) if kind is type(None) else _search(kind, ("types", "weakref"))


def is_ours(module: object) -> bool:
    """Whether the module is one that patches libraries. The carrying ones do not."""
    return str(module).startswith(f"{__package__}.") and ".carry" not in str(module)


def unpatched(value: Any) -> Any:
    """Names what one of the agent's patches stands in for."""
    if found := _search(value, _PATCHED):
        return found
    raise Unsavable("It holds a stand-in of CUDA Triage's, which ends with its process.")


def reduce_module(module: types.ModuleType, _: Any) -> Any:
    name = getattr(module, "__name__", "")
    if sys.modules.get(name) is module:
        return find, (name, "")
    if found := next((key for key, value in list(sys.modules.items()) if value is module), None):
        return find, (found, "")
    parent, _, last = name.rpartition(".")
    if _is_at(module, parent, last):
        return find, (parent, last)
    raise Unsavable(f"The module {name} was not loaded by an import.")
