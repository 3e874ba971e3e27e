"""What common programs do to the paths among their arguments."""

from __future__ import annotations

import fnmatch
import itertools
import os
import re
from typing import Callable, List, Tuple

from .files_state import resolved

PYTHON = re.compile(r"i?python[\d.]*|torchrun|accelerate|deepspeed|pip[\d.]*|tensorboard|jupyter")
READERS = {
    *("ls", "cat", "head", "tail", "wc", "du", "df", "echo", "printf", "pwd", "grep", "tree"),
    *("sleep", "test", "[", "[[", "true", "false", "which", "file", "stat", "date", "free"),
    *("nvidia-smi", "uname", "whoami", "set", "for", "exit", "wait", "ps", "md5sum", "sha256sum"),
}
_PACKERS = {"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "gunzip": "", "bunzip2": "", "unxz": ""}
_LONGEST_LISTED_TAR = 200 * 2**20

# Gives the paths that a word stands for. The second argument is for a final symbolic link.
Expand = Callable[[str, bool], List[str]]
# The files that will be written in place, and the trees that will be changed in other ways.
Changed = Tuple[List[str], List[str]]


def _values(arguments: list[str], letter: str, long: str) -> list[str]:
    """The values of an option, written as `-qO x`, `-Ox`, `--long x` or `--long=x`."""
    values = []
    for word, following in zip(arguments, [*arguments[1:], ""]):
        if match := re.fullmatch(rf"-[a-zA-Z]*?{letter}(.*)|--{long}(?:=(.*))?", word):
            values.append(match[1] or match[2] or following)
    return [value for value in values if value != "-"]


def _members(archive: str) -> list[str]:
    import tarfile
    import zipfile

    try:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                return [name for name in zipped.namelist() if not name.endswith("/")]
        with tarfile.open(archive) as tar:
            if os.path.getsize(archive) <= _LONGEST_LISTED_TAR:
                return [member.name for member in tar if not member.isdir()]
            # Listing it would take as long as unpacking it. Most hold one folder.
            first = next(member for member in tar if os.path.normpath(member.name) != ".")
            return [os.path.normpath(first.name).split(os.sep)[0]]
    except Exception:
        return []


def _unpacked(archives: list[str], folders: list[str]) -> list[str]:
    names = [name for archive in filter(os.path.isfile, archives) for name in _members(archive)]
    return [resolved(os.path.join(folders[-1], name.lstrip("/")), False) for name in names]


def _landing(sources: list[str], destination: str) -> list[tuple[str, str]]:
    if not os.path.isdir(destination):
        return [(source, destination) for source in sources]
    real = os.path.realpath(destination)
    return [(source, os.path.join(real, os.path.basename(source))) for source in sources]


def _copied(source: str, destination: str) -> list[str]:
    if not os.path.isdir(source):
        return [resolved(destination)]
    inside = (os.path.join(folder, name) for folder, _, names in os.walk(source) for name in names)
    return [resolved(os.path.join(destination, os.path.relpath(path, source))) for path in inside]


class _Arguments:
    def __init__(self, name: str, words: list[str], expand: Expand) -> None:
        self.name = name
        self.words = words
        self.plain = [word for word in words if not word.startswith("-")]
        self._expand = expand

    def paths(self, words: list[str], follow: bool = True) -> list[str]:
        return [path for word in words for path in self._expand(word, follow)]

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in self.words)

    @property
    def files(self) -> list[str]:
        return list(filter(os.path.isfile, self.paths(self.plain, False)))


def _transfer(given: _Arguments) -> Changed:
    name, plain = given.name, given.plain
    folder = _values(given.words, "t", "target-directory") if name in ("cp", "mv") else []
    ends = given.paths(folder or plain[-1:], name in ("cp", "rsync")) if len(plain) > 1 else []
    sources = given.paths([w for w in plain if w not in folder] if folder else plain[:-1], False)
    pairs = _landing(sources, ends[-1]) if ends else []
    if name in ("mv", "ln"):
        moved = sources if name == "mv" else []
        return [], [*moved, *filter(os.path.islink, ends), *(end for _, end in pairs)]
    # `cp -r a/. b`, `cp -rT a b` and `rsync a/ b` copy into the folder itself.
    if ends and (plain[0].endswith("/." if name == "cp" else "/") or given.has(r"-\w*T\w*")):
        pairs = [(source, ends[-1]) for source in sources]
    copied = [path for pair in pairs for path in _copied(*pair)]
    if name == "cp":
        return copied, []
    return [], [end for _, end in pairs] if given.has("--delete.*") else copied


def _download(given: _Arguments) -> Changed:
    wget = given.name == "wget"
    outputs = _values(given.words, *(("O", "output-document") if wget else ("o", "output")))
    # Without one of these options, wget picks a new name and curl prints.
    reuses = given.has(r"(?!-nc)-[a-zA-Z]*[cN][a-zA-Z]*|--continue" if wget else r"-\w*O\w*")
    if reuses and not outputs:
        folder = (_values(given.words, "P", "directory-prefix") or ["."])[-1]
        names = [os.path.basename(word.split("?")[0]) for word in given.plain if "://" in word]
        outputs = [os.path.join(folder, name) for name in names if name]
    return given.paths(outputs), []


def _tar(given: _Arguments) -> Changed:
    mode = "" if not given.words or given.words[0].startswith("--") else given.words[0].lstrip("-")
    named = given.paths(_values([f"-{mode}", *given.words[1:]], "f", "file") + given.plain[:2])
    archive = [path for path in named if re.search(r"\.(tar|t[gbx]z2?)\b", path)][:1]
    if "x" in mode or given.has(r"-x\w*|--extract"):
        return [], _unpacked(archive, given.paths([".", *_values(given.words, "C", "directory")]))
    return archive if "c" in mode or given.has("--create") else [], []


def _unzip(given: _Arguments) -> Changed:
    folders = given.paths([".", *_values(given.words, "d", "dir")])
    return [], _unpacked(given.paths(given.plain[:1]), folders)


def _pack(given: _Arguments) -> Changed:
    files = [] if given.has(r"-\w*[ctl]\w*|--stdout") else given.files
    packed = [path + _PACKERS[given.name] for path in files if _PACKERS[given.name]]
    return files, [*(os.path.splitext(path)[0] for path in files), *packed]


def _find(given: _Arguments) -> Changed:
    if not given.has("-delete|rm|mv"):
        return [], []
    words = given.words
    tops = given.paths(list(itertools.takewhile(lambda word: word[:1] != "-", words)) or ["."])
    patterns = [pattern for word, pattern in zip(words, words[1:]) if word in ("-name", "-iname")]
    if not patterns or given.has("-o|-or|-not|!"):
        return [], tops
    matches = re.compile(fnmatch.translate(patterns[0]), re.IGNORECASE).match
    walked = (each for top in tops for each in os.walk(top))
    named = ((at, name) for at, folders, files in walked for name in (*folders, *files))
    return [], [os.path.join(at, name) for at, name in named if matches(name)]


def _change_mode(given: _Arguments) -> Changed:
    paths = filter(os.path.exists, given.paths(given.plain))
    return [], [path for path in paths if given.has(r"-\w*R\w*") or not os.path.isdir(path)]


_PROGRAMS: dict[str, Callable[[_Arguments], Changed]] = {
    **dict.fromkeys(("cp", "mv", "ln", "rsync"), _transfer),
    **dict.fromkeys(("wget", "curl"), _download),
    **dict.fromkeys(_PACKERS, _pack),
    **dict.fromkeys(
        ("rm", "rmdir", "unlink", "del", "rd"), lambda a: ([], a.paths(a.plain, False))
    ),
    **dict.fromkeys(("tee", "truncate", "touch", "shred"), lambda a: (a.paths(a.plain), [])),
    "mkdir": lambda a: ([], [path for path in a.paths(a.plain) if not os.path.lexists(path)]),
    "sed": lambda a: ([], a.files if a.has(r"-\w*i.*|--in-place.*") else []),
    "dd": lambda a: (a.paths([word[3:] for word in a.words if word.startswith("of=")]), []),
    "zip": lambda a: ([], a.paths([re.sub(r"(\.zip)?$", ".zip", w, count=1) for w in a.plain[:1]])),
    "chmod": _change_mode,
    "find": _find,
    "tar": _tar,
    "unzip": _unzip,
}


def changed_by(name: str, words: list[str], expand: Expand) -> Changed | None:
    """None for a program that is not known."""
    return _PROGRAMS[name](_Arguments(name, words, expand)) if name in _PROGRAMS else None
