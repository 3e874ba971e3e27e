"""Finds the paths that the cells and the live objects name. It runs none of the user's code."""

from __future__ import annotations

import contextlib
import os
import pathlib
import re
import sys
import tempfile
from typing import Any, Iterator

from .files_state import is_under

_WORD = re.compile(r"""(["'])([^"'\n]{1,300})\1|([^\s"'=(),;<>|&!\[\]]{1,300})""")
_TRAINERS = ("transformers", "trl", "lightning", "pytorch_lightning", "fastai", "keras", "ignite")
_OUTPUTS = (
    *("output_dir", "logging_dir", "dirpath", "_default_root_dir", "_save_dir", "_root_dir"),
    *("filepath", "dirname", "log_dir"),
)
_PARTS = ("args", "callbacks", "_loggers", "learn")
_PATHS = (str, pathlib.PosixPath, pathlib.WindowsPath)
_MOST = 500
# A cell that mentions one of these does not mean all that is in it.
_TOO_WIDE = ("/usr", "/usr/local", "/usr/bin", "/usr/lib", "/bin", "/etc", "/opt", "/var", "/home")


def _attributes(value: object) -> dict[str, Any]:
    """Only for an object of a training library, or of a class derived from one."""
    modules = (vars(kind).get("__module__") for kind in type.mro(type(value)))
    if any(type(name) is str and name.partition(".")[0] in _TRAINERS for name in modules):
        with contextlib.suppress(AttributeError):
            return dict(object.__getattribute__(value, "__dict__"))
    return {}


def _outputs(value: object, depth: int = 2) -> Iterator[str]:
    attributes = {} if issubclass(type(value), type) else _attributes(value)
    paths = {name: str(each) for name, each in attributes.items() if type(each) in _PATHS}
    yield from (paths[name] for name in _OUTPUTS if name in paths)
    if "path" in paths and "model_dir" in paths:
        yield os.path.join(paths["path"], paths["model_dir"])
    for part in (attributes[name] for name in _PARTS if name in attributes) if depth else ():
        for each in part if type(part) is list else [part]:
            yield from _outputs(each, depth - 1)


def _existing(names: list[str], bases: list[str]) -> list[str]:
    """A pattern such as `runs/model_{epoch}.pt` stands for its folder."""
    found: dict[str, None] = {}
    for name in dict.fromkeys(names):
        fixed = re.split(r"[{*?$%]", name)[0]
        path = os.path.expanduser(name if fixed == name else os.path.dirname(fixed))
        for base in bases if path and "\0" not in path else ():
            if os.path.exists(os.path.join(base, path)):
                found[os.path.realpath(os.path.join(base, path))] = None
    return list(found)[:_MOST]


def read(sources: list[str], carried: dict[str, Any] | None) -> dict[str, list[str]]:
    """`folders` are working folders, `outputs` belong to trainers, and `named` is the rest."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    namespace = dict(shell.user_ns) if shell else {}
    carried = carried or {}
    visited = namespace["_dh"] if type(namespace.get("_dh")) is list else []
    folders = [os.getcwd(), *(str(each) for each in visited if type(each) in _PATHS)]
    folders = _existing([*folders, *carried.get("folders", [])], [""])
    values = [value for name, value in namespace.items() if not name.startswith("_")]
    outputs = [path for value in values for path in _outputs(value)]
    names = [str(value) for value in values if type(value) in _PATHS and len(str(value)) < 300]
    for source in sources:
        names += [match[2] or match[3] for match in _WORD.finditer(source[:100_000])]
    wide = {*_TOO_WIDE, sys.prefix, tempfile.gettempdir(), os.path.expanduser("~")}
    wide = set(map(os.path.realpath, wide))

    def narrow(paths: list[str]) -> list[str]:
        found = _existing(paths, folders)
        return [path for path in found if path not in wide and not is_under(folders[0], path)]

    return {
        "folders": folders,
        "outputs": narrow([*carried.get("outputs", []), *outputs]),
        "named": narrow([*carried.get("named", []), *names]),
    }
