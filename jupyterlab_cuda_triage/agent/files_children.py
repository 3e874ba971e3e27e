"""Keeps what a program's command line names, and brings the hooks into child Pythons."""

from __future__ import annotations

import contextlib
import itertools
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, Mapping, MutableMapping

from . import files_processes as processes
from .files_claims import Claims
from .files_hooks import Hooks
from .files_natives import Natives, Patches
from .files_shell import SHELLS, Reading, program_name
from .files_state import is_under, state_of
from .search_path import put_first, take_out

SITE = os.path.join("code", "site")
# How much of a folder is kept for a program that only mentions it.
_MOST_MENTIONED = 2000


def _script_of_magic() -> str:
    """`%%bash` sends its cell to the shell's input, so it is not on the command line."""
    for top in sys._current_frames().values():
        frame: Any = top
        while frame:
            if frame.f_code.co_name == "shebang" and isinstance(frame.f_locals.get("cell"), str):
                return str(frame.f_locals["cell"])
            frame = frame.f_back
    return ""


def _read(command: Any, folder: Any, env: Mapping[Any, Any]) -> Reading:
    variables = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
    reading = Reading(os.path.realpath(os.fsdecode(folder or ".")), variables)
    if isinstance(command, (str, bytes)):
        reading.script(os.fsdecode(command))
        return reading
    words = [os.fsdecode(word) for word in command]
    if words and program_name(words[0]) in SHELLS:
        reading.script(_script_of_magic())
    reading.command(words)
    return reading


class Interception:
    """All that one process of the replay does to see its own writes coming."""

    def __init__(self, claims: Claims, in_step: bool) -> None:
        self.hooks = Hooks(claims, in_step)
        self._claims = claims
        self._patches = Patches()
        self._natives = Natives(self.hooks, self._patches)
        self._site = str(claims.record / SITE)

    def start(self) -> None:
        self.hooks.events["os.exec"] = self._exec
        self.hooks.events["os.posix_spawn"] = lambda _, words, env: self._launch(words, env=env)
        self.hooks.start()
        self._natives.start()
        self._patches.wrap(subprocess.Popen, "_execute_child", self._popen)
        self._patches.wrap(os, "system", self._system)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: self._started(None, os.getpid()))

    def stop(self) -> None:
        self.hooks.stop()
        self._natives.stop()
        self._patches.undo()
        self.unmark()

    def mark(self, env: MutableMapping[Any, Any]) -> None:
        env[processes.MARKER] = str(self._claims.record)
        put_first(env, "PYTHONPATH", self._site)

    def unmark(self) -> None:
        os.environ.pop(processes.MARKER, None)
        take_out(os.environ, "PYTHONPATH", self._site)

    @property
    def _active(self) -> bool:
        return self.hooks.replaying and not self.hooks.idle

    def _keep_for(self, reading: Reading) -> list[str]:
        """Gives the paths at which any change will be the command's."""
        claims = self._claims
        written = [path for path in reading.written if not os.path.isdir(path)]
        claims.claim(written, in_place=True)
        for path in written:
            claims.store.unlink(state_of(path))
        claims.keep(path for top in dict.fromkeys(reading.targets) for path in claims.tree(top))
        # The working folder has been surveyed, and what is above it is too much.
        inner = {path for path in reading.mentioned if not is_under(claims.header["folder"], path)}
        for top in sorted(inner, key=os.path.isdir):
            claims.keep_if_cheap(itertools.islice(claims.tree(top), _MOST_MENTIONED))
        if written or reading.targets or inner:
            claims.wait_for_guardian()
        return [*written, *reading.targets]

    def _launch(self, command: Any, folder: Any = None, env: Any = None) -> str | None:
        """`command` is a shell's script or a list of words. Gives its id in the journal."""
        if not self._active:
            return None
        with self.hooks.unheard():
            journal = self._claims.journal
            journal.catch_up()
            if journal.over:
                return None
            if env is None:
                self.mark(os.environ)
            reading = _read(command, folder, env or os.environ)
            if not reading.kind:
                return None
            name, targets = os.urandom(8).hex(), self._keep_for(reading)
            facts = {"kind": reading.kind, "targets": targets, "background": reading.background}
            journal.add("command", id=name, **facts)
            return name

    def _started(self, name: str | None, pid: int) -> None:
        if self._active:
            with self.hooks.unheard(), contextlib.suppress(OSError):
                self._claims.journal.add("process", id=name, process=processes.identity(pid))

    def _exec(self, program: Any, words: Any, env: Any) -> None:
        # `execvp` tries each folder of the search path.
        if os.path.exists(program):
            self._started(self._launch(words, env=env), os.getpid())

    def _system(self, original: Any, /, command: Any) -> Any:
        name = self._launch(os.fspath(command))
        try:
            return original(command)
        finally:
            self._exited(name)

    def _exited(self, name: str | None) -> None:
        if name:
            with self.hooks.unheard(), contextlib.suppress(OSError):
                self._claims.journal.add("exit", id=name)

    def _popen(self, original: Any, /, process: Any, command: Any, *rest: Any) -> None:
        if not self._active:
            original(process, command, *rest)
            return
        # These have had their places in `_execute_child` since before Python 3.8.
        options = list(rest)
        folder, env, shell = options[4], options[5], options[8]
        if env is not None and all(isinstance(key, str) for key in env):
            options[5] = dict(env)
            self.mark(options[5])
        single = isinstance(command, (str, bytes, os.PathLike))
        command = command if single else list(command)
        words = [command] if single else command
        script = words and (shell or (single and os.name == "nt"))
        name = self._launch(os.fspath(words[0]) if script else words, folder, env)
        try:
            with self.hooks.unheard():
                original(process, command, *options)
        except BaseException:
            self._exited(name)
            raise
        self._started(name, process.pid)


def join(site: str) -> None:
    """Called in a child Python as it starts, with the record's folder `SITE`."""
    claims = Claims(Path(site).parents[1])
    claims.journal.add("python")
    claims.journal.add("process", process=processes.identity(os.getpid()))
    Interception(claims, in_step=True).start()
