"""What a snapshot says of real device mismatches, and of a real allocator that has run out."""

import pytest

MIB = 2**20

PRELUDE = """
import torch, torch.nn as nn, torch.nn.functional as F
device = torch.device("cuda")
def deep():
    return nn.Sequential(*(layer for _ in range(16) for layer in (nn.Linear(64, 64), nn.ReLU())))
def wide():
    return nn.Sequential(*(nn.Linear(2048, 2048, bias=False) for _ in range(16)))
"""
PROGRAM = """
import sys
import torch
from IPython.core.interactiveshell import InteractiveShell
from jupyterlab_cuda_triage.agent import explanations, last_error, snapshot
limit, cells = {limit}, {cells!r}
if limit and {rehearsal}:
    sys.modules["simulated_gpu"].install(limit)
elif limit:
    # A limit on this process leaves the card to the other tests.
    total = torch.cuda.get_device_properties(0).total_memory
    torch.cuda.set_per_process_memory_fraction(limit / total)
shell = InteractiveShell.instance()
for cell in cells:
    shell.run_cell(cell, store_history=True)
name = type(sys.last_value).__name__
# Unlike a snapshot, this lets a fault of its own through.
explanations.explain(last_error.chain(name))
before = torch.cuda.memory_allocated()
answer(told=snapshot.take(name, False)["explanation"])
answer(grown=torch.cuda.memory_allocated() - before)
"""
FORWARD = """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn, self.table = nn.LSTM(4, 4), torch.ones(4)
    def forward(self, x):
        {}
Net().to(device)(torch.ones(3, 2, 4, device=device))
"""
MISMATCHES = {
    "attribute": ("plain-attribute", "self.table", FORWARD.format("return x + self.table")),
    "hidden-state": (
        "made-inside",
        "state",
        FORWARD.format("state = torch.zeros(1, 2, 4)\n        return self.rnn(x, (state, state))"),
    ),
    "images": ("not-moved", "x", "x = torch.ones(1, 3, 8, 8)\nnn.Conv2d(3, 2, 3).cuda()(x)"),
    "ids": ("not-moved", "ids", "ids = torch.tensor([1])\nnn.Embedding(3, 2).cuda()(ids)"),
    "labels": (
        "move-not-kept",
        "y",
        "y = torch.tensor([1])\ny.to(device)\nF.cross_entropy(torch.ones(1, 2).cuda(), y)",
    ),
    "model": ("model-not-moved", "model", "model = deep()\nmodel(torch.ones(1, 64).cuda())"),
    "optimiser": (
        "optimizer-state",
        "optimizer.state",
        """
model = deep()
optimizer = torch.optim.Adam(model.parameters())
for place in ("cpu", "cuda"):
    model.to(place)(torch.ones(1, 64, device=place)).sum().backward()
    optimizer.step()
""",
    ),
}
# The limit in MiB, and the cells. `wide` has 256 MiB of weights, and `deep` takes 4 KiB a row.
SHORTAGES = {
    "gradients-in-evaluation": (
        400,
        "model = deep().to(device).eval()\nmodel(torch.ones(2**17, 64, device=device))",
    ),
    "activations": (
        400,
        "model = deep().to(device)\nmodel(torch.ones(2**17, 64, device=device)).sum().backward()",
    ),
    "kept-graphs": (
        400,
        "model, losses = deep().to(device), []\nfor _ in range(99):\n"
        "    losses.append(model(torch.ones(2**13, 64, device=device)).sum())",
    ),
    "kept-outputs": (
        400,
        "model, found = nn.Linear(64, 1024).to(device), []\nfor _ in range(99):\n"
        "    found.append(model(torch.ones(2**12, 64, device=device)).detach())",
    ),
    "second-copy": (400, "model = wide().to(device)", "model = wide().to(device)"),
    "weights-do-not-fit": (200, "model = wide()\nmodel.to(device)"),
    "training-does-not-fit": (
        800,
        "model = wide().to(device)\noptimizer = torch.optim.Adam(model.parameters())\n"
        "model(torch.ones(2, 2048, device=device)).sum().backward()\noptimizer.step()",
    ),
}


def explained(case, limit, *cells):
    settings = {"limit": limit * MIB, "rehearsal": case.settings.rehearsal}
    run = case.run(PROGRAM.format(cells=[PRELUDE, *cells], **settings))
    run.expect("out-of-memory" if limit else "device-mismatch")
    answers = run.succeeded()
    assert answers["grown"] <= 0
    assert answers["told"], "nothing was explained"
    return answers["told"]


@pytest.mark.needs("IPython")
@pytest.mark.parametrize("name", MISMATCHES)
def test_the_tensor_on_the_cpu_is_named(case, name):
    kind, variable, cell = MISMATCHES[name]
    told = explained(case, 0, cell)
    assert (told["kind"], told["confirmed"]) == (kind, True), told
    assert told["headline"].startswith(f"`{variable}` is on the CPU"), told


@pytest.mark.needs("IPython")
@pytest.mark.parametrize("kind", SHORTAGES)
def test_what_has_filled_the_memory_is_named(case, kind):
    told = explained(case, *SHORTAGES[kind])
    assert (told["kind"], told["confirmed"]) == (kind, True), told
