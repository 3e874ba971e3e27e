"""NumPy's arrays of objects, which is how pandas holds text before its version 3."""

from __future__ import annotations

import functools
import marshal
import sys
from typing import Any, Iterator

from .carry_memory import STREAMED, Piece, Region

_ROWS = 4096
# Nothing can tell one of these from its copy.
_ATOMS = {str, bytes, int, float, bool, type(None)}


def _batches(items: Any) -> Iterator[list[Any]]:
    return (items[start : start + _ROWS].tolist() for start in range(0, len(items), _ROWS))


def _records(items: Any) -> Iterator[bytes]:
    return map(marshal.dumps, _batches(items))


def _empty(shape: Any, order: str) -> Any:
    return sys.modules["numpy"].empty(shape, object, order)


def _fill(array: Any, state: Any) -> None:
    (contents, writable), items = state, array.ravel("K")
    if isinstance(contents, Piece):
        for index, record in enumerate(contents.records()):
            items[index * _ROWS : (index + 1) * _ROWS] = marshal.loads(record)
    else:
        # Given all at once, NumPy might take a list among them for another dimension.
        for index, item in enumerate(contents):
            items[index] = item
    array.flags.writeable = writable


def reduce_objects(array: Any, address: int) -> Any:
    """It is filled in place, so that a view which is made meanwhile stays valid."""
    order = "F" if array.flags.f_contiguous else "C"
    items = array.ravel(order)
    # Pickle would remember each string, which takes about as much memory as the strings do.
    if len(items) > _ROWS and all(_ATOMS.issuperset(map(type, each)) for each in _batches(items)):
        sample = items[:: len(items) // _ROWS].tolist()
        size = len(marshal.dumps(sample)) * len(items) // len(sample)
        contents: Any = Region(functools.partial(_records, items), address, size, STREAMED)
    else:
        contents = items.tolist()
    return _empty, (array.shape, order), (contents, array.flags.writeable), None, None, _fill
