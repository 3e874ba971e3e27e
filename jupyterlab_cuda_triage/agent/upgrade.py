"""Carries what is in force over from another version of the agent."""

from __future__ import annotations

import importlib
from typing import Any

from . import in_force


def _of_unversioned(former: dict[str, Any]) -> tuple[set[str], dict[str, bool] | None]:
    """The first release had no `in_force`. It loaded these two modules only to arm them."""
    armed = {"anomaly", "cpu_run"} & set(former)
    if getattr(getattr(former.get("guards"), "_guards", None), "enabled", False):
        armed.add("guards")
    return armed, getattr(former.get("environment"), "_assignment", None)


def take_over(former: dict[str, Any]) -> None:
    """`former` holds the other version's modules by name."""
    record = former.get("in_force")
    in_force.armed, in_force.assignment = (
        (set(record.armed), record.assignment) if record else _of_unversioned(former)
    )
    in_force.replay = getattr(record, "replay", None)
    in_force.search = getattr(record, "search", None)
    in_force.faults = getattr(record, "faults", [])
    in_force.carried = getattr(record, "carried", {})
    # The CPU run cannot be undone, so it keeps its old code until the kernel restarts.
    if "guards" in in_force.armed:
        # Every restart comes through here, so the guards are compiled only where they are on.
        from . import guards

        former["guards"].disarm()
        guards.arm()
        # The former code has ended these with its guards.
        for name in sorted(in_force.armed & {"eager", "first_nan"}):
            in_force.armed.discard(name)
            importlib.import_module(f"{__package__}.{name}").arm()
