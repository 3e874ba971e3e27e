"""The kernel's side of a replay, in a real kernel: what it records, and does with no page."""

import contextlib
import os
import signal
import uuid
from pathlib import Path

import pytest
from agent_calls import call_agent
from kept_files import journal_of
from live_server import has_ended, until

OLD_IPYTHON = "get_ipython().history_manager.__class__.exceptions = None"
RUN = "__import__('sys').modules['_cuda_triage_agent.in_force'].replay"
EXAMPLES = Path(__file__).parent.parent / "examples"
IMPATIENT = "__import__('sys').modules['_cuda_triage_agent.replay_run'].CLAIM_SECONDS = {}"


class Replay:
    def __init__(self, kernel, *steps, patience=600, await_threads=False, unsure=False, **more):
        self.kernel, self.id = kernel, str(uuid.uuid4())
        self.codes = [step if isinstance(step, str) else step[0] for step in steps]
        errors = [None if isinstance(step, str) else step[1] for step in steps]
        call_agent(kernel, "replay.end", replay_id=self.id)
        kernel.run(IMPATIENT.format(patience), silent=True)
        order = {
            "id": self.id,
            "kernel": kernel.id,
            "notebook": f"{self.id}.ipynb",
            "steps": [
                {"code": code, "error": error, "unsure": unsure}
                for code, error in zip(self.codes, errors, strict=True)
            ],
            "awaitThreads": await_threads,
            "note": "a note",
        }
        for step, names in zip(order["steps"], more.pop("rebinds", ()), strict=False):
            step["rebinds"] = names
        order.update(more)
        keeping = {"since": None, "scope": None}
        assert call_agent(kernel, "replay.begin", replay=order, keeping=keeping) is None

    def claim(self, index):
        return call_agent(self.kernel, "replay.claim", index=index)["granted"]

    def step(self, index):
        assert self.claim(index)
        self.kernel.run(self.codes[index])
        return self.account()["steps"][index]

    def account(self, kernel=None, wanted=None):
        kernel = kernel or self.kernel
        where = {"kernel": kernel.id, "notebook": f"{self.id}.ipynb"}
        return call_agent(kernel, "replay.recall", **where, wanted=wanted)

    def ending(self):
        return until(lambda: (account := self.account())["ended"] and account)


@pytest.fixture
def kernel(server, tmp_path):
    kernel = server.start_kernel()
    kernel.run(f"import os, time; os.chdir({str(tmp_path)!r})", silent=True)
    return kernel


def outcomes(account):
    return [step["outcome"] for step in account["steps"]]


def waits(tmp_path):
    """A step that catches the interrupt, and says when it has begun."""
    code = "open('begun', 'w').close()\ntry: time.sleep(600)\nexcept KeyboardInterrupt: pass"
    return code, (tmp_path / "begun").exists


def interrupt(kernel):
    assert kernel.server.call("POST", f"api/kernels/{kernel.id}/interrupt").ok


def test_with_no_page_it_runs_to_the_first_new_error_and_puts_the_files_back(kernel, tmp_path):
    (tmp_path / "weights").write_text("trained")
    replay = Replay(
        kernel,
        "ran = [open('weights', 'w').write('untrained')]",
        ("ran[7]", "IndexError: list index out of range"),
        "import asyncio\nawait asyncio.sleep(0)\nran.append('awaited')",
        "%%capture\nran.append(1 / 0)",
        "ran.append('too far')",
        patience=0,
    )
    account = replay.ending()
    assert outcomes(account) == ["ok", "failed", "ok", "failed"]
    assert account["steps"][3]["raised"]["ename"] == "ZeroDivisionError"
    assert account["files"]["putBack"]["first"] == ["weights"]
    assert (tmp_path / "weights").read_text() == "trained"
    assert kernel.evaluate("ran") == [9, "awaited"]
    assert not replay.claim(4)


def test_a_page_that_comes_back_late_is_not_given_the_step_too(kernel, tmp_path):
    replay = Replay(kernel, "ran = ['once']", "ran.append('once')", patience=0)
    until(lambda: replay.account()["steps"])
    assert not replay.claim(1)
    replay.ending()
    assert kernel.evaluate("ran") == ["once", "once"]


def test_a_cell_of_the_users_between_steps_is_no_step_and_keeps_what_it_writes(kernel, tmp_path):
    (tmp_path / "notes").write_text("old")
    replay = Replay(kernel, "a = 1", "b = 2")
    replay.step(0)
    kernel.run("open('notes', 'w').write('mine')")
    assert replay.step(1)["count"] == 3
    assert outcomes(replay.account()) == ["ok", "ok"]
    assert (tmp_path / "notes").read_text() == "mine"


def test_an_interrupt_that_the_cell_catches_ends_it(kernel, tmp_path):
    code, has_begun = waits(tmp_path)
    replay = Replay(kernel, code, "later = 1", patience=0)
    until(has_begun)
    interrupt(kernel)
    assert outcomes(replay.ending()) == ["interrupted"]


def test_a_step_that_is_on_its_way_when_the_replay_ends_does_not_run(kernel, tmp_path):
    ends = "__import__('sys').modules['_cuda_triage_agent.replay'].end({!r})"
    first = "open('begun', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.02)"
    replay = Replay(kernel, "a = 1", first, "later = 1", patience=600)
    replay.step(0)
    # The request to end is queued first, and the kernel's own for the next step behind it.
    kernel.run(f"{RUN}._send_next(); {ends.format(replay.id)}", silent=True)
    until(
        lambda: kernel.evaluate("'InputRejected' in repr(vars(__import__('sys')).get('last_type'))")
    )
    assert not (tmp_path / "begun").exists()
    assert kernel.evaluate("a + 1") == 2


def test_after_a_crash_the_next_process_tells_how_far_it_came_once(kernel, server, tmp_path):
    (tmp_path / "weights").write_text("trained")
    replay = Replay(kernel, "a = 1", "open('weights', 'w').close(); os.abort()", "b = 2")
    replay.step(0)
    assert replay.claim(1)
    channel, _ = kernel.send(replay.codes[1])
    until(lambda: '"restarting"' in channel.recv())
    channel.shutdown()
    other = server.start_kernel()
    account = replay.account(other)
    assert (account["ended"], outcomes(account), account["note"]) == (
        True,
        ["ok", "running"],
        "a note",
    )
    assert (tmp_path / "weights").read_text() == "trained"
    assert replay.account(other) is None
    assert replay.account(other, wanted=replay.id)["id"] == replay.id


def test_the_cpu_run_tells_of_a_bad_value_that_was_caught(kernel):
    call_agent(kernel, "cpu_run.arm")
    kernel.run("import contextlib, torch; x = torch.zeros(3).cuda()")
    quietly = "with contextlib.suppress(IndexError):\n    {}".format
    old = (
        "x[torch.tensor([5])]",
        "IndexError: index 5 is out of bounds for dimension 0 with size 3",
    )
    replay = Replay(kernel, old, quietly("x[3]"), quietly("x[torch.tensor([7]).cuda()]"), "pass")
    steps = [replay.step(index) for index in range(4)]
    assert ["caught" in step for step in steps] == [False, False, True, True]
    caught = steps[3]["caught"]
    assert caught["summary"].startswith("IndexError: CUDA Triage guard (index-range)")
    assert caught["guard"]["value"] == "7"
    assert [(at["count"], at["line"]) for at in caught["stack"]] == [(steps[2]["count"], 2)]


def test_an_old_cpu_error_that_a_guard_rewords_is_as_before(server):
    kernel = server.start_kernel(server.add_kernelspec(env={"PYTHONPATH": str(EXAMPLES)}))
    call_agent(kernel, "guards.arm")
    kernel.run("import torch, simulated_gpu; simulated_gpu.install()")
    loss = "torch.nn.functional.cross_entropy(torch.zeros(1, 3){0}, torch.tensor([7]){0})"
    earlier = "IndexError: Target 7 is out of bounds."
    replay = Replay(kernel, (loss.format(""), earlier), (loss.format(".cuda()"), earlier))
    assert [replay.step(0)["asBefore"], replay.step(1)["asBefore"]] == [True, False]
    # Before IPython 9, an unwatched cell's error is lost.
    replay = Replay(kernel, loss.format(""), loss.format(".cuda()"), unsure=True)
    assert [replay.step(0)["asBefore"], replay.step(1)["asBefore"]] == [True, False]
    assert not Replay(kernel, loss.format("")).step(0)["asBefore"]


def test_the_last_step_waits_for_the_users_thread_and_not_for_a_pool(kernel, tmp_path):
    code = """import concurrent.futures, threading
pool = concurrent.futures.ThreadPoolExecutor(); pool.submit(int)
def work():
    time.sleep(0.5); done.append(True)
done = []; threading.Thread(target=work).start()"""
    Replay(kernel, code, await_threads=True).step(0)
    assert kernel.evaluate("done") == [True]


def test_the_history_has_each_cells_error_and_what_it_printed(kernel, tmp_path):
    (tmp_path / "train.py").write_text("raise KeyError('in a script')")
    for code in ("print('loss 1')\n\n", "[][1]", "%run train.py", "x = 1"):
        kernel.run(code)
    cells = call_agent(kernel, "past_cells.read")["cells"]
    shown = [[o.get("text") or o["ename"] for o in cell["outputs"]] for cell in cells]
    assert shown == [["loss 1\n"], ["IndexError"], ["KeyError"], []]
    assert (cells[0]["count"], cells[0]["source"]) == (1, "print('loss 1')")


@pytest.mark.parametrize("failing", ["[][1]", "%%time\nx = 2\n[][x]", "def f(): [][1]\n!true\nf()"])
def test_an_ipython_that_keeps_only_the_last_error_still_gives_its_cell(kernel, failing):
    for code in ("x = 1", failing, "y = 1"):
        kernel.run(code)
    kernel.run(OLD_IPYTHON, silent=True)
    cells = call_agent(kernel, "past_cells.read")["cells"]
    failed = [c["count"] for c in cells if any(o.get("ename") for o in c["outputs"])]
    assert (failed, [cell["unsure"] for cell in cells]) == ([2], [True, False, False])


def test_a_server_puts_back_what_a_killed_machine_left(start_server, tmp_path):
    env = {"CUDA_TRIAGE_RECORDS": str(tmp_path / "records")}
    first = start_server(env=env)
    kernel, weights = first.start_kernel(), first.folder / "weights"
    weights.write_text("trained")
    Replay(kernel, "open('weights', 'w').write('untrained')", "a = 1").step(0)
    # As a container is stopped: the guardian gets no chance either.
    (journal,) = (tmp_path / "records").rglob("journal.jsonl")
    (guardian,) = (e["pid"] for e in journal_of(journal.parent) if e["event"] == "guardian")
    for pid in (guardian, first.process.pid, kernel.pid()):
        # The kernel may follow its server by itself.
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        until(lambda pid=pid: has_ended(pid))
    assert weights.read_text() == "untrained"
    start_server(env=env)
    until(lambda: weights.read_text() == "trained")


def test_a_claimed_step_that_comes_after_the_end_does_not_run(kernel):
    replay = Replay(kernel, "late = 1")
    assert replay.claim(0)
    call_agent(kernel, "replay.end", replay_id=str(uuid.uuid4()))
    assert not kernel.evaluate(f"{RUN}.course['ended']")
    call_agent(kernel, "replay.end", replay_id=replay.id)
    assert kernel.run("late = 1")["ename"] == "InputRejected"
    assert kernel.run("late = 1")["status"] == "ok"


def test_a_page_that_stops_before_it_sends_its_step_can_run_that_cell_by_hand(kernel):
    replay = Replay(kernel, "mine = 1")
    assert replay.claim(0)
    call_agent(kernel, "replay.end", replay_id=replay.id)
    assert replay.account()["ended"]
    assert kernel.run("mine = 1")["status"] == "ok"


def test_a_step_whose_files_cannot_be_kept_does_not_run(kernel, tmp_path):
    replay = Replay(kernel, "open('ran', 'w').close()", "a = 1")
    kernel.run(
        f"{RUN}._keeper.step_began = lambda: open('/dev/full', 'wb', 0).write(b'x')", silent=True
    )
    assert "could not be kept" in replay.step(0)["raised"]["evalue"]
    assert (replay.account()["ended"], (tmp_path / "ran").exists()) == (True, False)


def test_an_error_that_either_run_of_a_cell_may_have_had_is_not_certain(kernel, tmp_path):
    for script in ("raise KeyError", "pass"):
        (tmp_path / "train.py").write_text(script)
        kernel.run("%run train.py")
    assert [cell["unsure"] for cell in call_agent(kernel, "past_cells.read")["cells"]] == [True] * 2


def test_counts_hold_after_a_cell_that_ipython_does_not_list(kernel):
    for code in ("%pwd\npaste = 1", "[][1]", "b = 2"):
        kernel.run(code)
    cells = call_agent(kernel, "past_cells.read")["cells"]
    assert [cell["source"] for cell in cells if cell["outputs"]] == ["[][1]"]


def test_kept_values_and_the_folder_come_back_after_the_steps_that_replace_them(kernel, tmp_path):
    kernel.run("first = second = 'kept'")
    steps = ["first = second = 'old'; began = os.getcwd()", "seen = first, second; 1 / 0", "pass"]
    replay = Replay(kernel, *steps, rebinds=[["first"], [], ["second"]], short=True)
    replay.step(0)
    replay.step(1)
    assert kernel.evaluate("seen, second, os.getcwd()") == (("kept", "old"), "kept", str(tmp_path))
    assert kernel.evaluate("began == get_ipython().starting_dir")


def test_no_page_takes_over_a_run_without_a_note(kernel):
    replay = Replay(kernel, "pass", note="")
    assert (replay.account(), replay.account(wanted=replay.id)["ended"]) == (None, False)
    kernel.restart()
    assert replay.account() is None


def test_a_short_replay_that_is_stopped_leaves_the_kept_values(kernel):
    kernel.run("rows = [1, 2]")
    replay = Replay(kernel, "rows = [1]", "rows.append(2)", short=True)
    replay.step(0)
    assert kernel.evaluate("rows") == [1]
    call_agent(kernel, "replay.end", replay_id=replay.id)
    assert kernel.evaluate("rows") == [1, 2]


def test_values_are_given_back_but_for_those_that_show_the_failure(kernel):
    kernel.run("best = batch = 'kept'")
    steps = ["best = 'again'", "batch = 'bad'; 1 / 0", "pass"]
    replay = Replay(kernel, *steps, short=True, givenBack=["best", "batch"])
    replay.step(0)
    replay.step(1)
    assert kernel.evaluate("best, batch") == ("kept", "bad")
