"""A shadow pass: the user's own step, on a real batch, with no weights and no GPU.

It notes which values reach each operation that has a limit, and goes on past a bad one.
"""

from __future__ import annotations

import contextlib
import sys
from types import FrameType
from typing import Any, Callable, Collection, ContextManager, Iterator

from . import guard_checks, hooks, index_checks
from .last_error import is_library
from .shadow_origins import JOINS, TAKES_FEATURES, Origin, after, marked, origin_of
from .shadow_random import seed
from .shadow_tensors import Tensors, each_tensor
from .shadow_trace import FINITE, Limit, PassEnded, Sighting, Trace, kind_of
from .suspects import Suspect

_MOVES = {"to", "cuda", "cpu", "pin_memory", "type", "type_as"}
_READS = {"item", "tolist", "numpy", "equal", "allclose", "is_nonzero"}
_READS |= {f"__{name}__" for name in ("bool", "int", "float", "index", "array", "format", "repr")}
_VIEWS = ("data", "T", "mT")
# A loop that waits for an answer from the GPU, as generation does, would never end.
_MOST_GUESSES = 32
_GO_BETWEENS = (
    __name__,
    f"{__package__}.shadow_",
    "torch.overrides",
    "torch._tensor",
    "torch.nn.functional",
    "torch.nn.modules",
)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0][:200].replace("`", "'")


def _calling_frame() -> FrameType:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_GO_BETWEENS):
        frame = frame.f_back
    return frame


class Shadow:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.tensors = Tensors(torch)
        # The modules that are being called, outermost first.
        self.modules: list[Any] = []
        self._checks = guard_checks.by_function(torch)
        self._trace = Trace()
        self._awaited: set[Limit] = set()
        # Limits that are met more than once in a pass, so that no meeting is known to be the last.
        self._repeated: set[Limit] = set()
        self._backwards: set[tuple[Any, int]] = set()
        self._guesses = 0
        self._attributes: dict[int, tuple[dict[str, Any], dict[str, Any]]] = {}
        call = self._call

        class ShadowMode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
            def __torch_function__(
                self, func: Any, _: Any, args: Any = (), kwargs: Any = None
            ) -> Any:
                return call(func, args, dict(kwargs or {}))

        self._mode = ShadowMode()
        # The guards' mode would stop a pass at the first bad value.
        hooks.set_mode_stack(torch, [])

    def active(self) -> ContextManager[None]:
        """Code in here can name the GPU without reaching it."""
        return self._under([self._mode])

    def inactive(self) -> ContextManager[None]:
        return self._under([])

    @contextlib.contextmanager
    def _under(self, modes: list[Any]) -> Iterator[None]:
        stack = hooks.mode_stack(self.torch)
        hooks.set_mode_stack(self.torch, modes)
        try:
            yield
        finally:
            hooks.set_mode_stack(self.torch, stack)

    def run(self, step: Callable[[], object], until: Collection[Limit] = ()) -> Trace:
        """The pass ends as the step comes round again, or once it has met the limits in `until`."""
        trace = self._trace = Trace()
        self._awaited, self._guesses = set(until), 0
        self.tensors.overwritten.clear()
        self._backwards.clear()
        seed()
        try:
            with self.active():
                step()
        except PassEnded:
            pass
        except (Exception, SystemExit) as error:
            # What follows backward() may well need the gradients that were never made.
            trace.error = None if self._backwards else describe(error)
        self._trace, self._awaited, self._guesses = Trace(), set(), 0
        while self._attributes:
            own, saved = self._attributes.popitem()[1]
            own.update(saved)
        return trace

    def enter(self, module: Any) -> None:
        """What a module counts or caches in one pass is put back before the next."""
        self.modules.append(module)
        for own in (vars(module), module._buffers):
            if id(own) not in self._attributes:
                self._attributes[id(own)] = (own, dict(own))

    def _call(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        name, tensors = getattr(func, "__name__", ""), self.tensors
        if name == "__get__":
            return self._property(func, args[0])
        if name in ("backward", "grad"):
            return self._backward(name)
        if name in _MOVES and (name != "type" or len(args) > 1):
            moved = tensors.moved(name, args[0], [*args[1:], *kwargs.values()])
            return marked(moved, origin_of(args[0]))
        tensors.wanted_gpu |= bool(kwargs.pop("pin_memory", False))
        if kwargs.get("device") is not None:
            tensors.wanted_gpu |= str(kwargs["device"]) != "cpu"
            kwargs["device"] = "cpu"
        if func is self.torch.device:
            return self.torch.device("cpu")

        operands = list(each_tensor(self.torch, [args, list(kwargs.values())]))
        is_bad = func in self._checks and self._check(func, name, args, kwargs, operands)
        if not is_bad and not any(map(tensors.is_hidden, operands)):
            return func(*args, **kwargs)
        if name in _READS:
            return self._guess(func, args, kwargs)
        has_weights = any(isinstance(each, self.torch.nn.Parameter) for each in operands)
        self._note_features(name, operands, has_weights)
        origin = after(name, operands, self._caller, has_weights)
        return marked(tensors.without_values(func, name, args, kwargs), origin)

    def _backward(self, name: str) -> None:
        """A step may go on, as a GAN's does. A second call from one line is the next step."""
        frame = _calling_frame()
        if name == "grad" or (frame.f_code, frame.f_lineno) in self._backwards:
            raise PassEnded
        self._backwards.add((frame.f_code, frame.f_lineno))

    def _property(self, getter: Any, tensor: Any) -> Any:
        """Everything seems to be on the CPU, so that libraries take their plainest path."""
        name = getattr(getter.__self__, "__name__", "")
        if name == "device":
            return self.torch.device("cpu")
        if name == "grad":
            # An optimiser then has nothing to do.
            return None
        if name in ("is_cpu", "is_cuda", "is_meta"):
            return name == "is_cpu"
        is_hidden = name in _VIEWS and self.tensors.is_hidden(tensor)
        return getter(self.tensors.meta(tensor) if is_hidden else tensor)

    def _guess(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """After the loss, what depends on a read is logging and saving, which must not run."""
        self._guesses += 1
        met = [*self._trace.sightings, *self._trace.unread]
        has_loss = any(limit.kind in ("label", "probability") for limit in met)
        # What is generated after the first token depends on the weights.
        module = _calling_frame().f_globals.get("__name__", "")
        has_prompt = bool(met) and module.startswith("transformers.generation")
        if has_loss or has_prompt or self._backwards or self._guesses > _MOST_GUESSES:
            raise PassEnded
        return func(*self.tensors.mapped(self.tensors.zeros, args), **kwargs)

    def _note_features(self, name: str, operands: list[Any], has_weights: bool) -> None:
        """Data enters the model in a layer with weights, or as it is joined to a layer's output."""
        entering = operands[:1] if has_weights and name in TAKES_FEATURES else []
        for operand in operands if name in JOINS else entering:
            if operand.is_floating_point() and not self.tensors.is_hidden(operand):
                self._note(
                    Limit("not-finite", name, FINITE, id(self._caller)), operand, self._caller
                )

    @property
    def _caller(self) -> Any:
        return self.modules[-1] if self.modules else None

    def _suspects(self, func: Any, args: Any, kwargs: dict[str, Any]) -> list[Suspect]:
        check, tensors = self._checks[func], self.tensors
        if check is index_checks.subscript and index_checks.is_plain_subscript(args[1]):
            return []

        def readable(tensor: Any) -> Any:
            return tensors.meta(tensor) if tensors.is_hidden(tensor) else tensor

        try:
            return list(check(*tensors.mapped(readable, args), **tensors.mapped(readable, kwargs)))
        except Exception:
            # Arguments that a check cannot read are PyTorch's to complain about.
            return []

    def _check(self, func: Any, name: str, args: Any, kwargs: Any, operands: list[Any]) -> bool:
        """Notes the values of an operation that has a limit. True if one is out of range."""
        suspects = [each for each in self._suspects(func, args, kwargs) if each.bounds]
        caller = self._caller
        origin = origin_of(operands[0]) if operands else Origin()
        for suspect in suspects:
            kind = kind_of(suspect, name)
            is_table = kind == "index" and name != "one_hot" and not operands[0].is_meta
            layer = caller if kind == "id" else operands[0] if is_table else origin.layer
            # A table that is made in the step is another object in each pass.
            limit = Limit(kind, name, suspect.bounds or FINITE, id(caller if is_table else layer))
            self._note(limit, suspect.values, layer)
            if kind == "probability" and suspect.argument == "input" and origin.is_logits:
                self._trace.given_logits.append(Sighting(limit, layer, caller))
        return any(not each.bad.is_meta and each.bad.any() for each in suspects)

    def _note(self, limit: Limit, values: Any, layer: Any) -> None:
        seen = self._trace.unread if values.is_meta else self._trace.sightings
        caller = self._caller
        sighting = seen.setdefault(limit, Sighting(limit, layer, caller))
        sighting.parts.append(values.as_subclass(self.torch.Tensor).clone())
        sighting.after_guess |= self._guesses > 0
        sighting.in_library = is_library(_calling_frame().f_code.co_filename)
        if len(sighting.parts) > 1:
            self._repeated.add(limit)
        is_last = self._awaited.isdisjoint(self._repeated)
        if self._awaited and is_last and self._awaited <= self._trace.sightings.keys():
            raise PassEnded
