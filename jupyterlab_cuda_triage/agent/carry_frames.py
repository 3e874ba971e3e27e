"""Arrow's buffers, and the frames and datasets that are built on them or on arrays."""

from __future__ import annotations

import importlib
import sys
from typing import TYPE_CHECKING, Any

from . import carry_arrays
from .carry_memory import Piece, Region

if TYPE_CHECKING:
    from .carry_pickler import Pickler


def _arrow_buffer(piece: Piece) -> Any:
    arrow = importlib.import_module("pyarrow")
    if piece.shared is not None:
        return arrow.py_buffer(piece.shared)
    buffer = arrow.allocate_buffer(piece.size)
    piece.read_into(buffer.address)
    return buffer


def reduce_arrow_buffer(buffer: Any, pickler: Pickler) -> Any:
    if not getattr(buffer, "is_cpu", True):
        return None
    # Each slice of an array has a Buffer object of its own for the same memory.
    region = Region(buffer, buffer.address, buffer.size)
    return Piece.once, (pickler.stand_in(region.key, region), _arrow_buffer)


def reduce_arrow_column(column: Any, _: Pickler) -> Any:
    """pandas would join the chunks first, which copies them."""
    state = {**vars(column), **({"_cache": {}} if "_cache" in vars(column) else {})}
    return object.__new__, (type(column),), state, None, None, carry_arrays.update


def reduce_mapped_table(table: Any, _: Pickler) -> Any:
    if carry_arrays.outlives_process(table.path):
        return None
    return sys.modules["datasets.table"].InMemoryTable, (table.table,)


# pandas copies before a write only if it knows that another block or index has the same memory.
# Its own pickles drop that knowledge, because they never share.


def _block(kind: Any, values: Any, columns: Any, dimensions: int, sharers: Any) -> Any:
    placement = sys.modules["pandas._libs.internals"].BlockPlacement(columns)
    return kind(values, placement, dimensions, sharers)


def reduce_block(block: Any, _: Pickler) -> Any:
    if not hasattr(block, "refs"):
        return None
    return _block, (type(block), block.values, block.mgr_locs.indexer, block.ndim, block.refs)


def _share_index(index: Any, sharers: Any) -> None:
    index._references = sharers
    sharers.add_index_reference(index)


def reduce_index(index: Any, _: Pickler) -> Any:
    return (*index.__reduce__()[:2], vars(index).get("_references"), None, None, _share_index)


RULES = {
    "pyarrow.Buffer": reduce_arrow_buffer,
    "datasets.MemoryMappedTable": reduce_mapped_table,
    "pandas.ArrowExtensionArray": reduce_arrow_column,
    "pandas.Block": reduce_block,
    "pandas.Index": reduce_index,
    "pandas.BlockValuesRefs": lambda sharers, _: (type(sharers), ()),
    "pandas.SingleBlockManager": lambda series, _: (type(series), (*series.blocks, *series.axes)),
}
