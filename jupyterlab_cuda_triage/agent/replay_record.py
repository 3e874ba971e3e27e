"""A replay's course, on the kernel's disk, for whichever page or process asks next."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from . import hooks, records

VERSION = 1
_COURSE, _NOTE = "replay.json", "note.txt"


def _where(notebook: str) -> list[str]:
    """A path is relative to its server's root, so the kernel's first folder goes with it."""
    return [notebook, hooks.ipython().starting_dir]


def create(replay_id: str, kernel: str, notebook: str, note: str) -> dict[str, Any]:
    folder = records.folder(replay_id)
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / _NOTE).write_text(note, encoding="utf-8")
    return {
        "version": VERSION,
        "id": replay_id,
        "kernel": kernel,
        "notebook": _where(notebook),
        "keepsFiles": False,
        "steps": [],
        "ended": False,
        # A page has been told how it ended. Without a note, none needs to be.
        "told": not note,
    }


def save(course: dict[str, Any]) -> None:
    records.write(records.folder(course["id"]) / _COURSE, course)


def note_of(replay_id: str) -> str:
    return (records.folder(replay_id) / _NOTE).read_text(encoding="utf-8")


def _read(path: Path) -> tuple[float, dict[str, Any]]:
    try:
        return path.with_name(_NOTE).stat().st_mtime, json.loads(path.read_text())
    except (OSError, ValueError):
        return 0, {}


def latest(kernel: str, notebook: str) -> list[dict[str, Any]]:
    """Those of this kernel or this notebook, the newest first."""
    found = sorted(map(_read, records.location().glob(f"*/{_COURSE}")), key=lambda pair: -pair[0])
    return [
        course
        for _, course in found
        if course.get("version") == VERSION
        and (course["kernel"] == kernel or course["notebook"] == _where(notebook))
    ]
