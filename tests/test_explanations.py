"""What a snapshot says of a device mismatch or a lack of memory, in real kernels.

The GPU is the simulated one, a stand-in. PyTorch and transformers are real.
"""

import pytest
from cause_kernel import ForkServer
from explained_notebooks import NOTEBOOKS, PRELUDE, check


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with ForkServer() as server, server.kernel(tmp_path_factory.mktemp("work")) as started:
        # Drawing a traceback through the libraries takes longer than all the rest.
        started.run("%xmode Minimal")
        yield started


def watch(kernel, function, *arguments):
    return kernel.evaluate(f"__import__('explanation_watch').{function}(*{arguments!r})")


def first_error(kernel, cells):
    for cell in cells:
        reply = kernel.run(cell)
        if reply["status"] != "ok":
            return f"{reply['ename']}: {reply['evalue']}".partition("\n")[0]
    return None


def run_afresh(kernel, notebook, cells):
    watch(kernel, "start_over")
    assert kernel.evaluate("__import__('torch').cuda.memory_allocated()") == 0
    gpus = notebook.expected.get("gpus", 1)
    set_up = f"import simulated_gpu\nsimulated_gpu.install({notebook.capacity}, {gpus})"
    return first_error(kernel, [set_up, PRELUDE, *cells])


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.name)
def test_the_cause_is_named_and_its_fix_works(kernel, notebook):
    error = run_afresh(kernel, notebook, notebook.cells)
    assert error, "the notebook did not fail"
    told = kernel.call("snapshot.take", first_line=error, with_libraries=False)["explanation"]
    check(notebook, told)
    assert watch(kernel, "side_effects", error) == []

    # An older Python may know less, but must not be sure of anything else.
    older = watch(kernel, "without_columns", error)
    if older and older["confirmed"]:
        assert older["headline"].split("`")[:2] == told["headline"].split("`")[:2]

    if fixed := notebook.with_fix((told and told["fix"]["code"]) or ""):
        assert run_afresh(kernel, notebook, fixed) is None, told
