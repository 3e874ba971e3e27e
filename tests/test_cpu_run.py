"""Code that was written for a GPU runs on plain CPU PyTorch."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from cpu_programs import BAD_VALUES, OWN, VALID

PROGRAM = """
from jupyterlab_cuda_triage.agent import cpu_run
cpu_run.arm()
import io, sys, torch

assert torch.cuda.is_available() and torch.cuda.device_count() == 1
device = torch.device("cuda", torch.cuda.current_device())
torch.cuda.set_device(0)
torch.cuda.manual_seed_all(0)
print(torch.cuda.get_device_name(0), torch.cuda.get_device_properties(0).total_memory)
print(torch.cuda.memory_allocated(), torch.cuda.max_memory_reserved(), torch.cuda.mem_get_info())
x = torch.ones(4, 3)
generator = torch.Generator(device="cuda").manual_seed(1)
assert all(isinstance(g, torch.Generator) for g in (generator, torch.default_generator))
made = [
    x.cuda(), x.cuda(0, non_blocking=True), x.to("cuda:1"), x.to(0), x.to(device=device),
    x.to("cuda", torch.half), x.to(x), x.pin_memory(), x.new_ones(1, device=0),
    x.type(torch.cuda.LongTensor), x.type("torch.cuda.FloatTensor"), torch.cuda.FloatTensor(2),
    torch.randn(2, device="cuda", generator=generator), torch.tensor([1], device=device),
    torch.empty(1, pin_memory=True), torch.nn.Linear(1, 1, device="cuda").weight,
]
assert all(tensor.is_cpu for tensor in made) and made[5].dtype == torch.half

model = torch.nn.DataParallel(torch.nn.Linear(3, 2).cuda().to("cuda").to(0))
optimizer = torch.optim.Adam(model.parameters())
scaler = torch.amp.GradScaler("cuda")
start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
start.record()
for batch in torch.utils.data.DataLoader(x, batch_size=2, shuffle=True, pin_memory=True):
    with torch.cuda.device(0), torch.cuda.stream(torch.cuda.Stream()), torch.autocast("cuda"):
        loss = model(batch.cuda()).sum()
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
end.record()
torch.cuda.synchronize()
torch.cuda.empty_cache()
assert start.elapsed_time(end) >= 0

saved = io.BytesIO()
torch.save(x, saved)
saved.seek(0)
assert torch.load(saved, map_location="cuda:0").is_cpu
torch.set_default_device("cuda")
assert torch.ones(1).is_cpu and "simulated_gpu" not in sys.modules
torch.nn.functional.cross_entropy(x.cuda(), torch.tensor([0, 1, 2, 3]).cuda())
"""


def test_everything_runs_up_to_the_cpus_own_error():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    last = result.stderr.splitlines()[-1]
    assert last.startswith("IndexError: CUDA Triage guard (class-label)"), result.stderr
    assert last.endswith("PyTorch says: Target 3 is out of bounds.")
    assert "jupyterlab_cuda_triage" not in result.stderr


# Runs each program in a fork of one armed process, as a cell of a notebook.
RUNNER = """
from jupyterlab_cuda_triage.agent import cpu_run, cpu_run_blame
cpu_run.arm()
import json, linecache, os, sys, traceback, torch, torch._dynamo
from cpu_programs import SET_UP

torch.set_num_threads(1)
for program in json.load(sys.stdin):
    if os.fork():
        os.wait()
        continue
    source, ending = SET_UP + program, {"error": None}
    linecache.cache["cell"] = (0, None, source.splitlines(True), "cell")
    try:
        exec(compile(source, "cell", "exec"), {"__name__": "__main__"})
    except Exception as error:
        ending = {"error": traceback.format_exc(), "own": cpu_run_blame.doubt(error)}
    print(json.dumps([program, ending]), flush=True)
    os._exit(0)
"""
# These give a handle of the CUDA libraries, for which nothing can stand in.
EVERY_FUNCTION = """
import inspect, torch.cuda as cuda
failed = set()
for name in cuda.__all__:
    function = getattr(cuda, name)
    if inspect.isfunction(function):
        try:
            inspect.signature(function).bind()
        except TypeError:
            continue
        try:
            function()
        except Exception:
            failed.add(name)
assert failed == {"cudart", "current_blas_handle", "current_solver_handle"}, failed
"""


@pytest.fixture(scope="module")
def endings():
    own = [program for program, _ in OWN.values()]
    programs = [*VALID.values(), *own, *BAD_VALUES.values(), EVERY_FUNCTION]
    printed = subprocess.check_output(
        [sys.executable, "-c", RUNNER],
        input=json.dumps(programs),
        text=True,
        cwd=Path(__file__).parent,
    )
    return dict(map(json.loads, printed.splitlines()))


@pytest.mark.parametrize("name", VALID)
def test_a_valid_program_runs(endings, name):
    assert not (error := endings[VALID[name]]["error"]), error


def test_the_functions_of_torch_cuda_answer(endings):
    assert not (error := endings[EVERY_FUNCTION]["error"]), error


@pytest.mark.parametrize("name", OWN)
def test_an_error_of_its_own_is_not_the_users(endings, name):
    program, certainty = OWN[name]
    assert endings[program]["own"] == certainty, endings[program]["error"]


@pytest.mark.parametrize("name", BAD_VALUES)
def test_a_bad_value_is_the_users(endings, name):
    ending = endings[BAD_VALUES[name]]
    assert ending["own"] is None, ending["error"]


TRAINERS = """
from jupyterlab_cuda_triage.agent import cpu_run, cpu_run_blame
cpu_run.arm()
import lightning, torch, transformers

def hugging_face(labels):
    sizes = dict(hidden_size=4, num_hidden_layers=1, num_attention_heads=1, intermediate_size=4)
    config = transformers.BertConfig(vocab_size=9, **sizes)
    model = transformers.BertForSequenceClassification(config)
    options = transformers.TrainingArguments("out", bf16=True, tf32=True, max_steps=1)
    rows = [{"input_ids": [1, 2], "labels": label} for label in labels]
    transformers.Trainer(model, options, train_dataset=rows).train()

class Classifier(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(1, 2)
    def training_step(self, labels):
        return torch.nn.functional.cross_entropy(self.layer(torch.ones(2, 1).cuda()), labels)
    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters())

def with_lightning(labels):
    options = dict(devices=[0, 1], strategy="ddp_notebook", precision="16-mixed", max_steps=1)
    loader = torch.utils.data.DataLoader(labels, batch_size=2)
    lightning.Trainer(accelerator="gpu", **options).fit(Classifier(), loader)

assert lightning.Fabric(accelerator="cuda", devices=-1).device.type == "cpu"
for train in (hugging_face, with_lightning):
    train([0, 1])
    try:
        train([0, 2])
    except IndexError as error:
        print("\\nended:", error, cpu_run_blame.doubt(error))
"""


def test_trainers_that_ask_for_a_gpu_run_up_to_a_bad_label(tmp_path):
    command = [sys.executable, "-c", TRAINERS]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.stdout.count("PyTorch says: Target 2 is out of bounds. None") == 2, result.stderr
