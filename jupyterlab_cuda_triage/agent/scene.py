"""The frames of a failure, with their source and their variables, for an explanation to read."""

from __future__ import annotations

import ast
import functools
import itertools
import linecache
import time
from types import FunctionType, TracebackType
from typing import Any, Iterator

from . import hooks
from .metadata import class_name, submodules
from .scene_source import FUNCTIONS, Source
from .scene_stop import LIBRARY, Stop
from .scene_values import is_module

MAX_SECONDS = 3
MAX_CELLS = 300
MAX_SOURCE = 500_000
# Of a deeper stack, both ends are kept.
MAX_STOPS = 120
_PLUMBING = ("IPython.core.interactiveshell", "torch.overrides")


def _entries(chain: list[BaseException]) -> list[TracebackType]:
    """A wrapped error's traceback starts where it was caught. Its wrapper's leads there."""
    entries: list[TracebackType] = []
    for error in chain:
        entry = error.__traceback__
        frames = [outer.tb_frame for outer in entries]
        start = frames.index(entry.tb_frame) if entry and entry.tb_frame in frames else 0
        del entries[start:]
        while entry:
            entries.append(entry)
            entry = entry.tb_next
    return [
        entry
        for entry in entries
        if entry.tb_frame.f_globals.get("__name__") not in _PLUMBING
        and entry.tb_frame.f_globals.get("__package__") != __package__
    ]


class Scene:
    def __init__(self, chain: list[BaseException], message: str) -> None:
        """The chain ends with the error to explain, after those that it was wrapped in."""
        self.message = message
        self._deadline = time.monotonic() + MAX_SECONDS
        self._sources: dict[str, Source] = {}
        # IPython 8 and later note which execution each made-up file name stands for.
        self._counts = getattr(getattr(hooks.ipython(), "compile", None), "_filename_map", {})
        entries = _entries(chain)
        del entries[MAX_STOPS // 2 : -MAX_STOPS // 2]
        self.stops: list[Stop] = []
        for entry in entries:
            self.stops.append(Stop(entry, self._source_of(entry)))
        self.users = [stop for stop in self.stops if stop.is_users]

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError

    def _source_of(self, entry: TracebackType) -> Source:
        code = entry.tb_frame.f_code
        if not code.co_filename.startswith("<timed "):
            return self.source(code.co_filename)
        # %%time compiles its body under a name that has no source. The magic still holds the text.
        for cell, magic in itertools.product(reversed(self.stops), reversed(self.stops)):
            text = magic.locals.get("expr") if magic.function == "time" else None
            if cell.source.count and cell.function == "<module>" and type(text) is str:
                offset = cell.source.offset or cell.line - (not magic.locals.get("cell"))
                body = Source(text, cell.source.file, cell.source.count, offset)
                scope = getattr(body.scope_at(entry.tb_lineno), "name", None)
                if code.co_name.startswith("<") or scope == code.co_name:
                    return body
        return Source("", code.co_filename, None)

    def source(self, file: str) -> Source:
        self.check_time()
        if file not in self._sources:
            text = "".join(linecache.getlines(file))
            text = text if len(text) <= MAX_SOURCE else ""
            self._sources[file] = Source(text, file, self._counts.get(file))
        return self._sources[file]

    def cells(self, word: str) -> Iterator[Source]:
        """The cells that have run and that hold this word, the latest first."""
        files = sorted(self._counts, key=self._counts.__getitem__, reverse=True)[:MAX_CELLS]
        return (cell for cell in map(self.source, files) if word in cell.text)

    def definition(self, function: Any) -> tuple[Source, Any] | None:
        """The source and the `def` of one of the user's functions."""
        if type(function) is not FunctionType or LIBRARY.search(function.__code__.co_filename):
            return None
        code = function.__code__
        source = self.source(code.co_filename)
        for node in ast.walk(source.tree):
            if isinstance(node, FUNCTIONS) and node.name == code.co_name:
                first = min([node.lineno, *(n.lineno for n in node.decorator_list)])
                if first == code.co_firstlineno:
                    return source, node
        return None

    @functools.cached_property
    def modules(self) -> list[Any]:
        """The modules whose methods were running, outermost first."""
        return list({id(s.owner): s.owner for s in self.stops if is_module(s.owner)}.values())

    @functools.cached_property
    def forward(self) -> list[Stop]:
        """The frames inside the outermost call of a module."""
        calls = ("_call_impl", "forward")
        return list(
            itertools.dropwhile(
                lambda stop: not (is_module(stop.owner) and stop.function in calls), self.stops
            )
        )

    def variables(self) -> Iterator[tuple[str, Any]]:
        """What the user's failing lines read, then the other variables of those frames."""
        outside = [stop for stop in self.users if stop not in self.forward]
        stops = [*reversed(outside), *(stop for stop in self.users if stop in self.forward)]
        for stop in stops:
            yield from (pair for pair in stop.references() if pair[0] != "self")
        for table in (
            *(s.locals for s in stops),
            *{id(s.globals): s.globals for s in stops}.values(),
        ):
            for name, value in list(table.items()):
                if type(name) is str and name != "self" and not name.startswith(("_", ".")):
                    yield name, value

    def variable_for(self, value: Any) -> str | None:
        return next((name for name, held in self.variables() if held is value), None)

    def name_of(self, module: Any) -> str:
        """A path such as `model.blocks[0]` or, where no variable leads to it, its class."""
        for outer in (*self.modules, module):
            path = next((path for path, inner in submodules(outer) if inner is module), None)
            if path is not None and (name := self.variable_for(outer)):
                return name + path
        return class_name(module)
