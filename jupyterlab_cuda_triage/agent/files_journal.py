"""The write-ahead journal that all of a replay's processes share, and what it adds up to."""

from __future__ import annotations

import json
import os
import time
from pathlib import Path
from typing import Any, NamedTuple

from .files_state import ABSENT, State

NAME = "journal.jsonl"
_BINARY = getattr(os, "O_BINARY", 0)


class Change(NamedTuple):
    """A version that turned up at a path with no claim to explain it."""

    state: State
    # The writer was seen, and was not the replay.
    foreign: bool
    # What it replaced, and whether the replay had claimed the path by then.
    before: State
    after_claim: bool
    # It happened between these two times.
    since: float
    until: float


class Claim(NamedTuple):
    """The replay is about to change a path, or still has it open."""

    number: int
    state: State
    at: float
    # The path was still claimed, so more than one handle may be writing to it.
    again: bool


class History:
    """What is known of one path."""

    def __init__(self, state: State, at: float) -> None:
        self.first = state
        # It follows someone else's edits until the replay first changes the path.
        self.earlier = state
        self.known = state
        self.known_at = at
        self.changes: list[Change] = []
        self.claim: Claim | None = None
        self.claimed = False
        self.foreign = False

    def see(self, state: State, at: float) -> None:
        if not self.claim and not state.looks_like(self.known):
            last = self.changes[-1] if self.changes else None
            if self.foreign and last and last.foreign and last.state == self.known:
                # Someone else has replaced their own version.
                self.changes.pop()
            if self.foreign and not self.claimed and not self.changes:
                self.earlier = state
            else:
                change = Change(state, self.foreign, self.known, self.claimed, self.known_at, at)
                self.changes.append(change)
            self.known = state
        self.known_at, self.foreign = at, False


class Command:
    """A program that the replay started."""

    def __init__(self, entry: dict[str, Any]) -> None:
        self.began: float = entry["at"]
        self.ended = float("inf")
        # `python` for one that should report its own writes, and else `program`.
        self.kind: str = entry["kind"]
        self.targets = set(entry["targets"])
        self.process: list[int] | None = None


class Journal:
    """No descriptor stays open, because a child that is about to `exec` closes them all."""

    def __init__(self, record: Path) -> None:
        self._path = str(record / NAME)
        self._offset = 0
        self.paths: dict[str, History] = {}
        self.unsettled: set[str] = set()
        # By device and inode, the claimed names of files that have other hard links.
        self.shared: dict[tuple[int, int], set[str]] = {}
        self.commands: dict[str, Command] = {}
        self.running: dict[str, Command] = {}
        self.processes: list[list[int]] = []
        self.pythons: list[float] = []
        self.steps: list[list[float]] = []
        self.stores: set[str] = set()
        self.asked: set[str] = set()
        self.answered: set[str] = set()
        self.last_at = 0.0
        self.over = False

    def add(self, event: str, **fields: Any) -> None:
        self.add_all([{"event": event, **fields}])

    def add_all(self, entries: list[dict[str, Any]]) -> None:
        at = time.time()
        # The first newline ends a line that a killed writer left unfinished.
        lines = "".join(f"\n{json.dumps({'at': at, **entry})}" for entry in entries) + "\n"
        descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | _BINARY)
        try:
            if os.write(descriptor, lines.encode()) < len(lines):
                raise OSError("the disk that holds the replay's record is full")
        finally:
            os.close(descriptor)

    def catch_up(self) -> list[dict[str, Any]]:
        """Take in what any process has added, and give those entries."""
        try:
            if os.stat(self._path).st_size == self._offset:
                return []
            with open(self._path, "rb") as file:
                file.seek(self._offset)
                lines = file.read().split(b"\n")[:-1]
        except FileNotFoundError:
            self.over = True
            return []
        entries = []
        for line in lines:
            try:
                entry = json.loads(line) if line else None
            except ValueError:
                entry = None
            if entry:
                (self._about_path if "path" in entry else self._about_replay)(entry)
                self.last_at = max(self.last_at, entry["at"])
                entries.append(entry)
            self._offset += len(line) + 1
        return entries

    @property
    def in_step(self) -> bool:
        return bool(self.steps) and self.steps[-1][1] == float("inf")

    def _about_path(self, entry: dict[str, Any]) -> None:
        event, path, at, state = entry["event"], entry["path"], entry["at"], State(*entry["state"])
        if path not in self.paths:
            # All that was there before a writer ran had been claimed.
            self.paths[path] = History(ABSENT if event == "wrote" else state, at)
        history = self.paths[path]
        if event == "left":
            if history.claim and history.claim.number == entry["claim"]:
                history.claim, history.known, history.known_at = None, state, at
        elif event == "foreign":
            history.see(state, at)
            history.claim, history.known, history.foreign = None, state, True
        elif event == "saw":
            history.known_at = entry.get("since", history.known_at)
            history.see(state, at)
        else:
            if event == "claim":
                history.see(state, at)
            history.claim = Claim(self._offset, state, at, again=bool(history.claim))
            history.claimed = True
            if state.kind == "file" and state.links > 1:
                self.shared.setdefault((state.device, state.inode), set()).add(path)
        (self.unsettled.add if history.claim else self.unsettled.discard)(path)

    def _about_replay(self, entry: dict[str, Any]) -> None:
        event, at = entry["event"], entry["at"]
        if event == "step" and not self.in_step:
            self.steps.append([at, float("inf")])
        elif event in ("pause", "end"):
            if self.in_step:
                self.steps[-1][1] = at
            for name in [name for name, command in self.running.items() if not command.process]:
                self.running.pop(name).ended = at
            self.over |= event == "end"
        elif event == "command":
            self.commands[entry["id"]] = Command(entry)
            # There is no telling when a program that a shell put in the background ends.
            if not entry["background"]:
                self.running[entry["id"]] = self.commands[entry["id"]]
        elif event == "process":
            self.processes.append(entry["process"])
            if entry.get("id") in self.commands:
                self.commands[entry["id"]].process = entry["process"]
        elif event == "exit" and entry["id"] in self.running:
            self.running.pop(entry["id"]).ended = at
        elif event == "python":
            self.pythons.append(at)
        elif event == "store":
            self.stores.add(entry["folder"])
        elif event in ("ask", "answer"):
            (self.asked if event == "ask" else self.answered).add(entry["id"])
