"""The tensors that an expression works on and their devices, read without running it."""

from __future__ import annotations

import ast
import sys
from typing import Any, Mapping, NamedTuple

from .metadata import device_of, module_tensors, shape_of
from .scene_source import COMPREHENSIONS, Source, called_name, heading, index_of, root_name
from .scene_stop import Stop
from .scene_values import is_module, is_tensor, items_of, value_of

# The device of what was sent to a GPU whose number is not known.
SOME_GPU = "cuda"
# These make their result on the CPU unless they get a `device`.
TAKE_DEVICE = {
    *("zeros", "ones", "empty", "full", "eye", "arange", "linspace", "logspace", "tensor"),
    *("rand", "randn", "randint", "randperm", "tril_indices", "triu_indices", "hann_window"),
}
_ALWAYS_CPU = {"from_numpy", "FloatTensor", "LongTensor", "DoubleTensor", "IntTensor", "BoolTensor"}
_PASS_ON = {"Variable", "tuple", "list", "sum", "abs"}
_NOT_TENSORS = {"size", "dim", "numel", "item", "tolist", "numpy", "stride"}
_SAME_DATA = {"T", "mT", "data", "real", "imag", "values", "indices"}


class Operand(NamedTuple):
    node: Any
    device: str
    # The live tensor. None for one that the expression itself makes or moves.
    tensor: Any = None
    # Where `node` is a container, the tensor's key in it.
    key: Any = None
    # Whether `node` is a call that gives this device whatever its input, as `x.cpu()` does.
    is_made: bool = False


def devices_of(module: Any) -> set[str]:
    return set(map(device_of, module_tensors(module)))


def named_device(value: Any) -> str | None:
    """The device that a string or a `torch.device` stands for."""
    is_device = type(value) is str or type(value) is sys.modules["torch"].device
    return str(value) if is_device and str(value).partition(":")[0] in ("cpu", "cuda") else None


def on_cpu(operands: list[Operand]) -> list[Operand]:
    """Most operations take a single number from the CPU, so one counts only if it is alone."""
    found = [operand for operand in operands if operand.device == "cpu"]
    return [o for o in found if o.tensor is None or shape_of(o.tensor) != []] or found


class Reader:
    """`is_exact` says that the expressions have been computed, so no part of them mixes devices."""

    def __init__(self, source: Source, names: Mapping[str, Any], is_exact: bool = True) -> None:
        self._source, self._names, self._is_exact = source, names, is_exact

    def each(self, nodes: list[Any]) -> list[Operand]:
        return [operand for node in nodes for operand in self.origins(node)]

    def origins(self, node: Any) -> list[Operand]:
        """The tensors that decide the device of an expression's value."""
        value = value_of(node, self._names)
        if is_tensor(value):
            return [Operand(node, device_of(value), value)]
        if value is not None:
            items = [(key, item) for key, item in items_of(value) if is_tensor(item)]
            return [Operand(node, device_of(item), item, key) for key, item in items]
        if isinstance(node, ast.Attribute):
            return self.origins(node.value) if node.attr in _SAME_DATA else []
        if isinstance(node, ast.Subscript):
            indices = [] if self._is_exact else self.origins(index_of(node))
            return self.origins(node.value) + [o for o in indices if o.device != "cpu"]
        if isinstance(node, ast.Call):
            return self._result(node)
        if isinstance(node, COMPREHENSIONS):
            return []
        if isinstance(node, ast.IfExp):
            return self._mixed(self.each([node.body, node.orelse]))
        parts = self.each(list(ast.iter_child_nodes(node)))
        is_computed = isinstance(node, (ast.BinOp, ast.Compare, ast.BoolOp))
        return self._mixed(parts) if is_computed else parts

    def arguments(self, call: ast.Call) -> list[Operand]:
        receiver = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        receiver = [node for node in receiver if not items_of(value_of(node, self._names))]
        return self.each([*receiver, *call.args, *(keyword.value for keyword in call.keywords)])

    def _mixed(self, parts: list[Operand]) -> list[Operand]:
        on_gpu = [part for part in parts if part.device != "cpu"]
        return on_gpu if on_gpu and self._is_exact else parts

    def _device(self, node: Any) -> str | None:
        if isinstance(node, ast.Attribute) and node.attr == "device":
            owners = self.origins(node.value)
            if owners:
                return owners[0].device
        value = value_of(node, self._names)
        return device_of(value) if is_tensor(value) else named_device(value)

    def _moved(self, call: ast.Call, receiver: Any) -> list[Operand]:
        method = called_name(call)
        given = [*call.args[:1], *(k.value for k in call.keywords if k.arg == "device")]
        text = "".join(map(self._source.quote, given))
        if method == "cpu" or (method == "type" and text.rpartition(".")[2] in _ALWAYS_CPU):
            return [Operand(call, SOME_GPU if ".cuda." in text else "cpu", is_made=True)]
        device = self._device(given[0]) if given else None
        if device or method == "cuda":
            return [Operand(call, device or SOME_GPU, is_made=True)]
        is_type = not given or text.endswith(".dtype") or self._is_dtype(given[0])
        return self.origins(receiver) if is_type else []

    def _is_dtype(self, node: Any) -> bool:
        return type(value_of(node, self._names)) is sys.modules["torch"].dtype

    def _result(self, call: ast.Call) -> list[Operand]:
        name, receiver = called_name(call) or "", getattr(call.func, "value", None)
        callee = value_of(call.func, self._names)
        if is_module(callee):
            inputs = [] if self._is_exact else self.arguments(call)
            devices = devices_of(callee)
            if len(devices) == 1:
                return [Operand(call, devices.pop()), *inputs]
            return [] if devices else self._mixed(self.arguments(call))
        if name in _NOT_TENSORS:
            return []
        if receiver and name in ("to", "cuda", "cpu", "type", "type_as"):
            return self._moved(call, receiver)
        if self._is_torchs(call):
            given = [keyword.value for keyword in call.keywords if keyword.arg in ("device", None)]
            if given:
                return [Operand(call, device) for device in map(self._device, given) if device]
            if name in TAKE_DEVICE or name in _ALWAYS_CPU or name == "Tensor":
                # `torch.tensor(x)` stays where `x` is.
                copied = self.each(call.args[:1]) if name == "tensor" else []
                return [o for o in copied if o.node is call.args[0] and o.key is None] or [
                    Operand(
                        call,
                        SOME_GPU if ".cuda." in self._source.quote(call.func) else "cpu",
                        is_made=True,
                    )
                ]
        elif name not in _PASS_ON and not (receiver and self.origins(receiver)):
            return []
        if name.endswith("_as") or name.startswith("new"):
            return self.origins(receiver) if receiver else []
        return self._mixed(self.arguments(call))

    def _is_torchs(self, call: ast.Call) -> bool:
        library = self._names.get(root_name(call.func) or "")
        torch = sys.modules["torch"]
        return library is torch or library is torch.nn.functional


def failing_operands(stop: Stop) -> list[Operand]:
    """What a frame's failing operation was given or, before Python 3.11, its whole statement."""
    node, reader = stop.operation, Reader(stop.source, stop.names)
    if isinstance(node, ast.Call):
        return reader.arguments(node)
    if isinstance(node, ast.Subscript):
        stored = [stop.statement.value] if isinstance(node.ctx, ast.Store) else []
        indices = [o for o in reader.origins(index_of(node)) if o.device != "cpu"]
        return reader.each([node.value, *stored]) + indices
    if node is not None:
        return reader.each(list(ast.iter_child_nodes(node)))
    reader, found = Reader(stop.source, stop.names, is_exact=False), []
    for part in heading(stop.statement):
        is_bound = isinstance(getattr(part, "ctx", None), ast.Store)
        if is_bound and not isinstance(stop.statement, ast.AugAssign):
            found += reader.origins(part.value) if isinstance(part, ast.Subscript) else []
        else:
            found += _loosely(reader, part)
    return found


def _loosely(reader: Reader, node: Any) -> list[Operand]:
    """The operation may be an inner one, whose result is then moved or made a number."""
    found = reader.origins(node)
    for inner in ast.walk(node):
        is_move = called_name(inner) in ("to", "cuda", "cpu", "type", "type_as", *_NOT_TENSORS)
        if isinstance(inner, ast.Call) and not is_move:
            found += reader.arguments(inner)
        elif isinstance(inner, ast.BinOp):
            found += reader.origins(inner)
    return list({(id(o.node), id(o.tensor)): o for o in found}.values())
