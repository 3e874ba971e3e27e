"""Checks on class labels. Each has the parameter names of the function that it guards."""

from __future__ import annotations

import sys
from typing import Any, Iterator

from .suspects import Bounds, Suspect, span


def _classes(
    target: Any, classes: int, ignored: int | None, source: Any, argument: str = "target"
) -> Suspect:
    def fix(value: int) -> str:
        if ignored is not None and (value < 0 or value == 255):
            # A model of Transformers makes its own loss, so there only the label can change.
            return f'If {value} means "no label", use {ignored} or pass ignore_index={value}.'
        outputs = f"give the last layer {int(target.max()) + 1} outputs"
        if value < 0:
            return "This loss cannot ignore a label, so leave those out."
        return (
            f"Count labels from 0, or {outputs}."
            if value == classes
            else f"Map the labels to that range, or {outputs}."
        )

    wide = target.long()
    bad = (wide < 0) | (wide >= classes)
    bad = bad if ignored is None else bad & (wide != ignored)
    limit = f"the model has {classes} classes ({span(0, classes - 1)})"
    bounds = Bounds(0, classes - 1, ignored)
    return Suspect(argument, target, bad, limit, fix, "class-label", IndexError, bounds, source)


def _misplaced_classes(input: Any, target: Any) -> Suspect:
    order = ", ".join(map(str, [0, input.dim() - 1, *range(1, input.dim() - 1)]))
    found = sys.modules["torch"].tensor(input.shape[-1], device="cpu")
    limit = f"the classes must be dimension 1 of {list(input.shape)}, and not the last"
    fix = f"For targets of shape {list(target.shape)}, pass `input.permute({order})`."
    return Suspect("input.shape[-1]", found, found >= 0, limit, lambda _: fix, "other")


def labels(
    input: Any,
    target: Any,
    weight: Any = None,
    size_average: Any = None,
    ignore_index: int = -100,
    *_: Any,
    **__: Any,
) -> Iterator[Suspect]:
    if target.is_floating_point():
        return
    if input.dim() == 1 or target.shape == input.shape[:1] + input.shape[2:]:
        yield _classes(target, input.shape[min(1, input.dim() - 1)], ignore_index, input)
    elif target.shape == input.shape[:-1]:
        yield _misplaced_classes(input, target)


def linear_labels(
    input: Any, linear_weight: Any, target: Any, *, ignore_index: int | None = None, **_: Any
) -> Iterator[Suspect]:
    if not target.is_floating_point():
        ignored = -100 if ignore_index is None else ignore_index
        yield _classes(target, linear_weight.shape[0], ignored, linear_weight)


def margin_labels(input: Any, target: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
    if not target.is_floating_point():
        yield _classes(target, input.shape[-1], None, input)._replace(error=RuntimeError)


def ctc_labels(
    log_probs: Any, targets: Any, input_lengths: Any, target_lengths: Any, *_: Any, **__: Any
) -> Iterator[Suspect]:
    torch = sys.modules["torch"]
    lengths = torch.as_tensor(target_lengths, device=targets.device)
    places = torch.arange(targets.shape[-1], device=targets.device)
    # Whatever stands past a target's length is padding, and is never read.
    is_read = places < (lengths.reshape(-1, 1) if targets.dim() == 2 else lengths.sum())
    suspect = _classes(targets, log_probs.shape[-1], None, log_probs, "targets")
    yield suspect._replace(
        bad=suspect.bad & is_read, error=RuntimeError, bounds=None, is_checked_by_cpu=False
    )
