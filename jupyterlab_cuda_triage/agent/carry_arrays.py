"""NumPy's arrays, with whatever memory they share."""

from __future__ import annotations

import mmap
import os
import re
import sys
import tempfile
import weakref
from typing import TYPE_CHECKING, Any

from . import carry_texts, metadata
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


def _region_of(array: Any, address: int) -> Region:
    """From its lowest byte to its highest. A stride can be negative."""
    if _is_dense(array):
        return Region(array, address, array.nbytes)
    reaches = [(length - 1) * stride for length, stride in zip(array.shape, array.strides)]
    below = sum(reach for reach in reaches if reach < 0)
    return Region(array, address + below, sum(map(abs, reaches)) + array.itemsize)


def _layout(array: Any, offset: int) -> tuple[Any, ...]:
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


def update(value: Any, attributes: dict[str, Any]) -> None:
    vars(value).update(attributes)


def _pickles_as_usual(kind: Any, numpy: Any) -> bool:
    """A masked array does not, but all that it adds is in its attributes."""
    if kind is numpy.ndarray or kind.__name__ == "MaskedArray":
        return True
    own = ("__reduce__", "__reduce_ex__", "__setstate__")
    return all(getattr(kind, name) is getattr(numpy.ndarray, name) for name in own)


def _base_of(array: Any, numpy: Any) -> Any:
    """The array that this one can be made a view of again, if any."""
    base = array
    while isinstance(base.base, numpy.ndarray):
        base = base.base
    if base is array or type(base) not in (numpy.ndarray, numpy.memmap) or not _is_dense(base):
        return None
    if array.dtype.hasobject or base.dtype.hasobject:
        return base if array.dtype == base.dtype == object else None
    return base


def reduce_array(array: Any, _: Pickler) -> Any:
    numpy, kind = sys.modules["numpy"], type(array)
    if not array.nbytes or not _pickles_as_usual(kind, numpy):
        return None
    is_mapped, address = isinstance(array, numpy.memmap), _address(array)
    is_the_file = is_mapped and type(array.base) is mmap.mmap and array.mode != "c"
    if is_the_file and outlives_process(array.filename):
        return _reopened(array)
    attributes = None if is_mapped else getattr(array, "__dict__", None)
    state = (attributes or None, None, None, update)
    if (base := _base_of(array, numpy)) is not None:
        return (_view_of_array, (base, *_layout(array, address - _address(base))), *state)
    if array.dtype.hasobject:
        is_simple = kind is numpy.ndarray and array.dtype == object
        return carry_texts.reduce_objects(array, address) if is_simple else None
    region = _region_of(array, address)
    return (_array, (region, _is_dense(array), *_layout(array, address - region.address)), *state)


RULES = {"numpy.ndarray": reduce_array}
