"""An explanation that cannot be given costs nothing else, on the simulated GPU, a stand-in."""

import sys

import pytest
import simulated_gpu
import torch
from explained_notebooks import MIB
from simulated_process import in_own_process

from jupyterlab_cuda_triage.agent import mismatch, scene, shortage_figures, snapshot

GIB = 2**30


def snapshot_of(function, *arguments, message=None):
    with pytest.raises(RuntimeError) as caught:
        function(*arguments)
    if message:
        caught.value.args = (message(caught.value.args[0]),)
    sys.last_value = caught.value
    return snapshot.take(type(caught.value).__name__, with_libraries=False)


def add(gpu, cpu):
    return gpu + cpu


@in_own_process
def test_a_fault_or_a_time_out_leaves_the_rest_of_the_snapshot():
    tensors = torch.ones(2).cuda(), torch.ones(2)
    whole = snapshot_of(add, *tensors)
    assert whole["explanation"]["headline"].startswith("`arguments[1]` is on the CPU")
    for module, name, value in [(scene, "MAX_SECONDS", -1), (mismatch, "explain", None)]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(module, name, value)
            taken = snapshot_of(add, *tensors)
        assert taken["explanation"] is None
        assert taken["frames"][-1] == whole["frames"][-1]
        assert taken["errors"][0]["summary"] == whole["errors"][0]["summary"]


@in_own_process
def test_a_model_is_not_blamed_while_another_process_holds_the_gpu():
    simulated_gpu.install(4 * MIB)
    model = torch.nn.Sequential(*(torch.nn.Linear(512, 512) for _ in range(8)))
    assert snapshot_of(model.cuda)["explanation"]["kind"] == "weights-do-not-fit"

    def of_a_larger_card(message):
        return message.replace("capacity of 4.00 MiB", "capacity of 16.00 GiB")

    assert snapshot_of(model.cuda, message=of_a_larger_card)["explanation"] is None


@in_own_process
def test_cuda_is_not_started_to_explain_a_message():
    def fail():
        raise simulated_gpu.allocator.shortage(MIB)

    assert snapshot_of(fail)["explanation"] is None
    assert not torch.cuda.is_initialized()


@in_own_process
def test_a_replica_of_data_parallel_gets_advice_of_its_own():
    def as_from_a_replica(message):
        text = message.replace("cpu", "cuda:1")
        return f"Caught RuntimeError in replica 1 on device 1.\nOriginal Traceback:\n{text}"

    taken = snapshot_of(add, torch.ones(2).cuda(), torch.ones(2), message=as_from_a_replica)
    told = taken["explanation"]
    assert (told["kind"], told["confirmed"]) == ("two-gpus", False)
    assert "register_buffer" in told["fix"]["text"]


@pytest.mark.parametrize(
    "message",
    [
        "CUDA out of memory. Tried to allocate 512.00 MiB (GPU 1; 16.00 GiB total capacity; "
        "12.00 GiB already allocated; 256.00 MiB free; 13.00 GiB reserved in total by PyTorch)",
        "CUDA out of memory. Tried to allocate 512.00 MiB. GPU 1 has a total capacty of 16.00 GiB "
        "of which 256.00 MiB is free. Process 7 has 2.00 GiB memory in use. Of the allocated "
        "memory 12.00 GiB is allocated by PyTorch, and 1.00 GiB is reserved by PyTorch but "
        "unallocated.",
    ],
)
def test_the_figures_are_read_from_either_wording(message):
    expected = ("cuda:1", 512 * MIB, 16 * GIB, 12 * GIB, 13 * GIB + 256 * MIB)
    assert shortage_figures.read(message) == expected
