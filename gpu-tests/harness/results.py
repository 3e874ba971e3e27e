"""Each test's record. It is on disk from the start, so a worker that is killed loses nothing."""

from __future__ import annotations

import hashlib
import json
import os
import re
import time
from pathlib import Path
from typing import Any

_PLAN = "plan.json"
_RECORD = "record.json"


def _save(file: Path, content: object) -> None:
    # Other processes read it meanwhile, and must never see half of it.
    draft = file.with_name(f"{file.name}.{os.getpid()}")
    draft.write_text(json.dumps(content), encoding="utf-8")
    draft.replace(file)


def _folder_name(test: str) -> str:
    readable = re.sub(r"\W+", "-", re.sub(r"\btest_|\.py\b", "", test), flags=re.ASCII)
    return f"{readable.strip('-')[:80]}-{hashlib.sha256(test.encode()).hexdigest()[:6]}"


def _blank(test: str, outcome: str, reason: str) -> dict[str, Any]:
    return {"id": test, "outcome": outcome, "reason": reason, "outputs": {}, "measurements": []}


class Record:
    def __init__(self, folder: Path, test: str) -> None:
        self.folder = folder
        self._started = time.monotonic()
        self._content = _blank(test, "unfinished", "the run ended during this test")
        self._verdict: dict[str, str] = {}
        self._store()

    @staticmethod
    def claim(results: Path, test: str) -> Record | None:
        """None if another worker has taken the test."""
        folder = results / _folder_name(test)
        try:
            folder.mkdir()
        except FileExistsError:
            return None
        return Record(folder, test)

    def output(self, file: Path, expected: dict[str, Any] | None = None) -> None:
        """Has the checker diagnose `file`. With nothing expected, it must find no error."""
        self._content["outputs"][f"{self.folder.name}/{file.name}"] = expected
        self._store()

    def measurement(self, measured: dict[str, Any]) -> None:
        self._content["measurements"].append(measured)
        self._store()

    def figure(self, name: str, value: float) -> None:
        """The checker prints it, and passes no judgement."""
        self._content.setdefault("figures", {})[name] = value
        self._store()

    def judge(self, outcome: str, reason: str = "") -> None:
        if self._verdict.get("outcome") != "failed":
            self._verdict = {"outcome": outcome, "reason": reason}

    def finish(self) -> None:
        self._content.update(self._verdict, seconds=round(time.monotonic() - self._started, 1))
        self._store()

    def _store(self) -> None:
        _save(self.folder / _RECORD, self._content)


def plan(results: Path, selected: list[str], deselected: list[str]) -> None:
    """Lists every test, so that one that never ran is in the archive too."""
    waiting = [_blank(test, "unfinished", "the run ended before this test") for test in selected]
    left_out = [_blank(test, "skipped", "not selected with -k") for test in deselected]
    _save(results / _PLAN, waiting + left_out)


def gather(results: Path) -> list[dict[str, Any]]:
    if not (results / _PLAN).exists():
        return []
    tests = json.loads((results / _PLAN).read_bytes())
    files = [results / _folder_name(test["id"]) / _RECORD for test in tests]
    return [json.loads(f.read_bytes()) if f.exists() else test for test, f in zip(tests, files)]


def evidence(results: Path) -> list[Path]:
    """The files that the tests and the workers left, without this module's own."""
    files = (file for file in results.rglob("*") if file.is_file())
    return sorted(file for file in files if not file.name.startswith((_PLAN, _RECORD)))
