"""A running kernel takes new agent code, and keeps what was in force."""

import pytest
from agent_calls import SOURCES, call_agent, send

NEWER = {**SOURCES, "guard_error": SOURCES["guard_error"].replace("Bad values", "Newer words")}
BAD_INDEX = "import torch; torch.ones(2)[torch.tensor([2])]"
MODES = "__import__('torch')._C._len_torch_function_stack()"
# The state of the first release, which had no version. It arms nothing that could be undone here.
UNVERSIONED = """
import sys, types
disarmed = []
for name, state in {
    "": {},
    ".cpu_run": {},
    ".environment": {"_assignment": {"cudaStarted": False, "frameworkLoaded": True}},
    ".guards": {"_guards": types.SimpleNamespace(enabled=%s), "disarm": lambda: disarmed.append(1)},
}.items():
    module = sys.modules["_cuda_triage_agent" + name] = types.ModuleType(name)
    vars(module).update(state)
"""


def read(kernel, sources):
    return call_agent(kernel, "environment.read", sources, name="NCCL_DEBUG", others=[])


def test_guards_that_are_on_go_over_to_the_new_code(server):
    kernel = server.start_kernel()
    call_agent(kernel, "environment.assign", variables={"NCCL_DEBUG": "INFO"})
    call_agent(kernel, "guards.arm")
    assert "Bad values" in kernel.run(BAD_INDEX)["evalue"]

    reading = read(kernel, NEWER)
    assert reading["armed"] == ["guards"]
    assert reading["assignment"] == {
        "cudaStarted": False,
        "frameworkLoaded": False,
        "variables": {"NCCL_DEBUG": "INFO"},
    }
    assert "Newer words" in kernel.run(BAD_INDEX)["evalue"]
    assert kernel.evaluate(MODES) == 1

    # A tab that has not been reloaded still sends the older code.
    call_agent(kernel, "guards.disarm")
    assert (read(kernel, NEWER)["armed"], kernel.evaluate(MODES)) == ([], 0)


def test_a_request_that_names_a_version_runs_only_in_that_version(server):
    kernel = server.start_kernel()
    version = send(kernel, sources=SOURCES, call="guards.disarm", arguments={})["version"]
    request = {"version": version, "call": "identity.with_versions", "arguments": {}}
    assert send(kernel, **request)["result"]["python"]
    read(kernel, NEWER)
    assert send(kernel, **request) == {"needsSources": True}


def test_a_part_of_the_agent_hands_over_to_the_whole_and_never_replaces_it(server):
    kernel = server.start_kernel()
    request = {
        "sources": {name: SOURCES[name] for name in ("environment", "hooks", "in_force")},
        "partial": True,
        "call": "environment.read",
        "arguments": {"name": "NCCL_DEBUG", "others": []},
    }
    assert send(kernel, **request)["result"]["now"] is None
    kernel.run("import os; os.environ['NCCL_DEBUG'] = 'INFO'")
    assert send(kernel, **request)["result"]["now"] == "INFO"

    call_agent(kernel, "guards.arm")
    assert send(kernel, **request) == {"needsSources": True}
    reading = read(kernel, SOURCES)
    assert (reading["armed"], reading["watch"]["beforeStart"]["value"]) == (["guards"], "INFO")


def test_the_same_version_is_loaded_once(server):
    kernel = server.start_kernel()
    read(kernel, SOURCES)
    kernel.run("import sys; first = sys.modules['_cuda_triage_agent.environment']")
    read(kernel, SOURCES)
    assert kernel.evaluate("first is sys.modules['_cuda_triage_agent.environment']")


@pytest.mark.parametrize(
    ("guarded", "armed"), [(True, ["cpu_run", "guards"]), (False, ["cpu_run"])]
)
def test_it_takes_over_from_the_first_release(server, guarded, armed):
    kernel = server.start_kernel()
    kernel.run(UNVERSIONED % guarded)
    reading = read(kernel, SOURCES)
    assert (reading["armed"], reading["assignment"]["frameworkLoaded"]) == (armed, True)
    assert kernel.evaluate("len(disarmed)") == guarded
