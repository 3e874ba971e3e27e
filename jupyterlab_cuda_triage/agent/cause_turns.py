"""Runs the turns of a loop that has no loader, as they are or with one variable changed."""

from __future__ import annotations

import collections.abc
import functools
import itertools
from typing import Any, Callable, Collection, Iterator

from . import shadow_random
from .cause_fields import Field, replaced
from .cause_links import is_same
from .cause_site import Step
from .shadow_trace import Limit, Trace

# How long turns are run, where more of them would only add to what is known.
PATIENCE_SECONDS = 5

RunStep = Callable[[Callable[[], object], Collection[Limit]], Trace]


class Turns:
    def __init__(self, step: Step, run: RunStep) -> None:
        self._step, self._run = step, run
        self.variables = step.variables
        self.first = self.one()
        items = self._items()
        self.count = len(items) if isinstance(items, collections.abc.Sized) else 0

    def _items(self) -> Any:
        found: list[Any] = []
        self._run(lambda: found.append(self._step.items(self.variables)), ())
        return found[0] if found else []

    def one(self, variables: Any = None, number: int = 0, until: Collection[Limit] = ()) -> Trace:
        return self._run(lambda: self._step.turn(variables or self.variables, number), until)

    def one_with(
        self, field: Field, value: Any, number: int = 0, until: Collection[Limit] = ()
    ) -> Trace:
        return self.one(replaced(self.variables, field.path, value), number, until)

    def each(self, until: Collection[Limit]) -> Iterator[Trace]:
        """All of them in order, each with other random numbers."""
        items, taken = iter(self._items()), []

        def turn(number: int) -> None:
            for item in itertools.islice(items, 1):
                taken.append(number)
                shadow_random.seed(number)
                self._step.run(self.variables, item)

        for number in itertools.count():
            trace = self._run(functools.partial(turn, number), until)
            if not taken:
                return
            taken.clear()
            yield trace

    @functools.cached_property
    def are_alike(self) -> bool:
        """Whether every turn takes the same rows, as the epochs of one whole batch do."""
        middle = [self.one(None, self.count // 2)] if self.count > 3 else []
        return all(
            is_same(sighting, trace.sightings.get(limit))
            for trace in itertools.chain(middle, itertools.islice(self.each(()), 1, 3))
            for limit, sighting in self.first.sightings.items()
        )
