"""Names the variable that an explanation blames, and finds the line that assigned it."""

from __future__ import annotations

import ast
from typing import Any

from .scene import Scene
from .scene_bindings import latest
from .shortage_phase import outside_forward


def loaded_name(scene: Scene, model: Any) -> str:
    """A model that is being loaded has no name yet, so it gets the one that the line assigns."""
    assigned = (s for s in outside_forward(scene) if isinstance(s.statement, ast.Assign))
    names = (stop.source.quote(stop.statement.targets[0]) for stop in assigned)
    return scene.variable_for(model) or next(names, None) or scene.name_of(model)


def made_at(scene: Scene, name: str) -> dict[str, Any] | None:
    for stop in outside_forward(scene):
        if found := latest(scene, stop, name):
            return found[0].place if len(found) == 1 else None
        if isinstance(stop.statement, ast.Assign) and name in map(
            stop.source.quote, stop.statement.targets
        ):
            return stop.source.place(stop.statement)
    return None
