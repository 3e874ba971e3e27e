"""What the kernel holds right after a failure: the exception, and the tensors in its frames."""

from __future__ import annotations

import dis
import itertools
import sys
import traceback
from types import FrameType
from typing import Any, Iterator

from . import explanations, last_error, libraries, versions
from .metadata import (
    class_name,
    device_of,
    is_a,
    module_tensors,
    registered,
    shape_of,
    tensor_property,
)

MAX_FRAMES = 4
MAX_ROWS = 12
MAX_ITEMS = 6
_PLUMBING = ("_call_impl", "_wrapped_call_impl", "run_code")


def _row(name: str, value: Any) -> dict[str, Any] | None:
    is_module = is_a(value, "torch.nn.Module")
    if not is_module and not is_a(value, "torch.Tensor"):
        return None
    tensors = list(module_tensors(value)) if is_module else [value]
    if not tensors:
        return None
    # A layer has the shape of its weight. A model of several layers has none.
    is_model = is_module and bool(registered(value, "_modules"))
    return {
        "name": name[:80],
        "module": class_name(value) if is_module else None,
        "shape": None if is_model else shape_of(tensors[0]),
        "dtype": str(tensor_property(tensors[0], "dtype")).replace("torch.", ""),
        "devices": sorted(set(map(device_of, tensors))),
    }


def _with_items(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    yield name, value
    if issubclass(type(value), dict):
        for key, item in itertools.islice(dict.items(value), MAX_ITEMS):
            if type(key) is str or type(key) is int:
                yield f"{name}[{key!r}]", item
    elif type(value) is list or type(value) is tuple:
        yield from ((f"{name}[{index}]", item) for index, item in enumerate(value[:MAX_ITEMS]))


def _variables(frame: FrameType) -> list[tuple[str, Any]]:
    """Its locals, and the globals that its code names. A cell's "locals" are every variable."""
    code = frame.f_code
    named = [
        i.argval for i in dis.get_instructions(code) if i.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    ]
    own = {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)
    used = {name: frame.f_globals[name] for name in named if name in frame.f_globals}
    return list({**own, **used}.items())


def _frames(error: BaseException) -> Iterator[dict[str, Any]]:
    for frame, _ in traceback.walk_tb(error.__traceback__):
        function = frame.f_code.co_name
        # Past this, a mode or a subclass only repeats the call.
        if function.startswith("__torch_") or function == "handle_torch_function":
            return
        if function in _PLUMBING:
            continue
        values = (item for name, value in _variables(frame) for item in _with_items(name, value))
        rows = list(itertools.islice(filter(None, itertools.starmap(_row, values)), MAX_ROWS))
        if rows:
            owner = frame.f_locals.get("self") if function != "<module>" else None
            prefix = f"{class_name(owner)}." if owner is not None else ""
            yield {"function": prefix + function, "rows": rows}


def _versions() -> dict[str, Any]:
    try:
        return {"versions": versions.read()}
    except Exception:
        # An environment can be in any state, and the rest of a snapshot is worth having.
        return {}


def take(first_line: str, with_libraries: bool) -> dict[str, Any]:
    last_error.remember(first_line)
    chain = last_error.chain(first_line)
    # Where an error was wrapped in another, the tensors are in the frames of the first.
    frames = next(filter(None, (list(_frames(link)) for link in reversed(chain[:2]))), [])
    if len(frames) > MAX_FRAMES:
        frames = [frames[0], *frames[1 - MAX_FRAMES :]]
    return {
        "errors": [last_error.describe(link) for link in chain],
        "frames": frames,
        "torchVersion": str(getattr(sys.modules.get("torch"), "__version__", "")) or None,
        "libraries": libraries.other_cuda_users() if with_libraries else None,
        "explanation": explanations.explain_or_give_up(chain),
        **_versions(),
    }
