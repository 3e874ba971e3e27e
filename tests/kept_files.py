"""Runs cells under the keeper of files, in a real kernel or in a plain process."""

import ast
import contextlib
import json
import os
import signal
import stat
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from agent_calls import SOURCES
from jupyter_client.manager import KernelManager
from live_server import until

from jupyterlab_cuda_triage.agent import files, records

TESTS = Path(__file__).parent
LONG_AGO = 1_500_000_000
# The browser sends the agent as text.
FROM_TEXT = f"s = {{}}; exec({SOURCES['entry']!r}, s); files = s['_load']('files', {SOURCES!r})"
FROM_WHEEL = "from jupyterlab_cuda_triage.agent import files"
_INTERPRETER = """
import json, os, sys, traceback
replies, names = os.fdopen(os.dup(1), "w"), {}
os.dup2(2, 1)
for line in sys.stdin:
    code, expression = json.loads(line)
    try:
        exec(code, names)
        reply = {"value": repr(eval(expression, names))}
    except BaseException:
        reply = {"error": traceback.format_exc()}
    print(json.dumps(reply), file=replies, flush=True)
"""


def snapshot(folder):
    """All that must be as it was: content, modes, times, links and empty folders."""
    found = {}
    for parent, folders, names in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *names)):
            status, name = path.lstat(), str(path.relative_to(folder))
            if path.is_symlink():
                found[name] = ("symlink", os.readlink(path))
            elif path.is_dir():
                found[name] = ("folder", stat.S_IMODE(status.st_mode))
            else:
                found[name] = (path.read_bytes(), stat.S_IMODE(status.st_mode), status.st_mtime_ns)
    return found


def make(folder, contents, old=True):
    for name, content in contents.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if old:
            os.utime(path, (LONG_AGO, LONG_AGO))


def listed(report):
    """The report's lists that are not empty."""
    lists = {name: value["first"] for name, value in report.items() if name != "folder"}
    return {name: entries for name, entries in lists.items() if entries}


def journal_of(record):
    lines = (record / "journal.jsonl").read_text().split("\n")[:-1]
    return [json.loads(line) for line in lines if line]


class CellError(Exception):
    pass


class Process:
    """Quicker to start than a kernel. It imports the agent from the wheel."""

    loader = FROM_WHEEL

    def __init__(self, folder, env):
        self._process = subprocess.Popen(
            [sys.executable, "-c", _INTERPRETER],
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.pid = self._process.pid

    def send(self, code, expression="None"):
        print(json.dumps([code, expression]), file=self._process.stdin, flush=True)

    def receive(self):
        reply = json.loads(self._process.stdout.readline())
        if "error" in reply:
            raise CellError(reply["error"])
        return ast.literal_eval(reply["value"])

    def kill(self):
        self._process.kill()
        self._process.wait()

    def close(self):
        self.kill()
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        self._process.stdout.close()


class Kernel:
    loader = FROM_TEXT

    def __init__(self, folder, env):
        private = Path(env[records.VARIABLE]).parent / uuid.uuid4().hex[:6]
        private.mkdir()
        # A socket's path must be short, and one in the abstract namespace leaves no file.
        self.manager = KernelManager(
            transport="ipc", ip=f"@{uuid.uuid4().hex}", connection_file=str(private / "kernel.json")
        )
        self.manager.start_kernel(cwd=folder, env={**env, "IPYTHONDIR": str(private)})
        self._client = self.manager.client()
        self._client.start_channels(hb=False)
        self.pid = self.manager.provisioner.pid

    def send(self, code, expression="None"):
        value = {"value": f"repr({expression})"}
        self._client.execute(code, user_expressions=value, stop_on_error=False)

    def receive(self):
        reply = self._client.get_shell_msg()["content"]
        reply = reply["user_expressions"]["value"] if reply["status"] == "ok" else reply
        if reply["status"] != "ok":
            raise CellError("\n".join(reply["traceback"]))
        return ast.literal_eval(ast.literal_eval(reply["data"]["text/plain"]))

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        until(lambda: not self.manager.is_alive())

    def close(self):
        self._client.stop_channels()
        self.manager.shutdown_kernel(now=True)


class Replay:
    def __init__(self, folder, kind=Process, **env):
        self.id = str(uuid.uuid4())
        self.record = records.folder(self.id)
        path = os.pathsep.join(
            filter(None, [str(TESTS), str(TESTS.parent), os.getenv("PYTHONPATH")])
        )
        self.kernel = kind(folder, {**os.environ, "PYTHONPATH": path, **env})
        self.run(f"import os, shutil, subprocess, sys, time\n{kind.loader}")

    def run(self, code, expression="None"):
        """Outside a step, as a cell of the user's own is."""
        self.kernel.send(code, expression)
        return self.kernel.receive()

    def begin(self, sources=(), since=LONG_AGO + 1000, scope=None):
        self.run(f"keeper = files.begin({self.id!r}, {list(sources)!r}, {since!r}, {scope!r})")
        return self

    def step(self, code):
        self.run("keeper.step_began()")
        try:
            self.run(code)
        finally:
            self.run("keeper.step_ended()")

    @contextlib.contextmanager
    def long_step(self, before="", after=""):
        """The block runs in the middle of a step."""
        self.run(f"keeper.step_began()\n{before}")
        yield
        self.run(f"{after}\nkeeper.step_ended()")

    def put_back(self):
        return listed(self.run("", "keeper.put_back()"))

    def wait_until_settled(self, name):
        """Until the guardian has seen that the replay has closed the file."""

        def last_event():
            about = [e for e in journal_of(self.record) if e.get("path", "").endswith(f"/{name}")]
            return about[-1]["event"]

        until(lambda: last_event() == "left")

    def kill_guardian(self):
        (pid,) = (e["pid"] for e in journal_of(self.record) if e["event"] == "guardian")
        os.kill(pid, signal.SIGKILL)

    def wait_for_guardian(self):
        """Nothing but the guardian can have made this report."""
        until((self.record / records.REPORT).exists)
        return self.report()

    def report(self):
        return listed(until(lambda: files.report(self.id)))

    def close(self):
        self.kernel.close()
        # The guardian has ended when this returns.
        files.report(self.id)


@pytest.fixture
def work(tmp_path, monkeypatch):
    """The working folder. The records are beside it."""
    monkeypatch.setenv(records.VARIABLE, str(tmp_path / "records"))
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def start(work):
    replays = []

    def start(folder=work, **options):
        replays.append(Replay(folder, **options))
        return replays[-1]

    yield start
    for replay in replays:
        replay.close()
