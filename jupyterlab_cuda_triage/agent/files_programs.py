"""What common programs do to the paths among their arguments."""

from __future__ import annotations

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


def changed_by(name: str, arguments: list[str], expand: Expand) -> Changed | None:
    """None for a program that is not known."""

    def paths(words: list[str], follow: bool = True) -> list[str]:
        return [path for word in words for path in expand(word, follow)]

    plain = [word for word in arguments if not word.startswith("-")]
    if name in ("rm", "rmdir", "unlink", "del", "rd") and plain:
        return [], paths(plain, False)
    if name == "mkdir":
        return [], [path for path in paths(plain) if not os.path.lexists(path)]
    if name in ("chmod", "chown"):
        return [], paths(plain[1:])
    if name in ("tee", "truncate", "touch", "shred"):
        return paths(plain), []
    if name in ("cp", "mv", "ln", "rsync") and len(plain) > 1:
        folder = _values(arguments, "t", "target-directory") if name in ("cp", "mv") else []
        ends = paths(folder or plain[-1:], name == "cp")
        sources = paths([w for w in plain if w not in folder] if folder else plain[:-1], False)
        pairs = _landing(sources, ends[-1]) if ends else []
        if name == "cp":
            # `cp -r a/. b` and `cp -rT a b` copy into the folder itself.
            if plain[0].endswith("/.") or any(re.fullmatch(r"-\w*T\w*", w) for w in arguments):
                pairs = [(source, end) for source in sources for end in ends]
            return [path for pair in pairs for path in _copied(*pair)], []
        moved = sources if name == "mv" else []
        replaced = [end for end in ends if name == "rsync" or os.path.islink(end)]
        return [], [*moved, *replaced, *(end for _, end in pairs)]
    if name == "sed":
        in_place = any(re.match(r"-\w*i|--in-place", word) for word in arguments)
        return [], list(filter(os.path.isfile, paths(plain, False))) if in_place else []
    if name == "dd":
        return paths([word[3:] for word in arguments if word.startswith("of=")]), []
    if name in ("wget", "curl"):
        option = ("O", "output-document") if name == "wget" else ("o", "output")
        outputs = _values(arguments, *option)
        folder = _values(arguments, "P", "directory-prefix") or ["."]
        remote = [os.path.basename(word.split("?")[0]) for word in plain if "://" in word]
        named = [] if outputs else [os.path.join(folder[-1], each) for each in remote if each]
        # Otherwise wget picks a new name, and curl prints.
        flag = r"-[a-zA-Z]*[cN][a-zA-Z]*|--continue" if name == "wget" else r"-[a-zA-Z]*O[a-zA-Z]*"
        reused = any(re.fullmatch(flag, word) for word in arguments if word != "-nc")
        return paths([*outputs, *named] if reused else outputs), []
    if name == "unzip":
        return [], _unpacked(paths(plain[:1]), paths([".", *_values(arguments, "d", "dir")]))
    if name == "tar" and arguments:
        mode = arguments[0] if not arguments[0].startswith("--") else ""
        archives = paths(_values([f"-{mode.lstrip('-')}", *arguments[1:]], "f", "file") + plain[:2])
        archives = [path for path in archives if re.search(r"\.(tar|t[gbx]z2?)\b", path)]
        if "x" in mode or {"-x", "--extract"} & set(arguments):
            folders = paths([".", *_values(arguments, "C", "directory")])
            return [], _unpacked(archives[:1], folders)
        return archives[:1] if "c" in mode or "--create" in arguments else [], []
    if name == "zip" and plain:
        return [], paths([plain[0] if plain[0].endswith(".zip") else f"{plain[0]}.zip"])
    if name in _PACKERS:
        files = list(filter(os.path.isfile, paths(plain, False)))
        unpacked = [os.path.splitext(path)[0] for path in files]
        if any(re.fullmatch(r"-\w*[ctl]\w*|--stdout", word) for word in arguments):
            return [], []
        return files, [*unpacked, *(path + _PACKERS[name] for path in files if _PACKERS[name])]
    if name == "find":
        tops = arguments[: next((n for n, w in enumerate(arguments) if w.startswith("-")), 0)]
        return [], paths(tops or ["."]) if {"-delete", "rm", "mv"} & set(arguments) else []
    return None
