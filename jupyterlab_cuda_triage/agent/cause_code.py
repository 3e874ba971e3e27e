"""Reads the user's code: which names a statement needs and changes, and where a function is."""

from __future__ import annotations

import ast
import copy
import functools
import inspect
import linecache
import os
import re
from types import CodeType
from typing import Any, Iterable, Iterator

from . import hooks
from .last_error import is_library

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
LOOPS = (ast.For, ast.While)
# The name under which a compiled loop finds the items to run.
ITEMS = "_cuda_triage_items"
WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*")
_MUTATORS = re.compile(r"append|extend|insert|update|pop|remove|add|set_format|fit|\w*[^_]_")
# Code that was compiled here has no source for linecache to give.
_compiled: dict[str, ast.Module] = {}


def parse_cell(source: str) -> list[ast.stmt]:
    """Its line numbers are those of the cell's frame. A cell that cannot run has no statements."""
    plain = re.sub(r"(?m)^([ \t]*)%time ", r"\1", WRAPPING_MAGIC.sub("", source))
    try:
        return ast.parse(str(hooks.ipython().transform_cell(plain))).body
    except (SyntaxError, ValueError):
        return []


def nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All that runs with a statement, values before their targets. A definition's body does not."""
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr)):
        children = [*ast.iter_child_nodes(node)][::-1]
    elif isinstance(node, ast.For):
        children = [node.iter, node.target, *node.body, *node.orelse]
    elif isinstance(node, DEFINITIONS):
        children = [*node.decorator_list, *getattr(node, "bases", [])]
    else:
        children = [*ast.iter_child_nodes(node)]
    for child in children:
        yield from nodes(child)
    yield node


def _private_names(node: ast.AST) -> set[str]:
    """The variables of comprehensions and lambdas."""
    targets = [each.target for each in nodes(node) if isinstance(each, ast.comprehension)]
    names = {each.id for at in targets for each in nodes(at) if isinstance(each, ast.Name)}
    return names | {each.arg for each in nodes(node) if isinstance(each, ast.arg)}


def _bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, DEFINITIONS):
        return node.name
    return node.id if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else None


def _changed_by(node: ast.AST) -> str | None:
    target: ast.AST | None = None
    if isinstance(node, ast.AugAssign):
        target = node.target
    elif isinstance(node, (ast.Subscript, ast.Attribute)) and not isinstance(node.ctx, ast.Load):
        target = node
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        call = node.value
        in_place = any(keyword.arg == "inplace" for keyword in call.keywords)
        if isinstance(call.func, ast.Attribute) and (
            in_place or _MUTATORS.fullmatch(call.func.attr)
        ):
            target = call.func
    while isinstance(target, (ast.Subscript, ast.Attribute)):
        target = target.value
    return target.id if isinstance(target, ast.Name) else None


@functools.lru_cache(maxsize=None)
def changed_in_place(node: ast.AST) -> frozenset[str]:
    return frozenset(filter(None, map(_changed_by, nodes(node))))


@functools.lru_cache(maxsize=None)
def written(node: ast.AST) -> frozenset[str]:
    bound = frozenset(filter(None, map(_bound_by, nodes(node))))
    return (bound - _private_names(node)) | changed_in_place(node)


def needed(statements: Iterable[ast.AST]) -> list[str]:
    """The names that are read before the statements have set them."""
    found: dict[str, None] = {}
    bound: set[str | None] = set()
    for statement in statements:
        private = _private_names(statement)
        updated = [each.target for each in nodes(statement) if isinstance(each, ast.AugAssign)]
        for node in nodes(statement):
            if isinstance(node, ast.Name) and (isinstance(node.ctx, ast.Load) or node in updated):
                found.update({} if node.id in bound or node.id in private else {node.id: None})
            if _bound_by(node) not in private:
                bound.add(_bound_by(node))
    return list(found)


def last_name(node: ast.expr) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def calls(node: ast.AST) -> list[ast.Call]:
    return [each for each in nodes(node) if isinstance(each, ast.Call)]


@functools.lru_cache(maxsize=None)
def _parse_file(file: str) -> ast.Module:
    try:
        return _compiled.get(file) or ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return ast.parse("")


@functools.lru_cache(maxsize=None)
def _definition(file: str, name: str, line: int) -> ast.FunctionDef | ast.Module | None:
    if name == "<module>":
        return _parse_file(file)
    for node in ast.walk(_parse_file(file)):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            first = node.decorator_list[0] if node.decorator_list else node
            if first.lineno == line:
                return node
    return None


def body_of(code: CodeType) -> list[ast.stmt]:
    tree = _definition(code.co_filename, code.co_name, code.co_firstlineno)
    return tree.body if tree else []


def script_of(statement: ast.stmt) -> list[ast.stmt]:
    """The statements of the file that a `%run` runs."""
    for call in calls(statement):
        given = [getattr(each, "value", None) for each in call.args]
        if last_name(call.func) == "run_line_magic" and given[:1] == ["run"]:
            file = re.search(r"[^\s'\"]+\.py\b", str(given[-1]))
            return _parse_file(os.path.abspath(file[0])).body if file else []
    return []


def users_function(value: object) -> Any:
    """The function behind a method or a decorator, unless it is a library's."""
    plain = value.__func__ if inspect.ismethod(value) else value
    if not inspect.isfunction(plain):
        return None
    function = inspect.unwrap(plain)
    is_own = inspect.isfunction(function) and not is_library(function.__code__.co_filename)
    return function if is_own else None


class _OutOfItsFunction(ast.NodeTransformer):
    """Lets the statements of a function run alone."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (*DEFINITIONS, ast.Lambda)):
            return node
        self.generic_visit(node)
        if isinstance(node, ast.Return):
            return [ast.Expr(node.value or ast.Constant(None)), ast.Break()]
        if isinstance(node, (ast.Yield, ast.YieldFrom)):
            return node.value or ast.Constant(None)
        return ast.Pass() if isinstance(node, (ast.Global, ast.Nonlocal)) else node


def compiled(statements: list[ast.stmt], target: ast.expr | None = None) -> CodeType:
    """A loop over ITEMS with these statements as its body, in which `break` is allowed."""
    loop: Any = ast.parse(f"for _cuda_triage_item in {ITEMS}: pass").body[0]
    loop.target, loop.body = target or loop.target, copy.deepcopy(statements)
    module = ast.fix_missing_locations(_OutOfItsFunction().visit(ast.Module([loop], [])))
    file = f"<check {len(_compiled)}>"
    _compiled[file] = module
    return compile(module, file, "exec", dont_inherit=True)
