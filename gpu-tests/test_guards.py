"""Guards against a real driver and real GPU tensors."""

import pytest
from failures import ASSERTIONS, FUNCTIONS, SET_UP


def test_guards_keep_the_context_alive(case):
    attempt = "try: fault()\nexcept Exception as error: answer(**{{{!r}: str(error)}})\nreport()\n"
    program = SET_UP + "from jupyterlab_cuda_triage.agent import guards\nguards.arm()\n"
    for name, failure in ASSERTIONS.items():
        program += FUNCTIONS.format(**vars(failure)) + attempt.format(name)
    told = case.run(program + "guards.disarm()\nanswer(total=x.sum().item())").succeeded()
    for name, failure in ASSERTIONS.items():
        assert f"CUDA Triage guard ({failure.cause})" in told.get(name, "nothing was raised"), name
    assert told["total"] == 12


@pytest.mark.real_gpu
def test_guards_read_nothing_while_a_graph_is_captured(case):
    run = case.run(f"""{SET_UP}
from jupyterlab_cuda_triage.agent import guards
guards.arm()
ids = on_gpu([0, 2])
F.embedding(ids, x)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    rows = F.embedding(ids, x)
graph.replay()
answer(total=rows.sum().item())
""")
    assert run.succeeded()["total"] == 8


@pytest.mark.alone
def test_what_they_cost_without_blocking_mode(case):
    # A rehearsal only tries the program, since the simulated GPU's times mean nothing.
    widths, pairs, steps = ((32,), 1, 1) if case.settings.rehearsal else ((256, 1024), 15, 20)
    told = case.run(f"""
import torch
from benchmarks.guards import step_ratio
answer(ratios=[step_ratio(width, {pairs}, "cuda", {steps}) for width in {widths}])
""").succeeded()
    for width, ratio in zip(widths, told["ratios"]):
        assert ratio > 0
        case.record.figure(f"Step time with guards, width {width}", ratio)


def test_they_name_the_row_and_change_no_result(case):
    told = case.run(f"""{SET_UP}
from jupyterlab_cuda_triage.agent import guards
ids = torch.arange(64)
def train(rows):
    torch.manual_seed(0)
    table = torch.nn.Embedding(rows, 4).cuda()
    for batch in torch.utils.data.DataLoader(ids, 8, shuffle=True, pin_memory=True):
        F.dropout(table(batch.cuda(non_blocking=True))).square().sum().backward()
    return table.weight.grad.tolist()
plain = train(64)
guards.arm()
answer(same=train(64) == plain)
try: train(63)
except IndexError as error: answer(message=str(error))
""").succeeded()
    assert told["same"]
    assert "Row 63 of `ids` has the id 63, but `table` has 63 rows" in told["message"]


def test_the_first_nan_is_found_in_autograds_own_thread(case):
    told = case.run(f"""{SET_UP}
from jupyterlab_cuda_triage.agent import first_nan, guards
guards.arm(); first_nan.arm()
weight = torch.zeros(3, device="cuda", requires_grad=True)
(weight.sqrt() * 0).sum().backward()
try: F.binary_cross_entropy(weight.grad, torch.ones(3, device="cuda"))
except RuntimeError as error: answer(message=str(error))
""").succeeded()
    assert "`sqrt`" in told["message"]
