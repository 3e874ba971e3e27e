"""Sends cells to this very kernel, as a page would, so that they run as any other cell does."""

from __future__ import annotations

import sys
from typing import Any

from . import hooks

# Starts the id of each such request.
PREFIX = "cuda-triage-step-"


class OwnClient:
    def __init__(self) -> None:
        # ipykernel has imported both.
        app = sys.modules["ipykernel.kernelapp"].IPKernelApp.instance()
        self._client: Any = sys.modules["jupyter_client"].BlockingKernelClient()
        self._client.load_connection_info(app.get_connection_info())

    def send(self, index: int, code: str) -> None:
        # Nobody is there to answer input().
        content = {"code": code, "silent": False, "allow_stdin": False, "stop_on_error": False}
        request = self._client.session.msg("execute_request", content)
        request["header"]["msg_id"] = f"{PREFIX}{index}-{request['header']['msg_id']}"
        self._client.shell_channel.send(request)

    def close(self) -> None:
        self._client.shell_channel.close()


def _running_header() -> dict[str, str]:
    header: dict[str, str] = getattr(hooks.ipython(), "parent_header", {}).get("header", {})
    return header


def running_index() -> int | None:
    """The index of the running request, if an `OwnClient` sent it."""
    request = _running_header().get("msg_id", "")
    return int(request[len(PREFIX) :].partition("-")[0]) if request.startswith(PREFIX) else None


def running_sender() -> str:
    """The client that sent the running request."""
    return _running_header().get("session", "")
