"""The one change that fits the way in which a bad value arose."""

from __future__ import annotations

import math

from .first_nan_moments import BACKWARD, OPTIMIZER
from .first_nan_origins import CONSTANT, DATA, EMPTY, MASK, UNSEEN, WEIGHTS, Origin

_NOT_COMPUTED = {
    DATA: "Drop those rows or fill them in where the data is loaded. `np.isfinite` finds them.",
    WEIGHTS: "Load an earlier checkpoint, or make the model again.",
    UNSEEN: "Check the values before that line with `torch.isfinite(x).all()`.",
    CONSTANT: "Use a finite number there, or leave those places out before they are used.",
    MASK: "Apply a softmax or a sigmoid to masked scores before you use them as probabilities.",
    EMPTY: "Give it values: use `torch.zeros`, or a function of `torch.nn.init`.",
}
_ROOTS = ("sqrt", "rsqrt")
_LOGS = ("log", "log2", "log10", "xlogy")
_DIVISIONS = ("div", "reciprocal", "addcdiv", "floor_divide", "remainder", "fmod")
_SPREADS = ("std", "var", "std_mean", "var_mean")
_KEEP_POSITIVE = (
    "Keep its input above 0, as with `x.clamp(min=1e-6)`. "
    "Pass a learned value through `softplus` first."
)
_KEEP_INSIDE = "Clamp its input to just inside -1 to 1, as with `x.clamp(-1 + 1e-6, 1 - 1e-6)`."
_ONE_KEY = (
    "Leave at least one position of each row unmasked, or drop the rows that are all padding."
)


def is_masked_row(origin: Origin) -> bool:
    return origin.mask is not None and "softmax" in origin.operation


def is_too_few(origin: Origin) -> bool:
    """The mean of no values, or the spread of one."""
    return math.isnan(origin.made) and origin.operation in (*_SPREADS, "mean") and not origin.mask


def is_overflow(origin: Origin) -> bool:
    """An infinity that no division by 0 explains."""
    if origin.mask or not math.isinf(origin.made):
        return False
    at_pole = 0 in origin.given and origin.operation in (*_ROOTS, *_LOGS, *_DIVISIONS, "pow")
    return not at_pole and origin.operation not in ("log1p", "atanh", "logit")


def _for_overflow(origin: Origin) -> str:
    if origin.dtype == "float16":
        if origin.moment.phase == BACKWARD:
            return "Step through a `GradScaler`, which skips such steps, or use bfloat16."
        return "float16 ends at 65,504. Use bfloat16, or compute this part in float32."
    if origin.operation in ("exp", "expm1", "exp2", "sinh", "cosh"):
        return (
            "Clamp its input, or use `softmax`, `logsumexp` or `softplus`, which do not overflow."
        )
    return "The values have grown too large. Lower the learning rate, and scale the inputs."


def _for_domain(name: str) -> str | None:
    """For an operation that is not defined, or has no gradient, for some inputs."""
    if name in (*_ROOTS, *_LOGS):
        return _KEEP_POSITIVE
    if name == "pow":
        return "Keep the base above 0, as with `x.clamp(min=1e-6)`."
    if name == "log1p":
        return "Keep its input above -1, as with `x.clamp(min=-1 + 1e-6)`."
    if name in ("acos", "asin", "atanh", "erfinv"):
        return _KEEP_INSIDE
    if name in _DIVISIONS:
        return "Keep the divisor away from 0, as with `x.clamp(min=1e-6)`."
    return None


def fix_for(origin: Origin) -> str:
    if origin.role in _NOT_COMPUTED:
        return _NOT_COMPUTED[origin.role]
    name, moment = origin.operation, origin.moment
    if moment.phase == OPTIMIZER:
        if origin.dtype == "float16":
            return "Keep the weights in float32, and use `torch.autocast` for 16 bits."
        return "Lower the learning rate, and clip the gradients with `clip_grad_norm_`."
    if is_masked_row(origin) or (name.endswith(("attention", "layer_fwd")) and not origin.mask):
        return _ONE_KEY
    if origin.mask and origin.mask.operation == "log":
        return "Keep the input of `log` above 0, as with `x.clamp(min=1e-6)`."
    if origin.mask or any(map(math.isinf, origin.given)):
        return "Mask with a finite number, as in `x.masked_fill(mask, torch.finfo(x.dtype).min)`."
    if is_overflow(origin):
        return _for_overflow(origin)
    if moment.phase == BACKWARD:
        name = moment.within or name
    elif is_too_few(origin):
        if name in _SPREADS:
            return "Pass `correction=0`, or skip a batch of one, as `drop_last=True` does."
        return "Skip the case in which nothing is selected."
    elif name.startswith("nll_loss"):
        return "Skip a batch in which every label is `ignore_index`."
    return _for_domain(name) or f"Keep the inputs of `{name}` in the range where it is smooth."
