"""Carries the user's variables from one process of a kernel to the next."""

from __future__ import annotations

import importlib
from typing import Any

from . import carry_environment, carry_folder, carry_names, entry, in_force


def _module(name: str) -> Any:
    """Compiled on first use, so that a restart with nothing to keep does not wait for it."""
    if __package__ == entry.PACKAGE:
        return entry._load(name, None)
    return importlib.import_module(f"{__package__}.{name}")


def _has_something(settled: list[str]) -> bool:
    cells = carry_names.cells()
    if carry_names.variables() or in_force.carried.get("imports"):
        return True
    # What start-up files have changed, they will change again.
    if not cells and "answer" not in in_force.carried:
        return False
    return (
        any("import" in cell for cell in cells)
        or carry_environment.has_moved()
        or bool(carry_environment.changes(settled))
    )


def save(order: dict[str, Any]) -> dict[str, Any]:
    discard(order["kernel"])
    if not _has_something(order["settled"]):
        return {"outcome": "nothing"}
    try:
        result: dict[str, Any] = _module("carry_save").save(order)
    except KeyboardInterrupt:
        discard(order["kernel"])
        return {"outcome": "interrupted", "name": None}
    in_force.carried["saved"] = result["outcome"] == "saved"
    return result


def restore(kernel: str, replace: bool | list[str]) -> dict[str, Any]:
    folder, carried = carry_folder.of(kernel), in_force.carried
    if carried.get("saved"):
        carry_folder.remove(folder)
        return {"outcome": "same-process"}
    if "answer" not in carried:
        try:
            if (folder / carry_folder.FILE).exists():
                restored = _module("carry_restore").restore(folder, kernel, replace)
                carried.update({"answer": {"outcome": "restored", **restored}} if restored else {})
        finally:
            carry_folder.remove(folder)
    return dict(carried.get("answer", {"outcome": "missing"}))


def discard(kernel: str) -> None:
    carry_folder.remove(carry_folder.of(kernel))
    in_force.carried.pop("saved", None)
