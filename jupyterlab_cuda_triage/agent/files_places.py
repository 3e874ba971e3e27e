"""Which files are the user's work, going by where they are and what they are called."""

from __future__ import annotations

import os
import re
import sys

from .files_state import is_under

SIDE_STORE = ".cuda-triage-kept-"
_NOT_WORK = re.compile(
    r"[\\/](__pycache__|site-packages|dist-packages|torchinductor_[^\\/]*|pymp-[^\\/]*"
    rf"|\.nfs[0-9a-f]{{16,}}|{re.escape(SIDE_STORE)}[^\\/]*)([\\/]|$)"
)
_SYSTEM = (
    *("/dev", "/proc", "/sys", "/var/cache", "/var/log", "/var/lib/apt", "/var/lib/dpkg"),
    *(f"{top}/{name}" for top in ("/usr", "/usr/local") for name in ("bin", "lib", "include")),
    *("/usr/sbin", "/usr/lib64", "/usr/share", "/usr/local/cuda"),
)
_IN_ENVIRONMENT = ("bin", "Scripts", "share", "conda-meta", "pkgs")
_IN_HOME = (".cache", ".nv", ".triton", ".cupy", ".conda", ".ipython", ".local/share/jupyter")
_VARIABLES = (
    *("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HF_DATASETS_CACHE", "TORCH_HOME"),
    *("TRITON_CACHE_DIR", "TORCH_EXTENSIONS_DIR", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR"),
)
_JUPYTERS = re.compile(
    r"\.ipynb$|[\\/](\.ipynb_checkpoints([\\/]|$)|\.~[^\\/]*$|\.jupyter_ystore\.db[^\\/]*$"
    r"|\.virtual_documents([\\/]|$)|\.jupyter([\\/]|$)|\.[^\\/]*\.sw[a-p]$)"
)


def not_work(working_folder: str, records: str) -> list[str]:
    """The folders of caches and of the system, except one that the user works in."""
    folders = [
        *(_SYSTEM if os.name == "posix" else ()),
        *(os.path.join(sys.prefix, name) for name in _IN_ENVIRONMENT),
        *(os.path.expanduser(f"~/{name}") for name in _IN_HOME),
        *filter(None, map(os.environ.get, _VARIABLES)),
    ]
    real = map(os.path.realpath, folders)
    return [records, *(folder for folder in real if not is_under(working_folder, folder))]


class Places:
    def __init__(self, ignored: list[str]) -> None:
        self._prefixes = tuple(folder + os.sep for folder in ignored)

    def is_work(self, path: str) -> bool:
        return not (path + os.sep).startswith(self._prefixes) and not _NOT_WORK.search(path)


def is_autosaved(path: str) -> bool:
    """Jupyter and editors write these by themselves, at any time."""
    return bool(_JUPYTERS.search(path))


def is_text(path: str) -> bool:
    """Whether a person could have saved this from an editor."""
    try:
        with open(path, "rb") as file:
            return b"\0" not in file.read(4096)
    except OSError:
        return True
