"""Finds the file of a script's frame under the server's root."""

from __future__ import annotations

import contextlib
import itertools
import os

from . import hooks


def _has_line(path: str, line: int, source: str) -> bool:
    with contextlib.suppress(OSError, ValueError), open(path, errors="replace") as file:
        return next(itertools.islice(file, line - 1, None), "").strip().startswith(source)
    return False


def _whole_path(file: str, line: int, source: str, folders: list[str]) -> str | None:
    if os.path.isabs(file):
        return file
    # The script's working folder is not known, so only a file that has the quoted line will do.
    visited = reversed(hooks.ipython().user_ns.get("_dh", []))
    paths = (
        os.path.join(start, os.path.expanduser(folder), file)
        for start in (os.getcwd(), *visited)
        for folder in (*folders, "")
    )
    return next((p for p in paths if os.path.isfile(p) and _has_line(p, line, source)), None)


def locate(file: str, line: int, source: str, folders: list[str], root: str) -> str | None:
    """The file's path from `root`, or None if it is outside. The cell has a `cd` to `folders`."""
    path = _whole_path(file, line, source, folders)
    if not path or not os.path.isfile(path):
        return None
    root = os.path.expanduser(root)
    for resolve in (os.path.abspath, os.path.realpath):
        inside = os.path.join(resolve(root), "")
        if resolve(path).startswith(inside):
            return resolve(path)[len(inside) :].replace(os.sep, "/")
    return None
