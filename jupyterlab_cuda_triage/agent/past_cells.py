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


def _count_of(error: BaseException, sources: list[str]) -> int | None:
    """The latest cell that holds the outermost line of this error, or that names its script."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if frame.f_globals.get("__name__", "").startswith("IPython."):
            continue
        code = "".join(linecache.getlines(file)).strip()
        signs = [code, linecache.getline(file, line or 0).strip(), os.path.basename(file)]
        for sign in filter(None, signs):
            counts = [count for count, source in enumerate(sources) if sign in source]
            if counts:
                return counts[-1]
        break
    return None


def _errors(history: Any) -> dict[int, dict[str, Any]]:
    """Before IPython 9 only the last error is kept. Nor does it list those of %run or %%capture."""
    errors = {
        count: _error_output(error["ename"], error["evalue"], error["traceback"])
        for count, error in getattr(history, "exceptions", {}).items()
    }
    last = getattr(sys, "last_value", None)
    if isinstance(last, BaseException):
        output = as_output(last)
        if all(known["evalue"] != output["evalue"] for known in errors.values()):
            # A cell magic's line is in the parsed source, and its body in the raw one.
            count = _count_of(last, history.input_hist_raw) or _count_of(
                last, history.input_hist_parsed
            )
            errors.setdefault(count or 0, output)
    return errors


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
    history = hooks.ipython().history_manager
    sources, errors = history.input_hist_raw, _errors(history)
    cells = []
    for count in range(max(1, len(sources) - MAX_CELLS), len(sources)):
        outputs = _printed(history, count) if count >= len(sources) - CELLS_WITH_TEXT else []
        if count in errors:
            outputs.append(errors[count])
        cells.append({"count": count, "source": sources[count], "outputs": outputs})
    # ipykernel needs psutil, and imports it.
    psutil = sys.modules.get("psutil")
    return {"startedAt": psutil.Process().create_time() * 1000 if psutil else 0, "cells": cells}
