"""Carries the origin of each NaN and infinity from an operation's operands to its results."""

from __future__ import annotations

import math
import weakref
from typing import Any

from . import first_nan_values as values
from .first_nan_blame import Call, Operand
from .first_nan_moments import Moments
from .first_nan_operations import Operation
from .first_nan_origins import (
    CONSTANT,
    DATA,
    EMPTY,
    MASK,
    UNSEEN,
    WEIGHTS,
    Marks,
    Origin,
    likeliest_first,
)
from .first_nan_values import INF, NAN

# In place, these would destroy the value that explains their result, so it is copied first.
_PARTIAL = {"sqrt", "rsqrt", "log", "log2", "log10", "log1p", "exp", "pow", "acos", "asin", "div"}
_DROPPING = {"where", "masked_fill", "nan_to_num", "index", "masked_select", "nansum", "nanmean"}
# A larger array may be a mapped file, so it is read only as far as the program reads it.
_MOST_READ_AT_ONCE = 2**24


class Trace:
    def __init__(self, torch: Any, moments: Moments) -> None:
        self._torch, self._moments, self._marks = torch, moments, Marks()
        # Some operation could not be examined, so a value with no origin need not be the data's.
        self.has_gaps = False

    def operand(self, tensor: Any, operation: str, into: Any = None) -> Operand:
        """A bad value with no origin has come from outside, and is first seen here."""
        flaws, known = values.flaws(tensor), self._marks.of(tensor)
        for kind in flaws:
            if not known.get(kind):
                origin = self._from_outside(tensor, flaws[kind], operation, into)
                self._marks.add(tensor, {kind: (origin,)})
        return Operand(tensor, flaws, self._marks.of(tensor))

    def _from_outside(self, tensor: Any, places: Any, operation: str, into: Any) -> Origin:
        made = tensor[values.first_of(places)].item()
        if tensor.untyped_storage().nbytes() == tensor.element_size() and not tensor.dim():
            role = CONSTANT if math.isnan(made) else MASK
        elif values.holds_only(tensor, 0, -math.inf):
            role = MASK
        elif any(isinstance(t, self._torch.nn.Parameter) for t in (tensor, into)):
            role = WEIGHTS
        else:
            role = DATA
        # Data reaches a GPU through a watched copy.
        if operation != "lift_fresh" and role != MASK and (self.has_gaps or not tensor.is_cpu):
            role = UNSEEN
        storages = tuple(weakref.ref(t.untyped_storage()) for t in (tensor, into) if t is not None)
        return Origin(role, operation, self._moments.now(), made, storages=storages)

    def before(self, operation: Operation, arguments: dict[str, Any]) -> dict[int, Operand]:
        """The operands that are about to be overwritten, by their identity."""
        inputs = operation.inputs(arguments)
        earlier = {}
        for tensor in values.tensors_in(inputs.get(name) for name in operation.written):
            if values.is_readable(tensor):
                copied = operation.name in _PARTIAL and not operation.over_lists
                operand = self.operand(tensor, operation.name)
                earlier[id(tensor)] = operand._replace(values=tensor.clone() if copied else None)
        return earlier

    def after(
        self,
        operation: Operation,
        arguments: dict[str, Any],
        earlier: dict[int, Operand],
        result: Any,
    ) -> None:
        for index, part in enumerate(operation.parts(arguments)):
            returned = result[index] if operation.over_lists and result else result
            made = values.tensors_in([returned, *(part.get(name) for name in operation.written)])
            for tensor in {id(tensor): tensor for tensor in made}.values():
                if values.is_readable(tensor):
                    self._examine(operation, operation.inputs(part), earlier, tensor)

    def _examine(
        self, operation: Operation, inputs: dict[str, Any], earlier: dict[int, Operand], result: Any
    ) -> None:
        name = operation.name
        if name == "lift_fresh":
            if result.numel() <= _MOST_READ_AT_ONCE:
                self.operand(result, name)
        elif "empty" in name.split("_"):
            # Unread, since a custom kernel may yet write a NaN there.
            origins = (Origin(EMPTY, name, self._moments.now()),)
            self._marks.write(result, {NAN: origins, INF: origins})
        else:
            if inputs.get("non_blocking") and result.is_cpu and self._torch.cuda.is_initialized():
                self._torch.cuda.synchronize()
            flaws = values.flaws(result)
            if name in _DROPPING and not flaws:
                for tensor in filter(values.is_readable, values.tensors_in(inputs.values())):
                    for origin in sum(self._marks.of(tensor).values(), ()):
                        origin.dropped = True
            found = self._explain(operation, inputs, earlier, result, flaws) if flaws else {}
            self._marks.write(result, found)

    def _explain(
        self,
        operation: Operation,
        inputs: dict[str, Any],
        earlier: dict[int, Operand],
        result: Any,
        flaws: dict[str, Any],
    ) -> dict[str, tuple[Origin, ...]]:
        operands = {
            id(tensor): earlier.get(id(tensor)) or self.operand(tensor, operation.name, result)
            for tensor in filter(values.is_readable, values.tensors_in(inputs.values()))
        }
        call, found = Call(operation, inputs, operands, result), {}
        for kind, places in flaws.items():
            origins, unexplained, mask = call.inherit(kind, places)
            if origins and self._moments.is_in_backward():
                for origin in origins:
                    origin.in_gradient = True
            if unexplained is not None:
                origins.append(call.blame(unexplained, mask, self._moments.now()))
            found[kind] = likeliest_first(origins)
        return found
