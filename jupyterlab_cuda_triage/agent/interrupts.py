"""Notices an interrupt, even one that the running code catches or handles by itself."""

from __future__ import annotations

import contextlib
import signal
import socket


class InterruptWatch:
    """Python writes the number of each signal to this socket, whichever handler is installed."""

    def __init__(self) -> None:
        self._reader, self._writer = socket.socketpair()
        self._reader.setblocking(False)
        self._writer.setblocking(False)
        self._listen(self._writer.fileno(), in_place_of=-1)

    @staticmethod
    def _listen(descriptor: int, in_place_of: int) -> None:
        # An event loop that handles signals has its own socket there, and must keep it.
        with contextlib.suppress(ValueError):
            former = signal.set_wakeup_fd(descriptor, warn_on_full_buffer=False)
            if former != in_place_of:
                signal.set_wakeup_fd(former)

    def close(self) -> bool:
        """Whether there was an interrupt."""
        self._listen(-1, in_place_of=self._writer.fileno())
        received = b""
        with self._reader, self._writer, contextlib.suppress(BlockingIOError):
            while chunk := self._reader.recv(4096):
                received += chunk
        return signal.SIGINT in received
