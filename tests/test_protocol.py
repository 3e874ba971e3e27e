"""Holds the agent and the routes to the types in src/protocol, through a real server and kernel."""

import importlib
import inspect
import json
import subprocess
import sys
import uuid
from pathlib import Path

import jsonschema
import pytest
from agent_calls import SOURCES, call_agent
from native_stand_ins import build_library

from jupyterlab_cuda_triage.server.app import CudaTriage
from jupyterlab_cuda_triage.server.tools import TOOLS

ROOT = Path(__file__).parent.parent
GUARDED = """import torch

def step(logits, labels):
    try:
        return torch.nn.functional.cross_entropy(logits, labels)
    finally:
        pass
"""


@pytest.fixture(scope="module")
def schema():
    return json.loads(subprocess.check_output(["node", ROOT / "scripts/protocol-schema.js"]))


def entries(schema, table):
    return schema["definitions"][table]["properties"]


def check(schema, table, name, **parts):
    """The schema allows no key that the types do not name."""
    jsonschema.validate(
        parts, {**entries(schema, table)[name], "definitions": schema["definitions"]}
    )


def test_each_call_is_a_function_with_exactly_those_parameters(schema):
    for name, entry in entries(schema, "AgentCalls").items():
        module, function = name.split(".")
        answer = getattr(
            importlib.import_module(f"jupyterlab_cuda_triage.agent.{module}"), function
        )
        declared = entry["properties"]["args"].get("properties", {})
        assert set(inspect.signature(answer).parameters) == set(declared), name


def test_every_call_answers_as_its_type_says(schema, server, tmp_path):
    build_library("driver.c", tmp_path, "libcuda.so.1")
    env = {"LD_LIBRARY_PATH": str(tmp_path), "PYTHONPATH": str(ROOT / "examples")}
    kernel = server.start_kernel(server.add_kernelspec(env=env))
    called = set()

    def call(name, /, **args):
        result = call_agent(kernel, name, **args)
        check(schema, "AgentCalls", name, args=args, result=result)
        called.add(name)
        return result

    def search(failure, cell):
        latest = call("cause.begin", failure=failure, cells=[cell])
        while latest["state"] == "running":
            latest = call("cause.poll")
        return latest

    assert call("leftovers.release") is None
    call("environment.assign", variables={"NCCL_DEBUG": "INFO", "CUDA_LAUNCH_BLOCKING": None})
    call("guards.arm")
    kernel.run(GUARDED)
    kernel.run("import simulated_gpu; simulated_gpu.install()")
    kernel.run("x, y = torch.zeros(2, 3).cuda(), torch.tensor([0, 7]).cuda()\nstep(x, y)")

    snapshot = call("snapshot.take", first_line="IndexError: CUDA Triage", with_libraries=True)
    (error,) = snapshot["errors"]
    places = [(frame["count"], frame["line"], frame["function"]) for frame in error["stack"]]
    assert places[:2] == [(3, 2, "<module>"), (1, 5, "step")]
    assert error["stack"][2]["file"].endswith("torch/nn/functional.py")
    assert error["guard"] == {
        "cause": "class-label",
        "operation": "cross_entropy",
        "argument": "target",
        "variable": "labels",
        "position": [1],
        "value": "7",
        "bad": 1,
        "total": 2,
        "limit": "the model has 3 classes (0 to 2)",
        "fix": "Map the labels to that range, or give the last layer 8 outputs.",
    }
    assert snapshot["frames"]

    failure = {"count": 3, "error": error["summary"], "cause": "class-label"}
    found = search(failure, GUARDED)
    assert found["state"] == "done"
    assert call("cause.poll") == call("cause.stop") == found

    assert call("past_cells.read")["cells"][2]["outputs"][0]["ename"] == "IndexError"
    estimate = call("files.estimate", sources=["1 / 0"], since=None)
    where = {"kernel": kernel.id, "notebook": "a.ipynb"}
    steps = [{"code": "1 / 0", "error": None}]
    order = {"id": str(uuid.uuid4()), **where, "steps": steps, "awaitThreads": False, "note": "a"}
    call("replay.begin", replay=order, keeping={"since": 1.5, "scope": estimate["scope"]})
    assert call("replay.claim", index=0)["granted"]
    kernel.run("1 / 0")
    call("replay.end", replay_id=order["id"])
    account = call("replay.recall", **where, wanted=None)
    assert account["files"]
    assert account["steps"][0]["errors"]

    call("holders.largest")
    call("leftovers.release")
    assert call("setup_facts.read", probe=SOURCES["device_probe"])["driver"]
    kernel.run("rows = [(torch.zeros(3), label) for label in (0, 1, 7, 2)]")
    kernel.run("model, loader = torch.nn.Linear(3, 3), torch.utils.data.DataLoader(rows, 2)")
    (culprit,) = search(None, "for x, y in loader:\n    step(model(x), y)")["culprits"]
    assert culprit["rows"] == [2]
    assert culprit["histogram"]
    assert call("carry_survey.read", gpu=True)["variables"]
    kernel.run("numbers = (number for number in rows)")
    keeping = {"kernel": kernel.id, "gpu": False, "settled": [], "skipped": [], "fit": False}
    assert call("carry.save", order=keeping) == {"outcome": "saved"}
    call("carry.discard", kernel=kernel.id)
    assert call("carry.restore", kernel=kernel.id, replace=False) == {"outcome": "missing"}
    assert call("identity.with_versions")["executable"] == sys.executable
    (tmp_path / "train.py").write_text("")
    where = {"line": 1, "source": "", "folders": [], "root": str(tmp_path)}
    assert call("children_paths.locate", file=str(tmp_path / "train.py"), **where) == "train.py"
    for name in ("eager.arm", "first_nan.arm", "guards.disarm", "anomaly.arm", "cpu_run.arm"):
        call(name)
    reading = call("environment.read", name="CUDA_LAUNCH_BLOCKING", others=["NCCL_DEBUG"])
    assert (reading["armed"], reading["variables"]) == (
        ["anomaly", "cpu_run", "eager", "guards"],
        {"NCCL_DEBUG": "INFO"},
    )
    call("carry.save", order=keeping)
    kernel.restart()
    restored = call("carry.restore", kernel=kernel.id, replace=False)
    assert "step" in restored["names"]
    assert "numbers" in [lost["name"] for lost in restored["lost"]]
    assert called == set(entries(schema, "AgentCalls"))


def test_every_route_answers_as_its_type_says(schema, start_server, tmp_path):
    build_library("nvml.c", tmp_path, "libnvidia-ml.so.1")
    (tmp_path / "processes").write_text("1 1024")
    server = start_server(
        env={"LD_LIBRARY_PATH": str(tmp_path), "STAND_IN_NVML": str(tmp_path / "processes")}
    )
    kernel = server.start_kernel()
    launch = {"env": {"NCCL_DEBUG": "INFO"}, "once": {"NCCL_DEBUG": None}, "tools": ["core-dump"]}
    kernel.restart_in(**launch)
    answers = {}
    for route in entries(schema, "Routes"):
        method, name = route.split()
        body = launch if method == "PUT" else None
        answers[route] = server.call(method, kernel.path(name), json=body).json()
        check(schema, "Routes", route, body=body, result=answers[route])
    assert answers["GET gpus"]["gpus"][0]["processes"]


def test_the_server_has_no_other_route_or_tool(schema):
    app = CudaTriage()
    app.initialize_handlers()
    served = {
        f"{method.upper()} {pattern.rpartition('/')[2]}"
        for pattern, handler, _ in app.handlers
        for method in vars(handler)
        if method.upper() in handler.SUPPORTED_METHODS
    }
    assert served == set(entries(schema, "Routes"))
    assert set(TOOLS) == set(schema["definitions"]["Tool"]["enum"])
    assert app.allowed_variables == schema["usualVariables"]
