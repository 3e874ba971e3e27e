"""Holders and "Free memory", in a real IPython shell, on the simulated GPU."""

import io
import os
import sys

import torch
from IPython.core.interactiveshell import InteractiveShell
from simulated_process import break_the_gpu, in_own_process
from torch.utils._python_dispatch import TorchDispatchMode

from jupyterlab_cuda_triage.agent import holders, leftovers
from jupyterlab_cuda_triage.agent.metadata import storage_of

PRELUDE = """
import torch, weakref
def on_gpu(*shape, **options):
    return torch.ones(shape, device="cuda", **options)
"""


class NoOperations(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        raise AssertionError(f"{func} would have run on the GPU")


def start_shell(folder):
    os.environ["IPYTHONDIR"] = str(folder)
    shell = InteractiveShell.instance()
    run(shell, PRELUDE)
    return shell


def run(shell, *cells):
    for cell in cells:
        shell.run_cell(cell, store_history=True)


def sizes():
    with NoOperations():
        return {row["name"]: row["bytes"] for row in holders.largest()["variables"]}


@in_own_process
def test_each_storage_is_counted_once_under_its_most_telling_name(tmp_path):
    shell = start_shell(tmp_path)
    run(
        shell,
        "everything = {}\nmodel = torch.nn.Linear(10, 10, bias=False).cuda()",
        "everything['model'] = model",
        "optimizer = torch.optim.SGD(model.parameters())",
        "optimizer.state[model.weight]['momentum'] = on_gpu(10, 10, dtype=torch.half)",
        "batch = on_gpu(50)\nalias = batch\nhistory = [(on_gpu(3), batch)]",
        "on_host = torch.ones(9)",
    )
    assert sizes() == {"model": 400, "optimizer": 200, "batch": 200, "history": 12}


def test_views_share_their_storage():
    whole = torch.ones(100)
    assert storage_of(whole[3:5]) == storage_of(whole) != storage_of(whole.clone())
    assert storage_of(whole[3:5])[1] == 400


@in_own_process
def test_the_traceback_and_the_outputs_count_only_what_they_alone_hold(tmp_path):
    shell = start_shell(tmp_path)
    run(
        shell,
        "kept = on_gpu(1)\nclass Box: pass\ndef box():\n    b = Box(); b.t = on_gpu(5); return b",
        "box()",
        "def fail(shared):\n    own = on_gpu(7)\n    1 / 0\nfail(kept)",
    )
    found = holders.largest()
    assert (sizes(), found["outputs"], found["traceback"]) == ({"kept": 4}, 20, 28)


@in_own_process
def test_the_walk_is_bounded_and_runs_no_user_code(tmp_path):
    shell = start_shell(tmp_path)
    run(
        shell,
        """
calls = []
note = lambda *_: calls.append(1)
class Meta(type):
    __getattribute__ = lambda cls, name: note() or type.__getattribute__(cls, name)
    __eq__ = __hash__ = note
class Nosy(list, metaclass=Meta):
    __class__ = __dict__ = device = property(note)
    __repr__ = __iter__ = __len__ = __getattr__ = __eq__ = note
class Slotted:
    __slots__ = ("tensor",)
nosy = Nosy([on_gpu(2)])
slotted = Slotted(); slotted.tensor = on_gpu(3)
loop = []; loop.append(loop)
huge = [[] for _ in range(500_000)]
calls.clear()""",
    )
    assert sizes() == {"slotted": 12, "nosy": 8}
    assert holders.largest()["complete"] is False
    assert shell.user_ns["calls"] == []


@in_own_process
def test_freeing_spares_what_the_user_has_named(tmp_path):
    shell = start_shell(tmp_path)
    run(
        shell,
        "refs = []\ndef made():\n    t = torch.ones(1); refs.append(weakref.ref(t)); return t",
        "made()",
        "made()",
        "_ = made()\n_2 = 'mine'",
        "def fail():\n    t = made()\n    exec('(')",
        "try: fail()\nexcept SyntaxError as e: raise KeyError from e",
    )
    alive = lambda: [ref() is not None for ref in shell.user_ns["refs"]]  # noqa: E731
    assert alive() == [True] * 4
    assert leftovers.release() is None
    assert alive() == [False, False, True, False]
    assert shell.user_ns["_2"] == "mine"
    run(shell, "del _", "41 + 1")
    assert shell.user_ns["_"] == 42


@in_own_process
def test_the_bytes_freed_are_the_allocators_own_figures(tmp_path):
    shell = start_shell(tmp_path)
    run(shell, "kept = on_gpu(1)", "t = on_gpu(2**20)", "t", "del t")
    assert leftovers.release() == {"allocated": 4 * 2**20, "reserved": 20 * 2**20}


@in_own_process
def test_gradients_and_graphs_are_seen_even_after_a_fault(tmp_path):
    shell = start_shell(tmp_path)
    run(
        shell,
        "model = torch.nn.Linear(10, 10, bias=False).cuda()",
        "loss = model(on_gpu(10)).sum()\nloss.backward()",
    )
    break_the_gpu()
    found = holders.largest()
    rows = [(row["name"], row["bytes"], row["graph"]) for row in found["variables"]]
    assert rows == [("model", 800, False), ("loss", 4, True)]
    assert found["allocated"] == torch.cuda.memory_allocated() >= 3 * 512


@in_own_process
def test_a_layer_is_found_beside_many_strings_or_small_objects(tmp_path):
    shell = start_shell(tmp_path)
    run(
        shell,
        """
class Pipeline:
    def __init__(self, rows):
        self.rows = rows
        self.net = torch.nn.Sequential(torch.nn.Linear(10, 10, bias=False)).cuda()
words = Pipeline([str(number) for number in range(100_000)])
flat = [*words.rows, on_gpu(3)]""",
    )
    assert sizes() == {"words": 400, "flat": 12}
    assert holders.largest()["complete"] is True
    run(shell, "sentences = Pipeline([[word] for word in words.rows])")
    assert sizes()["sentences"] == 400


@in_own_process
def test_freeing_drops_the_frames_that_the_debugger_has_kept(tmp_path):
    shell = start_shell(tmp_path)
    run(shell, "def fail():\n    own = on_gpu(2**20)\n    1 / 0\nfail()")
    sys.stdin = io.StringIO("quit\n")
    run(shell, "%debug", "[][0]")
    assert holders.largest()["traceback"] == 4 * 2**20
    assert leftovers.release()["allocated"] == 4 * 2**20

    run(shell, "fail()")
    sys.stdin = io.StringIO("!import sys; sys.seen = own.numel()\nquit\n")
    run(shell, "%debug")
    assert sys.seen == 2**20
