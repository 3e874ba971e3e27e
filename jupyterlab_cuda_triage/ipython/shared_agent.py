"""Loads the wheel's agent as the browser loads its own, so that a kernel holds only one."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

from ..agent import entry


@functools.lru_cache(maxsize=None)
def _sources() -> dict[str, str]:
    """The files that the bundler sends, unchanged, so that one release has one version."""
    files = Path(entry.__file__).parent.glob("[a-z]*.py")
    return {file.stem: file.read_bytes().decode() for file in files}


def module(name: str) -> Any:
    """Do not keep it. A browser of another release replaces the agent whenever it calls."""
    return entry._load(name, _sources())
