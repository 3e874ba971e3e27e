"""Real libraries' objects come back in another process, on the simulated GPU."""

import contextlib
import uuid

import pytest
from carrying import reasons, restore, run, save
from cause_kernel import Cell


@pytest.fixture
def process(fork_server, tmp_path):
    """Each call ends the last process, and gives the next one of the same kernel."""
    kernel_id = str(uuid.uuid4())
    with contextlib.ExitStack() as stack:

        def start():
            stack.close()
            kernel = stack.enter_context(fork_server.kernel(tmp_path))
            kernel.id = kernel_id
            # A forked kernel has the launch environment of the server that all tests share.
            kernel.call("carry.discard", kernel=str(uuid.uuid4()))
            records = "__import__('sys').modules['_cuda_triage_agent.records']"
            kernel.evaluate(
                f"setattr({records}, 'location', lambda: {str(tmp_path / 'records')!r})"
            )
            # As if a start-up file had installed the simulated GPU.
            forget = "get_ipython().history_manager.input_hist_parsed[1:] = ['']"
            kernel.run(f"{forget}; del simulated_gpu", silent=True)
            return kernel

        yield start


def carried(process, code, **choices):
    kernel = process()
    run(kernel, code)
    assert save(kernel, **choices) == {"outcome": "saved"}
    kernel = process()
    return kernel, restore(kernel)


def test_arrays_and_tensors_share_what_they_shared(process):
    kernel, restored = carried(
        process,
        """
import numpy as np, torch, tempfile
from numpy.random import rand
base = np.arange(24.0).reshape(4, 6)
column, backwards = base[:, 1], base[::-1]
windows = np.lib.stride_tricks.sliding_window_view(base[0], 2)
fortran = np.asfortranarray(base); corner = fortran[1:, 2:]
permuted = np.arange(24).reshape(2, 3, 4).transpose(1, 0, 2) + 1; slab = permuted[1]
frozen = np.ones(3); frozen.flags.writeable = False
odd = [np.array(['a', 'bc']), np.array(['2020-01-01'], 'M8[D]')[:], np.empty((0, 2)), np.array(3),
       np.array([{}, 'x'], object), np.zeros(2, 'i4,f8').view(np.recarray),
       np.ma.masked_array([1, 2], [0, 1]), np.matrix([[1, 2]]), np.float32(2)]
told = repr(odd)
texts = np.array([None, *map(str, range(9999))], object).reshape(2, -1).T; row = texts[1]
lists = np.empty(2, object); lists[0] = lists[1] = [1, 2]; last = lists[1:]
borrowed = torch.from_numpy(base[1:])
tensor = torch.arange(6.0); part, lent = tensor[2:4], tensor.numpy()
weight = torch.nn.Parameter(torch.ones(2)); loss = (weight * 2).sum(); loss.backward()
others = [torch.eye(2).to_sparse(), torch.ones(2, device='meta'), torch.empty(0),
          torch.ones(2, dtype=torch.bfloat16), torch.tensor([1j]).conj(), torch.nn.LazyLinear(2),
          torch.quantize_per_tensor(torch.ones(2), 0.1, 0, torch.qint8)]
shown = repr(others)
mapped = np.memmap('mapped', 'int32', 'w+', shape=(4,)); mapped[:] = 7; tail = mapped[2:]
folder = tempfile.TemporaryDirectory()
fleeting = np.memmap(folder.name + '/a', 'int32', 'w+', shape=(2,)); fleeting[:] = 5
""",
    )
    assert reasons(restored) == {"folder": "unsavable"}
    # What a restore has made must survive the next one too.
    save(kernel)
    kernel = process()
    assert restore(kernel)["lost"] == []
    run(
        kernel,
        """
assert column.base is backwards.base is base.base and fortran.flags.owndata
base[:2, 1] = -1
assert column[0] == backwards[3, 1] == windows[0, 1] == borrowed[0, 1] == -1
fortran[1, 2] = permuted[1, 0, 0] = 99
assert corner[0, 0] == slab[0, 0] == 99 and permuted[2, 1, 3] == 24
assert not frozen.flags.writeable and repr(odd) == told and repr(others) == shown
assert texts.T.ravel().tolist() == [None, *map(str, range(9999))] and lists[0] is last[0]
row[0] = last[0] = 'new'
assert texts[1, 0] == lists[1] == 'new'
tensor[2] = 50
assert part[0] == lent[2] == 50
assert weight.grad.tolist() == [2, 2] and weight.requires_grad and not loss.requires_grad
tail[0] = 1; tail.flush()
assert np.fromfile('mapped', 'int32').tolist() == [7, 7, 1, 7]
assert fleeting.tolist() == [5, 5] and fleeting.filename is None
assert rand is np.random.rand
""",
    )


def test_frames_that_shared_lazily_do_not_write_through(process):
    kernel, restored = carried(
        process,
        """
import pandas as pd
frame = pd.DataFrame({'a': [1, 2, 3], 'text': ['x', None, 'z'], 'kind': pd.Categorical(list('uvu')),
                      'when': pd.date_range('2020', periods=3, tz='UTC'), 'mixed': [1, 'b', None],
                      'n': pd.array([1, None, 3])})
original, shallow, head, series = frame.copy(), frame.copy(deep=False), frame[:2], frame['a']
twice, grouped = pd.concat([frame, frame]), frame.groupby(['kind', 'a']).size()
numbers = pd.Series([1, 2]); index = pd.Index(numbers)
""",
    )
    assert not restored["lost"], str(restored["lost"])
    run(
        kernel,
        """
pd.testing.assert_frame_equal(frame, original)
shallow.loc[0, ['a', 'text', 'kind', 'n']] = [9, 'q', 'v', 9]
head.iloc[1, 0] = series.iloc[2] = numbers.iloc[0] = 9
pd.testing.assert_frame_equal(frame, original)
pd.testing.assert_frame_equal(twice, pd.concat([frame, frame]))
assert list(index) == [1, 2] and grouped['u', 3] == 1
""",
    )


def test_tokenizers_datasets_estimators_and_figures(process):
    kernel, restored = carried(
        process,
        """
import datasets, tokenizers, pydantic, ipywidgets, matplotlib.pyplot as plt
from sklearn.linear_model import LogisticRegression
from tqdm.auto import tqdm
from transformers import PreTrainedTokenizerFast, PretrainedConfig, TrainingArguments
words = tokenizers.Tokenizer(tokenizers.models.WordLevel({'[UNK]': 0, 'a': 1}, '[UNK]'))
words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=words); tokenizer.add_tokens(['new'])
data = datasets.Dataset.from_dict({'text': ['a new', 'a']}).map(lambda row: tokenizer(row['text']))
data.save_to_disk('data'); mapped = datasets.load_from_disk('data')
datasets.disable_caching()
temporary = mapped.map(lambda row: {'n': 1}).shuffle(seed=0)
arguments = TrainingArguments('out', learning_rate=0.5)
fitted = LogisticRegression().fit([[0], [1]], [0, 1])
class Options(pydantic.BaseModel):
    size: int = 3
class Config(PretrainedConfig):
    model_type = 'mine'
options, config = Options(size=4), Config(width=2)
bar, slider = tqdm(range(3)), ipywidgets.IntSlider()
figure, axes = plt.subplots(); axes.plot([1, 2])
get_ipython().events.callbacks['post_execute'].clear()
""",
    )
    assert reasons(restored) == {"bar": "unsavable", "slider": "unsavable"}
    assert kernel.evaluate("plt.get_fignums()") == []
    run(
        kernel,
        """
assert tokenizer('new a')['input_ids'] == [2, 1] and data[0]['input_ids'] == [1, 2]
assert mapped.cache_files and mapped[1]['text'] == 'a'
assert not temporary.cache_files and list(temporary['n']) == [1, 1]
assert arguments.learning_rate == 0.5 and fitted.predict([[5]]) == [1]
assert options.size == 4 and Options(size='5').size == 5 and config.width == 2
figure.savefig('figure.png')
import torch, transformers
assert transformers.Trainer(torch.nn.Linear(1, 1), arguments).args.device.type == 'cuda'
""",
    )


TRAINING = """
import random, numpy as np, torch
from torch import nn
torch.manual_seed(0)
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b, self.drop = nn.Linear(4, 4), nn.Linear(4, 4), nn.Dropout()
        self.b.weight = self.a.weight
        self.c = nn.utils.parametrizations.weight_norm(nn.Linear(4, 4))
    def forward(self, x):
        return self.c(self.b(self.drop(self.a(x))))
model, calls = Net().cuda(), []
handle = model.register_forward_hook(lambda *_: calls.append(1))
optimizer = torch.optim.AdamW(model.parameters())
scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 0.9**step)
rows = torch.utils.data.TensorDataset(torch.rand(8, 4))
loader = torch.utils.data.DataLoader(rows, 4, shuffle=True, generator=torch.Generator())
workers = torch.utils.data.DataLoader(rows, 4, num_workers=1, persistent_workers=True)
list(workers)
compiled = torch.compile(nn.Linear(2, 2), backend='eager'); compiled(torch.ones(2))
add = torch.ops.aten.add.Tensor
fast = torch.compile(lambda x: add(x, x), backend='eager'); fast(torch.ones(2))
@torch.no_grad()
def weights():
    return [(p * 1).tolist() for p in model.parameters()]
def train():
    for (x,) in loader:
        optimizer.zero_grad()
        (model(x.cuda()).sum() * random.random() * np.random.rand()).backward()
        optimizer.step(); scheduler.step()
    return weights()
train();
"""


def test_training_goes_on_bit_for_bit_over_two_restarts(process):
    kernel = process()
    run(kernel, TRAINING)
    for _ in range(2):
        assert save(kernel) == {"outcome": "saved"}
        expected = kernel.evaluate("[train(), len(calls)]")
        kernel = process()
        restored = restore(kernel)
        assert (restored["lost"], restored["movedToCpu"], restored["gaps"]) == ([], [], [])
        assert kernel.evaluate("[train(), len(calls)]") == expected
    run(
        kernel,
        """
assert model.a.weight is model.b.weight and model.a.weight.is_cuda
assert len(list(workers)) == 2 and compiled(torch.ones(2)).shape == (2,)
assert fast(torch.ones(2)).tolist() == [2, 2]
assert model.register_forward_hook(print).id != handle.id
handle.remove()
assert list(model._forward_hooks.values()) == [print]
""",
    )


FAULT = """
import torch
class Rows(torch.utils.data.Dataset):
    def __init__(self):
        self.x, self.y = torch.rand(4, 3).pin_memory(), torch.tensor([0, 1, 7, 2])
    def __len__(self):
        return 4
    def __getitem__(self, index):
        return self.x[index], self.y[index]
loader = torch.utils.data.DataLoader(Rows(), 2)
model = torch.nn.Linear(3, 3).cuda()
optimizer, held = torch.optim.SGD(model.parameters()), {'x': torch.ones(2).cuda()}
"""
LOOP = """for x, y in loader:
    torch.nn.functional.cross_entropy(model(x.cuda()), y.cuda()).item()"""


@pytest.mark.parametrize("gpu", [False, True], ids=["known to be broken", "thought healthy"])
def test_a_broken_context_costs_only_what_was_on_the_gpu(process, gpu):
    kernel = process()
    run(kernel, FAULT)
    assert "device-side assert" in kernel.run(LOOP)["evalue"]
    assert save(kernel, gpu=gpu) == {"outcome": "saved"}
    kernel = process()
    lost = {e["name"]: (e["type"], e["reason"], e["hasWeights"]) for e in restore(kernel)["lost"]}
    assert lost == {
        "model": ("Linear", "on-gpu", True),
        "optimizer": ("SGD", "on-gpu", True),
        "held": ("dict", "on-gpu", False),
    }
    assert not kernel.evaluate("torch.cuda.is_initialized()")

    run(kernel, "model = torch.nn.Linear(3, 3).cuda()")
    assert kernel.run_notebook([Cell(LOOP, "fails")])
    assert [culprit["rows"] for culprit in kernel.find_cause()["culprits"]] == [[2]]


@pytest.mark.parametrize(
    "trouble",
    [
        "__import__('simulated_gpu').install(capacity=8)",
        "setattr(__import__('simulated_gpu').context.state, 'broken', True)",
        "__import__('simulated_gpu').install(count=0)",
    ],
    ids=["full", "broken", "absent"],
)
def test_values_go_to_the_cpu_where_the_gpu_cannot_take_them(process, trouble):
    kernel = process()
    run(kernel, FAULT)
    save(kernel)
    kernel = process()
    kernel.evaluate(trouble)
    restored = restore(kernel)
    assert (restored["movedToCpu"], restored["lost"]) == (["model", "optimizer", "held"], [])
    run(kernel, "assert model.weight.is_cpu and held['x'].tolist() == [1, 1]")


@pytest.mark.parametrize("armed", ["guards", "cpu_run"])
def test_none_of_the_agents_patches_is_carried(process, armed):
    kernel = process()
    kernel.call(f"{armed}.arm")
    run(
        kernel,
        """
import os, torch
wait, kind, generator = torch.cuda.synchronize, torch.Generator, torch.Generator()
layer = torch.nn.MultiheadAttention(2, 1).to('cuda'); forward = layer.forward
""",
    )
    assert save(kernel) == {"outcome": "saved"}
    kernel = process()
    assert restore(kernel)["lost"] == []
    run(
        kernel,
        """
assert wait is torch.cuda.synchronize and kind is torch.Generator is type(generator)
assert forward.__func__ is torch.nn.MultiheadAttention.forward
assert os.environ['CUDA_VISIBLE_DEVICES'] == '' and 'TORCH_COMPILE_DISABLE' not in os.environ
""",
    )


def test_a_bar_is_not_taken_for_the_model_and_a_replaced_native_module_is_imported(process):
    kernel, restored = carried(
        process,
        """
import torch, tqdm
from tokenizers import trainers
import tokenizers.trainers
model, bar = torch.nn.Linear(2, 2).cuda(), tqdm.tqdm(range(3))
bar.shell = get_ipython()
""",
        gpu=False,
    )
    lost = {each["name"]: (each["reason"], each["hasWeights"]) for each in restored["lost"]}
    assert lost == {"model": ("on-gpu", True), "bar": ("unsavable", False)}
    assert kernel.evaluate("bool(trainers.BpeTrainer)")
