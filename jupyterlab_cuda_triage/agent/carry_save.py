"""Writes the variables, and what the process was like, to the kernel's private file."""

from __future__ import annotations

import errno
import os
import shutil
import sys
import warnings
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, BinaryIO

from . import (
    carry_environment,
    carry_file,
    carry_folder,
    carry_imports,
    carry_losses,
    carry_memory,
    carry_names,
    carry_opcodes,
    carry_progress,
    carry_random,
)
from .carry_measure import Scales, Variable, estimate
from .carry_pickler import Pickler

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC))
# For the summary, and for the file system's own needs.
_MARGIN = 2**18
_LOADED_FIRST = (ModuleType, FunctionType, BuiltinFunctionType, type, str, int, float)


def _is_no_room(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _NO_ROOM


def _process(order: dict[str, Any]) -> dict[str, Any]:
    imports = carry_imports.statements()
    handles = getattr(sys.modules.get("torch.utils.hooks"), "RemovableHandle", None)
    return {
        "environment": carry_environment.changes(order["settled"]),
        "folder": carry_environment.folder(),
        "path": carry_imports.search_path(),
        "imports": imports,
        "modules": carry_imports.modules(imports),
        "homes": carry_imports.homes(),
        "random": carry_random.read(order["gpu"]),
        "nextHook": getattr(handles, "next_id", 0),
    }


class _Save:
    def __init__(
        self, order: dict[str, Any], folder: Path, progress: carry_progress.Progress
    ) -> None:
        self._order, self._folder, self._progress = order, folder, progress
        self._partial = folder / f"{carry_folder.FILE}.partial"
        self._process = _process(order)
        self._scales = Scales(order["gpu"], progress)
        values = carry_names.variables()
        self._variables = [Variable(name, value) for name, value in values.items()]
        # An object's own loading code may use the notebook's imports, functions and constants.
        self._variables.sort(key=lambda each: not issubclass(type(each.value), _LOADED_FIRST))
        origins = carry_imports.origins(self._process["imports"], values)
        self._scales.measure(self._variables, origins, order["skipped"])

    def _kept(self) -> list[Variable]:
        return [variable for variable in self._variables if not variable.loss]

    def _needs(self, free: int) -> int:
        needs = estimate(self._kept()) + _MARGIN
        if needs > free:
            # One pickler for all counts shared objects once, and takes as long again.
            try:
                pickled, pickler = self._scales.weigh(each.saved for each in self._kept())
            except Exception:
                return needs
            needs = pickled + sum(key[2] for key in {r.key for r in pickler.regions}) + _MARGIN
        return needs

    def _drop_largest(self, free: int) -> bool:
        """One, and then those that surely cannot stay. False if there was none left."""
        largest_last = sorted(self._kept(), key=Variable.size)
        had_any = bool(largest_last)
        while largest_last:
            largest_last.pop().lose({"reason": "no-room", "detail": ""}, self._order["gpu"])
            if estimate(largest_last, least=True) + _MARGIN <= free:
                break
        return had_any

    def _write(self, file: BinaryIO) -> bool:
        """False if a variable has failed. The memo then holds what the file does not."""
        progress, kept, end = self._progress, self._kept(), {}
        progress.done, progress.total = 0, estimate(kept)

        def write(data: Any) -> None:
            progress.done += file.write(data)

        write(carry_opcodes.PREAMBLE)
        pickler = Pickler(write, self._order["gpu"], self._scales.known)
        for variable in kept:
            progress.name, first = variable.name, len(pickler.regions)
            try:
                pickler.dump(variable.saved)
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt) or _is_no_room(error):
                    raise
                variable.lose(carry_losses.explain(error, "unsavable"), self._order["gpu"])
                return False
            end[variable.name] = file.tell()
            for region in pickler.regions[first:]:
                region.name = variable.name
                variable.regions.add(region.key)
        places = carry_memory.write(file, pickler.regions, progress)
        progress.name = None
        indices: dict[Any, list[int]] = {}
        for region in pickler.regions:
            indices.setdefault(region.key, []).append(region.index)
        saved = [
            {
                "facts": each.facts(),
                "end": end[each.name],
                "regions": [index for key in each.regions for index in indices.get(key, ())],
            }
            for each in kept
        ]
        lost = [{**each.facts(), **each.loss} for each in self._variables if each.loss]
        summary = {"kernel": self._order["kernel"], "saved": saved, "lost": lost, "places": places}
        carry_file.write_summary(file, {**summary, **self._process})
        return True

    def run(self) -> dict[str, Any]:
        free = shutil.disk_usage(self._folder).free
        needs = self._needs(free)
        while True:
            while needs > free:
                if not (self._order["fit"] and self._drop_largest(free)):
                    return _no_room(needs, free, self._folder)
                needs = self._needs(free)
            try:
                with carry_file.create(self._partial) as file:
                    is_whole = self._write(file)
            except OSError as error:
                if not _is_no_room(error):
                    raise
                # A quota does not show as free space, but what was written has fitted.
                free = self._partial.stat().st_size if self._partial.exists() else 0
                needs = max(estimate(self._kept()) + _MARGIN, free + 1)
                continue
            if is_whole:
                os.replace(self._partial, self._folder / carry_folder.FILE)
                return {"outcome": "saved"}


def _no_room(needs: int, free: int, folder: Path) -> dict[str, Any]:
    return {"outcome": "no-room", "needs": needs, "free": free, "folder": str(folder.parent)}


def save(order: dict[str, Any]) -> dict[str, Any]:
    folder, result = carry_folder.of(order["kernel"]), {}
    with carry_progress.working() as progress, warnings.catch_warnings():
        # The user may have turned warnings into errors.
        warnings.simplefilter("ignore")
        try:
            carry_file.make_folder(folder)
            with carry_file.reaped(folder, order["kernel"]):
                result = _Save(order, folder, progress).run()
        except KeyboardInterrupt:
            result = {"outcome": "interrupted", "name": progress.name}
        except OSError as error:
            if not _is_no_room(error):
                raise
            result = _no_room(_Save(order, folder, progress)._needs(0), 0, folder)
        finally:
            if result.get("outcome") != "saved":
                carry_folder.remove(folder)
    return result
