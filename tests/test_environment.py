"""The kernel's account of CUDA_LAUNCH_BLOCKING, held against what a stand-in driver saw."""

from pathlib import Path
from typing import Any

import pytest
from agent_calls import SOURCES, call_agent
from native_stand_ins import build_library

NAME = "CUDA_LAUNCH_BLOCKING"
START = "import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0)"


def read(kernel: Any, sources: dict[str, str] = SOURCES) -> Any:
    return call_agent(kernel, "environment.read", sources, name=NAME, others=[])


@pytest.fixture
def kernel(server: Any, tmp_path: Path) -> Any:
    build_library("driver.c", tmp_path, "libcuda.so.1")
    env = {
        NAME: "1",
        "CUDA_VISIBLE_DEVICES": "0",
        "LD_LIBRARY_PATH": str(tmp_path),
        "PYTHONPATH": str(tmp_path),
        "STAND_IN_RECORD": str(tmp_path / "seen"),
    }
    return server.start_kernel(server.add_kernelspec(env=env))


def test_every_way_to_change_it_is_traced_to_its_line(kernel: Any) -> None:
    read(kernel)
    ways = [
        (f"os.environ['{NAME}'] = '0'", "0"),
        (f"del os.environ['{NAME}']", None),
        (f"os.environ.setdefault('{NAME}', 'a')", "a"),
        (f"os.environ.update({NAME}='b')", "b"),
        (f"os.environb[b'{NAME}'] = b'c'", "c"),
        (f"%env {NAME}=1  # why", "1  # why"),
        (f"os.putenv('{NAME}', 'd')", "d"),
        (f"os.unsetenv('{NAME}')", None),
    ]
    for count, (line, value) in enumerate(ways, 1):
        assert kernel.run(f"import os\n{line}")["status"] == "ok"
        reading = read(kernel)
        change = {"value": value, "cell": {"count": count, "line": 2}, "file": None}
        assert (reading["now"], reading["cellsRun"]) == (value, count)
        assert reading["watch"]["beforeStart"] == change
    assert not reading["ranStartupCode"]


def test_it_knows_the_value_that_the_driver_started_with(kernel: Any, tmp_path: Path) -> None:
    module = tmp_path / "fast_mode.py"
    module.write_text(f"import os\nos.environ['{NAME}'] = '0'")
    read(kernel)
    kernel.run(f"import os\ndef debug():\n    os.environ['{NAME}'] = '1'")
    kernel.run(f"import fast_mode\n{START}\ndebug()")

    # Another version of the agent goes on with the same record.
    reading = read(kernel, {**SOURCES, "in_force": SOURCES["in_force"] + "\n"})
    assert (reading["atLaunch"], reading["now"], reading["cudaStarted"]) == ("1", "1", True)
    assert reading["watch"] == {
        "first": {"value": "1", "cudaStarted": False},
        "beforeStart": {
            "value": (tmp_path / "seen").read_text(),
            "cell": {"count": 2, "line": 1},
            "file": {"path": str(module), "line": 2},
        },
        "afterStart": {"value": "1", "cell": {"count": 1, "line": 3}, "file": None},
    }
    assert kernel.run("os.putenv('A=B', '1')")["ename"] == "ValueError"


def test_it_reports_a_start_up_file(server: Any, tmp_path: Path) -> None:
    (tmp_path / "startup.py").write_text("import decimal")
    env = {"PYTHONSTARTUP": str(tmp_path / "startup.py")}
    assert read(server.start_kernel(server.add_kernelspec(env=env)))["ranStartupCode"]


@pytest.mark.parametrize("first", ["pass", START])
def test_a_change_that_its_cell_takes_back_is_none(kernel: Any, first: str) -> None:
    read(kernel)
    kernel.run(first)
    kernel.run("import os\nheld = dict(os.environ)\nos.environ.clear()\nos.environ.update(held)")
    watch = read(kernel)["watch"]
    assert (watch["beforeStart"], watch["afterStart"]) == (None, None)
