"""Ends a record: puts the files back, stores the report, and clears the copies away."""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from pathlib import Path
from typing import Any

from . import files_journal, files_processes, files_times, records
from .files_authors import last_alive
from .files_claims import Claims
from .files_compare import MANIFEST
from .files_handles import Handles
from .files_plan import PLAN, Planner
from .files_restore import Restorer
from .files_state import is_under, parents
from .files_store import KEPT

FORMAT = 1
# Room that is set aside, so that a replay which fills the disk can still be put back.
BALLAST = "ballast"
_LISTED = 200


def make_report(folder: str, **lists: list[Any]) -> dict[str, Any]:
    def short(path: str) -> str:
        inside = path != folder and is_under(path, folder)
        # A name that is not valid Unicode could not be sent to the browser.
        text = os.path.relpath(path, folder) if inside else path
        return os.fsencode(text).decode("utf-8", "replace")

    def shortened(entry: Any) -> Any:
        if isinstance(entry, str):
            return short(entry)
        paths = {key: short(entry[key]) for key in ("path", "other", "copy") if entry.get(key)}
        return {**entry, **paths}

    report: dict[str, Any] = {"folder": short(folder)}
    for name in ("putBack", "created", "keptBoth", "notPutBack", "deleted", "toReopen"):
        entries = lists.get(name, [])
        report[name] = {"first": list(map(shortened, entries[:_LISTED])), "total": len(entries)}
    return report


def failure_report(record: Path, reason: str) -> dict[str, Any]:
    """The report for a record from which nothing can be put back."""
    entry = {"path": str(record), "reason": reason, "copy": None}
    return make_report(str(record), notPutBack=[entry])


def _put_back(claims: Claims, handles: Handles | None) -> dict[str, Any]:
    record = claims.record
    plan = records.read(record / PLAN)
    if plan is None:
        harmless = handles.harmless() if handles else set()
        plan = Planner(claims, records.read(record / MANIFEST) or {}, harmless).plan()
        with contextlib.suppress(OSError):
            records.write(record / PLAN, plan)
    restorer = Restorer(claims)
    restorer.run(plan)
    created = set(filter(os.path.lexists, [*plan["created"], *restorer.moved_aside]))
    tops = {path for path in created if created.isdisjoint(parents(path))}
    to_reopen = handles.move(set(restorer.put_back), created) if handles else []
    remarks = [*restorer.kept_both, *restorer.not_put_back, *restorer.deleted]
    files_times.restore_folders(
        claims.journal,
        put_back=[action["path"] for action in plan["actions"]],
        differing=[*created, *(remark["path"] for remark in remarks)],
    )
    files_times.backdate(plan["own"], tops, claims.header["began"])
    holders = {os.path.dirname(path) for path in restorer.put_back}
    report = make_report(
        claims.header["folder"],
        putBack=[path for path in restorer.put_back if path not in holders],
        created=sorted(tops),
        keptBoth=restorer.kept_both,
        notPutBack=restorer.not_put_back,
        deleted=restorer.deleted,
        toReopen=to_reopen,
    )
    stores = sorted(claims.store.folders)
    if restorer.needs_store:
        (record / records.SAVED).mkdir(exist_ok=True)
        records.write(record / records.SAVED / "stores.json", stores)
    return {"format": FORMAT, "report": report, "clear": [] if restorer.needs_store else stores}


def clear(record: Path, stores: list[str]) -> None:
    for folder in (*stores, str(record / "code")):
        shutil.rmtree(folder, ignore_errors=True)
    for name in (MANIFEST, PLAN, BALLAST, "rewriting.json", files_journal.NAME):
        with contextlib.suppress(OSError):
            os.unlink(record / name)


def abandon(record: Path) -> None:
    """Remove all trace of a record under which nothing has run."""
    journal = files_journal.Journal(record)
    journal.catch_up()
    clear(record, [str(record / KEPT), *journal.stores])
    with contextlib.suppress(OSError):
        os.unlink(record / records.HEADER)


def finish(
    record: Path, witnessed: bool = False, handles: Handles | None = None
) -> dict[str, Any] | None:
    """The caller holds the kernel's lock or, after the kernel's death, the heir's.

    `witnessed` says that the kernel has died just now, so the replay ends now. Only a
    living kernel has `handles`.
    """
    stored = records.read(record / records.REPORT)
    if stored is None:
        if not (record / records.HEADER).exists():
            return None
        with contextlib.suppress(OSError):
            os.unlink(record / BALLAST)
        claims = Claims(record)
        journal = claims.journal
        journal.catch_up()
        if not journal.over:
            files_processes.end_orphans(str(record), journal.processes, claims.header["group"])
            with contextlib.suppress(OSError):
                journal.add("end", at=time.time() if witnessed else last_alive(record, journal))
            journal.catch_up()
        stored = _put_back(claims, handles)
        try:
            records.write(record / records.REPORT, stored)
        except OSError:
            # The disk is full, and the files are back, so the copies can make room.
            clear(record, stored["clear"])
            records.write(record / records.REPORT, stored)
    if (record / files_journal.NAME).exists():
        clear(record, stored["clear"])
    return dict(stored["report"])
