"""CUDA Triage's entry points for Jupyter and IPython. It has no Python API.

Each imports its part on use, so that a kernel, a script or the command loads no server.
"""

from __future__ import annotations

# Importing `typing` for this name would add to every start of the command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "jupyterlab-cuda-triage"}]


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    from .server.app import CudaTriage

    return [{"module": __name__, "app": CudaTriage}]


def load_ipython_extension(shell: Any) -> None:
    from .ipython import extension

    extension.load(shell)


def unload_ipython_extension(shell: Any) -> None:
    from .ipython import extension

    extension.unload(shell)
