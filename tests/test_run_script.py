"""`python -m jupyterlab_cuda_triage` runs a program as Python would, with guards."""

import json
import os
import signal
import subprocess
import sys

import pytest

OURS = ("-m", "jupyterlab_cuda_triage")
FACTS = """
import json, sys
print(json.dumps({
    "argv": sys.argv, "path": sys.path, "name": __name__, "file": __file__, "read": input(),
    "flags": list(sys.flags), "unbuffered": sys.stdout.write_through, "x": sys._xoptions,
    "loaded": [name for name in ("torch", "jupyter_server", "tornado") if name in sys.modules],
}))
print("to stderr", file=sys.stderr)
sys.exit(7)
"""
# It stands in for PyTorch 1, which the guards leave alone, and imports in no time.
TORCH = "import types\n_C = types.SimpleNamespace()\n__version__ = '1.13'"
ARMED = """
import os, sys, torch
def armed():
    lists = [m.armed for name, m in list(sys.modules.items()) if name.endswith("agent.in_force")]
    return os.environ.get("CUDA_LAUNCH_BLOCKING"), sorted(set().union(*lists))
"""


@pytest.fixture
def python(tmp_path):
    def run(*words, files=(), **env):
        for name, text in dict(files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        done = subprocess.run(
            [sys.executable, *words],
            cwd=tmp_path,
            env={**os.environ, **env},
            input="typed\n",
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize(
    ("flags", "program"),
    [
        ((), ("code/facts.py",)),
        (("-OO", "-W", "error", "-X", "utf8", "-u"), ("code/facts.py",)),
        ((), ("-m", "facts")),
        ((), ("-mfacts",)),
        (("-B",), ("--", "-odd.py")),
    ],
)
def test_the_program_sees_what_python_would_give_it(python, flags, program):
    files = dict.fromkeys(["code/facts.py", "facts.py", "-odd.py"], FACTS)
    arguments = ("--help", "-m", "two words", "", "--", OURS[1])
    plain = python(*flags, *program, *arguments, files=files)
    assert plain[0] == 7
    assert python(*flags, *OURS, *program, *arguments) == plain


def test_flags_that_are_joined_to_ours_are_kept(python):
    plain = python("-uB", "facts.py", files={"facts.py": FACTS})
    assert python("-uBm", OURS[1], "facts.py") == plain
    assert python(f"-uBm{OURS[1]}", "facts.py") == plain


@pytest.mark.parametrize("flag", ["-I", "-E"])
def test_a_python_that_ignores_its_environment_is_guarded_too(python, flag):
    program = f"import sys\nsys.path.insert(0, 'lib')\n{ARMED}\nprint(armed())\n{FACTS}"
    files = {"code/facts.py": program, "lib/torch.py": TORCH}
    plain = python(flag, "code/facts.py", "-h", files=files)
    status, printed, errors = python(flag, *OURS, "code/facts.py", "-h")
    assert (status, errors) == (7, "to stderr\n")
    armed, facts = printed.splitlines()
    assert armed == "('1', ['eager', 'guards'])"
    assert json.loads(facts) == {**json.loads(plain[1].splitlines()[1]), "file": "code/facts.py"}


@pytest.mark.parametrize("flags", [(), ("-E",)])
def test_a_traceback_has_only_the_programs_frames(python, flags):
    failing = "import subprocess\ntry:\n    subprocess.run(['./none'])\nexcept OSError:\n    1 / 0"
    plain = python(*flags, "fails.py", files={"fails.py": failing})
    for program in (("fails.py",), ("-m", "fails")):
        status, _, errors = python(*flags, *OURS, *program)
        assert status == 1
        assert errors.count('  File "') == plain[2].count('  File "')
        assert "runpy" not in errors
        assert "cuda_triage" not in errors


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_program_itself(tmp_path, number):
    (tmp_path / "waits.py").write_text("import os\nprint(os.getpid(), flush=True)\ninput()")
    with subprocess.Popen(
        [sys.executable, *OURS, tmp_path / "waits.py"],
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        # A test runner in the background ignores interrupts, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert int(process.stdout.readline()) == process.pid
        process.send_signal(number)
        assert process.wait() == -number


def test_children_inherit_both_and_another_sitecustomize_still_runs(python):
    parent = f"""{ARMED}
import multiprocessing, subprocess, sitecustomize
if __name__ == "__main__":
    print(sitecustomize.THEIRS, armed(), flush=True)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(armed), flush=True)
    child = [sys.executable, "-c", "import parent; print(parent.armed())"]
    subprocess.run(child)
    subprocess.run(child, env={{"PYTHONPATH": "lib"}})
"""
    files = {"parent.py": parent, "lib/torch.py": TORCH, "lib/sitecustomize.py": "THEIRS = 'ran'"}
    both = "('1', ['eager', 'guards'])\n"
    ended = python(*OURS, "parent.py", files=files, PYTHONPATH="lib", CUDA_LAUNCH_BLOCKING="0")
    assert ended == (0, f"ran {both * 4}", "")


def test_a_program_without_torch_does_not_load_the_guards(python):
    program = "import sys\nprint([name for name in sys.modules if name.endswith('.guards')])"
    assert python(*OURS, "plain.py", files={"plain.py": program}) == (0, "[]\n", "")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ((), "name a script"),
        (("-m",), "-m needs the name of a module"),
        (("-u", "train.py"), "unknown option -u"),
        (("missing.py",), "missing.py': [Errno 2]"),
    ],
)
def test_a_wrong_command_says_why(python, words, reason):
    status, printed, errors = python(*OURS, *words)
    assert (status, printed) == (2, "")
    assert reason in errors


def test_help(python):
    status, printed, errors = python(*OURS, "--help")
    assert (status, errors) == (0, "")
    assert printed.startswith("usage: python -m jupyterlab_cuda_triage SCRIPT [ARGS]")
