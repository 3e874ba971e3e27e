"""The calls with which a page starts a replay, sends its cells, ends it, and learns how it went."""

from __future__ import annotations

import contextlib
import sys
from typing import Any

from . import files, in_force, records, replay_record
from .children import Children
from .replay_kept import KeptValues
from .replay_run import Run


def begin(replay: dict[str, Any], keeping: dict[str, Any] | None) -> str | None:
    """Returns why the files cannot be kept, if so. Nothing has begun then."""
    if in_force.replay:
        in_force.replay.close()
        in_force.replay = None
    steps, keeper = replay["steps"], None
    kept = KeptValues(steps, replay.get("short", False), replay.get("givenBack", []))
    try:
        if keeping:
            sources = [step["code"] for step in steps]
            keeper = files.begin(replay["id"], sources, keeping["since"], keeping["scope"])
        course = replay_record.create(
            replay["id"], replay["kernel"], replay["notebook"], replay["note"]
        )
        course["keepsFiles"] = keeper is not None
        replay_record.save(course)
        children = Children(records.folder(replay["id"])) if replay.get("children") else None
        in_force.replay = Run(course, steps, keeper, kept, replay["awaitThreads"], children)
    except files.CannotKeep as reason:
        kept.end(was_stopped=False)
        return str(reason)
    except BaseException:
        if keeper:
            keeper.put_back()
        kept.end(was_stopped=False)
        raise
    return None


def claim(index: int) -> dict[str, Any]:
    """A page asks before it sends each step, so that no step runs twice."""
    run = in_force.replay
    steps = run.course["steps"] if run else []
    return {"granted": bool(run and run.claim(index)), "previous": steps[-1] if steps else None}


def end(replay_id: str) -> None:
    if in_force.replay and in_force.replay.course["id"] == replay_id:
        in_force.replay.end()


def _account(course: dict[str, Any], here: bool) -> dict[str, Any] | None:
    report = files.report(course["id"]) if course["keepsFiles"] else None
    if not here and not course["ended"] and course["keepsFiles"] and report is None:
        # Another kernel is still at it.
        return None
    ended = course["ended"] or not here
    if ended and not course["told"]:
        course["told"] = True
        with contextlib.suppress(OSError):
            replay_record.save(course)
    return {
        "id": course["id"],
        "note": replay_record.note_of(course["id"]),
        "steps": course["steps"],
        "ended": ended,
        "files": report,
    }


def recall(kernel: str, notebook: str, wanted: str | None) -> dict[str, Any] | None:
    """This process's replay, or else the latest one if it is `wanted` or no page knows its end."""
    if in_force.replay:
        in_force.replay.release()
        # The page reads back what is in force next.
        if "first_nan" in in_force.armed:
            sys.modules[f"{__package__}.first_nan"].end_if_answered()
        course = in_force.replay.course
        is_for_pages = wanted or replay_record.note_of(course["id"])
        return _account(course, here=True) if is_for_pages else None
    for course in replay_record.latest(kernel, notebook):
        if course["id"] == wanted or (wanted is None and not course["told"]):
            return _account(course, here=False)
        if wanted is None:
            break
    return None
