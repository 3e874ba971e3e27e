"""Says what sort of thing a value is from its class alone, so that none of its code runs."""

from __future__ import annotations

import types
from typing import Any, NamedTuple

from .metadata import attributes, class_bodies

SCALARS = frozenset(map(id, (type(None), bool, int, float, complex, str, bytes, range)))
MAX_CONSTANT_ITEMS = 200

# A class is known by its package and its name, since libraries move classes between modules.
_CONSTANT = """
    numpy.generic numpy.dtype torch.device torch.dtype torch.Size pathlib.PurePath re.Pattern
    datetime.date datetime.timedelta decimal.Decimal fractions.Fraction enum.Enum
"""
_RANDOM = "_random.Random numpy.Generator numpy.RandomState numpy.BitGenerator torch.Generator"
_IN_MEMORY_FILES = "_io.StringIO _io.BytesIO"
_UNSAVABLE = """
    builtins.generator builtins.coroutine builtins.async_generator builtins.frame
    builtins.traceback _io._IOBase _socket.socket mmap.mmap _thread.lock _thread.RLock
    _thread._local threading.Thread subprocess.Popen _asyncio.Future sqlite3.Connection
    sqlite3.Cursor multiprocessing.Pool multiprocessing.BaseProcess _multiprocessing.SemLock
    concurrent.Executor ipywidgets.Widget h5py.HLObject torch._BaseDataLoaderIter
    torch._CudaStreamBase torch._CudaEventBase torch._CUDAGraph wandb.Run tqdm.tqdm
    tempfile.TemporaryDirectory tempfile._TemporaryFileWrapper comm.BaseComm filelock.BaseFileLock
"""
# Saved as a name or a path. What they lead to is the whole process, or a file on disk.
_BY_REFERENCE = """
    builtins.module builtins.code logging.Logger datasets.MemoryMappedTable
    IPython.InteractiveShell
"""
_SAVED_WITH_CARE = "torch.DataLoader"
# Not every module: a loss function and an image transform are modules too.
_WEIGHTS = "torch.Parameter torch.Optimizer"
_OTHER_GPU_ARRAYS = "cupy.ndarray cudf.Frame numba.DeviceNDArrayBase"
_LAYOUTS = {
    "torch.Tensor": "tensor",
    "numpy.ndarray": "array",
    "pyarrow._Tabular": "table",
    "pyarrow.Table": "table",
    "pyarrow.ChunkedArray": "column",
    "pyarrow.Array": "chunk",
    "builtins.dict": "dict",
    "builtins.list": "list",
    "builtins.tuple": "tuple",
    "builtins.set": "set",
    "builtins.frozenset": "frozenset",
    "collections.deque": "deque",
    "builtins.bytearray": "buffer",
    "array.array": "buffer",
    "builtins.function": "code",
    "builtins.type": "code",
}
_PICKLING = ("__reduce__", "__reduce_ex__", "__getstate__")


class Traits(NamedTuple):
    # How its contents are reached: a value of _LAYOUTS, "object", or "closed" for not at all.
    layout: str
    constant: bool
    stateful: bool
    unsavable: bool
    # It decides for itself what is saved, so a lock or a generator inside may be left out.
    pickles_itself: bool
    has_weights: bool
    on_gpu: bool


_traits: dict[int, tuple[type, Traits]] = {}


def _of_class(kind: type, name: str) -> Any:
    return vars(type)[name].__get__(kind)


def _package(kind: type) -> str:
    try:
        module = _of_class(kind, "__module__")
    except AttributeError:
        return ""
    return module.partition(".")[0] if type(module) is str else ""


def _judge(value: object) -> Traits:
    classes = _of_class(type(value), "__mro__")
    names = [f"{_package(kind)}.{_of_class(kind, '__name__')}" for kind in classes]
    bodies = class_bodies(value)[:-1]

    def among(listed: str) -> bool:
        return not set(listed.split()).isdisjoint(names)

    unsavable = among(_UNSAVABLE) and not among(_IN_MEMORY_FILES)
    layout = next((_LAYOUTS[name] for name in names if name in _LAYOUTS), "object")
    # Python's own containers and iterators define these too, and save all that they hold.
    custom = [
        body
        for name, body in zip(names, bodies)
        if not name.startswith(("builtins.", "collections.", "itertools.", "functools.", "types."))
    ]
    return Traits(
        layout="closed" if unsavable or among(_BY_REFERENCE) or among(_CONSTANT) else layout,
        constant=id(type(value)) in SCALARS or among(_CONSTANT),
        stateful=among(_RANDOM) or any("__next__" in body for body in bodies),
        unsavable=unsavable,
        pickles_itself=among(_SAVED_WITH_CARE)
        or any(method in body for body in custom for method in _PICKLING),
        has_weights=among(_WEIGHTS),
        on_gpu=among(_OTHER_GPU_ARRAYS),
    )


def traits_of(value: object) -> Traits:
    # By id, because hashing a class would run its metaclass's code.
    known = _traits.get(id(type(value)))
    if known is None:
        known = _traits[id(type(value))] = (type(value), _judge(value))
    return known[1]


def forget_classes() -> None:
    _traits.clear()


def is_notebooks_code(value: Any) -> bool:
    """For a function or a class. One that was made inside a function cannot be imported either."""
    if type(value) is types.FunctionType:
        return bool(value.__module__ == "__main__" or "<locals>" in value.__qualname__)
    return _package(value) == "__main__"


def _is_constant(value: Any, depth: int = 2) -> bool:
    if type(value) is tuple or type(value) is frozenset:
        fits = depth > 0 and len(value) <= MAX_CONSTANT_ITEMS
        return fits and all(_is_constant(item, depth - 1) for item in value)
    return traits_of(value).constant


def kind_of(value: Any) -> str:
    """One of the kinds of `VariableFacts` in src/protocol/carry.ts."""
    kind, traits = type(value), traits_of(value)
    if issubclass(kind, types.ModuleType):
        return "imported"
    if traits.layout == "code":
        return "defined" if is_notebooks_code(value) else "imported"
    if kind is types.BuiltinFunctionType:
        owner = type(value.__self__)
        return "imported" if issubclass(owner, (types.ModuleType, type, type(None))) else "data"
    if _is_constant(value):
        return "constant"
    if traits.stateful:
        return "stateful"
    # A decorator such as `lru_cache` leaves an object that stands for the function.
    wrapped = attributes(value).get("__wrapped__")
    return kind_of(wrapped) if type(wrapped) is types.FunctionType else "data"
