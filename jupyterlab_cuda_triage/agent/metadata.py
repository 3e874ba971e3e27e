"""Reads tensors and modules without running their code, or touching a value on the GPU."""

from __future__ import annotations

import itertools
import sys
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any, Iterator

MAX_MODULES = 5000


def is_a(value: object, path: str) -> bool:
    """`path` is a class such as "torch.nn.Module". isinstance would call a __class__ property."""
    module, _, name = path.rpartition(".")
    kind = getattr(sys.modules.get(module), name, None)
    # For an abstract class, issubclass would ask the value's metaclass for a hash and compare it.
    return isinstance(kind, type) and type.__subclasscheck__(kind, type(value))


def _of_class(kind: type, name: str) -> Any:
    """What `type` itself says of a class. A metaclass could put code in the way of `kind.name`."""
    return vars(type)[name].__get__(kind)


def class_name(value: object) -> str:
    return str(_of_class(type(value), "__name__"))


def lineage(value: object) -> list[str]:
    """The names of an instance's class and of its bases."""
    return [_of_class(kind, "__name__") for kind in _of_class(type(value), "__mro__")]


def class_bodies(value: object) -> list[Any]:
    """What an instance's class defines, then what each of its bases does."""
    return [_of_class(kind, "__dict__") for kind in _of_class(type(value), "__mro__")]


def attributes(value: object) -> dict[str, Any]:
    """An instance's own dictionary, unless its class has put code in the way."""
    for body in class_bodies(value):
        descriptor = body.get("__dict__")
        if type(descriptor) is GetSetDescriptorType or type(descriptor) is MemberDescriptorType:
            found = descriptor.__get__(value)
            return found if type(found) is dict else {}
    return {}


def tensor_property(tensor: Any, name: str) -> Any:
    """The base class's answer, whatever a subclass overrides."""
    torch = sys.modules["torch"]
    with torch._C.DisableTorchFunction():
        return getattr(torch.Tensor, name).__get__(tensor)


def device_of(tensor: Any) -> str:
    return str(tensor_property(tensor, "device"))


def shape_of(tensor: Any) -> list[int] | None:
    """None for a nested or a lazy tensor. Asking a jagged one's sizes for a number would raise."""
    try:
        sizes = list(tensor_property(tensor, "shape"))
    except RuntimeError:
        return None
    return sizes if all(type(size) is int for size in sizes) else None


def registered(module: Any, group: str) -> dict[str, Any]:
    """A module's own `_parameters`, `_buffers` or `_modules`."""
    found = attributes(module).get(group)
    if not issubclass(type(found), dict):
        return {}
    return {name: value for name, value in dict.items(found) if value is not None}  # type: ignore[arg-type]


def submodules(module: Any) -> Iterator[tuple[str, Any]]:
    """The module and those inside it, outermost first, each with a path such as ".blocks[0]"."""
    found, seen = [("", module)], {id(module)}
    for path, current in itertools.islice(found, MAX_MODULES):
        yield path, current
        for name, child in registered(current, "_modules").items():
            if id(child) not in seen:
                seen.add(id(child))
                is_key = not name.isidentifier() or is_a(current, "torch.nn.ModuleDict")
                step = f"[{name}]" if name.isdigit() else f"[{name!r}]" if is_key else f".{name}"
                found.append((path + step, child))


def module_tensors(
    module: Any, groups: tuple[str, ...] = ("_parameters", "_buffers")
) -> Iterator[Any]:
    for _, current in submodules(module):
        for group in groups:
            yield from (t for t in registered(current, group).values() if is_a(t, "torch.Tensor"))


def storage_of(tensor: Any) -> tuple[int, int]:
    """The identity and the size in bytes of the memory that a tensor shares with its views."""
    torch = sys.modules["torch"]
    try:
        with torch._C.DisableTorchFunction():
            storage = getattr(torch.Tensor, "untyped_storage", torch.Tensor.storage)(tensor)
            return storage._cdata, storage.size() * storage.element_size()
    except (RuntimeError, NotImplementedError):
        # A sparse tensor has no single storage.
        return id(tensor), 0
