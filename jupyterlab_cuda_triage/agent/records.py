"""The folder on the kernel's disk that holds a record of each replay."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import sys
import time
from pathlib import Path
from typing import Any, Iterator

VARIABLE = "CUDA_TRIAGE_RECORDS"
# The files of a record that say what may be done with it.
HEADER = "files.json"
REPORT = "files-report.json"
SAVED = "saved"
_KEPT_SECONDS = 30 * 24 * 3600
_ID = re.compile(r"[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}")


def location() -> Path:
    """Where the records are, without making the folder."""
    if os.environ.get(VARIABLE):
        return Path(os.path.realpath(os.path.expanduser(os.environ[VARIABLE])))
    state = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_STATE_HOME", "")
    base = state if os.path.isabs(state) else os.path.expanduser("~/.local/state")
    return Path(os.path.realpath(os.path.join(base, "cuda-triage", "replays")))


def root() -> Path:
    path = location()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def folder(replay_id: str) -> Path:
    if not _ID.fullmatch(replay_id):
        raise ValueError(f"A replay's id must be a UUID, and {replay_id!r} is not.")
    return root() / replay_id


def every() -> Iterator[Path]:
    return (path for path in root().iterdir() if _ID.fullmatch(path.name))


def read(path: Path) -> Any:
    """None if there is no such file, or it is not JSON."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def write(path: Path, content: Any) -> None:
    """A reader sees all of it or none."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(json.dumps(content).encode())
    os.replace(partial, path)


def prune() -> None:
    """Remove old records, unless they are unfinished or hold a version of a user's file."""
    for record in every():
        with contextlib.suppress(OSError):
            finished = (record / REPORT).exists() or not (record / HEADER).exists()
            holds_files = any(names for _, _, names in os.walk(record / SAVED))
            old = time.time() - record.stat().st_mtime > _KEPT_SECONDS
            if finished and old and not holds_files:
                shutil.rmtree(record)
