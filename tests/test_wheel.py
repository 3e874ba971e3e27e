"""What `pip install` alone gives, from the built wheel in a fresh environment.

The environment borrows PyTorch and IPython from this one through a path file. That does not bring
the editable install along, since Python reads no further path files from such a folder.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import psutil
import pytest
from ipython_cells import ANSWER, DATA, GUARD, LOAD, RESTART, SET_UP, TRAIN, shown
from jupyter_client import KernelManager
from live_server import until

from jupyterlab_cuda_triage import command

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = json.loads((ROOT / "package.json").read_text())
ERROR = "RuntimeError: CUDA error: out of memory\n"
NODE_FOLDER = str(Path(shutil.which("node")).parent)


class Installed:
    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "env", symlinks=True)
        self.python, self.command = (folder / "env/bin" / n for n in ("python", "cuda-triage"))
        pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        alone = ["--no-deps", "--no-index"]
        build = ["wheel", *alone, "--no-build-isolation", "--wheel-dir", folder, ROOT]
        subprocess.run([*pip, *build], check=True)
        [wheel] = folder.glob("*.whl")
        install = ["--python", self.python, "install", *alone, "--no-compile", wheel]
        subprocess.run([*pip, *install], check=True)
        [self.site] = folder.glob("env/lib/*/site-packages")
        (self.site / "borrowed.pth").write_text(
            f"{sysconfig.get_path('purelib')}\n{ROOT / 'examples'}\n"
        )
        self.env = {
            "PATH": NODE_FOLDER,
            "HOME": str(folder),
            "CUDA_VISIBLE_DEVICES": "",
            "OMP_NUM_THREADS": "1",
        }

    def run(self, *args, stdin=b"", **env):
        """The exit status, stdout and stderr."""
        options = {"cwd": self.folder, "env": {**self.env, **env}, "capture_output": True}
        ended = subprocess.run(args, input=stdin, **options)
        return ended.returncode, ended.stdout.decode(), ended.stderr.decode()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installed(tmp_path_factory.mktemp("a wheel"))


def test_ipython_in_a_terminal_before_torch(installed):
    unwanted = {"jupyter_server", "tornado", "pynvml", "torch"}
    lines = [
        LOAD,
        f"import sys; print('imported:', sorted({unwanted} & set(sys.modules)))",
        "print(sys.modules['jupyterlab_cuda_triage'].__file__)",
        *(SET_UP, DATA, f"{TRAIN}\n", "%find_cause\n"),
    ]
    ipython = [installed.python, "-m", "IPython", "--simple-prompt", "--colors=nocolor"]
    _, printed, _ = installed.run(*ipython, stdin="\n".join(lines).encode())
    for part in ("Guards are on", "imported: []", str(installed.site), GUARD, ANSWER):
        assert part in printed


def test_a_jupyter_client_after_a_fault(installed):
    manager = KernelManager(transport="ipc", ip=str(installed.folder / "ipc"))
    manager.kernel_spec.argv[0] = str(installed.python)
    manager.start_kernel(cwd=installed.folder, env=installed.env)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready()
        *_, failed, loaded, answer = (
            shown(client, code) for code in (SET_UP, DATA, TRAIN, LOAD, "%find_cause")
        )
        origin = shown(client, "import jupyterlab_cuda_triage as ours; print(ours.__file__)")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert "device-side assert triggered" in failed
    assert "Guards are on" in loaded
    assert RESTART in loaded
    assert ANSWER in answer
    assert origin.startswith(str(installed.site))


def test_a_script(installed):
    report = "import os, sys; print(sys.argv[1:], os.environ['CUDA_LAUNCH_BLOCKING'])"
    (installed.folder / "train.py").write_text("\n".join([report, SET_UP, DATA, TRAIN]))
    ours = [installed.python, "-m", "jupyterlab_cuda_triage"]
    status, printed, errors = installed.run(*ours, "train.py", "--epochs", "a b")
    assert (status, printed) == (1, "['--epochs', 'a b'] 1\n")
    assert GUARD in errors


def test_the_command_keeps_its_arguments_streams_and_status(installed):
    # UTF-16 needs the libraries that the bundle holds.
    (installed.folder / "-e é.log").write_text(ERROR, encoding="utf-16")
    status, printed, _ = installed.run(installed.command, "--json", "--", "-e é.log", "-")
    answers = [json.loads(line) for line in printed.splitlines()]
    found = [(each["file"], [f["family"] for f in each["findings"]]) for each in answers]
    assert (status, found) == (1, [("-e é.log", ["out-of-memory"]), ("-", [])])
    assert installed.run(installed.command, "-", stdin=ERROR.encode())[0] == 1
    assert installed.run(installed.command, "--version") == (0, f"{MANIFEST['version']}\n", "")
    status, _, errors = installed.run(installed.command, "absent")
    assert (status, errors) == (2, "cuda-triage: absent: no such file or directory\n")


def test_a_signal_ends_the_command(installed):
    with subprocess.Popen(
        [installed.command, "-"], stdin=subprocess.PIPE, env=installed.env
    ) as ran:
        until(lambda: psutil.Process(ran.pid).cmdline()[:1] == ["node"])
        ran.terminate()
        assert ran.wait() == -signal.SIGTERM


def test_the_command_says_how_to_get_node(installed):
    assert MANIFEST["engines"]["node"] == f">={command.OLDEST_NODE}"
    older = installed.folder / "older.cjs"
    older.write_text("Object.defineProperty(process.versions, 'node', { value: '20.9.0' })")
    for problem, env in {
        "Node.js was not found": {"PATH": os.fspath(installed.python.parent)},
        "20.9.0, which is too old": {"NODE_OPTIONS": f'--require "{older}"'},
    }.items():
        status, printed, errors = installed.run(installed.command, "-", **env)
        assert (status, printed) == (2, "")
        assert problem in errors
        assert "https://nodejs.org" in errors


def test_the_bundle_holds_the_licences(installed):
    [bundle] = installed.site.glob("jupyterlab_cuda_triage/*js")
    notices = bundle.read_text().rpartition("/*!")[2]
    for licence in ("file-type/license", "encoding-sniffer/LICENSE", "debug/LICENSE"):
        assert (ROOT / "node_modules" / licence).read_text().strip() in notices
