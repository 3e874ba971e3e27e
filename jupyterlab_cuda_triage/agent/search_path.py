"""Adds a folder to a variable such as PATH or PYTHONPATH, and takes it out again."""

from __future__ import annotations

import os
from typing import Any, MutableMapping


def _entries(env: MutableMapping[str, Any], name: str) -> list[str]:
    value = os.fsdecode(env.get(name, ""))
    return value.split(os.pathsep) if value else []


def put_first(env: MutableMapping[str, Any], name: str, folder: str) -> None:
    others = [entry for entry in _entries(env, name) if entry != folder]
    env[name] = os.pathsep.join([folder, *others])


def take_out(env: MutableMapping[str, Any], name: str, folder: str) -> None:
    entries = _entries(env, name)
    if folder not in entries:
        return
    if others := [entry for entry in entries if entry != folder]:
        env[name] = os.pathsep.join(others)
    else:
        del env[name]
