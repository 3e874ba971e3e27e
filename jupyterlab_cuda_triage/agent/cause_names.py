"""Gives an object the name that the user would type for it."""

from __future__ import annotations

import collections
from typing import Any, Iterable, Iterator

from .cause_fields import Attribute, is_dataset, parts
from .metadata import attributes, is_a

_DEPTH = 3
_MOST_OBJECTS = 20_000
_HOLDERS = (
    "torch.utils.data.DataLoader",
    "transformers.trainer.Trainer",
    "lightning.pytorch.LightningDataModule",
    "pytorch_lightning.LightningDataModule",
    "fastai.learner.Learner",
)
_SEQUENCES = ("torch.nn.Sequential", "torch.nn.ModuleList")


def _is_holder(value: object) -> bool:
    return is_dataset(value) or any(is_a(value, kind) for kind in _HOLDERS)


def _inside(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if is_a(value, "fastai.data.core.DataLoaders"):
        splits = zip(("train_ds", "valid_ds"), value.loaders)
        yield from ((f"{name}.{key}", loader.dataset) for key, loader in splits)
    if _is_holder(value) or is_a(value, "torch.nn.Module"):
        own = {**attributes(value), **attributes(value).get("_buffers", {})}
        yield from ((f"{name}.{key}", item) for key, item in own.items() if key[0] != "_")
        return
    for key, item in parts(value):
        if isinstance(key, (str, int)):
            yield f"{name}.{key}" if isinstance(key, Attribute) else f"{name}[{key!r}]", item


def _layers(name: str, module: Any) -> Iterator[tuple[str, Any]]:
    yield name, module
    own = attributes(module)
    for key, tensor in {**own["_parameters"], **own["_buffers"]}.items():
        yield from [] if tensor is None else [(f"{name}.{key}", tensor)]
    for at, (key, child) in enumerate(own["_modules"].items()):
        if any(is_a(module, kind) for kind in _SEQUENCES) and not key.isidentifier():
            path = f"{name}[{at}]"
        elif is_a(module, "torch.nn.ModuleDict"):
            path = f"{name}[{key!r}]"
        else:
            # A compiled model passes attributes on to the one inside, but not subscripts.
            is_indexed = any(is_a(child, kind) for kind in (*_SEQUENCES, "torch.nn.ModuleDict"))
            path = name if key == "_orig_mod" and not is_indexed else f"{name}.{key}"
        yield from _layers(path, child) if child is not None else ()


class Names:
    """A variable that the step itself names is preferred to any other for the same object."""

    def __init__(
        self, variables: dict[str, Any], used: dict[str, Any], remade: Iterable[Any] = ()
    ) -> None:
        own = {name: value for name, value in variables.items() if name[0] != "_"}
        own.pop("In", None), own.pop("Out", None)
        first = [(name, value) for name, value in used.items() if own.get(name) is value]
        self._found: dict[int, tuple[str, Any]] = {}
        self._visit([*first, *own.items()])
        self._visit([(each.name, each.value) for each in remade])
        self._visit(list(used.items()))
        models = [each for each in self._found.values() if is_a(each[1], "torch.nn.Module")]
        # A layer goes by its path in the largest model that has it.
        models.sort(key=lambda each: -len(list(each[1].modules())))
        for name, model in reversed(models):
            self._found.update({id(item): (path, item) for path, item in _layers(name, model)})

    def _visit(self, variables: list[tuple[str, Any]]) -> None:
        # `splits["train"]` is a better name than `loader.dataset`.
        ordered = sorted(variables, key=lambda each: _is_holder(each[1]))
        pending = collections.deque((name, value, 0) for name, value in ordered)
        limit = len(self._found) + _MOST_OBJECTS
        while pending and len(self._found) < limit:
            name, value, depth = pending.popleft()
            if id(value) not in self._found and not isinstance(
                value, (str, int, float, type(None))
            ):
                self._found[id(value)] = (name, value)
                inner = _inside(name, value) if depth < _DEPTH else ()
                pending.extend((path, item, depth + 1) for path, item in inner)

    def of(self, value: object) -> str | None:
        return self._found[id(value)][0] if id(value) in self._found else None

    def each(self, kind: str) -> list[tuple[str, Any]]:
        return [each for each in self._found.values() if is_a(each[1], kind)]

    def owner_of(self, layer: Any, kind: str) -> tuple[str, Any] | None:
        """The outermost model of this class that holds the layer."""
        holding = (each for each in self.each(kind) if any(layer is m for m in each[1].modules()))
        return min(holding, key=lambda each: len(each[0]), default=None)
