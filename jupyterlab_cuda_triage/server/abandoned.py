"""Puts back the files of a replay that ended with its machine or its container."""

from __future__ import annotations

import logging

from ..agent import files, records


def finish_abandoned(log: logging.Logger) -> None:
    """A replay whose kernel is alive, or whose files are back already, is left as it is."""
    if not records.location().is_dir():
        return
    for record in records.every():
        try:
            files.report(record.name)
        except OSError as error:
            log.warning("The files of the replay in %s could not be put back: %s", record, error)
