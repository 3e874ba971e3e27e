"""What keeping the files adds to a replay: one that saves checkpoints, and one beside much data."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from jupyterlab_cuda_triage.agent import files, records

CHECKPOINTS, CHECKPOINT_BYTES, SECONDS = 10, 100_000_000, 60
STEP_SECONDS = 0.1
DATA_FILES = 200_000
ROUNDS = int(os.environ.get("ROUNDS", "3"))


def train(epochs: int, steps: int) -> None:
    """A step is a fixed amount of this thread's processor time.

    A fixed amount of arithmetic would drift with the machine's speed by more than the target.
    Whatever makes this thread wait, or takes the processor from it, still shows.
    """
    import torch

    torch.set_num_threads(1)
    batch, weights = torch.rand(256, 256), torch.rand(CHECKPOINT_BYTES // 4)
    for epoch in range(epochs):
        for step in range(steps):
            until = time.thread_time() + STEP_SECONDS
            while time.thread_time() < until:
                loss = (batch @ batch).mean()
            with open("train.log", "a") as log:
                print(epoch, step, loss.item(), file=log)
        torch.save(weights, f"checkpoint-{epoch}.pt")


def replay(keep: bool, since: float, epochs: int, steps: int) -> None:
    """Runs in a process of its own, as a replay does, and prints its time."""
    if epochs:
        train(0, 0)
    began = time.perf_counter()
    if keep:
        keeper = files.begin(str(uuid.uuid4()), ["train('data')"], since, None)
        keeper.step_began()
    if epochs:
        train(epochs, steps)
    else:
        Path("train.log").write_text("replayed")
    if keep:
        keeper.step_ended()
        assert keeper.put_back()["putBack"]["total"] == epochs + 1
    print(time.perf_counter() - began)


def timed(keep: bool, since: float, epochs: int = 0, steps: int = 0) -> float:
    if hasattr(os, "sync"):
        os.sync()
    code = f"from files import replay; replay({keep}, {since}, {epochs}, {steps})"
    env = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    return float(subprocess.check_output([sys.executable, "-c", code], env=env))


def one_copy() -> float:
    began = time.perf_counter()
    shutil.copytree(".", "../copy")
    seconds = time.perf_counter() - began
    shutil.rmtree("../copy")
    return seconds


def checkpoints_ratio() -> float:
    since = time.time()
    steps = round(SECONDS / CHECKPOINTS / STEP_SECONDS)
    train(CHECKPOINTS, 1)
    ratios = []
    for index in range(ROUNDS):
        order = (True, False) if index % 2 else (False, True)
        seconds = {keep: timed(keep, since, CHECKPOINTS, steps) for keep in order}
        copy = one_copy()
        print(f"Plain {seconds[False]:.1f} s, kept {seconds[True]:.1f} s, one copy {copy:.1f} s")
        ratios.append((seconds[True] - copy) / seconds[False])
    return statistics.median(ratios)


def seconds_beside_data(folders: int) -> float:
    for number in range(DATA_FILES):
        path = Path("data", str(number % folders), f"{number}.jpg")
        if number < folders:
            path.parent.mkdir(parents=True)
        path.write_bytes(b"image")
        os.utime(path, (1e9, 1e9))
    since = time.time()
    Path("train.log").write_text("first run")
    return statistics.median(timed(True, since) for _ in range(ROUNDS))


def main() -> int:
    beside = f"Seconds beside {DATA_FILES:,} untouched files"
    measures: dict[str, list[tuple[str, int, float]]] = {
        "checkpoints": [("Replay time with 1 GB of checkpoints, less one copy", 0, 1.05)],
        "data": [(f"{beside} in one folder", 1, 2), (f"{beside} in 1,000 folders", 1000, 2)],
    }
    missed = False
    for name, folders, target in (row for key in sys.argv[1:] or measures for row in measures[key]):
        with tempfile.TemporaryDirectory() as top:
            os.environ[records.VARIABLE] = os.path.join(top, "records")
            os.mkdir(os.path.join(top, "work"))
            os.chdir(os.path.join(top, "work"))
            value = seconds_beside_data(folders) if folders else checkpoints_ratio()
            os.chdir(tempfile.gettempdir())
        missed |= value > target
        print(f"{name}: {value:.3g} (at most {target}){' MISSED' if value > target else ''}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
