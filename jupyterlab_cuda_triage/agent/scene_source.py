"""The source of a cell or a file, as a syntax tree that can be searched and quoted."""

from __future__ import annotations

import ast
import functools
import re
import warnings
from typing import Any, Iterator

MAX_TEXT = 200
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.While, *COMPREHENSIONS)


def within(scope: ast.AST) -> Iterator[Any]:
    """The nodes that run in a scope, less those of the functions and classes that it defines."""
    waiting = list(ast.iter_child_nodes(scope))[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            waiting += list(ast.iter_child_nodes(node))[::-1]


def heading(statement: ast.AST) -> list[ast.expr]:
    """A statement's own expressions, without the block under it."""
    if isinstance(statement, ast.With):
        return [item.context_expr for item in statement.items]
    return [node for node in ast.iter_child_nodes(statement) if isinstance(node, ast.expr)]


def called_name(node: ast.AST | None) -> str | None:
    """The last name before the brackets of a call: "zeros" for `torch.zeros(3)`."""
    if not isinstance(node, ast.Call):
        return None
    return getattr(node.func, "attr", None) or getattr(node.func, "id", None)


def root_name(node: ast.AST) -> str | None:
    """The variable that `batch["ids"].data` starts from."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def index_of(node: ast.Subscript) -> Any:
    # Python 3.8 wraps it in a node of its own.
    index: Any = node.slice
    return index.value if type(index).__name__ == "Index" else index


class Source:
    """`offset` is how many lines of the cell come before the text, as under `%%time`."""

    def __init__(self, text: str, file: str, count: int | None, offset: int = 0) -> None:
        self.text, self.file, self.count, self.offset = text, file, count, offset
        self._lines = text.split("\n")

    @functools.cached_property
    def tree(self) -> ast.Module:
        # A bad escape in a string would warn in the user's notebook again.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                return ast.parse(self.text)
            except (SyntaxError, ValueError):
                return ast.parse("")

    def statements_at(self, line: int, column: int = 0) -> list[Any]:
        """The statement at a place, after those that enclose it."""
        found: list[Any] = []
        waiting: list[Any] = [self.tree]
        while waiting:
            for node in ast.iter_child_nodes(waiting.pop()):
                if not isinstance(node, ast.stmt):
                    waiting += [] if isinstance(node, ast.expr) else [node]
                elif node.lineno <= line and (line, column) < (
                    node.end_lineno,
                    node.end_col_offset,
                ):
                    found.append(node)
                    waiting = [node]
                    break
        return found

    def scope_at(self, line: int) -> Any:
        functions = (n for n in reversed(self.statements_at(line)) if isinstance(n, FUNCTIONS))
        return next(functions, self.tree)

    def _between(self, start: tuple[int, int], end: tuple[int, int]) -> str:
        # Columns count bytes.
        lines = [line.encode() for line in self._lines[start[0] - 1 : end[0]]]
        lines[-1] = lines[-1][: end[1]]
        lines[0] = lines[0][start[1] :]
        return b"\n".join(lines).decode()

    def quote(self, node: Any) -> str:
        return self._between((node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset))

    def rewrite(self, whole: Any, part: Any, replacement: str) -> str:
        """The text of `whole` with one part replaced, less its indentation."""
        before = self._between((whole.lineno, whole.col_offset), (part.lineno, part.col_offset))
        after = self._between(
            (part.end_lineno, part.end_col_offset), (whole.end_lineno, whole.end_col_offset)
        )
        return re.sub(rf"\n {{0,{whole.col_offset}}}", "\n", before + replacement + after)

    def place(self, node: Any) -> dict[str, Any]:
        """Where a node is, in the form of a traceback's frame."""
        return {
            "file": self.file,
            "count": self.count,
            "line": node.lineno + self.offset,
            "function": getattr(self.scope_at(node.lineno), "name", "<module>"),
            "source": self._lines[node.lineno - 1].strip()[:MAX_TEXT],
        }
