"""Checks on probabilities and counts. Each has the parameter names of the function it guards."""

from __future__ import annotations

import math
from typing import Any, Callable, Iterator

from .suspects import Bounds, Suspect

_NOT_FINITE = "Find where it first appears: suspect float16, the learning rate, or the data."


def _unit_range(
    argument: str, values: Any, cause: str, fix: Callable[[float], str]
) -> Iterator[Suspect]:
    def explain(value: float) -> str:
        return fix(value) if math.isfinite(value) else _NOT_FINITE

    if values.is_floating_point():
        bad = ~((values >= 0) & (values <= 1))
        limit = "it must lie between 0 and 1"
        yield Suspect(argument, values, bad, limit, explain, cause, bounds=Bounds(0, 1))


def binary_cross_entropy(input: Any, target: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
    def fix_input(_: float) -> str:
        if float(input.min()) < -1e-3:
            return "These look like logits: use BCEWithLogitsLoss, or apply a sigmoid."
        return "Apply a sigmoid, or clamp a sum of probabilities to that range."

    yield from _unit_range("input", input, "bce-range", fix_input)
    yield from _unit_range("target", target, "bce-range", lambda _: "Scale the targets to 0 and 1.")


def bernoulli(input: Any, p: Any = None, **_: Any) -> Iterator[Suspect]:
    argument, values = ("input", input) if p is None else ("p", p)
    if hasattr(values, "dtype"):
        yield from _unit_range(
            argument, values, "bad-probabilities", lambda _: "Apply a sigmoid to logits."
        )


def bernoulli_in_place(input: Any, p: Any = 0.5, **_: Any) -> Iterator[Suspect]:
    return bernoulli(input, p)


def multinomial(input: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
    def fix(value: float) -> str:
        return "Apply a softmax to logits." if math.isfinite(value) else _NOT_FINITE

    if input.is_floating_point() and input.numel():
        bad = ~(input.isfinite() & (input >= 0))
        limit = "a weight must be finite and 0 or more"
        yield Suspect("input", input, bad, limit, fix, "bad-probabilities")
        sums = input.sum(-1)
        advice = "A mask or a filter may have removed every choice."
        limit = "each row needs a weight above 0"
        yield Suspect(
            "input.sum(-1)", sums, sums == 0, limit, lambda _: advice, "bad-probabilities"
        )


def masked_scatter(input: Any, mask: Any, source: Any) -> Iterator[Suspect]:
    selected = (mask | input.new_zeros((), dtype=mask.dtype).expand(input.shape)).sum()
    limit = f"source holds only {source.numel()} values"
    fix = "Give source a value for each position that the mask selects."
    yield Suspect("mask.sum()", selected, selected > source.numel(), limit, lambda _: fix, "other")


def repeat_interleave(
    input: Any = None, repeats: Any = None, dim: Any = None, *, output_size: Any = None
) -> Iterator[Suspect]:
    if repeats is None:
        input, repeats = None, input
    if not hasattr(repeats, "dtype") or (input is not None and not input.numel()):
        return
    fix = "Check the subtraction that produced the counts."
    yield Suspect(
        "repeats", repeats, repeats < 0, "a count must be 0 or more", lambda _: fix, "other"
    )
    if output_size is not None and repeats.numel():
        total = repeats.sum()
        if input is not None and repeats.numel() == 1:
            total = total * (input.numel() if dim is None else input.shape[dim])
        limit = f"output_size is {output_size}"
        advice = "Leave output_size out, or pass the sum."
        yield Suspect(
            "repeats.sum()", total, total != output_size, limit, lambda _: advice, "other"
        )


def poisson(input: Any, *_: Any, **__: Any) -> Iterator[Suspect]:
    def fix(value: float) -> str:
        return "Apply softplus or exp to the rates." if math.isfinite(value) else _NOT_FINITE

    limit = "a rate must be 0 or more"
    yield Suspect("input", input, ~(input >= 0), limit, fix, "bad-probabilities")


def segment_reduce(
    data: Any,
    reduce: str,
    *,
    lengths: Any = None,
    offsets: Any = None,
    axis: int = 0,
    unsafe: bool = False,
    **_: Any,
) -> Iterator[Suspect]:
    size, fix = data.shape[axis], "Count the segments from the same data that is reduced."
    if offsets is not None:
        bad = (offsets < 0) | (offsets > size)
        bad[..., 1:] |= offsets[..., 1:] < offsets[..., :-1]
        limit = f"offsets must lie between 0 and {size}, and never fall"
        yield Suspect(
            "offsets", offsets, bad, limit, lambda _: fix, "other", is_checked_by_cpu=False
        )
        return
    total = lengths.sum(-1)
    for argument, values, bad, limit in (
        ("lengths", lengths, lengths < 0, "a length must be 0 or more"),
        (
            "lengths.sum(-1)",
            total,
            total > size if unsafe else total != size,
            f"dimension {axis} has size {size}",
        ),
    ):
        yield Suspect(
            argument, values, bad, limit, lambda _: fix, "other", is_checked_by_cpu=not unsafe
        )
