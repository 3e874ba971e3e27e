"""Explains memory that earlier steps have left behind: graphs, outputs and Trainer's logits."""

from __future__ import annotations

import ast
from typing import Any

from .metadata import attributes, shape_of, tensor_property
from .mismatch_fixes import edited_line
from .scene_source import within
from .scene_wording import explanation, short
from .shortage_figures import amount
from .shortage_growth import Hoard, feeds_backward
from .shortage_ledger import Ledger, size_of
from .shortage_phase import innermost_loop, result_goes_backward


def share(ledger: Ledger, size: int) -> str:
    allocated = ledger.figures.allocated
    return f"{amount(min(size, allocated))} of the {amount(allocated)} in use"


def trainer_logits(ledger: Ledger) -> dict[str, Any] | None:
    loops = [s for s in ledger.scene.stops if s.function == "evaluation_loop" and not s.is_users]
    if not loops:
        return None
    names = loops[-1].locals
    gathered = [attributes(names.get("all_preds")).get("tensors"), names.get("preds_host")]
    size = size_of(ledger.storages(ledger.tensors_in(gathered)))
    if not ledger.matters(size, is_joined=True):
        return None
    trainer = ledger.scene.variable_for(loops[-1].owner)
    seen = names.get("observed_num_examples")
    progress = f"After about {seen:,} rows they" if type(seen) is int else "They"
    setting = "eval_accumulation_steps"
    return explanation(
        "trainer-logits",
        f"`{trainer or 'Trainer'}` gathers the logits of the whole evaluation set on the GPU",
        f"{progress} take {share(ledger, size)}. A smaller batch cannot help.",
        (
            "Move them to the CPU after each batch. If they are too large for the CPU's memory as "
            "well, reduce them with `preprocess_logits_for_metrics`.",
            f"{trainer}.args.{setting} = 1" if trainer else f"{setting}=1",
        ),
    )


def _edit(hoard: Hoard, call: str) -> str | None:
    """The growing statement, with a method called on the tensor that it adds."""
    source, added = hoard.growth.source, hoard.growth.added
    # Only a flat container shows that what is added is itself a tensor.
    if (
        isinstance(added, (ast.Tuple, ast.List, ast.Dict, ast.ListComp, ast.DictComp))
        or not hoard.is_flat
    ):
        return None
    text = source.quote(added)
    is_atom = isinstance(added, (ast.Name, ast.Attribute, ast.Subscript, ast.Call))
    return edited_line(source, added, (text if is_atom else f"({text})") + call)


def _is_returned_for_backward(ledger: Ledger, hoard: Hoard) -> bool:
    source, holder = hoard.growth.source, hoard.growth.holder
    returns = (n for n in within(source.scope_at(holder.lineno)) if isinstance(n, ast.Return))
    read = {getattr(part, "id", None) for node in returns for part in ast.walk(node)}
    return hoard.name in read and result_goes_backward(ledger.scene)


def _model_to_cpu(hoard: Hoard) -> str | None:
    """A model is moved in place, so the line is offered only where it ends the round."""
    source, added = hoard.growth.source, hoard.growth.added
    *around, statement = source.statements_at(added.lineno, added.col_offset)
    loops = [node for node in around[-1:] if isinstance(node, (ast.For, ast.While))]
    is_last = any(loop.body[-1] is statement for loop in loops)
    is_plain = is_last and isinstance(added, (ast.Name, ast.Call))
    return edited_line(source, added, f"{source.quote(added)}.cpu()") if is_plain else None


def _fix(ledger: Ledger, hoard: Hoard) -> tuple[str, str | None]:
    if hoard.models:
        return "Move each model to the CPU once you are done with it.", _model_to_cpu(hoard)
    if hoard.graphs > hoard.own and (
        feeds_backward(hoard) or _is_returned_for_backward(ledger, hoard)
    ):
        advice = (
            "Call `backward()` on each step's loss. The gradients add up, and each graph is freed."
        )
        return advice, None
    if all(shape_of(tensor) == [] for tensor in hoard.tensors):
        return "Keep the number, and not the tensor.", _edit(hoard, ".item()")
    if hoard.growth.is_sum or hoard.growth.is_joined:
        if hoard.graphs > hoard.own:
            return "Keep it without its graph.", _edit(hoard, ".detach()")
        return "Collect the parts on the CPU in a list, and join them once at the end.", None
    has_graph = not all(tensor_property(tensor, "is_leaf") for tensor in hoard.tensors)
    return "Keep each one on the CPU.", _edit(hoard, ".detach().cpu()" if has_graph else ".cpu()")


def kept(ledger: Ledger, hoard: Hoard) -> dict[str, Any]:
    size, name = hoard.own + hoard.graphs, short(hoard.name)
    is_sure = hoard.is_running or size >= ledger.figures.allocated / 2
    count = f"Its {len(hoard.tensors):,} tensors" if len(hoard.tensors) > 1 else "It"
    verb = "" if len(hoard.tensors) > 1 else "s"
    if hoard.models:
        plural = "s" if hoard.models > 1 else ""
        kind, headline = "kept-outputs", f"`{name}` keeps {hoard.models} model{plural} on the GPU"
        detail = f"Weights and gradients that are not in use take {share(ledger, size)}."
    elif hoard.graphs > hoard.own:
        kind, headline = "kept-graphs", f"`{name}` keeps the autograd graph of every step"
        detail = f"{count} keep{verb} activations alive that take {share(ledger, size)}."
    else:
        kind, headline = "kept-outputs", f"`{name}` keeps every step's tensors on the GPU"
        detail = f"{count} take{verb} {share(ledger, size)}."
    advice, code = _fix(ledger, hoard)
    return explanation(
        kind,
        headline if is_sure else f"{headline}, which is probably the cause",
        detail,
        (f"{advice} What `{name}` holds now stays until it is emptied or made again.", code),
        hoard.growth.source.place(hoard.growth.holder),
        is_sure,
    )


def comprehension(ledger: Ledger) -> dict[str, Any] | None:
    """Its list has no name yet, so it went with the error, and only the figures show it."""
    for stop in reversed(ledger.scene.users):
        loop = innermost_loop(stop)
        is_due = isinstance(loop, ast.ListComp) and stop not in ledger.scene.forward
        if is_due and ledger.released >= ledger.spare / 2 and ledger.matters(ledger.released):
            text = stop.source.quote(loop.elt)
            code = edited_line(stop.source, loop.elt, f"{text}.detach().cpu()")
            return explanation(
                "kept-outputs",
                "The list that this line builds probably keeps every step's tensors on the GPU",
                f"When the error ended it, {share(ledger, ledger.released)} was freed.",
                ("Keep each one on the CPU.", code if isinstance(loop.elt, ast.Call) else None),
                stop.source.place(loop),
                confirmed=False,
            )
    return None
