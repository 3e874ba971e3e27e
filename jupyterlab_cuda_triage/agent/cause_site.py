"""A site is a piece of the user's code that gives data to a model, ready to run as a pass."""

from __future__ import annotations

import ast
import functools
import inspect
import itertools
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator

from . import cause_code, shadow_random
from .cause_loaders import UnreadableError
from .cause_scope import Scope, laid_over, spared

# How a site stands to the failure, the likeliest first.
FAILED, RAN, NOT_REACHED = 0, 1, 2


@dataclass
class Step:
    """`run` takes the variables and one of `items(variables)`, and runs one turn of the loop."""

    run: Callable[[dict[str, Any], Any], object]
    variables: dict[str, Any] = field(default_factory=dict)
    items: Callable[[dict[str, Any]], Any] = lambda _: [None]
    # The dataset that the user knows, where a library reads its own copy of it.
    known_as: Any = None

    def turn(self, variables: dict[str, Any], number: int = 0) -> None:
        items = self.items(variables)
        rest: Iterator[Any] = (
            iter(items[number:])
            if type(items) in (range, list)
            else itertools.islice(items, number, None)
        )
        for item in itertools.islice(rest, 1):
            shadow_random.seed(number)
            self.run(variables, item)


@dataclass
class Site:
    prepare: Callable[[], Step]
    standing: int
    # How to speak of it, as in "the loop over `loader`".
    title: str
    # "loader", "training" for another loop that trains, "loop" or "once".
    shape: str
    is_guess: bool = False
    # It has run in a kernel that is still healthy.
    has_passed: bool = False


def _global_names(function: Any, seen: set[Any]) -> Iterator[str]:
    """Those that a function of the notebook reads, itself or through others."""
    seen.add(function)
    for name in cause_code.needed(cause_code.body_of(function.__code__)):
        if name not in function.__code__.co_varnames:
            yield name
            inner = cause_code.users_function(function.__globals__.get(name))
            if inner and inner not in seen and inner.__globals__ is function.__globals__:
                yield from _global_names(inner, seen)


def prepare(statements: list[ast.stmt], scope: Scope) -> Step:
    """A loop runs one turn at a time. Other statements run as they are."""
    first = statements[0]
    is_loop = len(statements) == 1 and isinstance(first, cause_code.LOOPS)
    body = first.body if is_loop and isinstance(first, cause_code.LOOPS) else statements
    loop = first if is_loop and isinstance(first, ast.For) else None
    code = cause_code.compiled(body, loop.target if loop else None)
    own = scope.values(cause_code.needed(statements))
    for name in cause_code.needed([loop.iter]) if loop else ():
        if inspect.isgenerator(own.get(name)):
            raise UnreadableError(f"`{name}` is a generator, and reading one may use it up")
    notebook = scope.space.notebook or scope
    functions = filter(None, map(cause_code.users_function, own.values()))
    ours = [each for each in functions if each.__globals__ is notebook.space.now]
    shared = notebook.values([name for each in ours for name in _global_names(each, set())])
    shared = {name: value for name, value in shared.items() if own.get(name, value) is value}

    def within(variables: dict[str, Any], work: Callable[[dict[str, Any]], Any]) -> Any:
        of_notebook = {name: variables[name] for name in shared}
        with laid_over(notebook.space.now, of_notebook), laid_over(scope.space.now, variables):
            return work(scope.space.now)

    def run(variables: dict[str, Any], item: Any) -> None:
        values = {**spared(variables, body), cause_code.ITEMS: [item]}
        within(values, functools.partial(exec, code))

    def items(variables: dict[str, Any]) -> Any:
        if not loop:
            return itertools.repeat(None) if is_loop else [None]
        header = compile(ast.Expression(loop.iter), "<check>", "eval", dont_inherit=True)
        return within(variables, functools.partial(eval, header))

    return Step(run, {**shared, **own}, items)
