"""A replay that gives blocking mode and guards to what its cell starts, in a real kernel."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from agent_calls import call_agent
from live_server import until
from own_ports import free_port
from test_replay import Replay
from test_run_script import ARMED, TORCH

ROOT = Path(__file__).parents[1]
BLOCKING = "CUDA_LAUNCH_BLOCKING"
# What a script writes in the working folder is put back, so it tells the test through a pipe.
TELLS = f"""{ARMED}
def tell():
    with open({{pipe!r}}, "a") as pipe:
        print(armed(), file=pipe)
if __name__ == "__main__":
    tell()
"""
BOTH = "('1', ['eager', 'guards'])\n"
STATE = "(sorted(os.environ.items()), subprocess.Popen._execute_child, os.system)"


@pytest.fixture
def kernel(server, tmp_path):
    kernel = server.start_kernel()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    kernel.run(
        f"import multiprocessing, os, subprocess, sys\nos.environ['PATH'] = {path!r}\n"
        f"%cd {tmp_path}\nsys.path.insert(0, os.getcwd())\nbefore = {STATE}"
    )
    return kernel


@pytest.fixture
def told(tmp_path):
    """Writes `tell.py`, and gives what its runs have said since the last call."""
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    (tmp_path / "torch.py").write_text(TORCH)
    (tmp_path / "tell.py").write_text(TELLS.format(pipe=str(pipe)))
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as reader:
        yield lambda: (reader.read() or b"").decode()


def rerun(kernel, code):
    return Replay(kernel, code, children=True).step(0)


def is_as_before(kernel):
    return kernel.run(f"assert before == {STATE}", silent=True)["status"] == "ok"


def in_process(method):
    return (
        f"import tell\nchild = multiprocessing.get_context({method!r}).Process(target=tell.tell)\n"
        "child.start(); child.join()"
    )


def test_every_way_to_start_a_script_is_reached_and_the_kernel_is_not(kernel, told, tmp_path):
    call_agent(kernel, "environment.read", name=BLOCKING, others=[])
    (tmp_path / "nested.py").write_text("import os; os.system('python tell.py')")
    launches = [
        "!python tell.py",
        "!{sys.executable} -m tell",
        f"!PYTHONPATH=. {BLOCKING}=0 python tell.py",
        "!python nested.py",
        "get_ipython().run_cell_magic('bash', '', 'export PYTHONPATH=/none; python3 tell.py')",
        "os.system(sys.executable + ' tell.py')",
        "subprocess.run([sys.executable, 'tell.py'], env={})",
        in_process("spawn"),
        in_process("fork"),
    ]
    in_kernel = f"assert {BLOCKING!r} not in os.environ\nassert tell.armed()[1] == []"
    step = rerun(kernel, "\n".join([*launches, in_kernel]))
    assert (step["outcome"], step["errors"]) == ("ok", [])
    assert told().splitlines(keepends=True) == [BOTH] * len(launches)
    assert step["children"]["blocking"]
    assert is_as_before(kernel)
    reading = call_agent(kernel, "environment.read", name=BLOCKING, others=[])
    assert (reading["now"], reading["armed"]) == (None, [])
    assert (reading["watch"]["beforeStart"], reading["watch"]["afterStart"]) == (None, None)
    kernel.run("!python tell.py")
    assert told() == "(None, [])\n"


def test_it_says_what_a_script_did_not_get(kernel, told, tmp_path):
    missed = rerun(kernel, "!PYTHONPATH=. {sys.executable} tell.py")["children"]
    assert told() == "('1', [])\n"
    assert (missed["reached"], missed["exit"]) == (0, 0)
    (tmp_path / "off.py").write_text(f"import os; os.environ[{BLOCKING!r}] = '0'; exit(3)")
    unblocked = rerun(kernel, "!python off.py")["children"]
    assert (unblocked["reached"], unblocked["blocking"], unblocked["exit"]) == (1, False, 3)
    assert rerun(kernel, "pass")["children"]["exit"] is None
    files = rerun(kernel, "!python tell.py")["children"]["files"]
    assert files == [str(tmp_path / "tell.py"), str(tmp_path / "torch.py")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_after_a_stop_or_a_crash(kernel, told, tmp_path, number):
    weights = tmp_path / "weights"
    weights.write_text("trained")
    (tmp_path / "waits.py").write_text(
        "import time, tell\nwith open('weights', 'w') as f: f.write('new')\n"
        "tell.tell()\ntime.sleep(600)"
    )
    pid, records = kernel.evaluate("os.getpid(), os.environ['CUDA_TRIAGE_RECORDS']")
    # With no page to send the step, the kernel sends it to itself.
    replay = Replay(kernel, "!python waits.py", children=True, patience=0)
    assert until(told) == BOTH
    folder = Path(records, replay.id, "code")
    assert (folder / "children").is_dir()
    os.kill(pid, number)
    until(lambda: not folder.exists())
    assert weights.read_text() == "trained"
    if number == signal.SIGINT:
        assert replay.ending()["steps"][0]["outcome"] == "interrupted"
        assert is_as_before(kernel)


def test_a_frames_file_is_found_only_under_the_root(kernel, tmp_path):
    root = tmp_path / "root"
    for name, text in {"root/a/x.py": "a()", "root/b/x.py": "b()", "rooted/x.py": "c()"}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"\n  {text}\n")
    (tmp_path / "link").symlink_to(root)
    kernel.run(f"%cd {root}/a\n%cd {root}\nos.environ['HOME'] = {str(tmp_path)!r}")

    def locate(file, source="", folders=(), top=root):
        where = {"file": str(file), "line": 2, "source": source, "folders": list(folders)}
        return call_agent(kernel, "children_paths.locate", **where, root=str(top))

    assert locate(root / "a/x.py", top="~/root") == "a/x.py"
    assert locate(root / "a/x.py", top=tmp_path / "link") == "a/x.py"
    assert locate("x.py", "a()") == "a/x.py"
    assert locate("./x.py", "b()", ["b"]) == "b/x.py"
    assert locate("x.py", "b()") is None
    for outside in (tmp_path / "rooted/x.py", root / "../rooted/x.py", "../rooted/x.py", root):
        assert locate(outside) is None


def test_both_ranks_of_torchrun_are_guarded_and_their_checkpoints_kept(kernel, tmp_path):
    script = (ROOT / "tests/tabular_script.py").read_text()
    (tmp_path / "train.py").write_text(script)
    checkpoints = [tmp_path / f"checkpoint{rank}.pt" for rank in (0, 1)]
    for checkpoint in checkpoints:
        checkpoint.write_text("trained")
    job = (
        f"printed = !PYTHONPATH={ROOT / 'examples'} GLOO_SOCKET_IFNAME=lo torchrun "
        f"--nproc-per-node=2 --master-addr=127.0.0.1 --master-port={free_port()} train.py"
    )
    children = rerun(kernel, job)["children"]
    assert (children["reached"], children["blocking"]) == (3, True)
    assert [checkpoint.read_text() for checkpoint in checkpoints] == ["trained", "trained"]
    log = kernel.evaluate("printed.n")
    assert "_cuda_triage_agent" not in log
    command = ["node", ROOT / "lib/cli.js", "--json", "-"]
    answer = subprocess.run(command, input=log, capture_output=True, text=True).stdout
    first = json.loads(answer)["findings"][0]
    assert (first["cause"], first["sticky"]) == ("index-range", False)
    assert first["rank"] in (0, 1)
    for fact in ("3,137", "embs[2]", "200"):
        assert fact in first["explanation"]
    line = script[: script.index("emb(x[:, column])")].count("\n") + 1
    assert f'train.py", line {line}, in' in log
