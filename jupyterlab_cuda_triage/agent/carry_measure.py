"""A dry run of each variable, which gives its size or the reason why it cannot be saved."""

from __future__ import annotations

from typing import Any, Iterable

from . import carry_globals, carry_losses, metadata
from .carry_pickler import Imported, Pickler
from .carry_progress import Progress


class Variable:
    def __init__(self, name: str, value: Any) -> None:
        self.name, self.value = name, value
        # What is pickled for it.
        self.saved = value
        self.pickled_bytes = 0
        self.regions: set[tuple[str, int, int]] = set()
        self.has_weights = False
        self.loss: dict[str, str] | None = None

    def size(self) -> int:
        return self.pickled_bytes + sum(size for _, _, size in self.regions)

    def lose(self, loss: dict[str, str], gpu: bool) -> None:
        self.loss, parameter = loss, carry_losses.parameter_in(self.value)
        self.has_weights |= parameter is not None
        # Whatever else is wrong with a trainer, this is what the user needs to know.
        is_on_gpu = parameter is not None and metadata.device_of(parameter) not in ("cpu", "meta")
        if is_on_gpu and not gpu and loss["reason"] == "unsavable":
            self.loss = {"reason": "on-gpu", "detail": ""}

    def facts(self) -> dict[str, Any]:
        kind = metadata.class_name(self.value)
        return {"name": self.name, "type": kind, "hasWeights": self.has_weights}


def estimate(variables: list[Variable], least: bool = False) -> int:
    """Shared arrays count once. With `least`, Python objects are taken to be all shared too."""
    regions = set().union(*(variable.regions for variable in variables))
    pickled = {id(variable.saved): variable.pickled_bytes for variable in variables}
    objects = max(pickled.values(), default=0) if least else sum(pickled.values())
    return objects + sum(size for _, _, size in regions)


class Scales:
    def __init__(self, gpu: bool, progress: Progress) -> None:
        self.gpu, self._progress = gpu, progress
        self.known = carry_globals.of_the_process()

    def weigh(self, values: Iterable[Any]) -> tuple[int, Pickler]:
        counted = 0

        def count(data: Any) -> None:
            nonlocal counted
            counted += memoryview(data).nbytes

        pickler = Pickler(count, self.gpu, self.known)
        for value in values:
            pickler.dump(value)
        return counted, pickler

    def _try(self, variable: Variable) -> dict[str, str] | None:
        try:
            variable.pickled_bytes, pickler = self.weigh([variable.saved])
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return carry_losses.explain(error, "unsavable")
        variable.regions = {region.key for region in pickler.regions}
        variable.has_weights = pickler.has_weights
        self._progress.done += variable.size()
        return None

    def measure(
        self, variables: list[Variable], origins: dict[str, Any], skipped: list[str]
    ) -> None:
        # A library's own object is imported again. One from the user's module may have been
        # changed, so it is copied if it can be.
        for variable in variables:
            module, name, is_library = origins.get(variable.name, ("", "", False))
            if is_library:
                variable.saved = Imported(module, name)
                self.known.setdefault(id(variable.value), variable.saved.__reduce__())
        for variable in variables:
            self._progress.name = variable.name
            if variable.name in skipped:
                variable.lose({"reason": "skipped", "detail": ""}, self.gpu)
            elif loss := self._try(variable):
                if variable.name in origins and loss["reason"] == "unsavable":
                    variable.saved = Imported(*origins[variable.name][:2])
                else:
                    variable.lose(loss, self.gpu)
        self._progress.name = None
