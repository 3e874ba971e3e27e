"""Reads a command line for the paths that it will change, or may."""

from __future__ import annotations

import contextlib
import glob
import itertools
import os
import re
import shlex
from typing import Iterator, Mapping

from .files_programs import PYTHON, READERS, changed_by
from .files_state import resolved

SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "cmd"}
_PREFIXES = {"sudo", "env", "time", "nohup", "exec", "command", "nice", "export", "xargs"}
_KEYWORDS = {"if", "then", "else", "elif", "while", "until", "do", "done", "fi", "!", "{", "}"}
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_LONGEST_SCRIPT = 100_000


def program_name(word: str) -> str:
    return re.sub(r"\.exe$", "", os.path.basename(word).lower())


def _words(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""
    try:
        return list(itertools.takewhile(lambda word: not word.startswith("#"), lexer))
    except ValueError:
        return line.split()


class Reading:
    def __init__(self, folder: str, variables: Mapping[str, str]) -> None:
        # Files that will be written in place, trees that will be changed, and other paths.
        self.written: list[str] = []
        self.targets: list[str] = []
        self.mentioned: list[str] = []
        self._kinds: set[str] = set()
        self.background = False
        self._folder = folder
        self._variables = dict(variables)
        self._depth = 0

    @property
    def kind(self) -> str | None:
        """The least predictable of its programs. None if all of them only read."""
        return next((kind for kind in ("program", "python", "known") if kind in self._kinds), None)

    def script(self, text: str) -> None:
        self._depth += 1
        for line in text.replace("\\\n", " ").splitlines() if self._depth < 5 else ():
            command: list[str] = []
            words = iter(_words(line))
            for word in words:
                if re.fullmatch(r"&?>[>|]?", word):
                    self.written += self._paths(next(words, ""))
                    self._kinds.add("known")
                    # The 2 of `2>` is no argument.
                    command = command[:-1] if command[-1:] in (["1"], ["2"]) else command
                elif re.fullmatch(r"<+|>&", word):
                    next(words, "")
                elif re.fullmatch(r"[;&|()]+", word):
                    self.background |= word == "&"
                    self.command(command)
                    command = []
                else:
                    command.append(word)
            self.command(command)
        self._depth -= 1

    def _expand(self, word: str) -> str:
        """An unknown variable could be anything, except the whole of a path."""
        text = _VARIABLE.sub(lambda match: self._variables.get(match[1], "\0"), word)
        return "" if re.match(r"[\0/]*\0", text) else text.replace("\0", "*")

    def _paths(self, word: str, follow: bool = True) -> list[str]:
        text = os.path.expanduser(self._expand(word))
        if (
            not text
            or "\n" in text
            or len(text) > 1000
            or "://" in text
            or text.startswith("/dev/std")
        ):
            return []
        if choice := _BRACES.search(text):
            each = (text.replace(choice[0], part, 1) for part in choice[1].split(","))
            return [path for option in each for path in self._paths(option, follow)]
        path = os.path.join(self._folder, text)
        literal = os.path.lexists(path) or not re.search(r"[*?[]", text)
        found = [path] if literal else glob.glob(os.path.join(glob.escape(self._folder), text))
        return [resolved(each, follow or text.endswith("/")) for each in found]

    def _without_prefixes(self, words: list[str]) -> Iterator[str]:
        for index, word in enumerate(words):
            if assignment := re.fullmatch(r"(\w+)=(.*)", word):
                self._variables[assignment[1]] = self._expand(assignment[2]) or "\0"
            elif word not in _KEYWORDS and word not in _PREFIXES and not word.startswith("-"):
                yield from words[index:]
                return

    def command(self, words: list[str]) -> None:
        words = list(self._without_prefixes(words))
        if not words:
            return
        name, arguments = program_name(words[0]), words[1:]
        if name in ("cd", "pushd"):
            self._folder = (self._paths(arguments[-1] if arguments else "~") or [self._folder])[0]
        elif name in SHELLS or name in ("source", ".") or name.endswith(".sh"):
            self._shell(words if name.endswith(".sh") else arguments)
        elif name not in READERS:
            self._program(name, arguments)

    def _shell(self, arguments: list[str]) -> None:
        for option, text in zip(arguments, arguments[1:]):
            if re.fullmatch(r"-\w*c|/c", option):
                self.script(text)
                return
        self._kinds.add("program")
        plain = [word for word in arguments if not word.startswith("-")]
        self._variables.update({str(n): self._expand(word) for n, word in enumerate(plain)})
        self._mention(plain[1:])
        for path in filter(os.path.isfile, self._paths(plain[0])) if plain else ():
            with contextlib.suppress(OSError), open(path, errors="replace") as file:
                folder = self._folder
                self.script(file.read(_LONGEST_SCRIPT).replace("\0", ""))
                self._folder = folder

    def _mention(self, arguments: list[str]) -> None:
        for word in arguments:
            value = word.rpartition("=")[2]
            # A path that does not exist yet is noted too, so that what appears there counts as new.
            paths = self._paths(value)
            self.mentioned += paths if os.sep in value else filter(os.path.lexists, paths)

    def _program(self, name: str, arguments: list[str]) -> None:
        changed = changed_by(name, arguments, self._paths)
        if changed is None:
            self._kinds.add("python" if PYTHON.fullmatch(name) else "program")
            self._mention(arguments)
        else:
            self._kinds.add("known")
            self.written += changed[0]
            self.targets += changed[1]
            if name in ("find", "tar", "unzip", "wget", "curl", "rsync"):
                # These can also change files that no argument names.
                self._kinds.add("program")
