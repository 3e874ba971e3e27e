"""What guards say, and what they leave alone."""

import subprocess
import sys
import traceback
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.nn.functional as F
import transformers
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._python_dispatch import TorchDispatchMode

from jupyterlab_cuda_triage.agent import guards, hooks
from jupyterlab_cuda_triage.agent.guard_error import PREFIX

X = torch.arange(12.0).reshape(3, 4)


@pytest.fixture(autouse=True)
def armed():
    guards.arm()
    yield
    guards.disarm()


def without_guards(compute):
    guards.disarm()
    try:
        return compute()
    finally:
        guards.arm()


def test_the_message_names_everything():
    labels = torch.tensor([0, 4, 5])
    with pytest.raises(IndexError) as raised:
        torch.nn.CrossEntropyLoss()(X, labels)
    assert str(raised.value) == (
        "CUDA Triage guard (class-label): In cross_entropy, `target[1]` (your `labels`) is 4, but "
        "the model has 4 classes (0 to 3). Bad values: 2 of 3. "
        "Count labels from 0, or give the last layer 6 outputs. "
        "PyTorch says: Target 4 is out of bounds."
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            lambda: F.nll_loss(X[None, :, None], torch.tensor([[[0, 1, 255, 2]]])),
            r"target\[0, 0, 2\].*use -100 or pass ignore_index=255",
        ),
        (lambda: F.binary_cross_entropy(X - 1, X * 0), "look like logits: use BCEWithLogitsLoss"),
        (lambda: F.binary_cross_entropy(X * torch.nan, X * 0), "is nan.*float16"),
        (lambda: torch.multinomial(X * 0, 1), r"input.sum\(-1\)\[0\]` is 0"),
        (
            lambda: F.embedding_bag(torch.tensor([0, 1, 2]), X, torch.tensor([0, 2, 1])),
            r"offsets\[2\]` is 1",
        ),
        (
            lambda: X[:, [0, -5]],
            r"In indexing, `index\[1\]` is -5, but dimension 1 has size 4 \(-4 to 3\)",
        ),
    ],
)
def test_the_fix_fits_the_value(call, words):
    with pytest.raises((IndexError, RuntimeError), match=words):
        call()


def test_a_tensor_subclass_is_checked():
    class Mask(torch.Tensor):
        pass

    with pytest.raises(IndexError, match=PREFIX):
        F.cross_entropy(X, torch.tensor([0, 1, 9]).as_subclass(Mask))


def test_other_errors_stay_pytorchs_own():
    with pytest.raises(IndexError, match="Dimension out of range"):
        X.gather(5, torch.tensor([[0]]))


def test_a_forgotten_permute_is_not_taken_for_too_few_classes():
    logits, targets = torch.ones(2, 5, 7), torch.full((2, 5), 6)
    with pytest.raises(RuntimeError, match=r"permute\(0, 2, 1\).*Expected target size") as raised:
        F.cross_entropy(logits, targets)
    assert "outputs" not in str(raised.value)
    with pytest.raises(ValueError, match=r"^Expected input batch_size"):
        F.cross_entropy(X, torch.tensor([9, 9]))


def test_what_the_cpu_would_read_out_of_bounds_is_stopped():
    scores = torch.zeros(6, 2, 4).log_softmax(-1)
    with pytest.raises(RuntimeError, match=r"`targets\[0, 1\]` is 1000000000, but .* 4 classes"):
        torch.nn.CTCLoss()(scores, torch.tensor([[1, 10**9], [1, 2]]), [6, 6], [2, 2])
    with pytest.raises(RuntimeError, match=r"`targets\[2\]` is 4"):
        F.ctc_loss(scores, torch.tensor([1, 2, 4]), [6, 6], [2, 1])
    assert F.ctc_loss(scores, torch.tensor([[1, -100], [1, 2]]), [6, 6], [1, 2]).isfinite()
    with pytest.raises(RuntimeError, match=r"`offsets\[2\]` is 4"):
        torch.segment_reduce(X, "sum", offsets=torch.tensor([0, 2, 4]))


@pytest.mark.parametrize("kind", [RuntimeError, torch.AcceleratorError])
def test_a_check_does_not_swallow_an_error_that_cuda_reports_once(kind):
    class Pending(TorchDispatchMode):
        """Stands in for a launch that has failed earlier."""

        errors = (kind("CUDA error: invalid configuration argument"),)

        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            errors, self.errors = self.errors, ()
            for error in errors:
                raise error
            return func(*args, **(kwargs or {}))

    index = torch.tensor([0])
    with Pending(), pytest.raises(kind, match="invalid configuration"):
        F.embedding(index, X)
    with Pending(), pytest.raises(kind, match="invalid configuration"):
        X[index]


@pytest.mark.parametrize(
    "call",
    [
        lambda: X[torch.tensor([7])],
        lambda: F.cross_entropy(X, torch.tensor([0, 1, 9])),
        lambda: X @ X,
        lambda: encoder()[0](X),
        lambda: list(torch.utils.data.DataLoader([0], collate_fn=lambda _: 1 / 0)),
    ],
)
def test_no_frame_of_ours_is_in_a_traceback(call):
    with pytest.raises((IndexError, RuntimeError, AssertionError, ZeroDivisionError)) as raised:
        call()
    files = [frame.filename for frame in traceback.extract_tb(raised.tb)]
    assert [file for file in files if "jupyterlab_cuda_triage" in file] == []


def test_a_warning_names_the_line_that_it_would_with_no_guards():
    def warned():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default")
            for _ in range(2):
                F.mse_loss(X, X[:1])
                F.mse_loss(X, X[:1])
                X[:1, :1].std()
        return [(each.filename, each.lineno, str(each.message)) for each in caught]

    assert len(warned()) == 3
    assert warned() == without_guards(warned)


def test_they_can_be_turned_on_inside_another_mode():
    guards.disarm()
    with torch.device("meta"):
        guards.arm()
    assert torch.ones(1).is_cpu
    guards.disarm()
    torch.set_default_device("meta")
    guards.arm()
    torch.set_default_device(None)
    assert torch.ones(1).is_cpu
    with pytest.raises(IndexError, match=PREFIX):
        X[torch.tensor([7])]


def test_a_new_thread_has_them_until_they_are_turned_off():
    with ThreadPoolExecutor(1) as pool:
        assert PREFIX in str(pool.submit(lambda: X[torch.tensor([7])]).exception())
        guards.disarm()
        assert str(pool.submit(lambda: X[torch.tensor([7])]).exception()).startswith("index 7")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(hooks.mode_stack, torch).result() == []


def test_one_read_for_each_guarded_call():
    class Reads(TorchDispatchMode):
        count = 0

        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            self.count += func is torch.ops.aten._local_scalar_dense.default
            return func(*args, **(kwargs or {}))

    index = torch.tensor([0, 1, 2])
    for call, expected in [
        (lambda: F.cross_entropy(X, index), 1),
        (lambda: F.binary_cross_entropy(X / 12, X / 12), 1),
        (lambda: X.index_put((index, index), X[0, 0]), 1),
        (lambda: X[index, index], 0),
        (lambda: X[1:, None, 0], 0),
    ]:
        with Reads() as reads:
            call()
        assert reads.count == expected


def test_meta_tensors_vmap_and_tracers_pass():
    index = torch.tensor([0, 2])
    assert F.embedding(index.to("meta"), X.to("meta")).shape == (2, 4)
    assert torch.equal(torch.vmap(lambda i: F.embedding(i, X))(index), X[index])
    graph = make_fx(lambda i: F.embedding(i, X))(index).graph
    assert [str(n.target) for n in graph.nodes if n.op == "call_function"] == [
        "aten.embedding.default"
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("error", torch.jit.TracerWarning)
        assert torch.equal(torch.jit.trace(lambda i: X[i], index)(index), X[index])


def test_they_stand_aside_during_graph_capture(monkeypatch):
    """The two answers stand in for a GPU that is capturing."""
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: True)
    with pytest.raises(IndexError, match="index out of range in self"):
        F.embedding(torch.tensor([7]), X)


def encoder():
    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    padding = torch.tensor([[False, False, True], [False, False, False]])
    return torch.nn.TransformerEncoder(layer, 2).eval(), torch.randn(2, 3, 8), padding


def test_masked_inference_is_bit_identical():
    model, x, padding = encoder()

    @torch.no_grad()
    def infer():
        attention = model.layers[0].self_attn(x, x, x, key_padding_mask=padding)[0]
        return torch.cat([model(x, src_key_padding_mask=padding), attention])

    assert torch.equal(infer(), without_guards(infer))
    assert infer()[0, 2].eq(0).all(), "only the fast path zeroes the padding"
    with pytest.raises(IndexError, match=PREFIX):
        X[torch.tensor([7])]


def test_compile_makes_one_graph_and_torchscript_works():
    model, x, _ = encoder()

    def step(labels):
        return F.cross_entropy(model(x)[:, 0], labels)

    labels = torch.tensor([0, 7])
    compiled = torch.compile(step, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(compiled(labels), step(labels))
    torch.testing.assert_close(torch.jit.script(model)(x), model(x))


def gpt():
    torch.manual_seed(0)
    config = transformers.GPT2Config(vocab_size=50, n_positions=8, n_embd=16, n_layer=2, n_head=2)
    return transformers.GPT2LMHeadModel(config).train()


def test_a_transformers_model_trains_to_the_same_bits():
    def train():
        model = gpt()
        optimizer = torch.optim.AdamW(model.parameters())
        losses = []
        for ids in torch.utils.data.DataLoader(torch.randint(0, 50, (20, 8)), 4, shuffle=True):
            loss = model(ids, labels=ids).loss
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        return losses, torch.get_rng_state().tolist()

    assert train() == without_guards(train)


def test_generating_past_the_positions_is_a_matter_of_length():
    model = gpt().eval()
    with pytest.raises(IndexError, match=r"`model.transformer.wpe` has positions for 8.*max_new_t"):
        model.generate(torch.ones(1, 4, dtype=torch.long), max_new_tokens=9, min_new_tokens=9)


def test_an_objection_in_a_loader_worker_reaches_the_caller():
    loader = torch.utils.data.DataLoader(
        [0, 9],
        num_workers=1,
        collate_fn=lambda batch: F.one_hot(torch.tensor(batch), 3),
        multiprocessing_context="fork",
    )
    with pytest.raises(RuntimeError, match=f"(?s)DataLoader worker.*{PREFIX}.* is 9"):
        list(loader)


def test_turning_off_removes_only_our_mode():
    with torch.device("meta"):
        guards.disarm()
        assert torch.ones(1).is_meta
    assert hooks.mode_stack(torch) == []
    assert not hasattr(torch.nn.TransformerEncoder.forward, "__wrapped__")
    with pytest.raises(IndexError, match="index out of range in self"):
        F.embedding(torch.tensor([7]), X)


def test_arming_waits_for_the_users_own_import():
    program = """
import importlib.util, sys
from jupyterlab_cuda_triage.agent import guards
guards.arm()
assert importlib.util.find_spec("torch") and "torch" not in sys.modules
import torch
torch.ones(2)[torch.tensor([2])]
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stderr.splitlines()[-1].startswith(f"IndexError: {PREFIX}")
