"""Which check belongs to which of PyTorch's functions, and whether a call passes it."""

from __future__ import annotations

import functools
import re
from typing import Any, Callable, Iterable

from . import index_checks, label_checks, value_checks
from .suspects import Suspect

Check = Callable[..., Iterable[Suspect]]

_FUNCTIONAL: dict[str, Check] = {
    "cross_entropy nll_loss": label_checks.labels,
    "linear_cross_entropy": label_checks.linear_labels,
    "multi_margin_loss": label_checks.margin_labels,
    "ctc_loss": label_checks.ctc_labels,
    "embedding": index_checks.embedding,
    "embedding_bag": index_checks.embedding_bag,
    "one_hot": index_checks.one_hot,
    "max_unpool1d": index_checks.max_unpool(1),
    "max_unpool2d": index_checks.max_unpool(2),
    "max_unpool3d": index_checks.max_unpool(3),
    "binary_cross_entropy": value_checks.binary_cross_entropy,
}
# Looked up in torch and in torch.Tensor.
_OPERATIONS: dict[str, Check] = {
    "ctc_loss": label_checks.ctc_labels,
    "embedding": index_checks.raw_embedding,
    "embedding_bag": index_checks.raw_embedding_bag,
    "__getitem__ __setitem__": index_checks.subscript,
    "index_put index_put_": index_checks.index_put,
    "gather scatter scatter_ scatter_add scatter_add_": index_checks.gather_or_scatter,
    "scatter_reduce scatter_reduce_": index_checks.gather_or_scatter,
    "index_select index_add index_add_ index_copy index_copy_": index_checks.index_select,
    "index_reduce index_reduce_": index_checks.index_select,
    "index_fill index_fill_": index_checks.index_fill,
    "take put put_": index_checks.take,
    "multinomial": value_checks.multinomial,
    "bernoulli": value_checks.bernoulli,
    "bernoulli_": value_checks.bernoulli_in_place,
    "poisson": value_checks.poisson,
    "masked_scatter masked_scatter_": value_checks.masked_scatter,
    "repeat_interleave": value_checks.repeat_interleave,
    "segment_reduce": value_checks.segment_reduce,
}
_FROM_THE_DEVICE = re.compile(r"\b(?:CUDA|HIP) (?:\w+ )?error|_STATUS_[A-Z]")


def by_function(torch: Any) -> dict[Any, Check]:
    tables = ((torch.nn.functional, _FUNCTIONAL), (torch, _OPERATIONS), (torch.Tensor, _OPERATIONS))
    return {
        getattr(owner, name): check
        for owner, table in tables
        for names, check in table.items()
        for name in names.split()
        if hasattr(owner, name)
    }


def _is_being_recorded(torch: Any) -> bool:
    """Under vmap or a tracer, reading a value would fail or end up in the trace."""
    keys = getattr(torch._C, "_TorchDispatchModeKey", None)
    return bool(
        torch._C._functorch.peek_interpreter_stack() is not None
        or torch._C._get_tracing_state()
        or (keys and torch._C._get_dispatch_mode(keys.PROXY))
        or (torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())
    )


def _has_values(torch: Any, value: Any) -> bool:
    """Meta, fake and distributed tensors have none to read here."""
    if isinstance(value, (tuple, list)):
        return all(_has_values(torch, item) for item in value[:16])
    return not isinstance(value, torch.Tensor) or (
        not value.is_meta and type(value).__torch_dispatch__ is torch.Tensor.__torch_dispatch__
    )


def first_failed(torch: Any, check: Check, args: Any, kwargs: Any) -> Suspect | None:
    try:
        with torch._C.DisableTorchFunction(), torch.no_grad():
            if _is_being_recorded(torch) or not _has_values(torch, [*args, *kwargs.values()]):
                return None
            suspects = list(check(*args, **kwargs))
            flags = [suspect.bad.any() for suspect in suspects]
            # Flags meet on the GPU, so that a call costs one read from it.
            flags.sort(key=lambda flag: bool(flag.is_cpu))
            if not flags or not functools.reduce(torch.logical_or, flags).item():
                return None
            return next(suspect for suspect in suspects if suspect.bad.any())
    except Exception as error:
        # CUDA reports some errors only once, to whichever call comes next.
        is_pending = isinstance(error, getattr(torch, "AcceleratorError", ()))
        if is_pending or _FROM_THE_DEVICE.search(str(error)):
            raise
        # Arguments that a check cannot read are PyTorch's to complain about.
        return None
