"""Writes these modules into a record, for the guardian and for child Pythons to import."""

from __future__ import annotations

import sys
from pathlib import Path

from .files_children import SITE

_PACKAGE = "_cuda_triage_files"
_GUARDIAN = f"""\
import pathlib, sys
from {_PACKAGE} import files_guardian
files_guardian.main(pathlib.Path(sys.argv[1]))
"""
# Any Python may run this, however old.
_SITECUSTOMIZE = f"""\
import os, sys

def _start():
    here = os.path.dirname(os.path.abspath(__file__))
    code = os.path.dirname(here)
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    if sys.version_info >= (3, 8):
        # The user's folders come last, so that none of their modules hides one that we import.
        path, theirs = sys.path[:], os.environ.get("PYTHONPATH", "").split(os.pathsep)
        theirs = [os.path.abspath(folder) for folder in theirs]
        sys.path[:] = [code] + sorted(path, key=lambda folder: folder in theirs)
        try:
            from {_PACKAGE} import files_children
            files_children.join(os.path.dirname(code))
        except Exception:
            pass  # The replay is over, and its record is gone.
        finally:
            sys.path[:] = path
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize
    except ImportError as error:
        sys.modules["sitecustomize"] = ours
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise

_start()
"""


def _sources() -> dict[str, str]:
    package = sys.modules[__name__.rpartition(".")[0]]
    sent: dict[str, str] | None = getattr(package, "SOURCES", None)
    if sent:
        return sent
    return {path.stem: path.read_text("utf-8") for path in Path(__file__).parent.glob("*.py")}


def write(record: Path) -> Path:
    """Gives the guardian's program."""
    site = record / SITE
    package = site.parent / _PACKAGE
    site.mkdir(parents=True)
    package.mkdir()
    (package / "__init__.py").touch()
    for name, source in _sources().items():
        if name.startswith(("files_", "records")):
            (package / f"{name}.py").write_text(source, "utf-8")
    (site / "sitecustomize.py").write_text(_SITECUSTOMIZE)
    (site.parent / "guardian.py").write_text(_GUARDIAN)
    return site.parent / "guardian.py"
