"""NumPy's arrays, Arrow's buffers and pandas' frames, with whatever memory they share."""

from __future__ import annotations

import importlib
import mmap
import os
import re
import sys
import tempfile
import weakref
from typing import TYPE_CHECKING, Any

from . import metadata
from .carry_memory import Piece, Region

if TYPE_CHECKING:
    from .carry_pickler import Pickler


def outlives_process(path: Any) -> bool:
    """A TemporaryDirectory, like the temporary cache of `datasets`, is deleted at exit."""
    if not path or not os.path.isfile(path):
        return False
    path = os.path.realpath(path)
    folder, name = os.path.split(path)
    if re.match(r"tmp\w{8}\b", name) and folder == os.path.realpath(tempfile.gettempdir()):
        return False
    for pending in list(weakref.finalize._registry.values()):  # type: ignore[attr-defined]
        owner = pending.weakref()
        is_folder = {"TemporaryDirectory", "_TempCacheDir"} & set(metadata.lineage(owner))
        if is_folder and path.startswith(os.path.realpath(os.fsdecode(owner.name)) + os.sep):
            return False
    return True


def _address(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def _is_dense(array: Any) -> bool:
    return bool(array.flags.c_contiguous or array.flags.f_contiguous)


def _region_of(array: Any) -> Region:
    """From its lowest byte to its highest. A stride can be negative."""
    reaches = [(length - 1) * stride for length, stride in zip(array.shape, array.strides)]
    below = sum(reach for reach in reaches if reach < 0)
    return Region(array, _address(array) + below, sum(map(abs, reaches)) + array.itemsize)


def _layout(array: Any, start: int) -> tuple[Any, ...]:
    offset = _address(array) - start
    return type(array), array.shape, array.dtype, offset, array.strides, array.flags.writeable


def _view(
    base: Any, kind: Any, shape: Any, dtype: Any, offset: int, strides: Any, writable: bool
) -> Any:
    array = sys.modules["numpy"].ndarray.__new__(kind, shape, dtype, base, offset, strides)
    if not writable:
        array.flags.writeable = False
    return array


def _view_of_array(base: Any, *layout: Any) -> Any:
    # A view that was made before its base was frozen can still be written to.
    thaws = layout[-1] and not base.flags.writeable
    if thaws:
        base.flags.writeable = True
    view = _view(base, *layout)
    if thaws:
        base.flags.writeable = False
    if getattr(base, "_mmap", None) is not None and isinstance(view, type(base)):
        vars(view).update(vars(base))
    return view


def _array(piece: Piece, dense: bool, *layout: Any) -> Any:
    numpy = sys.modules["numpy"]
    if piece.shared is not None:
        return _view(piece.shared, *layout)
    array = _view(None, *layout) if dense else numpy.empty(piece.size, "uint8")
    piece.read_into(_address(array))
    return array if dense else _view(array, *layout)


def _reopened(array: Any) -> Any:
    # To open it with "w+" again would empty the file.
    mode, order = "r" if array.mode == "r" else "r+", "C" if array.flags.c_contiguous else "F"
    where = (os.fspath(array.filename), array.dtype, mode, array.offset, array.shape, order)
    return sys.modules["numpy"].memmap, where


def _update(value: Any, attributes: dict[str, Any]) -> None:
    vars(value).update(attributes)


def reduce_array(array: Any, _: Pickler) -> Any:
    numpy, kind = sys.modules["numpy"], type(array)
    own = ("__reduce__", "__reduce_ex__", "__setstate__")
    is_masked = kind.__name__ == "MaskedArray"
    is_plain = is_masked or all(getattr(kind, n) is getattr(numpy.ndarray, n) for n in own)
    if not is_plain or array.dtype.hasobject or not array.nbytes:
        return None
    is_mapped = isinstance(array, numpy.memmap)
    is_the_file = is_mapped and type(array.base) is mmap.mmap and array.mode != "c"
    if is_the_file and outlives_process(array.filename):
        return _reopened(array)
    state = (None if is_mapped else metadata.attributes(array) or None, None, None, _update)
    base = array
    while isinstance(base.base, numpy.ndarray):
        base = base.base
    is_simple = type(base) in (numpy.ndarray, numpy.memmap) and not base.dtype.hasobject
    if base is not array and is_simple and _is_dense(base):
        return (_view_of_array, (base, *_layout(array, _address(base))), *state)
    region = _region_of(array)
    return (_array, (region, _is_dense(array), *_layout(array, region.address)), *state)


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
    return object.__new__, (type(column),), state, None, None, _update


def reduce_mapped_table(table: Any, _: Pickler) -> Any:
    if outlives_process(table.path):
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
    "numpy.ndarray": reduce_array,
    "pyarrow.Buffer": reduce_arrow_buffer,
    "datasets.MemoryMappedTable": reduce_mapped_table,
    "pandas.ArrowExtensionArray": reduce_arrow_column,
    "pandas.Block": reduce_block,
    "pandas.Index": reduce_index,
    "pandas.BlockValuesRefs": lambda sharers, _: (type(sharers), ()),
    "pandas.SingleBlockManager": lambda series, _: (type(series), (*series.blocks, *series.axes)),
}
