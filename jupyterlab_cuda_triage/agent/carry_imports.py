"""The user's imports: which they were, in what order, and where their modules were found."""

from __future__ import annotations
import __future__

import ast
import contextlib
import importlib
import importlib.machinery
import os
import sys
import sysconfig
from typing import Any, Iterator

from . import carry_environment, carry_names, hooks, in_force

_LIBRARIES = ("site-packages", "dist-packages", sysconfig.get_paths()["stdlib"])


def _statements(source: str) -> Iterator[list[str]]:
    """Each import as its module, the name taken from it, and the variable. Those may be empty."""
    try:
        waiting: list[ast.AST] = [ast.parse(source)] if "import" in source else []
    except (SyntaxError, ValueError, RecursionError):
        return
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            yield from ([alias.name, "", ""] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield from ([node.module, a.name, a.asname or a.name] for a in node.names)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "").endswith("_magic"):
            # As in a cell under %%time or %%capture.
            for body in node.args[1:]:
                yield from _statements(str(getattr(body, "value", "")))
        else:
            waiting += reversed(list(ast.iter_child_nodes(node)))


def statements() -> list[list[str]]:
    """Those that have worked, in this process or in the ones that it took over from."""
    found = [each for cell in carry_names.cells() for each in _statements(cell)]
    unique = dict.fromkeys(map(tuple, [*in_force.carried.get("imports", []), *found]))
    return [list(each) for each in unique if each[0] in sys.modules and each[0] != "__main__"]


def modules(imports: list[list[str]]) -> list[str]:
    names = (name for module, taken, _ in imports for name in (module, f"{module}.{taken}"))
    # A library may list a module that no import could find, as with `torch.ops`.
    return [n for n in dict.fromkeys(names) if _attributes(n).get("__spec__") is not None]


def _attributes(module: str) -> dict[str, Any]:
    """Without waking a lazy module."""
    try:
        found: dict[str, Any] = object.__getattribute__(sys.modules[module], "__dict__")
    except (KeyError, AttributeError):
        return {}
    return found


def _local_folder(module: str) -> str | None:
    """The folder in which one of the user's own modules was found. None for a library."""
    attributes = _attributes(module.partition(".")[0])
    with contextlib.suppress(Exception):
        path = next(iter(attributes.get("__path__", ())), None) or attributes["__file__"]
        if os.path.isabs(path) and not any(library in path for library in _LIBRARIES):
            return str(os.path.dirname(path))
    return None


def homes() -> dict[str, str]:
    names = (name for name in list(sys.modules) if "." not in name and name != "__main__")
    return {name: folder for name in names if (folder := _local_folder(name))}


def origins(
    imports: list[list[str]], variables: dict[str, Any]
) -> dict[str, tuple[str, str, bool]]:
    """The variables that still are what `from` bound: module, name, and whether it is a library."""
    found = {}
    for module, taken, bound in imports:
        attributes = _attributes(module)
        for name, variable in zip(variables, variables) if taken == "*" else [(taken, bound)]:
            value = variables.get(variable, attributes)
            # A package may since have put a submodule in the place of a native one of that name.
            is_namesake = type(value) is type(sys) and vars(value).get("__name__") == name
            is_namesake = is_namesake and sys.modules.get(name) is not value
            if name in attributes and (value is attributes[name] or is_namesake):
                found[variable] = (module, name, _local_folder(module) is None)
    return found


def search_path() -> dict[str, list[str]]:
    entries = [os.fsdecode(entry) for entry in sys.path if isinstance(entry, (str, os.PathLike))]
    launched = (carry_environment.at_launch() or {}).get("PYTHONPATH", "").split(os.pathsep)
    return {"entries": entries, "removed": [e for e in launched if e and e not in entries]}


def set_search_path(saved: dict[str, list[str]], cells_have_run: bool) -> None:
    """An entry that only this process has stays: it may be a package installed a moment ago."""
    if cells_have_run:
        sys.path += [entry for entry in saved["entries"] if entry not in sys.path]
    else:
        known = saved["entries"] + saved["removed"]
        sys.path[:] = saved["entries"] + [entry for entry in sys.path if entry not in known]
    importlib.invalidate_caches()


class _HomeFinder:
    def __init__(self, folders: dict[str, str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, *_: Any) -> Any:
        if name not in self._folders:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, [self._folders[name]])
        if spec and not spec.loader and spec.submodule_search_locations:
            # A package with no `__init__` would look for its folder on `sys.path` again.
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        return spec


@contextlib.contextmanager
def found_in(folders: dict[str, str]) -> Iterator[None]:
    """A module may have been imported before a %cd, or through an entry that is gone."""
    finder: Any = _HomeFinder(folders)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def remember(imports: list[list[str]]) -> None:
    """For the next save, and for IPython, which applies a future import to all later cells."""
    in_force.carried["imports"] = imports
    for module, taken, _ in imports:
        if module == "__future__" and taken in __future__.all_feature_names and hooks.ipython():
            hooks.ipython().compile.flags |= getattr(__future__, taken).compiler_flag


def repeat(module: str, folders: dict[str, str]) -> None:
    home, here = folders.get(module.partition(".")[0]), carry_environment.folder()
    # Such a module was found in the working folder of that time, and may read files there.
    visits = bool(here) and home == carry_environment.start_folder()
    visits = visits and all(os.path.abspath(entry) != home for entry in sys.path)
    try:
        if visits:
            os.chdir(str(home))
        importlib.import_module(module)
    finally:
        if visits:
            os.chdir(str(here))
