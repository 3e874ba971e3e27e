"""Finds the arrays behind a dataset, so that its rows need not be read one at a time."""

from __future__ import annotations

import ast
import sys
from typing import Any

from . import cause_code
from .cause_columns import WIDEST_TABLE, Column, candidates, chunks, is_equal
from .cause_fields import Field, follow, is_array
from .cause_links import Link
from .cause_loaders import Source
from .metadata import is_a

_CONVERSIONS = {"tensor", "as_tensor", "from_numpy", "array", "asarray", "int", "float", "long"}
_CONVERSIONS |= {"LongTensor", "FloatTensor", "Tensor", "to_numpy", "astype", "to", "item", "items"}
_CONVERSIONS |= {"tolist", "clone", "detach", "copy", "dict", "squeeze", "unsqueeze"}
_COMPUTES = (ast.BinOp, ast.If, ast.Try, ast.IfExp, ast.Compare, ast.AugAssign, *cause_code.LOOPS)


class Matcher:
    """A column is the source of a field if the two are equal in every row that was tried."""

    def __init__(self, source: Source, rows: list[int]) -> None:
        self._source, self._rows = source, rows
        self._batches = [source.collate([sample]) for sample in source.read(rows)]
        self._known = [(each, each.read(rows).values) for each in candidates(source.dataset)]

    def _one_of(self, path: tuple[Any, ...], at: int | None) -> Column | None:
        def numbers(batch: Any) -> Any:
            whole = Field((), follow(batch, path)).numbers()
            return (whole if at is None else whole[..., at]).flatten()

        seen = sys.modules["torch"].cat(list(map(numbers, self._batches)))
        found = [column for column, values in self._known if is_equal(values, seen)]
        # Of a column and a corrected copy of it, only a row in which they differ can tell.
        while len(found) > 1:
            row = self._first_difference(found[0], found[1], len(seen) // len(self._rows))
            if row is None:
                del found[1]
                continue
            real = numbers(self._source.collate(self._source.read([row])))
            found = [each for each in found if is_equal(each.read([row]).values, real)]
        return found[0] if found else None

    def _first_difference(self, one: Column, other: Column, width: int) -> int | None:
        for rows in chunks(self._source.rows, width):
            while not is_equal(one.read(rows).values, other.read(rows).values):
                if len(rows) == 1:
                    return int(rows[0])
                half = rows[: len(rows) // 2]
                rows = (
                    rows[len(half) :]
                    if is_equal(one.read(half).values, other.read(half).values)
                    else half
                )
        return None

    def columns(self, link: Link) -> list[Column]:
        """All that feed a link, or none if any is unknown."""
        if whole := self._one_of(link.path, link.column):
            return [whole]
        shape = Field((), follow(self._batches[0], link.path)).numbers().shape
        is_table = link.column is None and link.length_of is None and len(shape) == 2
        each = [
            self._one_of(link.path, at)
            for at in range(shape[1] if is_table and shape[1] <= WIDEST_TABLE else 0)
        ]
        return list(filter(None, each)) if all(each) else []


def _only_converts(function: Any) -> bool:
    body = cause_code.body_of(function.__code__)
    # PyTorch's tutorial begins with `if torch.is_tensor(idx)`, which changes no value.
    kept = [each for each in body if "is_tensor" not in ast.dump(getattr(each, "test", ast.Pass()))]
    return bool(kept) and not any(
        isinstance(node, _COMPUTES)
        or (isinstance(node, ast.Call) and cause_code.last_name(node.func) not in _CONVERSIONS)
        for statement in kept
        for node in cause_code.nodes(statement)
    )


def is_plain(source: Source) -> bool:
    """Whether each row is surely what the arrays hold, so that no row needs to be read."""
    dataset, collator = source.dataset, source.collator
    maker = getattr(collator, "__module__", None) or ""
    if not maker.startswith(("torch.utils.data", "transformers.")):
        return False
    if is_a(dataset, "datasets.Dataset"):
        return bool(dataset._format_type != "custom")
    method = type(dataset).__getitem__
    if is_array(dataset) or method is sys.modules["torch"].utils.data.TensorDataset.__getitem__:
        return True
    own = cause_code.users_function(method)
    return bool(own) and not hasattr(dataset, "__getitems__") and _only_converts(own)
