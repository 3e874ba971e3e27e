"""Keeps a replay's steps from leaving kept variables with older values."""

from __future__ import annotations

import contextlib
import os
from typing import Any

from . import hooks


class KeptValues:
    def __init__(self, steps: list[dict[str, Any]], from_first_folder: bool) -> None:
        shell = hooks.ipython()
        self._due = [
            {name: shell.user_ns[name] for name in step.get("rebinds", ()) if name in shell.user_ns}
            for step in steps
        ]
        self._folder = None
        if from_first_folder:
            with contextlib.suppress(OSError):
                self._folder = os.getcwd()
                os.chdir(shell.starting_dir)

    def step_ended(self, index: int) -> None:
        hooks.ipython().user_ns.update(self._due[index])
        self._due[index] = {}

    def end(self) -> None:
        """A replay that is cut short gives the values back too."""
        for index in range(len(self._due)):
            self.step_ended(index)
        folder, self._folder = self._folder, None
        if folder:
            with contextlib.suppress(OSError):
                os.chdir(folder)
