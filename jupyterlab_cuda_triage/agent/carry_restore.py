"""Makes this process like the one that saved, and binds the variables that load whole."""

from __future__ import annotations

import contextlib
import os
import sys
from pathlib import Path
from typing import Any, BinaryIO

from . import (
    carry_environment,
    carry_file,
    carry_folder,
    carry_imports,
    carry_names,
    carry_progress,
    carry_random,
    carry_reaper,
)
from .carry_guard import Failure, Guard
from .carry_memory import Reader
from .carry_unpickler import Load


class _Restore:
    def __init__(
        self,
        summary: Any,
        files: list[BinaryIO],
        progress: carry_progress.Progress,
        replace: bool | list[str],
    ) -> None:
        self._summary, self._progress = summary, progress
        self._pickles, self._memory = files
        self.guard = Guard()
        self._bound = (
            set() if replace is True else set(carry_names.variables()) - set(replace or ())
        )
        self._cells_have_run = bool(carry_names.cells()) and replace is not True
        self._wanted = [e for e in summary["saved"] if e["facts"]["name"] not in self._bound]
        lost = [each for each in summary["lost"] if each["name"] not in self._bound]
        self._result: dict[str, Any] = {"names": [], "lost": lost, "movedToCpu": [], "gaps": []}

    def _try(self, what: str, name: str, *call: Any) -> Failure | None:
        failure = self.guard.attempt(*call)
        if not isinstance(failure, Failure):
            return None
        self._result["gaps"].append({"what": what, "name": name, "detail": failure.detail})
        return failure

    def _import(self) -> None:
        for name in self._summary["modules"]:
            self._progress.name = name
            if not self.guard.bad_module(name):
                call = (carry_imports.repeat, name, self._summary["homes"])
                if failure := self._try("import", name, *call):
                    self.guard.bad_modules[name] = failure
                    # For `import a.b`, it may be `a` that hangs.
                    package = name.partition(".")[0]
                    self.guard.bad_modules.update(
                        {} if package in sys.modules else {package: failure}
                    )

    def _load(self, regions: set[int]) -> dict[str, tuple[Any, Failure | None, bool]]:
        """The pickles share one memo, so those before a wanted one are read as well."""
        end, progress = self._wanted[-1]["end"], self._progress
        names = [each["facts"]["name"] for each in self._summary["saved"] if each["end"] <= end]
        memory = Reader(self._memory, self._summary["places"], regions, progress)
        load = None
        while True:
            progress.done, progress.total = 0, end + memory.size()
            earlier, load = load, Load(self.guard, memory, load)
            try:
                values = load.read(self._pickles, names, progress)
                break
            except BaseException as error:
                if earlier:
                    return dict.fromkeys(names, (None, Failure(error, 0), False))
        marks = load.marks({name: values[name] for name in names if name not in self._bound})
        return {name: (values[name], *mark) for name, mark in marks.items()}

    def _bind(self) -> None:
        if self._summary["python"] != carry_file.PYTHON:
            failure = Failure(ImportError("It was saved by another version of Python."), 0)
            loaded: Any = {each["facts"]["name"]: (None, failure, False) for each in self._wanted}
        else:
            everything = set(range(len(self._summary["places"])))
            loaded = self._load({index for each in self._wanted for index in each["regions"]})
            # An array that a shared object makes while it is pickled counts for one holder only.
            if any(failure and failure.is_unread for _, failure, _ in loaded.values()):
                loaded = self._load(everything)
        for facts in (each["facts"] for each in self._wanted):
            value, failure, moved = loaded[facts["name"]]
            if failure:
                self._result["lost"].append({**facts, **failure.explanation})
                continue
            carry_names.namespace()[facts["name"]] = value
            self._result["names"].append(facts["name"])
            self._result["movedToCpu"] += [facts["name"]] if moved else []
        # A new hook would otherwise take the number, and so the place, of one that came back.
        if handles := getattr(sys.modules.get("torch.utils.hooks"), "RemovableHandle", None):
            handles.next_id = max(handles.next_id, self._summary["nextHook"])

    def run(self) -> dict[str, Any]:
        summary, has_run = self._summary, self._cells_have_run
        in_use = set(sys.modules) if has_run else set()
        has_moved = has_run and carry_environment.has_moved()
        carry_environment.apply(summary["environment"], has_run)
        if summary["folder"] and not has_moved:
            self._try("folder", summary["folder"], os.chdir, summary["folder"])
        carry_imports.set_search_path(summary["path"], has_run)
        carry_imports.remember(summary["imports"])
        with carry_imports.found_in(summary["homes"]):
            if self._wanted or not has_run:
                self._import()
            if self._wanted:
                self._bind()
        self._progress.name = None
        for name, state in summary["random"].items():
            if name not in in_use:
                self._try("random", name, carry_random.write, name, state)
        return self._result


def restore(folder: Path, kernel: str, replace: bool | list[str]) -> dict[str, Any] | None:
    """None if the file is not for this process."""
    if carry_reaper.is_passed_over(str(folder)):
        return None
    with contextlib.ExitStack() as stack:
        progress = stack.enter_context(carry_progress.working())
        path = folder / carry_folder.FILE
        files = [stack.enter_context(carry_file.open_private(path)) for _ in range(2)]
        # The open files can still be read. If loading kills this process, no other will try.
        carry_folder.remove(folder)
        summary = carry_file.read_summary(files[0], kernel)
        if summary is None:
            return None
        job = _Restore(summary, files, progress, replace)
        with job.guard.taking_interrupts():
            return job.run()
