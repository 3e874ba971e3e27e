"""One frame of a traceback, with its variables and the statement that failed in it."""

from __future__ import annotations

import ast
import collections
import functools
import itertools
import re
from types import TracebackType
from typing import Any, Iterator

from .scene_source import FUNCTIONS, Source, heading
from .scene_values import value_of

LIBRARY = re.compile(r"(?:site|dist)-packages|[\\/]lib[\\/]python\d|^<(?!timed |ipython-input)")


class Stop:
    def __init__(self, entry: TracebackType, source: Source) -> None:
        frame = entry.tb_frame
        self.source, self.code, self.line = source, frame.f_code, entry.tb_lineno or 0
        self.function = self.code.co_name
        self.package = str(frame.f_globals.get("__name__"))
        self.is_users = not LIBRARY.search(self.code.co_filename)
        self.globals = frame.f_globals
        self.locals = {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)
        self.names = collections.ChainMap(self.locals, self.globals)
        self.owner = self.locals.get("self")
        self.parameters = self.code.co_varnames[
            : self.code.co_argcount + self.code.co_kwonlyargcount
        ]
        # The first and last line and column of the failing expression, from Python 3.11 on.
        positions: Any = getattr(self.code, "co_positions", tuple)()
        span = next(itertools.islice(positions, max(entry.tb_lasti, 0) // 2, None), None)
        self._span = span if span and None not in span else None

    def value(self, node: ast.AST) -> Any:
        return value_of(node, self.names)

    @functools.cached_property
    def enclosing(self) -> list[Any]:
        """The statements around the failing one in this function, which comes last."""
        found = self.source.statements_at(self.line, self._span[2] if self._span else 0)
        inner = itertools.takewhile(lambda node: not isinstance(node, FUNCTIONS), reversed(found))
        return list(inner)[::-1]

    @property
    def statement(self) -> Any:
        return self.enclosing[-1] if self.enclosing else ast.Pass()

    @property
    def scope(self) -> Any:
        return self.source.scope_at(self.line)

    @functools.cached_property
    def operation(self) -> Any:
        """The very expression that failed, where Python has noted it."""
        span = self._span
        if not span or not self.enclosing:
            return None
        for node in ast.walk(self.statement):
            if isinstance(node, (ast.Call, ast.BinOp, ast.Compare, ast.Subscript, ast.AugAssign)):
                # A call of a method on a later line starts at the method's name.
                ends_there = (node.end_lineno, node.end_col_offset) == (span[1], span[3])
                is_later = isinstance(node, ast.Call) and node.lineno < span[0]
                if ends_there and (is_later or (node.lineno, node.col_offset) == span[::2]):
                    return node
        return None

    def references(self, block: ast.AST | None = None) -> Iterator[tuple[str, Any]]:
        """The variables, attributes and items that a block reads, or the failing statement."""
        parts = [block] if block else heading(self.statement)
        for node in itertools.chain.from_iterable(map(ast.walk, parts)):
            is_read = isinstance(getattr(node, "ctx", None), ast.Load)
            if is_read and (value := self.value(node)) is not None:
                yield self.source.quote(node), value
