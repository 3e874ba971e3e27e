"""Keeping arrays and frames over a restart, beside a bare pickle of them to the same disk.

The sizes are in GB, 0.1 and 1 unless two others are given. The memory figures need Linux.
"""

from __future__ import annotations

import json
import os
import pickle
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from jupyterlab_cuda_triage.agent import entry, records

ROUNDS = int(os.environ.get("ROUNDS", "5"))
ORDER = {"kernel": "benchmark", "gpu": True, "settled": [], "skipped": [], "fit": False}
SOURCES = {file.stem: file.read_text() for file in Path(entry.__file__).parent.glob("*.py")}


def make(size: int) -> dict[str, Any]:
    """Half is arrays, and half two frames with text. The views are small: pickle copies them."""
    numpy, pandas = sys.modules["numpy"], sys.modules["pandas"]
    rows = size // 4 // 56
    words = pandas.Series([f"review number {number:09}" for number in range(1000)])
    values = {f"array{n}": numpy.full((size // 8 // 400, 100), n + 1, "f4") for n in range(4)}
    for name in ("train", "test"):
        codes = numpy.arange(rows) % 1000
        columns = {"id": codes, "x": codes / 2, "y": codes / 3, "text": words.array.take(codes)}
        kinds = pandas.Categorical.from_codes(codes % 3, list("abc"))
        values[name] = pandas.DataFrame({**columns, "kind": kinds})
    views = {"head": values["array0"][:1000], "column": values["array1"][:, 0]}
    return {**values, **views, "sample": values["train"][:1000]}


def call(name: str, **arguments: Any) -> Any:
    """As the browser calls it, so compiling the agent counts."""
    request = json.dumps({"sources": SOURCES, "call": name, "arguments": arguments})
    return json.loads(repr(entry.call(request)))["result"]


def memory(name: str) -> int:
    found = re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(found[1]) * 1024 if found else 0


def step(name: str, size: int) -> None:
    """Runs in a process of its own, and prints its seconds and the growth of its peak memory."""
    # Either way, the new process has to import these.
    for library in ("numpy", "pandas", "pyarrow"):
        __import__(library)
    namespace = vars(sys.modules["__main__"])
    values = make(size) if name in ("dump", "save") else {}
    namespace.update(values)
    sys.modules["pyarrow"].default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")
    before, began = memory("VmRSS"), time.perf_counter()
    if name == "dump":
        with open("bare", "wb") as file:
            pickle.dump(values, file, protocol=5)
    elif name == "load":
        with open("bare", "rb") as source:
            namespace.update(pickle.load(source))
    elif name == "save":
        assert call("carry.save", order=ORDER) == {"outcome": "saved"}
    else:
        assert len(call("carry.restore", kernel="benchmark", replace=False)["names"]) == 9
    print(json.dumps([time.perf_counter() - began, memory("VmHWM") - before]))


def timed(name: str, size: int) -> list[float]:
    code = f"__import__('carry').step({name!r}, {size})"
    env = {**os.environ, "PYTHONPATH": str(Path(__file__).resolve().parent)}
    told: list[float] = json.loads(subprocess.check_output([sys.executable, "-c", code], env=env))
    return told


def measure(size: int) -> tuple[float, float, float]:
    """The median seconds, their ratio to pickle's, and the most memory beyond the data itself."""
    seconds, ratios, growths = [], [], []
    for index in range(ROUNDS):
        told = {}
        for pair in [("dump", "load"), ("save", "restore")][:: 1 if index % 2 else -1]:
            os.sync()
            told.update({name: timed(name, size) for name in pair})
            Path("bare").unlink(missing_ok=True)
        print(f"{size / 1e9:g} GB:", ", ".join(f"{n} {told[n][0]:.2f} s" for n in sorted(told)))
        seconds.append(told["save"][0] + told["restore"][0])
        ratios.append(seconds[-1] / (told["dump"][0] + told["load"][0]))
        growths += [told["save"][1], told["restore"][1] - size]
    return statistics.median(seconds), statistics.median(ratios), max(growths) / size


def main() -> int:
    small, large = (round(float(gigabytes) * 1e9) for gigabytes in sys.argv[1:] or ("0.1", "1"))
    with tempfile.TemporaryDirectory() as top:
        os.environ[records.VARIABLE] = top
        os.chdir(top)
        (shorter, _, _), (seconds, ratio, growth) = measure(small), measure(large)
        os.chdir(tempfile.gettempdir())
    missed = False
    for name, value, target in (
        ("Time beside a bare pickle", ratio, 1.5),
        ("Growth of peak memory beside the size", growth, 0.25),
        ("Time for each byte beside the smaller size", seconds / large / (shorter / small), 1.5),
    ):
        missed |= value > target
        print(f"{name}: {value:.3g} (at most {target}){' MISSED' if value > target else ''}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
