"""Writes these modules into a record, for the guardian and for child Pythons to import."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from .files_children import SITE

_PACKAGE = "_cuda_triage_files"
_GUARDIAN = f"""\
import pathlib, sys
from {_PACKAGE} import files_guardian
files_guardian.main(pathlib.Path(sys.argv[1]))
"""


def _sources() -> dict[str, str]:
    package = sys.modules[__name__.rpartition(".")[0]]
    sent: dict[str, str] | None = getattr(package, "SOURCES", None)
    if sent:
        return sent
    return {path.stem: path.read_text("utf-8") for path in Path(__file__).parent.glob("*.py")}


def write_site(folder: Path, package: str, module: str, only: tuple[str, ...] = ("",)) -> Path:
    """Gives the folder of a `sitecustomize` that calls `join` in that module of the agent.

    `only` has the beginnings of the names of the modules that it needs.
    """
    sources, site = _sources(), folder / os.path.basename(SITE)
    site.mkdir(parents=True)
    (folder / package).mkdir()
    (folder / package / "__init__.py").touch()
    for name, source in sources.items():
        if name.startswith(only):
            (folder / package / f"{name}.py").write_text(source, "utf-8")
    start = f"start(__file__, {package!r}, {package!r}, {module!r})"
    (site / "sitecustomize.py").write_text(f"{sources['children_site']}\n{start}\n", "utf-8")
    return site


def write(record: Path) -> Path:
    """Gives the guardian's program."""
    folder = (record / SITE).parent
    write_site(folder, _PACKAGE, "files_children", only=("files_", "records", "search_path"))
    (folder / "guardian.py").write_text(_GUARDIAN)
    return folder / "guardian.py"
