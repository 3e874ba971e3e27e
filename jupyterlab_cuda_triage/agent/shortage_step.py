"""Explains a single step that is too large: with gradients that it does not need, or by itself."""

from __future__ import annotations

import ast
from typing import Any

from .metadata import attributes, is_a, shape_of, tensor_property
from .mismatch_fixes import MAX_LINES
from .scene_stop import Stop
from .scene_values import is_module, is_tensor, items_of
from .scene_wording import explanation, short
from .shortage_figures import amount
from .shortage_growth import Hoard
from .shortage_kept import share
from .shortage_ledger import Ledger, size_of
from .shortage_phase import (
    evaluation_signs,
    has_backward,
    innermost_loop,
    is_in_backward,
    is_training,
    outside_forward,
)
from .shortage_recurrence import carried_through_steps, retains_graph
from .shortage_variables import made_at


def _without_gradients(ledger: Ledger, stop: Stop, signs: list[str]) -> tuple[Any, str]:
    """The statement to wrap, and the wrapped text. A long one is cut short."""
    loop, head = innermost_loop(stop), "with torch.no_grad():"
    also_trains = loop is not None and has_backward(stop, loop)
    block = loop if isinstance(loop, ast.stmt) and not also_trains else stop.statement
    if "dropped" in signs and is_training(ledger.scene):
        block = stop.statement
    elif also_trains and "switch" not in signs:
        # One line serves both phases.
        head = f"with torch.set_grad_enabled({ledger.scene.name_of(ledger.models[0])}.training):"
    lines = stop.source.rewrite(block, block, stop.source.quote(block)).split("\n")
    lines = lines if len(lines) <= MAX_LINES else [lines[0], "    ..."]
    return block, "\n    ".join([head, *lines])


def _saved_by_step(ledger: Ledger) -> int:
    """What the step holds only for backward()."""
    own = ledger.storages(ledger.step_tensors)
    saved = size_of(ledger.step_saved, ledger.needed, own)
    return saved if ledger.graphs.is_measured else ledger.spare - size_of(own, ledger.needed)


def gradients_in_evaluation(ledger: Ledger, hoard: Hoard | None) -> dict[str, Any] | None:
    scene, stops = ledger.scene, outside_forward(ledger.scene)
    signs = evaluation_signs(scene, ledger.models)
    has_graph = not all(tensor_property(tensor, "is_leaf") for tensor in ledger.step_tensors)
    # In a training loop, only the line that drops its graph can do without one.
    trains = is_training(scene)
    if hoard and (trains or not (hoard.is_running and hoard.graphs > hoard.own)):
        return None
    size = _saved_by_step(ledger)
    if not trains:
        size += hoard.graphs if hoard else ledger.saved_by_previous_step
    if (
        not signs
        or not stops
        or not stops[0].enclosing
        or not (has_graph or hoard)
        or not ledger.matters(size)
    ):
        return None
    looping = [] if trains else [stop for stop in stops if innermost_loop(stop)]
    stop = (looping or stops)[0]
    block, code = _without_gradients(ledger, stop, signs)
    is_sure = "mode" in signs and "switch" not in signs and ledger.graphs.is_measured
    cause = "The model is in eval mode" if "mode" in signs else "By its names this code evaluates"
    reason = f"{cause}, and this step calls no `backward()`"
    if "dropped" in signs and "mode" not in signs:
        reason = "What this line keeps of the model's output cannot go through `backward()`"
    headline = (
        "Gradients are on during evaluation"
        if is_sure
        else "Gradients are on, and this is probably evaluation"
    )
    measured = "" if ledger.graphs.is_measured else "up to "
    return explanation(
        "gradients-in-evaluation",
        headline + (f", and `{short(hoard.name)}` keeps every graph" if hoard else ""),
        f"{reason}. PyTorch still keeps activations for one, "
        f"which take {measured}{share(ledger, size)}.",
        ("Turn gradients off here. `eval()` alone does not.", code),
        stop.source.place(block),
        is_sure,
    )


def _input_shape(ledger: Ledger) -> list[int] | None:
    for stop in ledger.scene.forward[:1]:
        given = [item for name in ("args", "kwargs") for _, item in items_of(stop.locals.get(name))]
        given += [stop.locals.get(name) for name in stop.parameters]
        given += [item for value in given for _, item in items_of(value)]
        return next((shape_of(value) for value in given if is_tensor(value)), None)
    return None


def _batch_setting(ledger: Ledger, rows: int | None) -> tuple[str, int, str | None] | None:
    """The keyword that sets the batch size, its value, and the loader that it belongs to."""
    scene = ledger.scene
    for stop in scene.stops:
        if stop.package == "transformers.trainer":
            keyword = f"per_device_{'train' if is_training(scene) else 'eval'}_batch_size"
            size = attributes(attributes(stop.owner).get("args")).get(keyword)
            return (keyword, size, None) if type(size) is int else None
    for stop in outside_forward(scene):
        loop = innermost_loop(stop)
        for name, value in stop.references(loop.iter) if isinstance(loop, ast.For) else ():
            value = attributes(value).get("iterable", value)
            size = attributes(value).get("batch_size")
            if is_a(value, "torch.utils.data.DataLoader") and type(size) is int:
                named = (
                    n
                    for n, held in scene.variables()
                    if held is value and stop.globals.get(n) is value
                )
                return "batch_size", size, next(named, name)
    # A progress bar or a library may hide the loader. Then the batch's size may single it out.
    sized = {
        id(value): name
        for name, value in scene.variables()
        if is_a(value, "torch.utils.data.DataLoader")
        and type(attributes(value).get("batch_size")) is int
        and attributes(value)["batch_size"] == rows
    }
    return (
        ("batch_size", rows, sized.popitem()[1] if len(sized) == 1 else None)
        if sized and rows
        else None
    )


def _smaller_step(ledger: Ledger, shape: list[int] | None) -> tuple[tuple[str, str | None], Any]:
    keyword, size, loader = _batch_setting(ledger, shape[0] if shape else None) or (
        "",
        shape[0] if shape else 0,
        None,
    )
    trains = is_training(ledger.scene)
    if size == 1:
        more = ", or turn on gradient checkpointing or mixed precision" if trains else ""
        return (
            f"The batch is already one row. Make the input shorter or smaller{more}.",
            None,
        ), None
    more = " Gradient accumulation keeps the effective batch size." if trains else ""
    if not keyword:
        return (f"Give the model fewer rows at a time.{more}", None), None
    advice = (
        f"Halve the batch size{f' of `{loader}`' if loader else ''}, from {size}, until it fits."
    )
    return (advice + more, f"{keyword}={size // 2}"), loader and made_at(ledger.scene, loader)


def _may_need_no_graph(ledger: Ledger) -> bool:
    """Whether a cell keeps a graph and shows no use for it. A later cell may still have one."""
    scene = ledger.scene
    is_direct = all(s.is_users or s in scene.forward or is_module(s.owner) for s in scene.stops)
    is_due = is_direct and ledger.graphs.is_measured and not is_training(scene)
    return is_due and ledger.matters(_saved_by_step(ledger))


def activations(ledger: Ledger) -> dict[str, Any] | None:
    scene, figures = ledger.scene, ledger.figures
    if not (scene.forward or is_in_backward(scene)) or ledger.is_loading:
        return None
    held = size_of({**ledger.storages(ledger.step_tensors), **ledger.step_saved}, ledger.needed)
    size = held + ledger.released if ledger.graphs.is_measured else ledger.spare
    # Anything else that is large could just as well be the cause.
    if size + figures.requested < (ledger.spare + figures.requested) / 2:
        return None
    shape = _input_shape(ledger)
    is_sure = ledger.graphs.is_measured and size + figures.requested >= figures.usable / 2
    fix, at = _smaller_step(ledger, shape)
    # Part of the graph may be that of earlier steps.
    is_sure = is_sure and not any(carried_through_steps(ledger))
    if retains_graph(scene):
        also = "`retain_graph=True` keeps the last step's activations too, so drop it if you can."
        fix, is_sure = (f"{fix[0]} {also}", fix[1]), False
    if _may_need_no_graph(ledger):
        first = "If no `backward()` follows, run it under `torch.no_grad()` first."
        fix, is_sure = (f"{first} {fix[0]}", fix[1]), False
    batch = f"With an input of shape {shape}, the" if shape else "The"
    return explanation(
        "activations",
        f"The activations of one batch are {'' if is_sure else 'probably '}too large for the GPU",
        f"{batch} step held {share(ledger, size)}, and asked for {amount(figures.requested)} more. "
        f"Weights, gradients and optimiser state take {amount(size_of(ledger.needed))}.",
        fix,
        at,
        is_sure,
    )
