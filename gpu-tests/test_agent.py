"""The code that the product runs inside a kernel, against a real driver and real GPU tensors."""

import pytest
from failures import BAD_LABEL, SET_UP

MIB = 2**20


def test_the_forward_call_is_noted_while_warnings_are_ignored(case):
    # On a GPU, backward() runs in a thread of autograd's own, which hands its warnings back.
    program = f"""{SET_UP}
import warnings
from jupyterlab_cuda_triage.agent import anomaly, last_error
anomaly.arm()
warnings.filterwarnings("ignore")
labels = on_gpu([0, 1, 2])
def forward(): return F.cross_entropy(x.requires_grad_(), labels)
loss = forward()
labels.data[0] = 7
try: loss.backward()
except RuntimeError as error: answer(**last_error.describe(error))
"""
    run = case.run(program, "blocking")
    run.expect("device-assert", cause="class-label")
    told = run.succeeded()
    assert "device-side assert" in told["summary"]
    assert "forward" in [frame["function"] for frame in told["forward"]]


def test_a_checkpoint_is_put_back_after_a_sticky_error(case):
    # Keeping files starts a process beside a live CUDA context, and ends in a broken one.
    program = f"""{BAD_LABEL.definitions()}
import os, pathlib, uuid
os.environ["CUDA_TRIAGE_RECORDS"] = os.path.abspath("records")
os.makedirs("work"); os.chdir("work")
from jupyterlab_cuda_triage.agent import files
torch.save(x, "weights.pt")
trained = pathlib.Path("weights.pt").read_bytes()
keeper = files.begin(str(uuid.uuid4()), [], None, None)
keeper.step_began()
torch.save(x * 0, "weights.pt")
try: fault()
except RuntimeError: keeper.step_ended()
answer(report=keeper.put_back(), estimate=files.estimate([], None))
answer(same=pathlib.Path("weights.pt").read_bytes() == trained)
report()
"""
    run = case.run(program, "blocking")
    assert BAD_LABEL.demand_of(run) == "report"
    assert run.answers["same"]
    assert run.answers["report"]["putBack"]["first"] == ["weights.pt"]
    assert run.answers["estimate"]["enough"]


def test_variables_are_kept_from_a_healthy_context_and_from_a_broken_one(case):
    start = """
import os
from jupyterlab_cuda_triage.agent import carry
def save(gpu):
    return carry.save({"kernel": "k", "gpu": gpu, "settled": [], "skipped": [], "fit": False})
"""
    restore = 'answer(restored=carry.restore("k", False))'
    env = {"CUDA_TRIAGE_RECORDS": str(case.scratch / "records")}
    # The weights of the first layer take more than one chunk to copy.
    healthy = f"""{SET_UP}{start}
model = torch.nn.Sequential(torch.nn.Linear(4, 2**21), torch.nn.Dropout()).cuda()
optimizer, pinned = torch.optim.Adam(model.parameters()), torch.arange(3).pin_memory()
def train():
    optimizer.zero_grad(); model(x).square().mean().backward(); optimizer.step()
    return model[0].weight.double().sum().item()
train()
answer(saved=save(True), trained=train())
"""
    before = case.run(healthy, env=env).succeeded()
    broken = f"""{BAD_LABEL.definitions()}{start}
{restore}
answer(trained=train())
pinned = pinned.pin_memory()
try: fault()
except RuntimeError: answer(saved=save(False))
report()
"""
    run = case.run(broken, "blocking", env=env)
    assert BAD_LABEL.demand_of(run) == "report"
    assert run.answers["restored"]["movedToCpu"] == []
    assert (run.answers["saved"], run.answers["trained"]) == (before["saved"], before["trained"])

    last = f"{start}{restore}\nanswer(pinned=pinned.tolist(), started=torch.cuda.is_initialized())"
    told = case.run(last, env=env).succeeded()
    lost = {each["name"]: each["reason"] for each in told["restored"]["lost"]}
    assert (lost["model"], lost["optimizer"]) == ("on-gpu", "on-gpu")
    assert (told["pinned"], told["started"]) == ([0, 1, 2], False)


def test_the_snapshot_works_after_a_sticky_error(case):
    program = f"""{BAD_LABEL.definitions()}
import sys
from jupyterlab_cuda_triage.agent import snapshot
try:
    fault()
except RuntimeError as error:
    sys.last_value = sys.last_exc = error
    answer(snapshot=snapshot.take(type(error).__name__, True))
report()
"""
    run = case.run(program, "blocking")
    # The second error shows that the context was broken while the snapshot was taken.
    assert BAD_LABEL.demand_of(run) == "report"
    frames = run.answers["snapshot"]["frames"]
    rows = {row["name"]: (row["shape"], row["devices"]) for f in frames for row in f["rows"]}
    assert rows["x"] == ([3, 4], ["cuda:0"])
    assert rows["bad"] == ([3], ["cuda:0"])


@pytest.mark.driver
def test_reading_the_environment_sees_cuinit_and_starts_nothing(case):
    told = case.run("""
        from jupyterlab_cuda_triage.agent import environment
        def look():
            return [environment.read("CUDA_LAUNCH_BLOCKING", [])["cudaStarted"], driver_stage()]
        answer(fresh=look())
        import torch
        answer(imported=look())
        torch.cuda.is_available()
        answer(available=look())
    """).succeeded()
    assert told["fresh"] == [False, "not loaded"]
    assert told["imported"] in ([False, "not loaded"], [False, "loaded"])
    assert told["available"] == [True, "initialised"]


@pytest.mark.driver
def test_the_device_probe_describes_the_card_from_another_process(case):
    told = case.run("""
        import inspect
        from jupyterlab_cuda_triage.agent import device_probe, setup_facts
        answer(facts=setup_facts.read(inspect.getsource(device_probe)), stage=driver_stage())
        import torch
        answer(version=str(torch.__version__), name=torch.cuda.get_device_name())
        answer(capability=torch.cuda.get_device_capability())
    """).succeeded()
    facts = told["facts"]
    assert told["stage"] == "not loaded"
    loads = facts["loads"]
    assert loads["driver"] == loads["torch"] == {"outcome": "loaded"}
    if case.settings.rehearsal and facts["torch"]["cuda"]:
        # A real CUDA build cannot start on the stand-in driver, and the probe must say so.
        assert loads["cuda"]["outcome"] == "raised"
        assert "cudaGetDeviceCount" in loads["cuda"]["detail"]
    else:
        assert loads["cuda"] == {"outcome": "loaded"}
    # It looks in /dev, which no stand-in covers.
    assert case.settings.rehearsal or not facts["uvmMissing"]
    assert facts["torch"]["version"] == told["version"]
    assert facts["driver"]["status"] == 0
    card = facts["driver"]["cards"][0]
    assert (card["name"], card["capability"]) == (told["name"], told["capability"])


def test_the_cpu_run_names_the_bad_label_and_leaves_the_gpu_alone(case):
    case.run(f"{SET_UP}torch.save(x, 'saved.pt')").succeeded()
    program = f"""\
from jupyterlab_cuda_triage.agent import cpu_run
cpu_run.arm()
{BAD_LABEL.definitions()}
x = torch.load("saved.pt").cuda()
try:
    fault()
except IndexError as error:
    answer(error=str(error), device=str(x.device), stage=driver_stage())
"""
    told = case.run(program, "cpu").succeeded()
    assert told["error"].startswith("CUDA Triage guard (class-label)")
    assert told["error"].endswith("PyTorch says: Target 4 is out of bounds.")
    assert told["device"] == "cpu"
    assert told["stage"] != "has a context"


@pytest.mark.needs("IPython")
def test_holders_are_named_and_free_memory_returns_what_the_error_held(case):
    run = case.run(f'''
        import torch
        from IPython.core.interactiveshell import InteractiveShell
        from jupyterlab_cuda_triage.agent import holders, leftovers
        shell = InteractiveShell.instance()
        shell.run_cell("""
        from torch import cuda, empty, uint8
        def take(size): return empty(size, dtype=uint8, device="cuda")
        def step():
            batch = take({64 * MIB})
            take(4 * cuda.get_device_properties(0).total_memory)
        kept = take({32 * MIB})
        step()
        """, store_history=True)
        answer(holders=holders.largest(), freed=leftovers.release())
        answer(left=torch.cuda.memory_allocated())
    ''')
    run.expect("out-of-memory")
    told = run.succeeded()
    held = told["holders"]
    assert [(row["name"], row["bytes"]) for row in held["variables"]] == [("kept", 32 * MIB)]
    assert (held["traceback"], held["allocated"]) == (64 * MIB, 96 * MIB)
    assert (told["freed"]["allocated"], told["freed"]["reserved"]) == (64 * MIB, 64 * MIB)
    assert told["left"] == 32 * MIB
