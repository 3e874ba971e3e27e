"""`%load_ext jupyterlab_cuda_triage` and `%find_cause`, in a real kernel."""

import functools
import signal
import threading

import psutil
import pytest
from agent_calls import SOURCES, call_agent, send
from ipython_cells import ANSWER, DATA, GUARD, LOAD, RESTART, TRAIN, shown
from live_server import until

from jupyterlab_cuda_triage.ipython import answer_text

ECHO = "torch.ones(2).cuda()"
MODES = "torch._C._len_torch_function_stack()"
FAULT = "raise RuntimeError('CUDA error: device-side assert triggered')"


@pytest.fixture
def cell(forked):
    run = functools.partial(shown, forked._client)
    assert run("import torch, torch.nn.functional as F") == ""
    return run


def armed(kernel, sources=SOURCES):
    return call_agent(kernel, "environment.read", sources, name="NCCL_DEBUG", others=[])["armed"]


def test_load_reload_and_unload(cell, forked):
    before = forked.evaluate(MODES)
    [line] = cell(LOAD).splitlines()
    assert "Guards are on" in line
    assert "Guards are on" in cell("%reload_ext jupyterlab_cuda_triage")
    assert forked.evaluate(MODES) == before + 1
    cell(DATA)
    stopped = cell(TRAIN)
    assert GUARD in stopped
    assert "restart is" not in stopped
    assert ANSWER in cell("%find_cause")

    assert cell("%unload_ext jupyterlab_cuda_triage") == "Guards are off.\n"
    assert forked.evaluate(MODES) == before
    assert "not found" in cell("%find_cause")
    assert cell(TRAIN).startswith("AcceleratorError: CUDA error")
    assert RESTART in cell(LOAD)


@pytest.mark.parametrize("wrapper", ["", "%%capture\n"])
def test_a_fault_is_announced_once_and_explained_after_later_errors(cell, forked, wrapper):
    cell(LOAD)
    call_agent(forked, "guards.disarm")
    cell(f"def train():\n    {TRAIN}\n{DATA}")
    notice = cell(f"{wrapper}train()")
    assert RESTART in notice
    assert "%find_cause" in notice
    assert cell(ECHO).startswith("AcceleratorError")
    assert cell("1 / 0") == "ZeroDivisionError: division by zero"
    assert "restart" not in cell("%reload_ext jupyterlab_cuda_triage")
    answer = cell("%find_cause")
    for part in ("error in cell 5", ANSWER, "Fix: ", "`train_ds`: 2,000 of 2,000 rows"):
        assert part in answer
    assert forked.evaluate("type(__import__('sys').last_value).__name__") == "ZeroDivisionError"


@pytest.mark.parametrize("later", ["pass", ECHO, "1 / 0"])
def test_it_can_be_loaded_after_the_fault(cell, later):
    for source in (DATA, TRAIN, later):
        cell(source)
    assert RESTART in cell(LOAD)
    answer = cell("%find_cause")
    assert "error in cell 4" in answer
    assert ANSWER in answer


def test_a_fault_whose_error_was_caught(cell):
    for source in (DATA, f"try:\n    {TRAIN}\nexcept RuntimeError: pass"):
        assert cell(source) == ""
    assert RESTART in cell(LOAD)
    assert ANSWER in cell("%find_cause")


def test_the_gpu_is_asked_but_never_started(cell, forked):
    cell(LOAD)
    assert cell("{}['CUDA error: unknown']").startswith("KeyError")
    assert "is unknown" in cell(FAULT)
    assert cell(FAULT).startswith("RuntimeError")
    assert not forked.evaluate("torch.cuda.is_initialized()")
    cell("x = torch.ones(2).cuda()")
    assert "No restart is needed" in cell(FAULT)


def test_a_mismatch_and_a_lack_of_memory_are_explained(cell):
    cell(LOAD)
    cell("model, x = torch.nn.Linear(2, 2).cuda(), torch.ones(2)")
    assert cell("model(x)").startswith("RuntimeError")
    assert "`x` is on the CPU" in cell("%find_cause")
    fill = "kept = []\nwhile True: kept.append(torch.empty(2**28, device='cuda'))"
    assert "No restart is needed" in cell(fill)
    cell("1 / 0")
    assert "`kept`" in cell("%find_cause")


def test_the_check_before_a_run(cell, forked):
    cell(LOAD)
    nothing = cell("%find_cause")
    assert "the data is not ruled out" in nothing
    assert "Not checked:\n- The check found no code" in nothing
    assert "takes no arguments" in cell("%find_cause loader")
    cell(DATA)
    assert ANSWER in cell(f"%%find_cause\n{TRAIN}")
    assert not forked.evaluate("'last' in globals()")

    assert GUARD in cell(TRAIN)
    cell("labels[1234] = 2")
    assert cell(TRAIN) == ""
    mended = cell("%find_cause")
    assert "before a run" in mended
    assert "No bad value was found in the data." in mended


def test_an_interrupt_stops_the_search(cell, forked):
    cell(LOAD)
    cell(f"""
class Hangs(torch.utils.data.Dataset):
    def __len__(self): return 9
    def __getitem__(self, row): __import__("threading").Event().wait()
{DATA}
loader = torch.utils.data.DataLoader(Hangs())""")
    kernel = psutil.Process(forked.pid())

    def interrupt():
        until(kernel.children)
        kernel.send_signal(signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    answer = cell(f"%%find_cause\n{TRAIN}")
    assert "The search stopped early, so the data is not ruled out." in answer
    assert "KeyboardInterrupt" not in answer
    assert kernel.children() == []
    assert "KeyboardInterrupt" in cell("import signal; signal.raise_signal(signal.SIGINT)")


def test_the_browser_shares_the_agent(cell, forked):
    before = forked.evaluate(MODES)
    cell(LOAD)
    version = forked.evaluate("__import__('_cuda_triage_agent').VERSION")
    assert send(forked, sources=SOURCES, call="cause.poll", arguments={})["version"] == version
    assert armed(forked) == ["guards"]

    # A browser of another release replaces the agent, and the extension then uses no stale one.
    assert armed(forked, {**SOURCES, "newer": ""}) == ["guards"]
    assert forked.evaluate(MODES) == before + 1
    cell("%unload_ext jupyterlab_cuda_triage")
    assert (armed(forked), forked.evaluate(MODES)) == ([], before)


def test_rows_that_could_not_be_read_are_named_and_cannot_drive_a_terminal():
    raised = {"count": 7, "rows": [3, 1200], "error": "OSError: \x1b[2Jgone"}
    coverage = {"variable": "ds", "rows": 2000, "total": 2000, "against": ["fc"], "raised": raised}
    search = {"state": "done", "culprits": [], "checked": [coverage], "gaps": []}
    assert answer_text.of_search(search).splitlines() == [
        "No bad value was found, but not everything could be checked.",
        "",
        "Checked:",
        "- `ds`: 2,000 of 2,000 rows, against `fc`",
        "",
        "Not checked:",
        r"- `ds`: 7 of its rows raised an error (row 3, row 1,200, ...): OSError: \x1b[2Jgone",
    ]
