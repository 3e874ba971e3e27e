"""What this kernel has run, from IPython's own record, for a page that did not see it."""

from __future__ import annotations

import linecache
import os
import sys
import traceback
from typing import Any

from . import hooks

MAX_CELLS = 1000
# What was printed is read for the latest cells only, and only its end.
CELLS_WITH_TEXT = 50
MAX_TEXT = 30_000


def _error_output(ename: str, evalue: str, lines: list[str]) -> dict[str, Any]:
    text = "\n".join(lines)
    if len(text) > 4 * MAX_TEXT:
        text = f"{text[: 2 * MAX_TEXT]}\n...\n{text[-2 * MAX_TEXT :]}"
    shown = {"ename": ename, "evalue": evalue[:MAX_TEXT], "traceback": [text]}
    return {"output_type": "error", **shown}


def as_output(error: BaseException) -> dict[str, Any]:
    lines = traceback.format_exception(type(error), error, error.__traceback__)
    return _error_output(type(error).__name__, str(error), ["".join(lines).rstrip()])


def _counts_of(error: BaseException, sources: dict[int, str]) -> list[int]:
    """The cells that hold the outermost line of this error, or that name its script."""
    frames = traceback.walk_tb(error.__traceback__)
    for frame, line in frames:
        if not frame.f_globals.get("__name__", "").startswith("IPython."):
            file = frame.f_code.co_filename
            code = "".join(linecache.getlines(file)).strip()
            signs = [code, linecache.getline(file, line or 0).strip(), os.path.basename(file)]
            for sign in filter(None, signs):
                if counts := [count for count, source in sources.items() if sign in source]:
                    return counts
            break
    return []


def sources(shell: Any) -> dict[int, str]:
    listed = shell.history_manager.input_hist_raw
    if len(listed) == shell.execution_count:
        return {count: source for count, source in enumerate(listed) if count}
    # IPython counts some cells that it does not list. It names its variables by the true count.
    named = ((count, shell.user_ns.get(f"_i{count}")) for count in range(shell.execution_count))
    return {count: source for count, source in named if isinstance(source, str)}


def _errors(shell: Any, sources: dict[int, str]) -> tuple[dict[int, Any], set[int]]:
    """Each cell's error, and the cells of which it is not certain how they ended."""
    listed = getattr(shell.history_manager, "exceptions", None)
    errors = {
        count: _error_output(error["ename"], error["evalue"], error["traceback"])
        for count, error in (listed or {}).items()
    }
    last = getattr(sys, "last_value", None)
    if not isinstance(last, BaseException):
        return errors, set()
    output = as_output(last)
    if any(known["evalue"] == output["evalue"] for known in errors.values()):
        return errors, set()
    # Before IPython 9 only the last error is kept. Nor does 9 list those of %run or %%capture.
    parsed = dict(enumerate(shell.history_manager.input_hist_parsed))
    counts = _counts_of(last, sources) or _counts_of(last, parsed)
    unsure = set(counts) if len(counts) > 1 else set()
    if counts:
        errors.setdefault(counts[-1], output)
    if listed is None:
        unsure.update(count for count in sources if not counts or count < counts[-1])
    return errors, unsure


def _printed(history: Any, count: int) -> list[dict[str, Any]]:
    """IPython 9 keeps what each cell has printed."""
    texts = {"out_stream": "", "err_stream": ""}
    for output in getattr(history, "outputs", {}).get(count, []):
        if output.output_type in texts:
            written = output.bundle["stream"]
            text = texts[output.output_type] + "".join(written[-MAX_TEXT:])
            texts[output.output_type] = text[-MAX_TEXT:]
    names = {"out_stream": "stdout", "err_stream": "stderr"}
    return [{"output_type": "stream", "name": names[k], "text": t} for k, t in texts.items() if t]


def read() -> dict[str, Any]:
    shell = hooks.ipython()
    texts = sources(shell)
    errors, unsure = _errors(shell, texts)
    cells = []
    for count, source in list(texts.items())[-MAX_CELLS:]:
        is_recent = count >= shell.execution_count - CELLS_WITH_TEXT
        outputs = _printed(shell.history_manager, count) if is_recent else []
        if count in errors:
            outputs.append(errors[count])
        cells.append(
            {"count": count, "source": source, "outputs": outputs, "unsure": count in unsure}
        )
    # ipykernel needs psutil, and imports it.
    psutil = sys.modules.get("psutil")
    return {"startedAt": psutil.Process().create_time() * 1000 if psutil else 0, "cells": cells}
