"""Decides whether an operation passed a bad value on, or made it."""

from __future__ import annotations

import math
import sys
import weakref
from typing import Any, NamedTuple

from . import first_nan_values as values
from .first_nan_moments import OPTIMIZER, Moment
from .first_nan_operations import Operation
from .first_nan_origins import COMPUTED, CONSTANT, MASK, UNSEEN, Origin, likeliest_first
from .first_nan_values import INF, NAN

# The parameters in which a Python number is an operand, and not a setting.
_NUMBERS = ("self", "other", "exponent", "scalar", "scalars")


class Operand(NamedTuple):
    # None where the operation has overwritten them.
    values: Any
    flaws: dict[str, Any]
    origins: dict[str, tuple[Origin, ...]]


class Inheritance(NamedTuple):
    origins: list[Origin]
    # True where the result is bad and no operand accounts for it. None if there is no such place.
    unexplained: Any
    # The mask whose infinity was there.
    mask: Origin | None


def _stands_for_infinity(number: float) -> bool:
    """Masks use the lowest number of a type, or one such as -1e9. A sum or a cast makes it -inf."""
    torch = sys.modules["torch"]
    lowest = [torch.finfo(t).min for t in (torch.half, torch.bfloat16, torch.float, torch.double)]
    if number in lowest:
        return True
    return -math.inf < number < -9e4 and abs(math.remainder(math.log10(-number), 1)) < 1e-6


class Call(NamedTuple):
    """An operation whose result is not finite."""

    operation: Operation
    inputs: dict[str, Any]
    # The inputs that could be read, by their identity.
    operands: dict[int, Operand]
    result: Any

    def _reach(self, identity: int, places: Any, within: Any) -> Any:
        """Where in the result an operand's bad places can have an effect."""
        if not self.operation.elementwise:
            return within
        reach = within & values.spread(places, within)
        name, inputs = self.operation.name, self.inputs
        if name in ("where", "masked_fill"):
            chosen = values.spread(inputs["condition" if name == "where" else "mask"], within)
            first, second = ("self", "other") if name == "where" else ("value", "self")
            is_first, is_second = (id(inputs[key]) == identity for key in (first, second))
            reach &= (chosen & is_first) | (~chosen & is_second)
        return reach

    def _turns_positive(self) -> bool:
        """A mask's -inf is no cause of +inf, unless it was negated element by element."""
        given = [operand.values for operand in self.operands.values() if INF in operand.flaws]
        return (
            not self.operation.elementwise
            and bool(self.result.isposinf().any())
            and not any(tensor is None or tensor.isposinf().any() for tensor in given)
        )

    def inherit(self, kind: str, places: Any) -> Inheritance:
        """A NaN is put down to a NaN among the operands, or else to an infinity."""
        inherited: list[Origin] = []
        mask = None
        for source in (NAN, INF) if kind == NAN else (INF,):
            left = places
            for identity, operand in self.operands.items():
                if source not in operand.flaws:
                    continue
                reach = self._reach(identity, operand.flaws[source], places)
                if not reach.any():
                    continue
                origins = operand.origins[source]
                # Whatever makes a NaN of a mask's infinity is itself at fault.
                if origins[0].role == MASK and (kind == NAN or self._turns_positive()):
                    mask = origins[0]
                else:
                    inherited += (o for o in origins if kind == INF or o.role != MASK)
                    left = left & ~reach
            places = left
        return Inheritance(list(likeliest_first(inherited)), places if places.any() else None, mask)

    def _given(self, position: tuple[int, ...]) -> tuple[float, ...]:
        torch, given = sys.modules["torch"], []
        for name, value in self.inputs.items():
            operand = self.operands.get(id(value))
            if type(value) in (int, float) and name in _NUMBERS:
                given.append(float(value))
            elif operand and operand.values is None:
                continue
            elif operand and not self.operation.elementwise:
                given += [values.largest(operand.values)] if value.numel() else []
            elif isinstance(value, torch.Tensor) and self.operation.elementwise:
                tensor = operand.values if operand else value
                given.append(float(tensor.expand(self.result.shape)[position].item()))
        return tuple(given)

    def _is_mask(self, made: float, given: tuple[float, ...]) -> bool:
        """For an infinity that the code has not written out."""
        if made != -math.inf or not self.operation.elementwise:
            return False
        if self.operation.name == "log":
            tensors = (operand.values for operand in self.operands.values())
            return all(t is None or values.holds_only(t, 0, 1) for t in tensors)
        return any(map(_stands_for_infinity, given))

    def blame(self, places: Any, mask: Origin | None, moment: Moment) -> Origin:
        position = values.first_of(places)
        made = self.result[position].item()
        tensors = list(values.tensors_in(self.inputs.values()))
        if not all(map(values.is_readable, tensors)):
            return Origin(UNSEEN, self.operation.name, moment, made)
        given = self._given(position)
        numbers = [value for value in self.inputs.values() if type(value) is float]
        if math.isnan(made):
            role = CONSTANT if any(map(math.isnan, numbers)) else COMPUTED
        else:
            is_mask = any(map(math.isinf, numbers)) or self._is_mask(made, given)
            role = MASK if is_mask else COMPUTED
        # An optimiser goes by the weight that it spoils. Of several operands, none is singled out.
        only = tensors if len(tensors) == 1 else []
        named = [self.result] if moment.phase == OPTIMIZER else only
        return Origin(
            role,
            self.operation.name,
            moment,
            made,
            dtype=str(self.result.dtype).rpartition(".")[2],
            given=given,
            elementwise=self.operation.elementwise,
            storages=tuple(weakref.ref(tensor.untyped_storage()) for tensor in named),
            mask=mask,
        )
