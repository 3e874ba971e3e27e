"""Walks the user's code, through its loops and functions, to where data is given to a model."""

from __future__ import annotations

import ast
import collections.abc
import functools
import inspect
import math
from types import FrameType
from typing import Any, Iterator, NamedTuple

from . import cause_calls, cause_code, cause_site, cause_trainers
from .cause_loaders import Taps
from .cause_scope import Namespace, Scope
from .cause_site import FAILED, NOT_REACHED, RAN, Site

_MOST_PHASES = 4
_DEEPEST_CALL = 5
_ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign)


class Place(NamedTuple):
    # The line that failed. It is infinite for code that has ended, and 0 for code that has not run.
    line: float
    # The frames of the failure that lie further in, each with its line.
    frames: list[tuple[FrameType, int]]
    # The standing of code that is not being read from a frame of the failure.
    standing: int | None = None
    depth: int = 0

    def of(self, statement: ast.stmt) -> int:
        if self.standing is not None:
            return self.standing
        if statement.lineno > self.line:
            return NOT_REACHED
        return FAILED if self.line <= (statement.end_lineno or 0) else RAN


class Walk:
    def __init__(self, taps: Taps) -> None:
        self._taps = taps
        # Whether any code has been met that uses a model, even one that is no longer there.
        self.has_met_site = False

    def sites(self, statements: list[ast.stmt], scope: Scope, place: Place) -> list[Site]:
        found: list[Site] = []
        # Statements outside any loop that use a model, and the scope of the first.
        run: list[ast.stmt] = []
        start = scope
        for statement in statements:
            inside = list(self._inside(statement, scope, place))
            if run and (inside or cause_calls.trains(run[-1], start)):
                found += self._straight(run, start, place)
                run = []
            found += inside
            start = start if run else scope
            is_assignment = isinstance(statement, _ASSIGNMENTS)
            joins = is_assignment and (run or cause_calls.tokenises(statement, scope))
            if not inside and (joins or cause_calls.is_step(statement, scope)):
                run.append(statement)
            has_run = place.line > statement.lineno and place.of(statement) != FAILED
            scope = scope.after(statement, has_run)
        return found + self._straight(run, start, place)

    def _straight(self, run: list[ast.stmt], scope: Scope, place: Place) -> list[Site]:
        reached = [each for each in run if place.of(each) != NOT_REACHED] or run
        kept = [each for each in reached if not cause_calls.sets_up(each, scope)]
        if all(cause_calls.tokenises(each, scope) for each in kept):
            return []
        return list(self._site(kept, scope, min(map(place.of, reached)), "once"))

    def _site(
        self, code: list[ast.stmt], scope: Scope, standing: int, shape: str
    ) -> Iterator[Site]:
        self.has_met_site = True
        if standing == FAILED or self._holds(code, scope):
            prepare = functools.partial(cause_site.prepare, code, scope)
            yield Site(prepare, standing, cause_calls.title(code[0]), shape)

    def _inside(self, statement: ast.stmt, scope: Scope, place: Place) -> Iterator[Site]:
        if isinstance(statement, cause_code.LOOPS):
            yield from self._loop(statement, scope, place)
        elif isinstance(statement, (ast.With, ast.Try)):
            yield from self.sites(statement.body, scope, place)
        elif isinstance(statement, ast.If):
            answer = scope.peek(statement.test)
            for branch, taken in ((statement.body, True), (statement.orelse, False)):
                if FAILED in map(place.of, branch) or (
                    answer is taken and place.of(statement) != FAILED
                ):
                    yield from self.sites(branch, scope, place)
                elif answer is not (not taken):
                    yield from self.sites(branch, scope, place._replace(standing=NOT_REACHED))
        elif loop := cause_calls.as_loop(statement, scope):
            yield from self._loop(loop, scope, place)
        elif place.of(statement) == RAN and (script := cause_code.script_of(statement)):
            yield from self.sites(script, scope, Place(math.inf, []))
        elif (standing := place.of(statement)) == FAILED or self._holds([statement], scope):
            for call in cause_code.calls(statement):
                yield from cause_trainers.sites(call, scope, standing, place.frames, self._taps)
                yield from self._callee(call, scope, place, standing)

    def _holds(self, code: list[ast.stmt], scope: Scope) -> bool:
        """Whether the kernel still has the models and the loaders that this code used."""
        is_outdated = cause_calls.is_outdated(code, scope)
        self.has_met_site |= is_outdated
        return not is_outdated

    def _loop(self, loop: ast.For | ast.While, scope: Scope, place: Place) -> Iterator[Site]:
        standing = place.of(loop)
        if not cause_calls.may_use_model(loop, scope):
            return
        if isinstance(loop, ast.For) and self._reads_loader(loop, scope):
            yield from self._site([loop], scope, standing, "loader")
            return
        inner = [
            site
            for turn, at in self._turns(loop, scope, place)
            for site in self.sites(loop.body, turn, at)
        ]
        if any(site.shape in ("loader", "training") for site in inner):
            yield from inner
        elif inner:
            shape = "training" if cause_calls.trains(loop, scope) else "loop"
            yield from self._site([loop], scope, standing, shape)

    def _reads_loader(self, loop: ast.For, scope: Scope) -> bool:
        values = scope.values(cause_code.needed([loop.iter]), readable=False).values()
        if any(map(inspect.isgenerator, values)):
            return False
        self._taps.open(lambda *_: None)
        scope.space.shadow.run(lambda: next(iter(scope.evaluate(loop.iter, readable=False))))
        return bool(self._taps.loaders)

    def _turns(
        self, loop: ast.For | ast.While, scope: Scope, place: Place
    ) -> Iterator[tuple[Scope, Place]]:
        """The turn that failed or else the first, and the others of a loop over a few phases."""
        if isinstance(loop, ast.While):
            yield scope, place
            return
        names = sorted(cause_code.written(loop.target))

        def bound(item: Any) -> dict[str, Any]:
            values = {cause_code.ITEMS: [item]}
            exec(cause_code.compiled([ast.Pass()], loop.target), values)
            return {name: values[name] for name in names}

        has_failed = place.standing is None and place.of(loop) == FAILED
        unrun = place._replace(line=0, standing=NOT_REACHED if has_failed else place.of(loop))
        phases = scope.peek(loop.iter)
        if (
            isinstance(phases, (list, tuple, collections.abc.Mapping))
            and len(phases) <= _MOST_PHASES
        ):
            turns = [scope.giving(names, functools.partial(bound, each), False) for each in phases]
        else:
            first = scope.giving(
                names,
                lambda: bound(next(iter(scope.evaluate(loop.iter)))),
                place.line > loop.lineno,
            )
            turns, unrun = [] if has_failed else [first], place
        if has_failed:
            yield scope.giving(names, dict, True), place
        yield from ((turn, unrun) for turn in turns)

    def _callee(self, call: ast.Call, scope: Scope, place: Place, standing: int) -> Iterator[Site]:
        callee = scope.peek(call.func)
        function = cause_code.users_function(callee)
        if not function or place.depth >= _DEEPEST_CALL:
            return
        codes = [frame.f_code for frame, _ in place.frames] if standing == FAILED else []
        at = next((at for at, code in enumerate(codes) if code is function.__code__), None)
        if at is None:
            inner = Place(0, [], max(standing, RAN), place.depth + 1)
            known = inspect.getclosurevars(function).nonlocals
        else:
            frame, line = place.frames[at]
            inner, known = (
                Place(line, place.frames[at + 1 :], None, place.depth + 1),
                frame.f_locals,
            )
        start = self.scope_of(
            function.__code__, {**function.__globals__, **known}, scope, inner.line
        )
        for name, make in cause_calls.arguments(call, callee, scope).items():
            start = start.giving([name], make, at is not None)
        found = self.sites(cause_code.body_of(function.__code__), start, inner)
        # A function with no loop in it is better run whole, from where it is called.
        if any(site.shape != "once" for site in found):
            yield from found

    def scope_of(self, code: Any, now: dict[str, Any], caller: Scope, line: float) -> Scope:
        notebook = caller.space.notebook or caller
        outer = caller.space
        space = Namespace(outer.shadow, outer.taps, now, {}, notebook, outer.remade)
        space.note(cause_code.body_of(code), line)
        return Scope(space)
