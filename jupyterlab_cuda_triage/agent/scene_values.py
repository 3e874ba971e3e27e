"""What an expression such as `self.layers[0].weight` stands for, without running it."""

from __future__ import annotations

import ast
import collections
import itertools
import types
from typing import Any, Mapping

from .metadata import attributes, class_bodies, is_a, lineage, registered
from .scene_source import index_of

MAX_ITEMS = 200


def is_tensor(value: object) -> bool:
    return is_a(value, "torch.Tensor")


def is_module(value: object) -> bool:
    return is_a(value, "torch.nn.Module")


def is_mapping(value: object) -> bool:
    # isinstance with an abstract class would ask the metaclass for a hash.
    return issubclass(type(value), dict) or "UserDict" in lineage(value)


def items_of(value: Any) -> list[tuple[Any, Any]]:
    """The first items of a container, each with its key or its index."""
    if is_mapping(value):
        table = value if issubclass(type(value), dict) else attributes(value).get("data")
        pairs = dict.items(table) if issubclass(type(table), dict) else ()  # type: ignore[arg-type]
        first = itertools.islice(pairs, MAX_ITEMS)
        return [(key, item) for key, item in first if type(key) is str or type(key) is int]
    bases: tuple[Any, ...] = (list, tuple, collections.deque)
    for base in bases:
        if issubclass(type(value), base):
            return list(enumerate(itertools.islice(base.__iter__(value), MAX_ITEMS)))
    return []


def attribute(owner: Any, name: str) -> Any:
    """None for an attribute that only code could give, such as a property."""
    shared = next((body[name] for body in class_bodies(owner) if name in body), None)
    kind: Any = type(shared)
    if kind is types.MemberDescriptorType or lineage(shared)[0] == "_tuplegetter":
        try:
            return kind.__get__(shared, owner)
        except AttributeError:
            return None
    if issubclass(kind, property):
        return None
    if issubclass(type(owner), type):
        return vars(type)["__dict__"].__get__(owner).get(name)
    tables = [attributes(owner)]
    if is_module(owner):
        tables += [registered(owner, group) for group in ("_parameters", "_buffers", "_modules")]
    elif is_mapping(owner) and shared is None:
        # A tokenizer's batch gives its items as attributes too.
        tables.append(dict(items_of(owner)))
    return next((table[name] for table in tables if name in table), shared)


def _item(owner: Any, key: Any) -> Any:
    if type(key) is not str and type(key) is not int:
        return None
    if is_module(owner):
        owner = registered(owner, "_modules")
        owner = list(owner.values()) if type(key) is int else owner
    for base in (list, tuple):
        if type(key) is int and issubclass(type(owner), base):
            size = base.__len__(owner)
            return base.__getitem__(owner, key) if -size <= key < size else None
    return dict(items_of(owner)).get(key)


def value_of(node: ast.AST, names: Mapping[str, Any]) -> Any:
    """None where it cannot be told."""
    if isinstance(node, ast.Name):
        return names.get(node.id)
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        number = value_of(node.operand, names)
        return -number if type(number) is int else None
    if isinstance(node, (ast.Attribute, ast.Subscript)):
        owner = value_of(node.value, names)
        if owner is None or is_tensor(owner):
            return None
        if isinstance(node, ast.Attribute):
            return attribute(owner, node.attr)
        return _item(owner, value_of(index_of(node), names))
    return None
