"""A program that replays random changes for each seed, and cuts each off at a random point.

Usage: random_changes.py FOLDER FIRST_SEED LAST_SEED. It prints one line of JSON for each seed.
"""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import uuid
from pathlib import Path

from kept_files import LONG_AGO, journal_of, listed, snapshot

from jupyterlab_cuda_triage.agent import files, files_guardian, records

NAMES = ["a", "b", "c.txt", "d e"]
# About how many lines of the agent's code run in each phase.
LINES = {"keeping": 6000, "replaying": 5000, "putting back": 9000, "nowhere": 1}


def any_path(rng):
    return Path(*(rng.choice(NAMES) for _ in range(rng.choice([1, 1, 2, 2, 3]))))


def existing(rng):
    paths = sorted(
        Path(top, name) for top, *names in os.walk(".") for each in names for name in each
    )
    return rng.choice(paths) if paths and rng.random() < 0.85 else any_path(rng)


def content(rng):
    # Equal sizes are the hard case.
    return rng.randbytes(rng.choice([0, 8, 8, 8, 5000]))


def populate(rng, top):
    for _ in range(25):
        path = top / any_path(rng)
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            kind = rng.random()
            if kind < 0.1:
                path.mkdir(mode=rng.choice([0o700, 0o755]))
            elif kind < 0.2:
                path.symlink_to(any_path(rng))
            elif kind < 0.25:
                os.link(top / any_path(rng), path, follow_symlinks=False)
            else:
                path.write_bytes(content(rng))
                path.chmod(rng.choice([0o644, 0o600, 0o755]))
                if rng.random() < 0.5:
                    os.utime(path, (LONG_AGO, LONG_AGO))


def write(path, mode, data):
    with open(path, mode) as file:
        file.write(data)


def through_descriptor(path, act):
    folder = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
    try:
        act(path.name, folder)
    finally:
        os.close(folder)


def change(rng, left_open, shared):
    one, other, new, data = existing(rng), existing(rng), any_path(rng), content(rng)

    def empty(name, folder):
        os.close(os.open(name, os.O_WRONLY | os.O_TRUNC, dir_fd=folder))

    def run(*words):
        subprocess.run(words, stderr=subprocess.DEVNULL)

    def keep_open():
        # A file with other hard links goes back in place, where an open handle still reaches it.
        if one.stat().st_ino not in shared:
            left_open.append(open(one, "ab"))  # noqa: SIM115
            left_open[-1].write(data)

    changes = [
        lambda: write(one, "wb", data),
        lambda: write(one, "ab", data),
        lambda: write(one, "r+b", data),
        lambda: write(new, "wb", data),
        keep_open,
        lambda: os.truncate(one, 3),
        lambda: os.remove(one),
        lambda: os.rmdir(one),
        lambda: shutil.rmtree(one),
        lambda: os.replace(one, other),
        lambda: os.rename(one, new),
        lambda: os.rename(one, f"moved {rng.randrange(3)}"),
        lambda: shutil.move(str(one), str(other)),
        lambda: shutil.copy2(one, other),
        lambda: os.makedirs(new),
        lambda: os.symlink(other.name, new),
        lambda: os.link(one, new, follow_symlinks=False),
        lambda: os.chmod(one, 0o750),
        lambda: one.touch(),
        lambda: through_descriptor(one, empty),
        lambda: through_descriptor(one, lambda name, folder: os.unlink(name, dir_fd=folder)),
        lambda: run("rm", "-rf", one),
        lambda: run("mv", one, other),
        lambda: run("cp", one, other),
        lambda: run("sh", "-c", f"echo {data[:4].hex()} > '{one}'"),
    ]
    with contextlib.suppress(OSError):
        rng.choice(changes)()


def cut_off_after(lines, how):
    def trace(frame, event, _):
        nonlocal lines
        if "cuda_triage" not in frame.f_code.co_filename:
            return None
        lines -= event == "line"
        if lines == 0 and os.getpid() == pid:
            lines = -1
            how()
        return trace

    pid = os.getpid()
    sys.settrace(trace)


def in_child(act):
    """Gives its exit status."""
    if not (pid := os.fork()):
        try:
            act()
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def replay(rng, replay_id, phase, manner):
    def cut():
        if manner == "interrupt":
            raise KeyboardInterrupt
        if manner == "kill all":
            with contextlib.suppress(OSError):
                for entry in journal_of(record):
                    if entry["event"] == "guardian":
                        os.kill(entry["pid"], signal.SIGKILL)
        die()

    def enter(name):
        sys.settrace(None)
        if name == phase:
            cut_off_after(rng.randrange(1, LINES[phase]), cut)

    record, left_open = records.folder(replay_id), []
    shared = {path.lstat().st_ino for path in Path().rglob("*") if path.lstat().st_nlink > 1}
    try:
        enter("keeping")
        keeper = files.begin(replay_id, [], LONG_AGO + 1000, None)
    except KeyboardInterrupt:
        return
    with contextlib.suppress(KeyboardInterrupt):
        enter("replaying")
        for _ in range(3):
            keeper.step_began()
            for _ in range(8):
                change(rng, left_open, shared)
            keeper.step_ended()
    # An interrupt can come just before the call's first line, or after its last.
    with contextlib.suppress(KeyboardInterrupt):
        enter("putting back")
        keeper.put_back()
    sys.settrace(None)
    keeper.put_back()
    for file in left_open:
        file.close()


def trial(folder, seed):
    rng, replay_id = random.Random(seed), str(uuid.uuid4())
    top = folder / str(seed)
    top.mkdir()
    os.chdir(top)
    populate(rng, top)
    before = snapshot(top)
    phase = rng.choice(["keeping", *["replaying", "putting back"] * 3, "nowhere"])
    manner = rng.choice(["interrupt", "kill", "kill all"])
    os.environ[files_guardian.NO_LEASES] = rng.choice(["", "", "1"])
    statuses = [in_child(lambda: replay(rng, replay_id, phase, manner))]

    def finish_and_die():
        cut_off_after(rng.randrange(1, LINES["putting back"]), die)
        files.report(replay_id)

    statuses.append(in_child(finish_and_die))
    report = files.report(replay_id)
    after = snapshot(top)
    return {
        "seed": seed,
        "cut": [phase, manner, statuses],
        "wrong": [path for path in before if after.get(path) != before[path]],
        "report": listed(report) if report else {},
    }


if __name__ == "__main__":
    for seed in range(int(sys.argv[2]), int(sys.argv[3]) + 1):
        print(json.dumps(trial(Path(sys.argv[1]), seed)), flush=True)
