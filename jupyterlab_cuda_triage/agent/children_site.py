"""The body of our `sitecustomize` modules. Any Python may run it, so it has no annotations."""

# ruff: noqa: ANN001, ANN201, ANN202
# mypy: ignore-errors

import os
import sys


def _join(package, folder, module, here):
    """Imports the package by its folder, since the folder above may be another Python's library."""
    if package not in sys.modules:
        sys.modules[package] = type(sys)(package)
        sys.modules[package].__path__ = [folder]
    __import__(package + "." + module, fromlist=["join"]).join(here)


def start(site_file, package, folder, module):
    """Calls `join` in that module, and then runs the `sitecustomize` that ours has hidden.

    `folder` holds the package, and is beside the folder of `site_file`.
    """
    here = os.path.dirname(os.path.abspath(site_file))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    if sys.version_info >= (3, 8):  # noqa: UP036
        # The user's folders come last, so that none of their modules hides one that we import.
        path, theirs = sys.path[:], os.environ.get("PYTHONPATH", "").split(os.pathsep)
        theirs = [os.path.abspath(entry) for entry in theirs]
        sys.path.sort(key=lambda entry: entry in theirs)
        try:
            _join(package, os.path.join(os.path.dirname(here), folder), module, here)
        except Exception:
            pass  # The replay is over, and its record is gone.
        finally:
            sys.path[:] = path
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        sys.modules["sitecustomize"] = ours
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
