"""Gives a notebook a real kernel in a process of its own, without waiting for imports.

The kernels are forked from one server that has imported the slow libraries, and has not used them.
To try one notebook by hand: `python tests/cause_kernel.py tests/cause_notebooks/NAME.py`.
"""

import ast
import contextlib
import gc
import importlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path
from typing import NamedTuple

from jupyter_client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

TESTS = Path(__file__).resolve().parent
NOTEBOOKS = sorted((TESTS / "cause_notebooks").glob("*.py"))

_PRELOADED = """
    torch torch._dynamo simulated_gpu ipykernel.kernelapp ipykernel.debugger pandas datasets
    lightning matplotlib.pyplot sklearn.model_selection sklearn.preprocessing tqdm.auto
    transformers:Trainer transformers:TrainingArguments transformers:PreTrainedTokenizerFast
    transformers:DataCollatorWithPadding transformers:BertForSequenceClassification
    transformers:DistilBertForSequenceClassification transformers:GPT2LMHeadModel
"""
_CAUSES = {
    "n_classes": "class-label",
    "_val >= zero": "bce-range",
    "probability tensor": "bad-probabilities",
    "ndex": "index-range",
}


class Cell(NamedTuple):
    source: str
    # What follows `# %%`: nothing, "twice", "fails" or "later".
    mark: str


def read_notebook(path):
    """The header's `# key: literal` lines, and the cells. The kernel never sees the header."""
    header, *parts = re.split(r"^# %%(?: |$)(.*)\n", Path(path).read_text(), flags=re.MULTILINE)
    fields = re.findall(r"^# (\w+): (.*)$", header, flags=re.MULTILINE)
    # Magics are written as comments, so that the linter can read the file.
    sources = [re.sub(r"^# (?=%)", "", part, flags=re.MULTILINE).strip() for part in parts[1::2]]
    cells = [Cell(source, mark) for mark, source in zip(parts[::2], sources)]
    return {key: ast.literal_eval(text) for key, text in fields}, cells


class Kernel:
    def __init__(self, client, pid, folder):
        self._client = client
        self._version = None
        self.started_as = pid
        self.folder = folder
        self.cells = []
        # As the browser would describe it, and the cell that it came from.
        self.failure = self.failed_cell = None
        self.traceback = ""

    def run(self, code, **options):
        """The content of the reply, which may be an error."""
        options |= {"output_hook": lambda _: None, "stop_on_error": False, "allow_stdin": False}
        return self._client.execute_interactive(code, **options)["content"]

    def evaluate(self, expression):
        """Leaves no trace in the kernel's variables or its history."""
        asked = {"value": f"__import__('json').dumps({expression})"}
        answer = self.run("", silent=True, user_expressions=asked)["user_expressions"]["value"]
        assert answer["status"] == "ok", "\n".join(answer["traceback"])
        return json.loads(ast.literal_eval(answer["data"]["text/plain"]))

    def pid(self):
        return self.evaluate("__import__('os').getpid()")

    def run_notebook(self, cells, cublas=False):
        """Runs all but the cells that are left for later."""
        if cublas:
            self.evaluate("__import__('cause_kernel').report_through_cublas()")
        self.cells = cells
        return self.run_cells([cell for cell in cells if cell.mark != "later"])

    def run_cells(self, cells):
        """Stops at the first cell that fails, and gives its failure."""
        for cell in cells:
            for _ in range(2 if cell.mark == "twice" else 1):
                reply = self.run(cell.source)
                if reply["status"] != "ok":
                    error = f"{reply['ename']}: {reply['evalue']}".partition("\n")[0]
                    count = reply["execution_count"]
                    self.failure = {"count": count, "error": error, "cause": self._cause()}
                    self.failed_cell, self.traceback = cell, "\n".join(reply["traceback"])
                    return self.failure
        return None

    def _cause(self):
        # The line itself reaches the outputs through a thread, at no certain time.
        line = self.evaluate("__import__('simulated_gpu').context.state.pending") or ""
        return next((cause for sign, cause in _CAUSES.items() if sign in line), None)

    def call(self, call, **arguments):
        # The server has no use for the agent, so only the tests' process imports it.
        from agent_calls import SOURCES, send

        # As in the browser, only the first call carries the agent's code.
        agent = {"version": self._version} if self._version else {"sources": SOURCES}
        answer = send(self, **agent, call=call, arguments=arguments)
        assert "result" in answer, answer.get("error", answer)
        self._version = answer["version"]
        return answer["result"]

    def begin(self):
        return self.call("cause.begin", failure=self.failure, cells=[c.source for c in self.cells])

    def find_cause(self):
        search = self.begin()
        while search["state"] == "running":
            search = self.call("cause.poll")
        return search

    def state(self):
        """All that a search must leave as it is, by name."""
        files = {
            f"file {path.relative_to(self.folder)}": path.is_file()
            and (path.stat().st_mtime_ns, hash(path.read_bytes()))
            for path in self.folder.rglob("*")
        }
        return {**self.evaluate("__import__('cause_kernel_state').take()"), **files}


class ForkServer:
    """Holds one kernel at a time. When its stdin closes, it ends that kernel and itself."""

    def __init__(self):
        # The path of a socket must be short, and those of pytest's folders are not.
        self._home = tempfile.TemporaryDirectory(prefix="cause")
        # With the first one set, ipykernel does not capture what C code writes.
        unwanted = ("PYTEST_CURRENT_TEST", "CUDA_LAUNCH_BLOCKING", "JPY_PARENT_PID")
        self._process = subprocess.Popen(
            [sys.executable, "-c", "import cause_kernel; cause_kernel.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=self._home.name,
            env={
                **{name: value for name, value in os.environ.items() if name not in unwanted},
                "PYTHONPATH": os.pathsep.join([str(TESTS), str(TESTS.parent / "examples")]),
                "IPYTHONDIR": f"{self._home.name}/ipython",
                "HF_HOME": f"{self._home.name}/huggingface",
                "HF_HUB_OFFLINE": "1",
                "USE_HUB_KERNELS": "NO",
                "CUDA_VISIBLE_DEVICES": "",
                "MPLBACKEND": "module://matplotlib_inline.backend_inline",
                "OMP_NUM_THREADS": "1",
                "OPENBLAS_NUM_THREADS": "1",
                "TOKENIZERS_PARALLELISM": "false",
            },
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()
        self._home.cleanup()

    def _ask(self, request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        assert answer, "the fork server exited"
        return json.loads(answer)

    @contextlib.contextmanager
    def kernel(self, folder):
        """A kernel that works in `folder`, and whose first cell has installed the simulated GPU."""
        sockets = tempfile.mkdtemp(dir=self._home.name)
        file, _ = write_connection_file(
            f"{sockets}/kernel.json", ip=f"{sockets}/ipc", transport="ipc", key=b"test-key"
        )
        client = BlockingKernelClient(connection_file=file)
        client.load_connection_file()
        pid = self._ask({"file": file, "folder": str(folder)})
        try:
            assert pid, "the kernel did not start"
            client.start_channels(stdin=False, hb=False, control=False)
            # The kernel greets a new subscriber, and no output is lost after that.
            client.get_iopub_msg()
            kernel = Kernel(client, pid, Path(folder))
            reply = kernel.run("import simulated_gpu\n\nsimulated_gpu.install()")
            assert reply["status"] == "ok", reply
            yield kernel
        finally:
            self._ask(None)
            client.stop_channels()


def report_through_cublas():
    """Runs in a kernel. As on a real GPU, the first linear layer after a fault fails in cuBLAS."""
    import torch
    from simulated_gpu.context import state

    def launch(module, _):
        if state.pending and isinstance(module, torch.nn.Linear):
            hook.remove()
            state.broken = True
            raise RuntimeError(
                "CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`"
            )

    hook = torch.nn.modules.module.register_module_forward_pre_hook(launch)


def _be_a_kernel(file, folder, ready):
    from ipykernel.kernelapp import IPKernelApp

    # A loader's workers join this group, so they end with the kernel.
    os.setpgid(0, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.chdir(folder)
    app = IPKernelApp.instance(parent_handle=os.getppid())
    app.initialize(["-f", file, "--HistoryManager.hist_file=:memory:"])
    os.write(ready, b".")
    app.start()


def _fork(request, answers):
    waiting, ready = os.pipe()
    pid = os.fork()
    if not pid:
        try:
            answers.close()
            _be_a_kernel(**request, ready=ready)
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(1)
    os.close(ready)
    with open(waiting, "rb") as pipe:
        return pid, bool(pipe.read(1))


def _end(pid):
    if pid:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def serve():
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for name in _PRELOADED.split():
        module, _, attribute = name.partition(":")
        getattr(importlib.import_module(module), attribute or "__name__")
    # Otherwise each kernel's first collection would copy all of these pages.
    gc.freeze()
    pid = None
    try:
        for line in sys.stdin:
            _end(pid)
            pid, started = (
                _fork(request, answers) if (request := json.loads(line)) else (None, False)
            )
            print(json.dumps(pid if started else None), file=answers, flush=True)
    finally:
        _end(pid)
    # Unloading the libraries would take seconds.
    os._exit(0)


def ends_as_said(kernel, expected, failure):
    """Whether a notebook that has run to its end failed where and how its header says."""
    failing = [cell for cell in kernel.cells if cell.mark == "fails"]
    if not failing and not expected.get("innocent"):
        failing = [cell for cell in kernel.cells if cell.mark == "later"]
    if not failure:
        return not failing
    return (
        kernel.failed_cell in failing
        and expected.get("error", "device-side assert triggered") in failure["error"]
        and failure["cause"] == expected.get("cause")
    )


def main(arguments):
    """Prints how each notebook ends and, without `--no-search`, what the search finds."""
    with ForkServer() as server:
        for path in [name for name in arguments if name != "--no-search"] or NOTEBOOKS:
            with tempfile.TemporaryDirectory() as folder, server.kernel(folder) as kernel:
                began = time.monotonic()
                expected, cells = read_notebook(path)
                failure = kernel.run_notebook(cells, expected.get("cublas"))
                print(f"{Path(path).stem} ({time.monotonic() - began:.1f} s): {failure}")
                if not expected.get("assertion_seen", True):
                    kernel.failure = failure and {**failure, "cause": None}
                if "--no-search" not in arguments:
                    print(json.dumps(kernel.find_cause(), indent=2))
                if later := [cell for cell in cells if cell.mark == "later"]:
                    failure = failure or kernel.run_cells(later)
                    print(f"  later: {failure}")
                if not ends_as_said(kernel, expected, failure):
                    print(f"  NOT AS ITS HEADER SAYS\n{kernel.traceback}")


if __name__ == "__main__":
    main(sys.argv[1:])
