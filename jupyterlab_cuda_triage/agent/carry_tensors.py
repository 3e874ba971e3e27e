"""PyTorch's tensors, which go back to their device and share their storage as before."""

from __future__ import annotations

import collections
import importlib
import sys
from typing import TYPE_CHECKING, Any

from . import metadata
from .carry_losses import OnGpu
from .carry_memory import CHUNK, Piece, Region

if TYPE_CHECKING:
    from .carry_pickler import Pickler


def _has_room(torch: Any, piece: Piece) -> bool:
    """Decided once for all that was on a device, so that no model ends up half on it."""
    known, device = piece.reader.has_room, piece.device
    if device not in known and device.startswith("cuda"):
        known[device], cuda = False, torch.cuda
        if cuda.is_available():
            cached = cuda.memory_reserved(device) - cuda.memory_allocated(device)
            known[device] = cuda.mem_get_info(device)[0] + cached >= piece.reader.size(device)
    return known.get(device, True)


def _on_gpu(torch: Any, piece: Piece) -> Any:
    """None if the device is absent, broken or full."""
    try:
        if not _has_room(torch, piece):
            return None
        whole = torch.empty(piece.size, dtype=torch.uint8, device=piece.device)
        staging = torch.empty(min(CHUNK, piece.size), dtype=torch.uint8, device="cpu")
        for done in range(0, piece.size, CHUNK):
            length = min(CHUNK, piece.size - done)
            piece.reader.read(piece.start + done, length, staging.data_ptr())
            whole[done : done + length].copy_(staging[:length])
        return whole
    except (RuntimeError, AssertionError, ValueError):
        return None


def _storage(piece: Piece) -> Any:
    torch = importlib.import_module("torch")
    with torch._C.DisableTorchFunction():
        if piece.shared is not None:
            return torch.frombuffer(piece.shared, dtype=torch.uint8).untyped_storage()
        whole = None if piece.device == "cpu" else _on_gpu(torch, piece)
        if whole is None:
            piece.moved_to_cpu = piece.device != "cpu"
            whole = torch.empty(piece.size, dtype=torch.uint8, device="cpu")
            piece.read_into(whole.data_ptr())
        return whole.untyped_storage()


def _check_device(device: Any, pickler: Pickler) -> None:
    if device.type not in ("cpu", "meta") and not pickler.gpu:
        raise OnGpu


def _region_of(storage: Any, pickler: Pickler) -> Any:
    region = Region(storage, storage.data_ptr(), storage.nbytes(), str(storage.device))
    return pickler.stand_in(("storage", storage._cdata), region)


def reduce_storage(storage: Any, pickler: Pickler) -> Any:
    _check_device(storage.device, pickler)
    if storage.device.type == "meta":
        return None
    return Piece.once, (_region_of(storage, pickler), _storage)


def _typed_storage(storage: Any, dtype: Any) -> Any:
    return sys.modules["torch"].TypedStorage(wrap_storage=storage, dtype=dtype, _internal=True)


def reduce_typed_storage(storage: Any, _: Pickler) -> Any:
    if not hasattr(storage, "_untyped_storage"):
        return None
    return _typed_storage, (storage._untyped_storage, storage.dtype)


def _tensor(piece: Piece, kind: Any, dtype: Any, layout: Any, flags: Any) -> Any:
    torch, storage = sys.modules["torch"], piece.once(_storage)
    requires_grad, is_conjugate, is_negative = flags
    with torch._C.DisableTorchFunction():
        tensor = torch.empty(0, dtype=dtype, device=storage.device).set_(storage, *layout)
        tensor = tensor.conj() if is_conjugate else tensor
        tensor = tensor._neg_view() if is_negative else tensor
        if kind is torch.Tensor:
            return tensor.requires_grad_(requires_grad)
        return torch.Tensor._make_subclass(kind, tensor, requires_grad)


def _finish(tensor: Any, state: Any) -> None:
    grad, attributes, hooks = state
    vars(tensor).update(attributes)
    with sys.modules["torch"]._C.DisableTorchFunction():
        if grad is not None:
            tensor.grad = grad.to(tensor.device)
        for name, registered in hooks.items():
            setattr(tensor, name, collections.OrderedDict(registered))


def _is_ordinary(torch: Any, tensor: Any) -> bool:
    """PyTorch's own way serves the others, and its storages come back through here."""
    kind = type(tensor)
    return (
        hasattr(tensor, "untyped_storage")
        and tensor.layout is torch.strided
        and not (tensor.is_quantized or tensor.is_nested or tensor.is_meta)
        and kind.__torch_dispatch__ is torch.Tensor.__torch_dispatch__
        and kind.__reduce_ex__ in (torch.Tensor.__reduce_ex__, torch.nn.Parameter.__reduce_ex__)
    )


def _same(value: Any) -> Any:
    return value


def reduce_tensor(tensor: Any, pickler: Pickler) -> Any:
    torch = sys.modules["torch"]
    pickler.has_weights |= metadata.is_a(tensor, "torch.nn.Parameter")
    with torch._C.DisableTorchFunction():
        _check_device(tensor.device, pickler)
        is_leaf = tensor.is_leaf
        if not _is_ordinary(torch, tensor):
            return None if is_leaf else (_same, (tensor.detach(),))
        layout = (tensor.storage_offset(), tuple(tensor.size()), tensor.stride())
        flags = (is_leaf and tensor.requires_grad, tensor.is_conj(), tensor.is_neg())
        region = _region_of(tensor.untyped_storage(), pickler)
        names = ("_backward_hooks", "_post_accumulate_grad_hooks") if flags[0] else ()
        hooks = {name: dict(found) for name in names if (found := getattr(tensor, name, None))}
        grad, attributes = tensor.grad if is_leaf else None, vars(tensor)
        state = (grad, attributes, hooks) if grad is not None or attributes or hooks else None
        made = (region, type(tensor), tensor.dtype, layout, flags)
        return _tensor, made, state, None, None, _finish


def _generator(device: str, state: bytes) -> Any:
    torch = importlib.import_module("torch")
    return torch.Generator(device).set_state(torch.frombuffer(bytearray(state), dtype=torch.uint8))


def reduce_generator(generator: Any, pickler: Pickler) -> Any:
    _check_device(generator.device, pickler)
    return _generator, (str(generator.device), bytes(generator.get_state().tolist()))


def reduce_gpu_array(_: Any, pickler: Pickler) -> None:
    if not pickler.gpu:
        raise OnGpu


RULES = {
    "torch.Tensor": reduce_tensor,
    "torch.UntypedStorage": reduce_storage,
    "torch.TypedStorage": reduce_typed_storage,
    "torch.Generator": reduce_generator,
    "cupy.ndarray": reduce_gpu_array,
}
