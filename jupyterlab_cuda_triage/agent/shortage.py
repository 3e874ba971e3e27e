"""Why the GPU ran out of memory. Each claim rests on bytes that were counted in live objects."""

from __future__ import annotations

from typing import Any

from . import (
    allocator,
    shortage_copies,
    shortage_figures,
    shortage_growth,
    shortage_kept,
    shortage_recurrence,
    shortage_step,
    shortage_weights,
)
from .scene import Scene
from .shortage_ledger import Ledger


def is_one(message: str) -> bool:
    return "CUDA out of memory" in message


def explain(scene: Scene) -> dict[str, Any] | None:
    figures = shortage_figures.read(scene.message)
    # Where other processes hold most of the GPU, nothing in this kernel is to blame.
    if not figures or figures.usable < figures.capacity / 2 or not allocator.totals():
        return None
    ledger = Ledger(scene, figures)
    if told := (
        shortage_weights.data_cannot_fit(ledger)
        or shortage_weights.cannot_fit(ledger)
        or shortage_kept.trainer_logits(ledger)
    ):
        return told
    hoard = shortage_growth.largest(ledger)
    hoard = (
        hoard
        if hoard and ledger.matters(hoard.own + hoard.graphs, hoard.growth.is_joined)
        else None
    )
    return (
        shortage_step.gradients_in_evaluation(ledger, hoard)
        or (shortage_kept.kept(ledger, hoard) if hoard and hoard.is_running else None)
        or shortage_copies.second_copy(ledger)
        or (shortage_kept.kept(ledger, hoard) if hoard else None)
        or shortage_recurrence.carried_state(ledger)
        or shortage_kept.comprehension(ledger)
        or shortage_weights.barely_fits(ledger)
        or shortage_step.activations(ledger)
    )
