"""The survey of the variables, in a real kernel."""

import pytest

ARRAYS = "import numpy as np, pandas as pd, pyarrow as pa, torch\n"
MB = 2**20


def run(kernel, code):
    reply = kernel.run(code)
    assert reply["status"] == "ok", "\n".join(reply["traceback"])


def survey(kernel, code="", gpu=False, seconds=600):
    """With time enough, so that no answer depends on how busy the machine is."""
    kernel.call("carry_survey.read", gpu=gpu)
    module = "__import__('sys').modules['_cuda_triage_agent.carry_survey']"
    kernel.evaluate(f"setattr({module}, 'SECONDS', {seconds})")
    run(kernel, code)
    answer = kernel.call("carry_survey.read", gpu=gpu)
    return {facts["name"]: facts for facts in answer["variables"]}, answer["bytes"]


def names_with(variables, key, value):
    return " ".join(name for name, facts in variables.items() if facts[key] == value)


def test_it_lists_the_users_names_by_kind(forked):
    run(forked, "1 + 1")
    variables, _ = survey(
        forked,
        ARRAYS
        + """
import functools, io, random
from math import sqrt
from pathlib import Path
_private, pair, device, folder = 1, (1, ("a", None)), torch.device("cuda"), Path(".")
def plain(): pass
class Own: pass
cached, short = functools.lru_cache(plain), lambda: 1
rng, rows, text = np.random.default_rng(), iter([1]), io.StringIO()
own, nested, add = Own(), (1, []), [].append
""",
    )
    kinds = ("imported", "constant", "defined", "stateful", "data")
    assert [names_with(variables, "kind", kind) for kind in kinds] == [
        "simulated_gpu np pd pa torch functools io random sqrt Path",
        "_private pair device folder",
        "plain Own cached short",
        "rng rows text",
        "own nested add",
    ]
    assert names_with(variables, "savable", False) == ""


def test_it_forecasts_what_cannot_be_saved(forked):
    code = """
import logging, socket, threading, datasets, ipywidgets, tokenizers, tqdm, transformers
from torch.utils.data import DataLoader, TensorDataset
def closing_over(value): return lambda: value
class Own: pass
ds = TensorDataset(torch.ones(4))
loader = DataLoader(ds, num_workers=1, persistent_workers=True, generator=torch.Generator())
list(loader)
core = tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0}, unk_token="a"))
tok = transformers.PreTrainedTokenizerFast(tokenizer_object=core)
table, log = datasets.Dataset.from_dict({"a": [1]}), logging.getLogger("a")
log.addHandler(logging.StreamHandler())
on_cpu, loss_fn, closure = torch.nn.Linear(1, 1), torch.nn.MSELoss(), closing_over([1])
stream, file, lock = (n for n in [1]), open("a", "w"), threading.Lock()
plug, slider, bar = socket.socket(), ipywidgets.IntSlider(), tqdm.tqdm([1], disable=True)
batches, holder = iter(DataLoader(ds)), Own()
holder.inside = {"a": [file]}
model = torch.nn.Linear(1, 1).cuda()
optimizer = torch.optim.SGD(model.parameters(), 0.1)
last, hidden = [0] * 100_000 + [torch.ones(1).cuda()], closing_over(model)
"""
    broken, _ = survey(forked, ARRAYS + code)
    healthy, _ = survey(forked, gpu=True)
    unsavable = "stream file lock plug slider bar batches holder"
    assert names_with(healthy, "savable", False) == unsavable
    assert names_with(broken, "savable", False) == f"{unsavable} model optimizer last hidden"
    assert names_with(broken, "hasWeights", True) == "on_cpu model optimizer hidden"


def test_it_finds_which_variables_hold_which(forked):
    code = """
array = np.zeros(8)
view, copy, tensor = array[2:], array.copy(), torch.from_numpy(array[4:])
rows = [[1]]
same, row, deep = rows, rows[0], {"a": [(rows,)]}
frame = pd.DataFrame(copy, copy=False)
number = also = 1000
"""
    variables, _ = survey(forked, ARRAYS + code)
    assert {name: facts["holds"] for name, facts in variables.items() if facts["holds"]} == {
        "array": ["tensor", "view"],
        "view": ["array", "tensor"],
        "tensor": ["array", "view"],
        "rows": ["row", "same"],
        "same": ["row", "rows"],
        "deep": ["rows", "same"],
        "frame": ["copy"],
    }


SIZES = {
    "a = np.zeros(2**20); b = a[1:]; c = [a] * 10_000; d = torch.from_numpy(a)": 8,
    "a = list(np.zeros((2**13, 2**7)))": 8,
    "a = [np.zeros(2**7) for _ in range(2**13)]": 8,
    "a = list(torch.zeros(2**13, 2**8))": 8,
    "a = pd.DataFrame({'a': np.zeros(2**20), 'b': np.ones(2**20)})": 16,
    "a = pa.table({'a': np.zeros(2**20)}); b = a.slice(5)": 8,
    "a = [str(n).zfill(123) for n in range(2**16)]": 8,
    "a = {n: [float(m) for m in range(100)] for n in range(10_000)}": 8.6,
    "a = b'a' * 2**23; b = bytearray(2**23)": 16,
    "a = np.memmap('a', mode='w+', shape=2**24); b = a[1:]": 0,
    "a = (np.zeros(2**20), (n for n in [1])); b = torch.zeros(2**20).cuda()": 0,
    "import datasets\ndatasets.Dataset.from_dict({'a': np.zeros(2**20)}).save_to_disk('d')\n"
    "a = datasets.load_from_disk('d')": 0,
}


def test_it_estimates_the_size_with_shared_memory_once(forked):
    for code, megabytes in SIZES.items():
        _, size = survey(forked, f"{ARRAYS}a = b = c = d = None\n{code}")
        assert size / MB == pytest.approx(megabytes, rel=0.15, abs=0.1), code


def test_it_runs_none_of_the_users_code_and_changes_nothing(forked):
    code = """
ran = []
def trap(*_): ran.append(1)
class Meta(type): __hash__ = __eq__ = __getattribute__ = trap
methods = "__getattribute__ __len__ __iter__ __getitem__ __sizeof__ __bool__"
traps = dict.fromkeys(methods.split(), trap)
traps.update(__class__=property(trap), __reduce_ex__=trap, __eq__=trap, __hash__=trap)
values = [Meta("Own", (base,), dict(traps))() for base in (object, list, dict, set, tuple)]
alone = values[0]
array = np.zeros(3).view(type("Own", (np.ndarray,), {"base": property(trap), "item": trap}))
class Loud(torch.Tensor): __torch_function__ = classmethod(trap)
tensor, stream = torch.Tensor._make_subclass(Loud, torch.ones(1)), iter([1, 2])
ran.clear()
"""
    run(forked, ARRAYS + code)
    before = forked.evaluate("sorted(globals())")
    forked.call("carry_survey.read", gpu=False)
    assert forked.evaluate("[ran, list(stream), sorted(globals())]") == [[], [1, 2], before]


def test_a_small_variable_is_judged_however_much_lies_beside_it(forked):
    code = """
class Node:
    def __init__(self, *children): self.children = children
def tree(depth): return Node(*(tree(depth - 1) for _ in range(depth and 4)))
wide, long, table = tree(9), [[n] for n in range(1_000_000)], dict.fromkeys(range(1_000_000))
globals().update({f"v{n}": [wide.children, n] for n in range(1000)})
small = [open("a", "w")]
__import__("gc").freeze()
"""
    variables, _ = survey(forked, code, seconds=0)
    assert names_with(variables, "savable", False) == "small"
