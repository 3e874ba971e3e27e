"""Which operations take tensors from both devices, and what the others say."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch

from .placement import type_name

COPIES = {"copy_", "_foreach_copy_", "fill_"}
INDEXING = {"index", "index_put", "index_put_", "_index_put_impl_"}

# Arguments that may stay on the CPU.
_HOST_ARGUMENTS = {
    **dict.fromkeys(INDEXING, "indices"),
    "_pack_padded_sequence": "lengths",
    "_ctc_loss": "targets",
    "_ctc_loss_backward": "targets",
}
# These work element by element, though PyTorch does not tag them so.
_ELEMENTWISE = {"mse_loss", "smooth_l1_loss", "huber_loss", "binary_cross_entropy_with_logits"}
# PyTorch's generated wrappers for these have no overload in their names.
_STRUCTURED = {"addmm", "addmv", "baddbmm", "bmm", "cat", "gather", "mm", "nll_loss_forward"}
_EXPECTED = "Expected all tensors to be on the same device, but"


class Operand(NamedTuple):
    name: str
    tensor: torch.Tensor
    is_written: bool
    gpu: torch.device | None

    @property
    def on_gpu(self) -> bool:
        return self.gpu is not None

    @property
    def device(self) -> str:
        return str(self.gpu or "cpu")


def _may_stay(operation: str, operand: Operand) -> bool:
    is_number = operand.tensor.dim() == 0 and not operand.is_written
    return not operand.on_gpu and (is_number or _HOST_ARGUMENTS.get(operation) == operand.name)


def _message(func: Any, first: Operand, odd: Operand) -> str:
    name = func.overloadpacket.__name__
    if name in INDEXING and odd.name == "indices":
        where = f"the indexed tensor ({first.device})"
        return f"indices should be either on cpu or on the same device as {where}"
    if name == "convolution" and first.on_gpu != odd.on_gpu:
        types = f"Input type ({type_name(first.tensor)}) and {odd.name} type"
        mkldnn = f" or input should be a MKLDNN tensor and {odd.name} is a dense tensor"
        ending = "" if first.on_gpu else mkldnn
        return f"{types} ({type_name(odd.tensor)}) should be the same{ending}"
    is_elementwise = torch.Tag.pointwise in func.tags or name.startswith("_foreach_")
    if is_elementwise or name in _ELEMENTWISE or name in INDEXING:
        one, other = (first, odd) if first.on_gpu else (odd, first)
        return f"{_EXPECTED} found at least two devices, {one.device} and {other.device}!"
    argument = odd.name
    if name == "embedding":
        name, argument = "index_select", "index"
    method = name if name in _STRUCTURED else f"{func._schema.overload_name}_{name}"
    return (
        f"{_EXPECTED} got {argument} is on {odd.device}, different from other tensors on "
        f"{first.device} (when checking argument in method wrapper_CUDA_{method})"
    )


def check(func: Any, operands: list[Operand]) -> None:
    """At least one of `operands` is on the GPU."""
    name = func.overloadpacket.__name__
    first, *others = (operand for operand in operands if not _may_stay(name, operand))
    for operand in others:
        if operand.gpu != first.gpu:
            raise RuntimeError(_message(func, first, operand))
