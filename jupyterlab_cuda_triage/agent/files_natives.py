"""Wraps the libraries' writers that open files in native code, which raises no audit event."""

from __future__ import annotations

import contextlib
import functools
import importlib.machinery
import os
import sys
from types import BuiltinFunctionType, MethodType, ModuleType
from typing import Any, Callable

from .files_hooks import Hooks, path_of

_SAFETENSORS = {"serialize_file": (1, "filename")}
# By module: a function, with the position and the name of its path.
WRITERS: dict[str, dict[str, tuple[int, str]]] = {
    "torch": {
        "serialization._open_zipfile_writer": (0, "name_or_buffer"),
        "_C.ScriptModule.save": (1, "filename"),
        "_C.ScriptModule._save_for_mobile": (1, "filename"),
        "_C.ScriptFunction.save": (1, "filename"),
    },
    "torch.export": {"save": (1, "f")},
    "safetensors": _SAFETENSORS,
    "safetensors.torch": _SAFETENSORS,
    "safetensors.numpy": _SAFETENSORS,
    "tokenizers": {"Tokenizer.save": (1, "path")},
    "pyarrow": {"output_stream": (0, "source")},
    "pyarrow.parquet": {"ParquetWriter.__init__": (1, "where")},
    "pyarrow.feather": {"write_feather": (1, "dest")},
    "pyarrow.csv": {"write_csv": (1, "output_file")},
    "pyarrow.dataset": {"write_dataset": (1, "base_dir")},
    "pyarrow.ipc": {
        "RecordBatchFileWriter.__init__": (1, "sink"),
        "RecordBatchStreamWriter.__init__": (1, "sink"),
    },
    "pandas": {f"DataFrame.to_{kind}": (1, "path") for kind in ("parquet", "feather", "orc")},
    "h5py": {"File.__init__": (1, "name")},
    "cv2": {"imwrite": (0, "filename")},
    "faiss": {"write_index": (1, "fname")},
    "xgboost": {"Booster.save_model": (1, "fname")},
    "lightgbm": {"Booster.save_model": (1, "filename")},
    "polars": {f"DataFrame.write_{kind}": (1, "file") for kind in ("csv", "parquet", "ipc")},
}


class Patches:
    """Replaces attributes, and undoes that where nothing has replaced them again."""

    def __init__(self) -> None:
        self._made: list[tuple[Any, str, Any, Any]] = []

    def wrap(self, owner: Any, name: str, around: Callable[..., Any]) -> Any:
        """`around` gets the original, and then the call's arguments."""
        original, stored = getattr(owner, name), vars(owner).get(name)

        @functools.wraps(original)
        def function(*args: Any, **kwargs: Any) -> Any:
            return around(original, *args, **kwargs)

        @functools.wraps(original)
        def built_in(*args: Any, **kwargs: Any) -> Any:
            return around(*args, **kwargs)

        # A built-in function must not become a method when a class keeps it as an attribute.
        bound = isinstance(original, BuiltinFunctionType)
        wrapper = MethodType(built_in, original) if bound else function
        setattr(owner, name, wrapper)
        self._made.append((owner, name, stored or original, wrapper))
        return wrapper

    def undo(self) -> None:
        for owner, name, original, wrapper in reversed(self._made):
            if vars(owner).get(name) is wrapper:
                setattr(owner, name, original)


class Natives:
    """It is also an import finder, so that a library is wrapped as soon as the user imports it."""

    def __init__(self, hooks: Hooks, patches: Patches) -> None:
        self._hooks = hooks
        self._patches = patches
        self._finding: set[str] = set()

    def start(self) -> None:
        # The audit event of `os.open` leaves out `dir_fd`.
        supported = os.open in os.supports_dir_fd
        wrapper = self._patches.wrap(os, "open", self._open)
        if supported:
            os.supports_dir_fd.add(wrapper)
        for name in WRITERS.keys() & sys.modules.keys():
            self._wrap(name, sys.modules[name])
        sys.meta_path.insert(0, self)

    def stop(self) -> None:
        with contextlib.suppress(ValueError):
            sys.meta_path.remove(self)

    def _open(self, original: Any, /, path: Any, flags: int, *rest: Any, **options: Any) -> Any:
        if options.get("dir_fd") is None or self._hooks.idle:
            return original(path, flags, *rest, **options)
        self._hooks.opening(path, flags, options["dir_fd"])
        with self._hooks.unheard():
            return original(path, flags, *rest, **options)

    def find_spec(self, name: str, *args: Any) -> importlib.machinery.ModuleSpec | None:
        if name not in WRITERS or name in self._finding:
            return None
        self._finding.add(name)
        try:
            finders: list[Any] = [each for each in sys.meta_path if hasattr(each, "find_spec")]
            spec: Any = next(filter(None, (each.find_spec(name, *args) for each in finders)), None)
        finally:
            self._finding.discard(name)
        if spec and hasattr(spec.loader, "exec_module"):
            load = spec.loader.exec_module

            def load_then_wrap(module: ModuleType) -> None:
                load(module)
                if module.__name__ == name and not self._hooks.stopped:
                    self._wrap(name, sys.modules.get(name, module))

            spec.loader.exec_module = load_then_wrap
        return spec  # type: ignore[no-any-return]

    def _wrap(self, name: str, module: ModuleType) -> None:
        for dotted, (position, keyword) in WRITERS[name].items():
            *owners, attribute = dotted.split(".")
            # Another version of the library may not have it.
            with contextlib.suppress(AttributeError, TypeError):
                around = functools.partial(self._write, name, position, keyword)
                self._patches.wrap(functools.reduce(getattr, owners, module), attribute, around)

    def _write(
        self, module: str, position: int, keyword: str, original: Any, /, *args: Any, **kwargs: Any
    ) -> Any:
        hooks = self._hooks
        name = args[position] if len(args) > position else kwargs.get(keyword)
        reads = module == "h5py" and (args[2] if len(args) > 2 else kwargs.get("mode", "r")) == "r"
        path = None if hooks.idle or reads or isinstance(name, int) else path_of(name)
        if not path:
            return original(*args, **kwargs)
        # A writer that renames replaces a symbolic link, and one that opens follows it.
        paths = {*hooks.claims.tree(path), path_of(name, follow=False) or path}
        # A data set's folder can be added to thousands of times.
        hooks.change(*{path, *hooks.claims.unclaimed(paths)}, in_place=True)
        try:
            return original(*args, **kwargs)
        finally:
            if hooks.replaying and not hooks.stopped:
                with hooks.unheard():
                    hooks.claims.wrote({*paths, *hooks.claims.tree(path)})
