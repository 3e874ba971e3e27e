"""Says where a bad value came from, as the protocol's SnapshotExplanation."""

from __future__ import annotations

import math
import re
from typing import Any, Callable

from . import last_error
from .first_nan_fixes import fix_for, is_masked_row, is_overflow, is_too_few
from .first_nan_moments import BACKWARD, OPTIMIZER
from .first_nan_origins import COMPUTED, CONSTANT, DATA, EMPTY, MASK, UNSEEN, WEIGHTS, Origin

KIND = "first-nan"
# PyTorch's inner names for what a user writes.
_FAMILIAR = {
    **dict.fromkeys(("mm", "bmm", "addmm", "baddbmm", "mv", "addmv"), "matmul"),
    "to_copy": "to",
    "rsub": "sub",
    "scalar_tensor": "where",
    "nll_loss_forward": "nll_loss",
    "nll_loss2d_forward": "nll_loss",
    "native_multi_head_attention": "MultiheadAttention",
    "transformer_encoder_layer_fwd": "TransformerEncoderLayer",
}
# For each role but COMPUTED, the headline and the start of the detail. {} is the value.
_NOT_COMPUTED = {
    DATA: (
        "The {} came in with the data",
        "No operation made it. It was already in values from NumPy, a list, a file or a loader.",
    ),
    WEIGHTS: (
        "The {} was already in the weights",
        "No operation made it. It was there when the weights were loaded.",
    ),
    UNSEEN: (
        "No operation was seen to make the {}",
        "It may come from a custom kernel, another process, or a sparse, nested or complex tensor.",
    ),
    CONSTANT: (
        "The {} was passed in as a Python number",
        "No operation on tensors made it. The number may come from `.item()` or from NumPy.",
    ),
    MASK: (
        "The {} is a mask's, or was written on purpose",
        "That is no fault in itself, but it was then used as a probability.",
    ),
    EMPTY: (
        "The {} is probably from memory that was never filled",
        "`empty` leaves whatever was there. A custom kernel or NumPy may also have written it.",
    ),
}


def number(value: float) -> str:
    if math.isnan(value):
        return "NaN"
    # 1.0000001 must not read as 1, which would be a valid input.
    short = f"{value or 0:.4g}"
    return f"{value:.9g}" if abs(value) != 1 and abs(float(short)) == 1 else short


def _name(operation: str | None) -> str:
    name = _FAMILIAR.get(operation or "") or re.sub("^(native|cudnn)_", "", operation or "")
    return f"`{name}`"


def _given(origin: Origin) -> str:
    """Such as "was given -0.003", or nothing where no value is known."""
    if origin.elementwise and origin.given:
        if origin.operation == "div" and len(origin.given) == 2:
            return "divided {} by {}".format(*map(number, origin.given))
        *first, last = map(number, origin.given)
        return f"was given {', '.join(first)} and {last}" if first else f"was given {last}"
    if origin.given and is_overflow(origin):
        return f"was given values as large as {number(max(origin.given, key=abs))}"
    return ""


def _what_it_did(origin: Origin) -> str:
    made = number(origin.made)
    if is_masked_row(origin):
        return f"was given a row that is all masked, and made {made}"
    if is_too_few(origin):
        return f"was given too few values, and made {made}"
    outcome = f"overflowed {origin.dtype}" if is_overflow(origin) else f"made {made}"
    given = _given(origin)
    return f"{given}, and {outcome}" if given else outcome


def _source(origin: Origin) -> str:
    """The operation and the text of its line, since a cell has no name that the kernel knows."""
    moment = origin.moment
    name = _name(moment.within if moment.phase == BACKWARD else origin.operation)
    source = last_error.frame(*moment.place.line)["source"] if moment.place.line else ""
    if origin.operation == "lift_fresh" or origin.role in (DATA, WEIGHTS, UNSEEN):
        return f"`{source}`" if source else "outside PyTorch"
    return f"{name} in `{source}`" if source else name


def _computed(origin: Origin, name: str | None) -> tuple[str, list[str]]:
    moment, did = origin.moment, f"{_name(origin.operation)} {_what_it_did(origin)}"
    made = number(origin.made)
    if moment.phase == BACKWARD:
        headline = f"The gradient of {_name(moment.within)} became {made}"
        return headline, [f"In the backward pass, {did}."]
    if moment.phase == OPTIMIZER:
        target = f"`{name}`" if name else "a weight or its state"
        return f"The step of `{moment.within}` made {target} {made}", [f"In that step, {did}."]
    return did, [f"Its input is from `{name}`."] if name else []


def _when_and_where(origin: Origin, name_of: Callable[[Any], str | None]) -> str:
    step, layers = origin.moment.step, origin.moment.place.layers
    layer = layers[0]() if layers else None
    path = None if layer is None else name_of(layer)
    parts = [f"in `{path}`"] if path else []
    parts += [f"in training step {step:,}"] if step else []
    opening = "It happened" if origin.role == COMPUTED else "It was first seen"
    return f"{opening} {', '.join(parts)}." if parts else ""


def explanation(
    origins: tuple[Origin, ...],
    value: float,
    name_of: Callable[[Any], str | None],
    name: str | None,
) -> dict[str, Any]:
    """`value` is what the guard found, and `name` the user's name for the input."""
    origin = origins[0]
    fix = fix_for(origin)
    if origin.role == COMPUTED:
        headline, details = _computed(origin, name)
    else:
        pattern, detail = _NOT_COMPUTED[origin.role]
        headline = pattern.format(number(value if origin.role == EMPTY else origin.made))
        details = [detail, f"It is in `{name}`." if name else ""]
    details.append(_when_and_where(origin, name_of))
    if origin.mask:
        details.append(f"The infinity that it was given is from {_source(origin.mask)}.")
    if origin.dropped and origin.in_gradient and origin.moment.phase != BACKWARD:
        details.append("The result was masked out, but it came back through the gradient.")
        fix += " Masking the result afterwards does not protect the gradient."
    if math.isnan(value) and math.isinf(origin.made):
        details.append("The infinity later became NaN.")
    rivals = [other for other in origins[1:] if other.rank == origin.rank and other.role != MASK]
    if rivals:
        details.append(f"A later one, from {_source(rivals[0])}, is mixed with it.")
    line = origin.moment.place.line
    if line is None:
        details.append("No line of yours is known for it.")
    return {
        "kind": KIND,
        "headline": headline,
        "detail": " ".join(filter(None, details)) or "Its inputs were finite.",
        "fix": {"text": fix, "code": None},
        "confirmed": origin.role not in (UNSEEN, EMPTY) and not rivals,
        "madeAt": last_error.frame(*line) if line else None,
    }


def unwatched(value: float) -> dict[str, Any]:
    return {
        "kind": KIND,
        "headline": f"No operation was seen to make the {number(value)}",
        "detail": "The operations could not be traced. This release of PyTorch may be too old.",
        "fix": {"text": "Run the step under `torch.autograd.detect_anomaly()`.", "code": None},
        "confirmed": False,
        "madeAt": None,
    }
