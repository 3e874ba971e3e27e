"""The statement that gave a variable or an attribute its value, as far as the source shows."""

from __future__ import annotations

import ast
from typing import Any, Iterator, NamedTuple

from .metadata import class_bodies
from .scene import Scene
from .scene_source import FUNCTIONS, Source, within
from .scene_stop import Stop


class Binding(NamedTuple):
    source: Source
    statement: Any
    target: Any
    # What was assigned. Where `is_part`, the target got only a part of it.
    value: Any
    is_part: bool

    @property
    def place(self) -> dict[str, Any]:
        return self.source.place(self.target)

    @property
    def function(self) -> str | None:
        return getattr(self.source.scope_at(self.target.lineno), "name", None)

    @property
    def is_assignment(self) -> bool:
        return isinstance(self.statement, (ast.Assign, ast.AnnAssign))


def _pairs(target: Any, value: Any, is_part: bool) -> Iterator[tuple[Any, Any, bool]]:
    if not isinstance(target, (ast.Tuple, ast.List)):
        yield target, value, is_part
    elif not is_part and len(getattr(value, "elts", ())) == len(target.elts):
        for pair in zip(target.elts, value.elts):
            yield from _pairs(*pair, False)
    else:
        for part in target.elts:
            yield from _pairs(part, value, True)


def bindings_in(source: Source, scope: Any, name: str) -> Iterator[Binding]:
    """In the order of the text. `name` may be an attribute or an item, such as "self.mask"."""
    for node in within(scope):
        if isinstance(node, ast.Assign):
            pairs = [pair for target in node.targets for pair in _pairs(target, node.value, False)]
        elif isinstance(node, ast.AnnAssign) and node.value:
            pairs = [(node.target, node.value, False)]
        elif isinstance(node, (ast.For, ast.comprehension)):
            pairs = list(_pairs(node.target, node.iter, True))
        else:
            continue
        for target, value, is_part in pairs:
            if source.quote(target).replace('"', "'") == name.replace('"', "'"):
                yield Binding(source, node, target, value, is_part)


def _surely_ran(binding: Binding, line: int) -> bool:
    """Whether it is outside every `if`, but for the branches that lead to `line`."""
    for node in binding.source.statements_at(binding.target.lineno):
        for branch in (node.body, node.orelse) if isinstance(node, ast.If) else ():
            lines = range(branch[0].lineno, (branch[-1].end_lineno or 0) + 1) if branch else ()
            if binding.target.lineno in lines and line not in lines:
                return False
    return True


def latest_in(source: Source, name: str, line: int, scope: Any = None) -> list[Binding]:
    """The bindings that may be the last before a line. Branches can leave more than one."""
    found: list[Binding] = []
    for binding in bindings_in(source, scope or source.scope_at(line), name):
        if isinstance(binding.statement, ast.comprehension):
            if source.statements_at(binding.target.lineno) == source.statements_at(line):
                return [binding]
        elif (binding.value.end_lineno or 0) < line:
            found = [binding] if _surely_ran(binding, line) else [*found, binding]
    return found


def latest_in_cells(scene: Scene, name: str, before: Source, line: int) -> list[Binding]:
    """The same for a global name, which an earlier cell may have bound."""
    word = name.partition("[")[0]
    earlier = (cell for cell in scene.cells(word) if (cell.count or 0) < (before.count or 0))
    found = latest_in(before, name, line, before.tree)
    while not found and (cell := next(earlier, None)):
        found = latest_in(cell, name, cell.text.count("\n") + 2, cell.tree)
    return found


def latest(scene: Scene, stop: Stop, name: str) -> list[Binding]:
    """The bindings that may have given a name the value that a frame sees."""
    found = latest_in(stop.source, name, stop.line)
    if not found and name.startswith("self."):
        return attribute_bindings(scene, stop.owner, name[len("self.") :])
    if found or name.partition(".")[0].partition("[")[0] in stop.locals:
        return found
    return latest_in_cells(scene, name, scene.users[0].source, scene.users[0].line)


def attribute_bindings(scene: Scene, owner: Any, name: str) -> list[Binding]:
    """Where the methods of one of the user's classes assign `self.name`."""
    found: list[Binding] = []
    for body in class_bodies(owner):
        for source, node in filter(None, map(scene.definition, list(body.values()))):
            if isinstance(node, FUNCTIONS):
                found += bindings_in(source, node, f"self.{name}")
    return found


def only_place(bindings: list[Binding]) -> dict[str, Any] | None:
    """None where several lines could be the one."""
    return bindings[0].place if len(bindings) == 1 else None
