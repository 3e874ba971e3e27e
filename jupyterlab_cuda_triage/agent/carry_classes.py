"""Classes that no import would give. An empty class comes first, because its parts refer to it."""

from __future__ import annotations

import abc
import contextlib
import types
import typing
from typing import Any, Iterator

from . import carry_globals
from .carry_losses import Unsavable

_IS_HEAP_TYPE = 1 << 9
# What making a class needs to see. A library's `__init_subclass__` may look for constants too.
_NEEDED_FIRST = ("__slots__", "__orig_bases__")
_CONSTANTS = (str, int, float, bool, type(None))
_COMPILED = (types.WrapperDescriptorType, types.MethodDescriptorType)
_SLOTS = (types.MemberDescriptorType, types.GetSetDescriptorType)


def _compiled(metaclass: type, name: str) -> Any:
    """Whatever a metaclass's Python code did to the class is in the saved attributes already."""
    for base in metaclass.__mro__:
        if base is abc.ABCMeta and name == "__new__":
            return abc.ABCMeta.__new__
        if isinstance(vars(base).get(name), (types.BuiltinFunctionType, *_COMPILED)):
            return vars(base)[name]
    raise AssertionError(name)


@contextlib.contextmanager
def _unannounced(bases: tuple[type, ...]) -> Iterator[None]:
    """The notebook's own `__init_subclass__` has had its effect, and must not run twice."""
    name = "__init_subclass__"
    ancestors = [kind for base in bases for kind in base.__mro__ if kind.__module__ == "__main__"]
    hooks = [(kind, vars(kind)[name]) for kind in ancestors if name in vars(kind)]
    try:
        for kind, _ in hooks:
            type.__setattr__(kind, name, classmethod(lambda _: None))
        yield
    finally:
        for kind, hook in hooks:
            type.__setattr__(kind, name, hook)


def _empty_class(metaclass: type, name: str, bases: Any, body: dict[str, Any]) -> Any:
    with _unannounced(bases):
        kind = _compiled(metaclass, "__new__")(metaclass, name, bases, dict(body))
    _compiled(metaclass, "__init__")(kind, name, bases, body)
    return kind


def _fill(kind: type, state: Any) -> None:
    attributes, registered = state
    assign = _compiled(type(kind), "__setattr__")
    for name, value in attributes.items():
        assign(kind, name, value)
    for subclass in registered:
        abc.ABCMeta.register(kind, subclass)  # type: ignore[arg-type]


def _registered_with(kind: type) -> list[type]:
    if "_abc_impl" not in vars(kind):
        return []
    references = abc._get_dump(kind)[0]  # type: ignore[attr-defined]
    return [subclass for reference in references if (subclass := reference())]


def reduce_class(kind: type, _: Any) -> Any:
    if carry_globals.is_ours(kind.__module__):
        return carry_globals.unpatched(kind)
    if found := carry_globals.by_name(kind, kind.__qualname__, kind.__name__):
        return found
    own = [value for value in vars(kind).values() if type(value) in (*_COMPILED, *_SLOTS)]
    own = [value for value in own if value.__objclass__ is kind]
    if not kind.__flags__ & _IS_HEAP_TYPE or any(type(value) in _COMPILED for value in own):
        if found := carry_globals.builtin_class(kind):
            return found
        raise Unsavable(f"The class {kind.__qualname__} cannot be imported.")
    attributes = {
        name: value
        for name, value in vars(kind).items()
        if name != "_abc_impl" and not any(value is slot for slot in own)
    }
    body = {n: v for n, v in attributes.items() if n in _NEEDED_FIRST or type(v) in _CONSTANTS}
    made = (type(kind), kind.__name__, kind.__bases__, {**body, "__qualname__": kind.__qualname__})
    return _empty_class, made, (attributes, _registered_with(kind)), None, None, _fill


def _member(kind: Any, base: Any, arguments: Any) -> Any:
    return base.__new__(kind, *arguments)


def _fill_member(member: Any, attributes: dict[str, Any]) -> None:
    vars(member).update(attributes)


def reduce_member(member: Any, _: Any) -> Any:
    """An enum finds a member by its value, which an empty class cannot do."""
    kind = type(member)
    if carry_globals.by_name(kind, kind.__qualname__):
        return None
    base: Any = next(base for base in kind.__mro__ if not base.__flags__ & _IS_HEAP_TYPE)
    arguments = () if base is object else base.__getnewargs__(member)
    return _member, (kind, base, arguments), vars(member), None, None, _fill_member


def _type_variable(name: str, constraints: Any, options: dict[str, Any]) -> Any:
    make: Any = typing.TypeVar
    return make(name, *constraints, **options)


def reduce_type_variable(variable: Any, _: Any) -> Any:
    if found := carry_globals.by_name(variable, variable.__name__):
        return found
    options = {n: getattr(variable, f"__{n}__") for n in ("bound", "covariant", "contravariant")}
    return _type_variable, (variable.__name__, variable.__constraints__, options)


def reduce_new_type(new: Any, _: Any) -> Any:
    made = (type(new), (new.__name__, new.__supertype__), vars(new))
    return carry_globals.by_name(new, new.__qualname__) or made


RULES = {
    "builtins.type": reduce_class,
    "enum.Enum": reduce_member,
    "typing.TypeVar": reduce_type_variable,
    "typing.NewType": reduce_new_type,
}
