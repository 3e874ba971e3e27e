"""Follows a CPU tensor back from the failure, to its name and to the line that made it."""

from __future__ import annotations

import ast
from collections import ChainMap
from typing import Any, NamedTuple

from .mismatch_arguments import passed_by
from .mismatch_operands import Operand, Reader, failing_operands, on_cpu
from .scene import Scene
from .scene_bindings import Binding, bindings_in, latest, latest_in
from .scene_source import LOOPS, Source, called_name, within
from .scene_stop import Stop
from .scene_values import is_tensor

MAX_STEPS = 8


class Maker(NamedTuple):
    """A call that gives a CPU tensor whatever its input, such as `torch.zeros(3)` or `x.cpu()`."""

    source: Source
    call: Any


class Trail(NamedTuple):
    stop: Stop
    # The tensor in the failing line of `stop`, then those that it was computed from.
    operands: list[Operand]
    # What gave the first of them its value.
    binding: Binding | None
    maker: Maker | None
    # False where other tensors on the CPU could be the one that failed.
    is_certain: bool

    @property
    def variable(self) -> str:
        return self.stop.source.quote(self.operands[0].node)


def _returned_maker(scene: Scene, stop: Stop, call: Any) -> Maker | None:
    """What a helper such as `self.init_hidden()` makes. Its frame is gone, so its text must do."""
    callee: Any = stop.value(call.func) if isinstance(call, ast.Call) else None
    found = scene.definition(callee)
    if not found:
        return None
    source, function = found
    # Its variables hide the globals of the same names, and their values are unknown.
    reader = Reader(source, ChainMap(dict.fromkeys(callee.__code__.co_varnames), stop.globals))
    waiting = [n.value for n in within(function) if isinstance(n, ast.Return) and n.value]
    for value in waiting:
        origins = reader.origins(value)
        made = [operand for operand in on_cpu(origins) if operand.is_made]
        if made:
            return Maker(source, made[0].node)
        if not origins and len(waiting) < MAX_STEPS:
            names = (node.id for node in ast.walk(value) if isinstance(node, ast.Name))
            waiting += [b.value for name in names for b in latest_in(source, name, value.lineno)]
    return None


def _may_give_cpu(binding: Binding, stop: Stop) -> bool:
    origins = Reader(binding.source, stop.names).origins(binding.value)
    return not binding.is_assignment or not origins or bool(on_cpu(origins))


def _only(bindings: list[Binding], stop: Stop) -> Binding | None:
    """Of the bindings in several branches, the only one that can give a CPU tensor."""
    if len(bindings) > 1:
        bindings = [binding for binding in bindings if _may_give_cpu(binding, stop)]
    return bindings[0] if len(bindings) == 1 else None


def _bindings_of(scene: Scene, stop: Stop, operand: Operand) -> list[Binding]:
    name = stop.source.quote(operand.node)
    if operand.is_made:
        return []
    if name in stop.parameters and stop is not scene.users[0]:
        # A default such as `if mask is None: mask = …` has not run if the caller gave this tensor.
        given = failing_operands(scene.users[scene.users.index(stop) - 1])
        if any(other.tensor is operand.tensor is not None for other in given):
            return []
    found = latest(scene, stop, name)
    if found and all(_is_sent_to_gpu(binding, stop) for binding in found):
        # It began on the GPU, so a later line of an earlier round has replaced it.
        loops = [node for node in stop.enclosing if isinstance(node, LOOPS)][:1]
        later = [b for loop in loops for b in bindings_in(stop.source, loop, name)]
        return [binding for binding in later if _may_give_cpu(binding, stop)]
    return found


def _is_sent_to_gpu(binding: Binding, stop: Stop) -> bool:
    origins = Reader(binding.source, stop.names).origins(binding.value)
    is_moved = bool(origins) and all(o.is_made and o.device != "cpu" for o in origins)
    return is_moved and not binding.is_part and is_tensor(stop.value(binding.target))


def _in_frame(scene: Scene, stop: Stop, operand: Operand, is_certain: bool) -> tuple[Trail, bool]:
    """The trail through one function, and whether it ends at a value that came from outside."""
    operands, first = [operand], None
    maker = None if operand.is_made else _returned_maker(scene, stop, operand.node)
    bindings = _bindings_of(scene, stop, operand)
    source = stop.source
    for _ in range(MAX_STEPS):
        if operands[-1].is_made:
            maker = Maker(source, operands[-1].node)
            break
        binding = _only(bindings, stop)
        first = first or binding
        # The variables of another method are gone, so its lines cannot be followed.
        if (
            not binding
            or not binding.is_assignment
            or binding.function not in (None, stop.function)
        ):
            break
        source = binding.source
        earlier = on_cpu(Reader(source, stop.names).origins(binding.value))
        if not earlier:
            maker = _returned_maker(scene, stop, binding.value)
            break
        if source is not stop.source and not earlier[0].is_made:
            break
        operands.append(earlier[0])
        bindings = latest_in(source, source.quote(earlier[0].node), binding.statement.lineno)
    last = operands[-1].node
    is_passed = not maker and not bindings and getattr(last, "id", None) in stop.parameters
    return Trail(stop, operands, first, maker, is_certain), is_passed


def _moves_things(stop: Stop) -> bool:
    return any(called_name(node) in ("to", "cuda") for node in within(stop.scope))


def follow(scene: Scene, operand: Operand, is_certain: bool) -> Trail | None:
    """`operand` is one of the innermost frame's."""
    trail, tensor, parameter = None, operand.tensor, None
    for stop in reversed(scene.users):
        if stop is not scene.stops[-1]:
            found = passed_by(scene, stop, tensor, parameter)
            if not found:
                return trail
            operand, is_certain = found.operand, is_certain and found.is_certain
        trail, is_passed = _in_frame(scene, stop, operand, is_certain)
        # A function that moves some of its inputs is the place to move the rest.
        is_place = stop not in scene.forward and (len(trail.operands) > 1 or _moves_things(stop))
        if not is_passed or is_place:
            break
        tensor, parameter = trail.operands[-1].tensor, (stop, trail.operands[-1].node.id)
    return trail
