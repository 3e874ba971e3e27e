"""The private folder that holds a kernel's variables between two processes."""

from __future__ import annotations

import os
import re
import shutil
import sys
from pathlib import Path

from . import carry_environment

PREFIX = "variables-"
FILE = "variables"


def of(kernel: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,128}", kernel):
        raise ValueError(f"{kernel!r} is not a kernel's id.")
    return Path(carry_environment.records_at_launch(), PREFIX + kernel)


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def check_private(status: os.stat_result, path: Path) -> None:
    """Loading a pickle runs code, so nobody else may have been able to write it."""
    # On Windows, the user's profile has an access list of its own.
    if sys.platform != "win32" and (status.st_uid != os.geteuid() or status.st_mode & 0o077):
        raise PermissionError(f"{path} is not private to this user, so it cannot hold variables.")
