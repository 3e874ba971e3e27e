"""The values that names had at one point of the user's code.

Most are still in the kernel. One that was on the GPU, has been changed since, or belongs to code
that has not run is made again, on the CPU, by the statements that set it.
"""

from __future__ import annotations

import ast
import contextlib
import copy
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator, NamedTuple

from . import cause_code, shadow
from .cause_fields import is_data, is_lost
from .cause_loaders import Taps
from .metadata import is_a
from .shadow_random import random_state
from .shadow_trace import PassEnded

_LOADERS = ("torch.utils.data.DataLoader", "torch.utils.data.dataloader._BaseDataLoaderIter")
_GENERATORS = ("numpy.random.Generator", "numpy.random.RandomState", "random.Random")


class Remade(NamedTuple):
    name: str
    value: Any
    inputs: dict[str, Any]
    # It was made with other random numbers than the first time.
    is_redrawn: bool
    # It stands for data on the GPU, which code that cannot be followed may have changed.
    was_lost: bool = False


@dataclass
class Namespace:
    """The variables of the notebook, or of one call of a function."""

    shadow: shadow.Shadow
    taps: Taps
    now: dict[str, Any]
    # For each name, the last statement that has run and changed it.
    last_change: dict[str, ast.AST] = field(default_factory=dict)
    # For a function of the notebook, the point from which it is called.
    notebook: Scope | None = None
    # Values that were made again, by identity.
    remade: dict[int, Remade] = field(default_factory=dict)

    def is_redrawn(self, value: object) -> bool:
        return id(value) in self.remade and self.remade[id(value)].is_redrawn

    def was_lost(self, value: object) -> bool:
        return id(value) in self.remade and self.remade[id(value)].was_lost

    def note(self, statements: list[ast.stmt], last_line: float) -> None:
        for statement in statements:
            for node in cause_code.nodes(statement):
                is_simple = not hasattr(node, "body") or isinstance(node, cause_code.DEFINITIONS)
                if isinstance(node, ast.stmt) and is_simple and (node.end_lineno or 0) < last_line:
                    self.last_change.update(dict.fromkeys(cause_code.written(node), node))


@dataclass
class _Change:
    names: frozenset[str]
    has_run: bool
    make: Callable[[], dict[str, Any]]
    statement: ast.AST | None = None
    _made: dict[str, Any] | None = None
    # What is made from a loader's batch holds only for the pass that gave the batch.
    _only_in_pass: int | None = None

    def made(self, taps: Taps) -> dict[str, Any]:
        if self._made is None or self._only_in_pass not in (None, taps.passes):
            self._made, given = {}, taps.given
            with contextlib.suppress(Exception, PassEnded):
                self._made = self.make()
            self._only_in_pass = taps.passes if taps.given > given else None
        taps.given += self._only_in_pass is not None
        return self._made


@dataclass
class Scope:
    space: Namespace
    before: Scope | None = None
    change: _Change | None = None

    def after(self, statement: ast.stmt, has_run: bool) -> Scope:
        names = cause_code.written(statement)
        change = _Change(names, has_run, lambda: self._run_again(statement), statement)
        return Scope(self.space, self, change) if names else self

    def giving(self, names: list[str], make: Callable[[], dict[str, Any]], has_run: bool) -> Scope:
        """Names that no statement sets: a function's parameters, or a loop's variables."""
        return Scope(self.space, self, _Change(frozenset(names), has_run, make))

    def _change_of(self, name: str) -> _Change | None:
        scope: Scope | None = self
        while scope and not (scope.change and name in scope.change.names):
            scope = scope.before
        return scope.change if scope else None

    def changed_since(self, name: str) -> ast.AST | None:
        change, last = self._change_of(name), self.space.last_change.get(name)
        if change and change.statement and last and last in cause_code.nodes(change.statement):
            return None
        return last if change else None

    def _is_batch(self, change: _Change) -> bool:
        """One batch from `next(iter(loader))` stands for all that the loader has."""
        statement, now = change.statement, self.space.now
        if not isinstance(statement, ast.Assign):
            return False
        is_next = "next" in (cause_code.last_name(at.func) for at in cause_code.calls(statement))
        read = map(now.get, cause_code.needed([statement]))
        return is_next and any(is_a(value, kind) for value in read for kind in _LOADERS)

    def value(self, name: str, readable: bool = True) -> Any:
        """Unless `readable`, a value on the GPU will do. It raises KeyError for an unknown name."""
        change, now = self._change_of(name), self.space.now
        if not change:
            notebook = self.space.notebook
            is_global = notebook and now.get(name) is notebook.space.now.get(name)
            return notebook.value(name, readable) if notebook and is_global else now[name]
        if change.has_run and name in now:
            is_stale = is_data(now[name]) and (self.changed_since(name) or self._is_batch(change))
            if not readable or not (is_stale or is_lost(now[name])):
                return now[name]
        made = change.made(self.space.taps)
        if not (change.has_run and is_lost(now.get(name))):
            return made[name]
        value, remade = made.get(name, now[name]), self.space.remade
        if id(value) in remade:
            remade[id(value)] = remade[id(value)]._replace(was_lost=True)
        return value

    def values(self, names: list[str], readable: bool = True) -> dict[str, Any]:
        found = {}
        for name in names:
            with contextlib.suppress(KeyError):
                found[name] = self.value(name, readable)
        return found

    def evaluate(self, node: ast.expr, readable: bool = True) -> Any:
        values = self.values(cause_code.needed([node]), readable)
        code = compile(ast.Expression(node), "<check>", "eval", dont_inherit=True)
        with self.space.shadow.active():
            return eval(code, {**self.space.now, **values})

    def peek(self, node: ast.expr) -> Any:
        """The value of an expression that calls nothing, or None."""
        if cause_code.calls(node):
            return None
        try:
            return self.evaluate(node, readable=False)
        except (Exception, PassEnded):
            return None

    def _run_again(self, statement: ast.stmt) -> dict[str, Any]:
        space, names = self.space, cause_code.written(statement)
        inputs = self.values(cause_code.needed([statement]))
        is_loop = any(isinstance(node, cause_code.LOOPS) for node in cause_code.nodes(statement))
        if is_loop and any(is_a(value, "torch.nn.Module") for value in inputs.values()):
            return {}
        before = random_state()
        with laid_over(space.now, {**inputs, cause_code.ITEMS: [0]}), space.shadow.active():
            exec(cause_code.compiled([statement]), space.now)
            made = {name: space.now[name] for name in names if name in space.now}
        is_random = random_state() != before or any(
            space.is_redrawn(value) or any(is_a(value, kind) for kind in _GENERATORS)
            for value in inputs.values()
        )
        for name, value in made.items():
            if not isinstance(value, (int, float, str, type(None))):
                known = space.remade.get(id(value), Remade(name, value, inputs, False))
                space.remade[id(value)] = known._replace(is_redrawn=known.is_redrawn or is_random)
        # What is defined here must find its own globals when it is called.
        space.now.update({name: made[name] for name in made.keys() - space.now.keys()})
        return made


@contextlib.contextmanager
def laid_over(names: dict[str, Any], values: dict[str, Any]) -> Iterator[None]:
    saved = dict(names)
    names.update(values)
    try:
        yield
    finally:
        names.clear()
        names.update(saved)


def spared(values: dict[str, Any], statements: list[ast.stmt]) -> dict[str, Any]:
    """With copies of the data that the statements change in place, so that they can run twice."""
    changed = set().union(*map(cause_code.changed_in_place, statements)) & values.keys()

    def copied(value: Any) -> Any:
        return value.clone() if is_a(value, "torch.Tensor") else copy.copy(value)

    readable = [name for name in changed if is_data(values[name]) and not is_lost(values[name])]
    return {**values, **{name: copied(values[name]) for name in readable}}
