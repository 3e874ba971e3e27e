"""Notes which rows the latest batches of each DataLoader hold. It runs none of the user's code."""

from __future__ import annotations

import collections
import contextlib
import re
import sys
import weakref
from typing import Any, Callable, NamedTuple

from . import guard_stack, hooks
from .cause_fields import parts
from .metadata import is_a

# Trainers fetch ahead, and gather several batches before a step that accumulates gradients.
_KEPT_BATCHES = 16
_MOST_COPIED = 2**16
_KEPT_LARGE = 3
_DEPTH = 3
_DRAWN, _COUNTED = "cuda_triage_drawn", "cuda_triage_counted"
_KEEP_THE_ORDER = ("torch.utils.data", "transformers.", "datasets.")
_REORDERS = re.compile("sort|shuffle|randperm|reverse")


class Part(NamedTuple):
    path: tuple[Any, ...]
    # Gives the tensor, or None if it has been freed or changed.
    tensor: Callable[[], Any]


class Batch(NamedTuple):
    dataset: Callable[[], Any]
    # As the sampler gave them: a list, or one index where the loader makes no batches.
    rows: Any
    parts: list[Part]
    # For each list of texts in it, their lengths.
    texts: list[list[int]]
    # "kept", or "unknown" where the user's code puts it together, or "changed" if that sorts.
    order: str
    is_stacked: bool
    # Shared by the batches of one pass: the paths whose bad rows have been counted.
    counted: set[tuple[Any, ...]]


# The newest first.
latest: collections.deque[Batch] = collections.deque(maxlen=_KEPT_BATCHES)
_large: collections.deque[Any] = collections.deque(maxlen=_KEPT_LARGE)


def _held(tensor: Any) -> Callable[[], Any]:
    """The loop usually drops its tensor as it moves it to the GPU, so labels and ids are kept."""
    if tensor.is_cpu and tensor.numel() <= _MOST_COPIED:
        # A view would keep its whole base alive, and a worker's tensor a file descriptor.
        copy = tensor.detach().clone()
        return lambda: copy
    if tensor.is_cpu and not tensor.is_floating_point():
        _large.append(tensor)
    reference, version = weakref.ref(tensor), None if tensor.is_inference() else tensor._version

    def unchanged() -> Any:
        found = reference()
        is_same = found is not None and (version is None or version == found._version)
        return found if is_same else None

    return unchanged


def _collect(value: Any, path: tuple[Any, ...], batch: Batch) -> None:
    if is_a(value, "torch.Tensor"):
        batch.parts.append(Part(path, _held(value)))
    elif type(value) in (list, tuple) and value and all(type(item) is str for item in value):
        batch.texts.append(list(map(len, value)))
    elif len(path) < _DEPTH:
        for key, item in parts(value):
            _collect(item, (*path, key), batch)


def _dataset_of(iterator: Any) -> Callable[[], Any]:
    with contextlib.suppress(TypeError):
        return weakref.ref(iterator._dataset)
    # A list has no weak references.
    owner = weakref.ref(iterator)
    return lambda: getattr(owner(), "_dataset", None)


def _order(collator: Any, dataset: Any) -> str:
    # A dataset with this method is asked for a whole batch at once.
    makers = filter(None, [collator, getattr(type(dataset), "__getitems__", None)])
    own = [each for each in makers if not str(each.__module__).startswith(_KEEP_THE_ORDER)]
    codes = (
        getattr(each, "__code__", None) or getattr(each.__call__, "__code__", None) for each in own
    )
    if any(_REORDERS.search(" ".join(code.co_names)) for code in codes if code):
        return "changed"
    return "unknown" if own else "kept"


def _note(iterator: Any, data: Any) -> None:
    drawn = vars(iterator).get(_DRAWN)
    if not drawn:
        return
    rows = drawn.popleft()
    # The Trainer of Transformers wraps the collator, to leave out unused columns.
    collator = getattr(iterator._collate_fn, "data_collator", iterator._collate_fn)
    collator = getattr(collator, "func", collator)
    order = _order(collator, iterator._dataset)
    is_stacked = str(collator.__module__).startswith("torch.utils.data")
    counted = vars(iterator).setdefault(_COUNTED, set())
    batch = Batch(_dataset_of(iterator), rows, [], [], order, is_stacked, counted)
    with sys.modules["torch"]._C.DisableTorchFunction():
        _collect(data, (), batch)
    latest.appendleft(batch)


def follow(torch: Any) -> list[Callable[[], None]]:
    """Returns what undoes it."""
    base = torch.utils.data.dataloader._BaseDataLoaderIter
    plain_index, plain_next, plain_reset = base._next_index, base.__next__, base._reset

    def next_index(self: Any) -> Any:
        __tracebackhide__ = True
        rows = plain_index(self)
        own = vars(self)
        # Workers are asked ahead, so an iterator that was under way has rows that were not seen.
        is_whole = _DRAWN in own or not own.get("_send_idx")
        if is_whole and self._dataset_kind == 0 and own.get("_in_order", True):
            own.setdefault(_DRAWN, collections.deque()).append(rows)
        return rows

    def reset(self: Any, *args: Any, **kwargs: Any) -> Any:
        vars(self).pop(_DRAWN, None)
        vars(self).pop(_COUNTED, None)
        return plain_reset(self, *args, **kwargs)

    def next_batch(self: Any) -> Any:
        __tracebackhide__ = True
        try:
            data = plain_next(self)
        except BaseException as error:
            # It is no longer known which of the drawn rows come next.
            vars(self).pop(_DRAWN, None)
            guard_stack.forget_own_frames(error)
            raise
        # A batch that cannot be read only goes without its row.
        with contextlib.suppress(Exception):
            _note(self, data)
        return data

    replacements = {"_next_index": next_index, "_reset": reset, "__next__": next_batch}
    return [
        latest.clear,
        _large.clear,
        *(hooks.replace(base, *each) for each in replacements.items()),
    ]
