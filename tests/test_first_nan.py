"""Which operation is blamed for the NaN that a guard finds, and which are not."""

import gc
import math
import threading
import traceback
import weakref

import numpy as np
import pytest
import simulated_gpu
import torch
import torch.nn.functional as F
import transformers
from simulated_process import in_own_process
from torch import nn
from torch.utils.checkpoint import checkpoint

from jupyterlab_cuda_triage.agent import first_nan, guards, in_force
from jupyterlab_cuda_triage.agent.last_error import EXPLANATION, GUARD_RESULT

INF = math.inf


def arm():
    guards.arm()
    first_nan.arm()


@pytest.fixture(autouse=True)
def armed():
    arm()
    yield
    guards.disarm()


def rejected(values):
    with pytest.raises(RuntimeError, match=r"^CUDA Triage guard \(bce-range\): ") as raised:
        F.binary_cross_entropy(values, torch.zeros_like(values))
    return raised.value


def answer_for(values):
    """The explanation, with all its words in `text`. The values pass through one more operation."""
    answer = getattr(rejected(values * 0), EXPLANATION)
    return {**answer, "text": f"{answer['headline']}. {answer['detail']} {answer['fix']['text']}"}


def assert_blamed(values, words):
    """The line at fault carries a comment that says so."""
    answer = answer_for(values)
    assert words in answer["text"]
    assert answer["madeAt"]["source"].endswith("# blamed")
    assert answer["confirmed"]


def planted(values):
    return (values - 1e9).sqrt()  # blamed


def t(*values, **options):
    return torch.tensor(values, **{"dtype": torch.float32, **options})


def gradient_of(function, *values):
    x = t(*values, requires_grad=True)
    function(x).sum().backward()
    return x.grad


class Noise(nn.Module):
    def __init__(self):
        super().__init__()
        self.variance = nn.Parameter(t(0.25))

    def forward(self, x):
        return x * self.variance.sqrt()  # blamed


def drift(device):
    """The variance falls by 0.1 in each step, so the fourth meets -0.05."""
    model = nn.Sequential(nn.Linear(2, 1), Noise(), nn.Sigmoid()).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    x = torch.zeros(3, 2, device=device)

    def train():
        for _ in range(9):
            optimizer.zero_grad()
            loss = F.binary_cross_entropy(model(x), x[:, :1])
            (0 * loss + model[1].variance).backward()
            optimizer.step()

    with pytest.raises(RuntimeError) as raised:
        train()
    answer = getattr(raised.value, EXPLANATION)
    assert answer["headline"] == "`sqrt` was given -0.05, and made NaN"
    assert answer["detail"] == (
        "Its input is from `model[1].variance`. It happened in `model[1]`, in training step 4."
    )
    assert answer["madeAt"]["source"] == "return x * self.variance.sqrt()  # blamed"
    return raised.value


def test_a_parameter_that_drifts_below_zero():
    earlier = torch.optim.SGD([t(1.0)])
    earlier.step()
    error = drift("cpu")
    first, *rest = str(error).split("\n")
    assert first.startswith("CUDA Triage guard (bce-range): ")
    assert len(first) < 600
    assert first.endswith(" `sqrt` was given -0.05, and made NaN.")
    assert __file__ in rest[0]
    assert rest[2].startswith("Fix: Keep its input above 0")
    assert getattr(error, GUARD_RESULT)["value"] == "nan"


@pytest.mark.parametrize("first", [True, False])
@in_own_process(install=False)
def test_on_the_simulated_gpu(first):
    for action in (arm, simulated_gpu.install) if first else (simulated_gpu.install, arm):
        action()
    drift("cuda")
    data = torch.from_numpy(np.float32([1, np.nan]))  # blamed
    assert_blamed(data.cuda(), "came in with the data")
    x = torch.zeros(2, device="cuda", requires_grad=True)
    x.sqrt().sum().backward()  # blamed
    assert_blamed(x.grad.cpu(), "The gradient of `sqrt`")
    guards.disarm()
    assert x.sum().is_cuda


# fmt: off
FORWARD = {
    "`log` was given -2, and made NaN": lambda: t(1, -2).log(),  # blamed
    "`log` was given 0, and made -inf": lambda: t(0.5, 0).log(),  # blamed
    "`sqrt` was given -3, and": lambda: t(4, -3).sqrt_(),  # blamed
    "`pow` was given -8 and 0.3": lambda: t(-8) ** 0.3,  # blamed
    "`acos` was given 1.00000012": lambda: t(1.0000001).acos(),  # blamed
    "`div` divided 0 by 0": lambda: torch.tensor([0]) / torch.tensor([0]),  # blamed
    "`exp` was given 100, and overflowed float32": lambda: t(1, 100).exp(),  # blamed
    "`to` was given 7e+04, and overflowed float16": lambda: t(7e4).half(),  # blamed
    "as large as 300, and overflowed float16": lambda: t(300).half() @ t(300).half(),  # blamed
    "`std` was given too few values": lambda: t(1).std(),  # blamed
    "Skip the case in which nothing": lambda: t().mean(),  # blamed
    "`mul` was given 0 and -inf": lambda: t(0) * -INF,  # blamed
    "passed in as a Python number": lambda: t(1) * math.nan,  # blamed
}
BACKWARD = {
    "The gradient of `sqrt` became inf. In the backward pass, `div` divided 1 by 0":
        lambda x: x.sqrt(),  # blamed
    "The gradient of `pow`": lambda x: (x[:1] ** 2).sum() ** 0.5,  # blamed
    "The gradient of `acos`": lambda x: (1 - x / 4).acos(),  # blamed
    "The gradient of `log` became NaN": lambda x: torch.where(x > 0, x.log(), 0),  # blamed
    "it came back through the gradient": lambda x: torch.where(x > 1, (x - 1).sqrt(), 0),  # blamed
    "The gradient of `sqrt` became":
        lambda x: checkpoint(torch.sqrt, x, use_reentrant=False),  # blamed
}
# fmt: on


@pytest.mark.filterwarnings("ignore:std")
@pytest.mark.parametrize("words", FORWARD)
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_the_forward_pass(words, mode):
    with mode():
        assert_blamed(FORWARD[words]().double().reshape(-1), words)


@pytest.mark.parametrize("words", BACKWARD)
def test_the_backward_pass_is_given_its_forward_line(words):
    assert_blamed(gradient_of(BACKWARD[words], 0, 4), words)


def test_a_backward_pass_in_another_thread_and_a_function_of_the_users():
    class Steep(torch.autograd.Function):
        @staticmethod
        def forward(_, x):
            return x + 1

        @staticmethod
        def backward(_, gradient):
            return gradient / 0

    x = t(1, requires_grad=True)
    y = Steep.apply(x)  # blamed
    thread = threading.Thread(target=(y * 2).sum().backward)
    thread.start()
    thread.join()
    assert_blamed(x.grad, "The gradient of `Steep` became inf")


@pytest.mark.parametrize("options", [{"foreach": False}, {"foreach": True}, {"fused": True}])
def test_an_optimisers_step_that_overflows(options):
    model = nn.Linear(1, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=1e30, **options)
    for size in (0, 1e30):
        model.weight.grad, model.bias.grad = t([0]), t(size)
        optimizer.step()  # blamed
    assert_blamed(model(t(1)), "in training step 2. The infinity later became NaN. Lower the")
    assert answer_for(model(t(1)))["headline"] == "The step of `SGD` made `model.bias` -inf"


def test_a_nan_in_the_running_statistics_is_traced_to_its_batch():
    norm = nn.BatchNorm1d(1)
    norm(planted(torch.ones(2, 1)))
    assert_blamed(norm.eval()(torch.ones(2, 1)), "`sqrt`")


HIDDEN = torch.tensor([[False, True], [False, False]])
MASKS = {
    "masked_fill": lambda x: x.masked_fill(HIDDEN, -INF),
    "in place": lambda x: x.masked_fill_(HIDDEN, -INF),
    "assigned": lambda x: x.index_put_((HIDDEN,), torch.tensor(-INF)),
    "where": lambda x: torch.where(HIDDEN, -INF, x),
    "triu": lambda x: x + torch.full((2, 2), -INF).triu(1),
    "log": lambda x: x + (~HIDDEN).float().log(),
    "numpy": lambda x: x + torch.from_numpy(np.float32([[0, -INF], [0, 0]])),
    "cast": lambda x: x + (HIDDEN * -1e9).half(),
    "twice the lowest": lambda x: x + sum([HIDDEN * torch.finfo(x.dtype).min] * 2),
}


@pytest.mark.parametrize("name", MASKS)
def test_a_mask_is_not_blamed(name):
    masked = MASKS[name](torch.ones(2, 2))
    assert masked[0, 1] == -INF
    assert_blamed(planted(masked.softmax(-1)), "`sqrt`")
    overflowed = (masked * 100).exp()  # blamed
    assert_blamed(masked + overflowed, "`exp` was given 100")
    weights = masked[:, 1:].softmax(-1)  # blamed
    assert_blamed(weights, "`softmax` was given a row that is all masked")


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested")
@pytest.mark.parametrize("training", [True, False])
def test_attention_in_pytorchs_transformer_is_not_blamed(training):
    model = nn.Transformer(8, 2, 1, 1, 8, batch_first=True).train(training)
    x, padding = torch.ones(2, 2, 8), HIDDEN
    causal = model.generate_square_subsequent_mask(2)
    with torch.set_grad_enabled(training):
        y = model(x, x, tgt_mask=causal, src_key_padding_mask=padding)
    assert_blamed(planted(y), "`sqrt`")


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
def test_a_nan_planted_in_gpt2(attention):
    sizes = {"n_layer": 2, "n_head": 2, "n_embd": 8, "vocab_size": 9, "n_positions": 8}
    config = transformers.GPT2Config(**sizes, attn_implementation=attention)
    model = transformers.GPT2LMHeadModel(config).eval()
    model.transformer.h[1].ln_2.eps = -1.0
    ids, mask = torch.tensor([[1, 2, 3], [0, 4, 5]]), torch.tensor([[1, 1, 1], [0, 1, 1]])
    with pytest.raises(RuntimeError, match="bad-probabilities") as raised:
        model.generate(ids, attention_mask=mask, do_sample=True, top_k=2, max_new_tokens=1)
    answer = getattr(raised.value, EXPLANATION)
    assert answer["headline"] == "`layer_norm` made NaN"
    assert "in `model.transformer.h[1].ln_2`" in answer["detail"]
    assert answer["madeAt"]["source"].startswith("model.generate(")


@pytest.mark.parametrize("options", [{"foreach": True}, {"fused": True}])
def test_a_scalers_skipped_step_is_not_blamed(options):
    weight = nn.Parameter(t(1))
    optimizer = torch.optim.Adam([weight], **options)
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**17)
    for _ in range(4):
        optimizer.zero_grad(set_to_none=False)
        scaler.scale(weight.half().float().sum()).backward()
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_([weight], 1)
        scaler.step(optimizer)
        scaler.update()
    assert scaler.get_scale() == 2.0**15
    assert_blamed(planted(weight + weight.grad), "`sqrt`")


def test_a_nan_that_is_dropped_is_not_blamed():
    accuracy = t(0, 1) / t(0, 1)
    mended, kept = accuracy.clone(), torch.zeros(3)
    mended[mended.isnan()] = 0
    kept[0] = accuracy[0]
    kept[0] = 0
    kept[1:] = planted(accuracy.nan_to_num() + mended)
    assert_blamed(kept, "`sqrt`")
    assert_blamed(torch.where(accuracy.isnan(), kept[1:], accuracy), "`sqrt`")


def test_empty_memory_is_blamed_only_if_it_is_never_filled():
    def dirty():
        memory = torch.empty(2)  # blamed
        memory.numpy()[:] = np.nan
        return memory

    filled = dirty()
    filled[:1] = planted(t(1))
    assert_blamed(filled[:1], "`sqrt`")
    assert_blamed(planted(dirty().uniform_()), "`sqrt`")
    assert_blamed(torch.addmm(dirty(), planted(t([1])), t([1, 1]), beta=0), "`sqrt`")
    answer = answer_for(dirty())
    assert "probably from memory that was never filled" in answer["headline"]
    assert answer["madeAt"]["source"].startswith("memory = ")
    assert not answer["confirmed"]


def test_a_nan_in_the_data_is_not_blamed_on_an_operation():
    rows = np.float32([[1], [np.nan]])
    features = torch.from_numpy(rows)  # blamed
    assert_blamed(features.sqrt(), "The NaN came in with the data")
    loader = torch.utils.data.DataLoader(rows, batch_size=2, num_workers=1)
    for batch in loader:
        assert answer_for(batch.div_(2))["headline"] == "The NaN came in with the data"


def test_a_nan_in_a_checkpoint(tmp_path):
    model = nn.Linear(1, 1, bias=False)
    torch.save({"weight": t([math.nan])}, tmp_path / "saved.pt")
    model.load_state_dict(torch.load(tmp_path / "saved.pt"))  # blamed
    assert_blamed(model(t(1)), "The NaN was already in the weights")


def test_two_origins_in_one_tensor_make_the_answer_only_likely():
    first = t(-1).log()
    answer = answer_for(torch.cat([first, planted(t(1))]))
    assert answer["headline"].startswith("`log`")
    assert not answer["confirmed"]
    assert "A later one, from `sqrt`" in answer["detail"]


def test_it_says_when_it_saw_no_origin():
    answer = answer_for((t([0]).to_sparse() + t([1]).to_sparse() * math.nan).to_dense())
    assert answer["headline"] == "No operation was seen to make the NaN"
    assert not answer["confirmed"]


def test_it_says_so_on_a_pytorch_that_cannot_be_traced(monkeypatch):
    monkeypatch.delattr(torch._C._autograd, "_get_sequence_nr")
    first_nan.arm()
    assert "could not be traced" in answer_for(planted(t(1)))["detail"]


def test_a_finite_value_keeps_the_guards_own_words():
    planted(t(1))
    assert not hasattr(rejected(t(2)), EXPLANATION)


def test_results_and_the_random_state_are_the_same():
    def train():
        torch.manual_seed(0)
        layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        model = nn.Sequential(nn.Conv1d(4, 4, 1), nn.BatchNorm1d(4), layer, nn.LSTM(8, 8))
        optimizer = torch.optim.AdamW(model.parameters())
        for _ in range(3):
            scores = model(torch.randn(2, 4, 8))[0].masked_fill(torch.eye(4, 8) > 0, -INF)
            scores.logsumexp(-1).mean().backward()
            optimizer.step()
        with torch.no_grad():
            fast = layer.eval()(torch.randn(2, 4, 8))
        return [*model.state_dict().values(), fast, torch.get_rng_state()]

    watched = train()
    guards.disarm()
    assert all(map(torch.equal, watched, train()))


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_tracing_and_vmap_still_work():
    traced = torch.jit.trace(lambda x: x * 2, t(1))
    assert_blamed(torch.vmap(planted)(traced(t(1, 2))), "`sqrt`")


def test_no_tensor_or_layer_is_kept_alive():
    layer = Noise()
    layer.variance.data.neg_()
    result = layer(t(1))
    references = [weakref.ref(value) for value in (layer, result, result.untyped_storage())]
    gc.disable()
    try:
        del layer, result
        assert [reference() for reference in references] == [None] * 3
    finally:
        gc.enable()


def test_other_errors_keep_their_type_and_have_none_of_our_frames():
    with pytest.raises(torch.linalg.LinAlgError) as raised:
        torch.linalg.inv(torch.zeros(2, 2))
    assert {frame.filename for frame in traceback.extract_tb(raised.tb)} == {__file__}


def test_turning_the_guards_off_leaves_nothing_behind():
    watched = torch.optim.Optimizer.__init__
    guards.disarm()
    assert "first_nan" not in in_force.armed
    assert not guards.listeners
    assert torch._C._len_torch_dispatch_stack() == 0
    assert torch.optim.Optimizer.__init__ is watched.__wrapped__
