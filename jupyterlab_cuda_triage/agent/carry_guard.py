"""Runs each step of a restore so that an error, or the user's interrupt, ends only that step."""

from __future__ import annotations

import contextlib
import signal
from types import FrameType
from typing import Any, Callable, Iterator

from . import carry_losses


class Failure:
    """Takes the place of an object that could not be made. It keeps no frames alive."""

    def __init__(self, error: BaseException, order: int) -> None:
        self.order = order
        self.is_unread = isinstance(error, carry_losses.Unread)
        self.explanation = carry_losses.explain(error, "unloadable")
        self.detail = carry_losses.one_line(error)


class Guard:
    def __init__(self) -> None:
        self.failures = 0
        self.is_unpickling = False
        self._is_inside = False
        # A module that has failed or hung is not imported a second time.
        self.bad_modules: dict[str, Failure] = {}

    def attempt(self, call: Callable[..., Any], *arguments: Any) -> Any:
        """The result, or a Failure."""
        try:
            try:
                self._is_inside = True
                return call(*arguments)
            finally:
                self._is_inside = False
        except BaseException as error:
            self.failures += 1
            return Failure(error, self.failures)

    def bad_module(self, name: str) -> Failure | None:
        while name and name not in self.bad_modules:
            name = name.rpartition(".")[0]
        return self.bad_modules.get(name)

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        # Pickle itself calls the user's `__hash__`. Between steps there is nothing to skip.
        is_ours = frame is None or frame.f_globals.get("__package__") == __package__
        if self._is_inside or (self.is_unpickling and not is_ours):
            raise KeyboardInterrupt

    @contextlib.contextmanager
    def taking_interrupts(self) -> Iterator[None]:
        former = None
        # Only the main thread gets signals.
        with contextlib.suppress(ValueError):
            former = signal.signal(signal.SIGINT, self._interrupt)
        try:
            yield
        finally:
            if former is not None:
                signal.signal(signal.SIGINT, former)
