"""Runs `torch.compile` eagerly, since guards cannot see into compiled code."""

from __future__ import annotations

from . import in_force


def arm() -> None:
    in_force.armed.add("eager")
