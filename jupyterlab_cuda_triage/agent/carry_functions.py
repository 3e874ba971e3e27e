"""Functions that no import would give: the notebook's own, and the wrappers around them."""

from __future__ import annotations

import contextlib
import functools
import linecache
import marshal
import sys
import types
from typing import TYPE_CHECKING, Any, Iterator

from . import carry_globals, carry_names

if TYPE_CHECKING:
    from .carry_pickler import Pickler

_ATTRIBUTES = (
    *("__name__", "__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__"),
    *("__annotations__", "__dict__"),
)


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _function(code: types.CodeType, home: Any, closure: Any) -> Any:
    scope = home if type(home) is dict else vars(home)
    scope.setdefault("__builtins__", sys.modules["builtins"])
    return types.FunctionType(code, scope, closure=closure)


def _finish(function: Any, state: Any) -> None:
    attributes, borrowed = state
    function.__globals__.update(borrowed)
    for name, value in zip(_ATTRIBUTES, attributes):
        setattr(function, name, value)


def _same(value: Any) -> Any:
    return value


def reduce_function(function: Any, pickler: Pickler) -> Any:
    code, scope = function.__code__, function.__globals__
    is_patch = carry_globals.is_ours(scope.get("__name__"))
    if is_patch and hasattr(function, "__wrapped__"):
        return _same, (function.__wrapped__,)
    if is_patch:
        return carry_globals.unpatched(function)
    if found := carry_globals.by_name(function, function.__qualname__, function.__name__):
        return found
    module, borrowed = sys.modules.get(scope.get("__name__")), {}
    if scope is carry_names.namespace():
        home: Any = scope
    elif getattr(module, "__dict__", None) is scope:
        home = module
    else:
        # It was made by `exec` or `%run`. Functions that shared these globals still will.
        home = pickler.stand_in(("globals", id(scope)), ({}, scope))[0]
        borrowed = {name: scope[name] for name in ("__name__", *_names_in(code)) if name in scope}
    state = ([getattr(function, name) for name in _ATTRIBUTES], borrowed)
    return _function, (code, home, function.__closure__), state, None, None, _finish


def _code(marshalled: bytes, lines: list[str] | None) -> Any:
    code = marshal.loads(marshalled)
    if lines:
        # With no time of change, linecache never looks for the file.
        entry = (sum(map(len, lines)), None, lines, code.co_filename)
        linecache.cache.setdefault(code.co_filename, entry)
    return code


def reduce_code(code: types.CodeType, _: Pickler) -> Any:
    entry: Any = linecache.cache.get(code.co_filename, ())
    # Older releases of IPython give a cell a time of change, and list it separately.
    is_listed = code.co_filename in getattr(linecache, "_ipython_cache", ())
    is_cell = len(entry) == 4 and (entry[1] is None or is_listed)
    return _code, (marshal.dumps(code), entry[2] if is_cell else None)


def _fill_cell(cell: Any, contents: Any) -> None:
    (cell.cell_contents,) = contents


def reduce_cell(cell: Any, _: Pickler) -> Any:
    contents = None
    # A variable of the enclosing function may have no value yet.
    with contextlib.suppress(ValueError):
        contents = (cell.cell_contents,)
    return types.CellType, (), contents, None, None, _fill_cell


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def reduce_cached(cached: Any, _: Pickler) -> Any:
    if found := carry_globals.by_name(cached, getattr(cached, "__qualname__", None)):
        return found
    state = dict(vars(cached))
    options = state.pop("cache_parameters", lambda: {"maxsize": cached.cache_info().maxsize})()
    return _cached, (cached.__wrapped__, options), state


def reduce_property(value: Any, _: Pickler) -> Any:
    parts = (value.fget, value.fset, value.fdel, value.__doc__)
    return _property, (type(value), parts), getattr(value, "__dict__", None) or None


def _property(kind: Any, parts: Any) -> Any:
    value = property.__new__(kind)
    property.__init__(value, *parts)
    return value


RULES = {
    "builtins.function": reduce_function,
    "builtins.code": reduce_code,
    "builtins.cell": reduce_cell,
    "builtins.method": lambda bound, _: (types.MethodType, (bound.__func__, bound.__self__)),
    "builtins.staticmethod": lambda method, _: (type(method), (method.__func__,)),
    "builtins.classmethod": lambda method, _: (type(method), (method.__func__,)),
    "builtins.property": reduce_property,
    "functools._lru_cache_wrapper": reduce_cached,
}
