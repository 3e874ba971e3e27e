import sys

import pytest
import torch
from simulated_process import break_the_gpu, in_own_process, raises_assert

from jupyterlab_cuda_triage.agent import snapshot


def fail(message):
    batch = torch.ones(2, 3)  # noqa: F841
    raise RuntimeError(message)


@pytest.mark.parametrize(
    ("last", "shapes"), [("CUDA error: invalid argument\nHints", [[2, 3]]), ("A later error", [])]
)
def test_only_the_incidents_own_traceback_is_read(monkeypatch, last, shapes):
    with pytest.raises(RuntimeError) as caught:
        fail(last)
    monkeypatch.setattr(sys, "last_value", caught.value, raising=False)
    taken = snapshot.take("RuntimeError: CUDA error: invalid argument", with_libraries=False)
    assert [row["shape"] for frame in taken["frames"] for row in frame["rows"]] == shapes


def forward(layer, batch, mask):
    return layer(batch) * mask


@in_own_process
def test_shapes_and_devices_are_read_from_a_broken_gpu():
    layer, batch = torch.nn.Linear(3, 5).cuda(), torch.ones(2, 3).cuda()
    break_the_gpu()
    with raises_assert() as caught:
        forward(layer, batch, torch.ones(5))
    sys.last_value = caught.value
    frames = snapshot.take("AcceleratorError: CUDA error", with_libraries=False)["frames"]
    assert [frame["function"] for frame in frames[-2:]] == ["forward", "Linear.forward"]
    assert [(row["name"], row["shape"], row["devices"]) for row in frames[-2]["rows"]] == [
        ("layer", [5, 3], ["cuda:0"]),
        ("batch", [2, 3], ["cuda:0"]),
        ("mask", [5], ["cpu"]),
    ]


def rows_for(**values):
    """The rows of a frame that fails while it holds these values."""
    with pytest.raises(ZeroDivisionError) as caught:
        exec(f"({', '.join(values)},), 1 / 0", dict(values))
    sys.last_value = caught.value
    frames = snapshot.take("ZeroDivisionError", with_libraries=False)["frames"]
    return {row["name"]: row["shape"] for row in frames[-1]["rows"]}


@in_own_process(install=False)
def test_a_jagged_tensor_and_a_whole_model_have_no_shape():
    jagged = torch.nested.nested_tensor([torch.ones(2, 3), torch.ones(4, 3)], layout=torch.jagged)
    model = torch.nn.Sequential(torch.nn.Linear(16, 4), torch.nn.Linear(4, 2))
    rows = rows_for(jagged=jagged, model=model, layer=model[0])
    assert rows == {"jagged": None, "model": None, "layer": [4, 16]}


@in_own_process(install=False)
def test_no_code_of_a_metaclass_runs():
    calls = []

    class Nosy(type):
        def __getattribute__(cls, name):
            calls.append(name)
            return type.__getattribute__(cls, name)

        def __eq__(cls, other):
            calls.append("==")

        __hash__ = type.__hash__

    class Layer(torch.nn.Linear, metaclass=Nosy):
        pass

    layer = Layer(2, 3)
    calls.clear()
    assert rows_for(layer=layer, table={layer: layer}) == {"layer": [3, 2]}
    assert calls == []
