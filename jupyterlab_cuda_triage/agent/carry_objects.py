"""Objects that pickle refuses though they can be kept, and those that it should refuse."""

from __future__ import annotations

import copyreg
import functools
import gc
import sys
import types
import weakref
from typing import Any, Callable

from . import carry_globals
from .carry_losses import Unsavable

_LIVE = {
    "an open file": "_io.FileIO _io.TextIOWrapper _io.BufferedReader _io.BufferedWriter"
    " _io.BufferedRandom",
    "a temporary file or folder": "tempfile.TemporaryDirectory tempfile._TemporaryFileWrapper"
    " tempfile.SpooledTemporaryFile",
    "a connection": "_socket.socket multiprocessing._ConnectionBase multiprocess._ConnectionBase"
    " multiprocessing.BaseProxy",
    "a process": "subprocess.Popen multiprocessing.BaseProcess multiprocessing.Pool",
    "a thread": "threading.Thread",
    "a lock": "_thread.lock _thread.RLock filelock.BaseFileLock",
    "a generator": "builtins.generator builtins.async_generator builtins.coroutine",
    "a loader's iterator": "torch._BaseDataLoaderIter",
    "a widget": "ipywidgets.Widget comm.BaseComm",
    "a progress bar": "tqdm.tqdm",
    "a wandb run": "wandb.Run",
    "a clean-up action": "weakref.finalize",
}


def _refusal(what: str) -> Callable[..., Any]:
    def refuse(*_: Any) -> Any:
        raise Unsavable(f"It is or holds {what}, which ends with its process.")

    return refuse


def _new(value: Any) -> tuple[Any, ...]:
    return copyreg.__newobj__, (type(value),)  # type: ignore[attr-defined]


def _loader(loader: Any, _: Any) -> Any:
    """Persistent workers are started again by the next loop."""
    reduced = loader.__reduce_ex__(5)
    if len(reduced) < 3 or type(reduced[2]) is not dict or not reduced[2].get("_iterator"):
        return reduced
    return (*reduced[:2], {**reduced[2], "_iterator": None}, *reduced[3:])


def _count_steps(optimizer: Any) -> None:
    """What a scheduler does to its optimiser. Without it, the scheduler warns."""
    reference = weakref.ref(optimizer)

    def step(*args: Any, **kwargs: Any) -> Any:
        owner: Any = reference()
        owner._opt_called = True
        if "_step_count" in vars(owner):
            owner._step_count += 1
        return type(owner).step(owner, *args, **kwargs)

    # The next scheduler looks for one of these marks, depending on the release.
    vars(step).update(_wrapped_by_lr_sched=True, _with_counter=True)
    optimizer.step = step


def _set_optimizer(optimizer: Any, state: Any) -> None:
    optimizer.__setstate__(state[0])
    if state[1]:
        _count_steps(optimizer)


def _optimizer(optimizer: Any, _: Any) -> Any:
    """PyTorch's own state leaves out hooks, and whatever a subclass has added."""
    if type(optimizer).__getstate__ is not sys.modules["torch"].optim.Optimizer.__getstate__:
        return None
    state = dict(vars(optimizer))
    marks = ("_wrapped_by_lr_sched", "_with_counter")
    is_scheduled = any(hasattr(state.get("step"), mark) for mark in marks)
    if is_scheduled:
        del state["step"]
    return (*_new(optimizer), (state, is_scheduled), None, None, _set_optimizer)


def _module(module: Any, _: Any) -> Any:
    """A parametrised layer refuses because its class is made on the fly. We carry such classes."""
    is_parametrised = type(module).__module__ == "torch.nn.utils.parametrize"
    if is_parametrised and "parametrizations" in vars(module).get("_modules", ()):
        return (*_new(module), vars(module))
    return None


def _operator(operator: Any, _: Any) -> Any:
    return carry_globals.find, ("torch", f"ops.{operator}")


def _figure(figure: Any, _: Any) -> Any:
    """A figure that pyplot knew of would be drawn under the next cell."""
    state = figure.__getstate__()
    state.pop("_restore_to_pylab", None)
    return (*_new(figure), state)


def _dead_reference() -> Any:
    return weakref.ref(set())


def _weak_reference(reference: Any, _: Any) -> Any:
    if type(reference) is not weakref.ref:
        return None
    target = reference()
    return (_dead_reference, ()) if target is None else (weakref.ref, (target,))


def _weak_proxy(proxy: Any, _: Any) -> Any:
    return weakref.proxy, (proxy.__reduce_ex__.__self__,)


def _weak_dictionary(mapping: Any, _: Any) -> Any:
    return type(mapping), (), None, None, iter(list(mapping.items()))


def _call_method(owner: Any, name: str) -> Any:
    return getattr(owner, name)()


def _dictionary_view(view: Any, _: Any) -> Any:
    return _call_method, (gc.get_referents(view)[0], type(view).__name__.partition("_")[2])


def _cached_property(cached: Any, _: Any) -> Any:
    state = {name: value for name, value in vars(cached).items() if name != "lock"}
    return (
        (type(cached), (cached.func,), state) if type(cached) is functools.cached_property else None
    )


RULES: dict[str, Callable[..., Any]] = {
    **{name: _refusal(what) for what, names in _LIVE.items() for name in names.split()},
    "torch.DataLoader": _loader,
    "torch.Optimizer": _optimizer,
    "torch.Module": _module,
    **dict.fromkeys(("torch.OpOverload", "torch.OpOverloadPacket"), _operator),
    "matplotlib.Figure": _figure,
    **dict.fromkeys(("builtins.weakref", "weakref.ReferenceType"), _weak_reference),
    **dict.fromkeys(("builtins.weakproxy", "weakref.ProxyType"), _weak_proxy),
    **dict.fromkeys(("builtins.weakcallableproxy", "weakref.CallableProxyType"), _weak_proxy),
    **dict.fromkeys(("weakref.WeakKeyDictionary", "weakref.WeakValueDictionary"), _weak_dictionary),
    **{f"builtins.dict_{part}": _dictionary_view for part in ("keys", "values", "items")},
    "builtins.mappingproxy": lambda view, _: (types.MappingProxyType, (dict(view),)),
    "functools.cached_property": _cached_property,
}
