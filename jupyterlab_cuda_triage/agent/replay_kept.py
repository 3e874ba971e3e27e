"""Keeps a replay's steps from leaving kept variables with older values."""

from __future__ import annotations

import contextlib
import os
from typing import Any

from . import carry_environment, carry_names, hooks
from .tensor_walk import TensorWalk


def _holds_gpu_memory(value: Any, walk: TensorWalk) -> bool:
    walk.start_afresh()
    return bool(walk.from_root(value))


class KeptValues:
    def __init__(self, steps: list[dict[str, Any]], is_short: bool, given_back: list[str]) -> None:
        values = carry_names.variables()
        self._due = [
            {name: values[name] for name in step.get("rebinds", ()) if name in values}
            for step in steps
        ]
        self._given_back = {name: values[name] for name in given_back if name in values}
        # What those names held when the latest step began.
        self._at_step: dict[str, Any] = {}
        self._before: dict[str, Any] = {}
        self._folder = carry_environment.folder() if is_short else None
        if is_short:
            # A step that builds a model again needs the memory of the old one.
            walk = TensorWalk()
            self._before = {n: v for n, v in values.items() if not _holds_gpu_memory(v, walk)}
            # The steps repeat every change of folder.
            _go_to(hooks.ipython().starting_dir)

    def step_began(self) -> None:
        self._at_step = {name: carry_names.namespace().get(name) for name in self._given_back}

    def step_ended(self, index: int) -> None:
        carry_names.namespace().update(self._due[index])
        self._due[index] = {}

    def end(self, was_stopped: bool) -> None:
        """After a failure, the values that led to it stay. After a stop they are half made."""
        now = carry_names.namespace()
        for name, value in self._at_step.items():
            if now.get(name) is value:
                now[name] = self._given_back[name]
        for index in range(len(self._due)):
            self.step_ended(index)
        if was_stopped:
            now.update(self._before)
        _go_to(self._folder)
        self._before, self._given_back, self._at_step, self._folder = {}, {}, {}, None


def _go_to(folder: str | None) -> None:
    if folder:
        with contextlib.suppress(OSError):
            os.chdir(folder)
