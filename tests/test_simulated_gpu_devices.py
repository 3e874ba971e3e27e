"""Where the simulated GPU's tensors are, how they move, and which may meet."""

import copy
import io
import pickle
import re
import subprocess
import sys

import numpy
import pytest
import simulated_gpu
import torch
import torch.nn.functional as F
from simulated_process import in_own_process
from torch import nn

GPU = torch.device("cuda:0")
SAME_DEVICE = "Expected all tensors to be on the same device, but "
TWO_DEVICES = SAME_DEVICE + "found at least two devices, cuda:0 and cpu!"


def devices(expressions, **names):
    names.update(torch=torch, F=F, nn=nn, numpy=numpy)
    return {code: str(eval(code, names).device) for code in expressions}


@in_own_process
def test_a_tensor_reports_its_device():
    host = torch.tensor([1.0, 2.0])
    x = host.cuda()
    assert (x.device, x.is_cuda, x.is_cpu, x.get_device()) == (GPU, True, False, 0)
    assert (host.device.type, host.is_cuda, host.is_cpu, host.get_device()) == ("cpu", 0, 1, -1)
    assert (repr(x), repr(host)) == ("tensor([1., 2.], device='cuda:0')", "tensor([1., 2.])")
    assert (type(x), x.type(), host.type()) == (
        torch.Tensor,
        "torch.cuda.FloatTensor",
        "torch.FloatTensor",
    )


@in_own_process
def test_results_are_where_pytorch_puts_them():
    on_gpu = [
        *("c.cuda(0)", "c.to(0)", "c.to('cuda', torch.half)", "c.to(g)", "c.to(device=g.device)"),
        *("c.type_as(g)", "c.type('torch.cuda.LongTensor')", "c.type(torch.cuda.LongTensor)"),
        *("g[0]", "g.t()", "g.data", "g.detach()", "g.half()", "g.to(torch.long)", "g.max(0)[1]"),
        *("torch.zeros_like(g)", "torch.rand_like(c, device='cuda')", "g.new_ones(0)", "g.new(2)"),
        *("g.new_tensor([1])", "torch.arange(3, device=g.device)", "torch.as_tensor(g)"),
        *("torch.tensor([1], device='cuda')", "torch.as_tensor(numpy.ones(1), device='cuda')"),
        *("nn.Parameter(g)", "nn.Linear(1, 1, device='cuda').bias", "nn.Linear(1, 1).to(0).bias"),
        *("nn.BatchNorm1d(1).cuda().running_mean", "F.one_hot(g.long())", "g.to_sparse()"),
        *("g * torch.tensor(2)", "torch.tensor(2) * g", "g[torch.tensor([0])]", "g[[0, 1]]"),
        *("g[c > 0]", "torch.where(g > 0, 1.0, 0.0)", "g.clone().copy_(c)"),
        "nn.LazyLinear(1).cuda()(g)",
        "torch.vmap(lambda row: row + torch.ones(2, device=row.device))(g)",
    ]
    on_cpu = [
        *("g.cpu()", "g.to('cpu')", "g.to(c)", "g.type(torch.FloatTensor)", "c.clone().copy_(g)"),
        *("torch.zeros_like(g, device='cpu')", "g.new_ones(1, device='cpu')", "torch.Tensor(2)"),
        *("torch.as_tensor(g, device='cpu')", "nn.Linear(1, 1).cuda().cpu().bias", "c + c", "c"),
    ]
    assert devices([*on_gpu, *on_cpu, "g.to('meta')"], c=torch.eye(2), g=torch.eye(2).cuda()) == {
        **dict.fromkeys(on_gpu, "cuda:0"),
        **dict.fromkeys(on_cpu, "cpu"),
        "g.to('meta')": "meta",
    }


@in_own_process
def test_the_default_device_can_be_the_gpu():
    with torch.device("cuda"):
        made = [torch.ones(1), torch.tensor([1]), nn.Linear(1, 1).weight]
    assert [tensor.device for tensor in made] == [GPU] * 3
    assert torch.ones(1).is_cpu


@in_own_process
def test_a_move_copies_and_gradients_follow_it_back():
    host = torch.ones(2, requires_grad=True)
    x = host.cuda()
    assert x.cuda() is x.to("cuda:0") is x
    assert x.to("cuda", copy=True) is not x
    (3 * x).sum().cpu().backward()
    assert (host.grad.is_cpu, host.grad.tolist()) == (True, [3, 3])
    x.data.add_(1)
    x.cpu().data.add_(1)
    assert (host.tolist(), x.tolist()) == ([1, 1], [2, 2])


class Mixture(nn.Module):
    """Layers whose C++ code makes temporaries, or takes an argument on the CPU."""

    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(9, 4)
        self.convolution = nn.Sequential(nn.Conv1d(3, 3, 1), nn.BatchNorm1d(3))
        self.attention = nn.TransformerEncoderLayer(4, 2, 8, dropout=0.0, batch_first=True)
        self.lstm = nn.LSTM(4, 4, batch_first=True)

    def forward(self, ids):
        x = self.convolution(self.table(ids))
        x = torch.utils.checkpoint.checkpoint(self.attention, x, use_reentrant=False)
        x = F.scaled_dot_product_attention(x, x, x, is_causal=True)
        packed = nn.utils.rnn.pack_padded_sequence(x, torch.tensor([3, 2]), batch_first=True)
        x, _ = nn.utils.rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)
        return x.unbind(1)[0].topk(3).values.cumprod(1)


@pytest.mark.parametrize("options", [{}, {"foreach": False}, {"fused": True}], ids=str)
@in_own_process
def test_training_stays_on_the_device_and_matches_the_cpu(options):
    def train(device):
        torch.manual_seed(0)
        model = Mixture().to(device)
        optimizer = torch.optim.AdamW(model.parameters(), **options)
        for _ in range(2):
            optimizer.zero_grad()
            logits = model(torch.tensor([[1, 2, 3], [4, 5, 0]], device=device))
            loss = F.cross_entropy(logits, torch.tensor([0, 2], device=device))
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
        return optimizer.state, loss.item()

    state, loss = train("cuda")
    assert {t.device for p, own in state.items() for t in (p, p.grad, own["exp_avg"])} == {GPU}
    assert loss == pytest.approx(train("cpu")[1], rel=1e-3)


def argument_error(name, device, others, method):
    return (
        f"{SAME_DEVICE}got {name} is on {device}, different from other tensors on {others} "
        f"(when checking argument in method wrapper_CUDA_{method})"
    )


@pytest.mark.parametrize("inference", [False, True])
@in_own_process
def test_mixing_devices_raises_pytorchs_message(inference):
    messages = {
        "g + c": TWO_DEVICES,
        "c * g.sum()": TWO_DEVICES,
        "g + torch.Tensor(2)": TWO_DEVICES,
        "torch.tensor(0.0).add_(g.sum())": TWO_DEVICES,
        "F.mse_loss(g, c)": TWO_DEVICES,
        "nn.Linear(2, 2).cuda()(c)": argument_error("mat1", "cpu", "cuda:0", "addmm"),
        "c @ g": argument_error("mat2", "cuda:0", "cpu", "mm"),
        "torch.cat([g, c])": argument_error("tensors", "cpu", "cuda:0", "cat"),
        "F.embedding(c.long(), g)": argument_error("index", "cpu", "cuda:0", "_index_select"),
        "F.cross_entropy(g, c[0].long())": argument_error(
            "target", "cpu", "cuda:0", "nll_loss_forward"
        ),
        "c[g.long()]": (
            "indices should be either on cpu or on the same device as the indexed tensor (cpu)"
        ),
        "nn.Conv1d(2, 2, 1)(g)": (
            "Input type (torch.cuda.FloatTensor) and weight type (torch.FloatTensor) "
            "should be the same"
        ),
        "g.pin_memory()": (
            "cannot pin 'torch.cuda.FloatTensor' only dense CPU tensors can be pinned"
        ),
    }
    g = torch.eye(2).cuda()
    for code, message in messages.items():
        exactly = f"^{re.escape(message)}$"
        with torch.inference_mode(inference), pytest.raises(RuntimeError, match=exactly):
            devices([code], c=torch.eye(2), g=g)
    assert g.sum().item() == 2


@in_own_process
def test_numpy_refuses_a_tensor_on_the_gpu():
    x = torch.ones(2).cuda()
    for convert in (torch.Tensor.numpy, numpy.asarray):
        with pytest.raises(TypeError, match=r"^can't convert cuda:0 device type tensor to numpy\."):
            convert(x)
    assert x.cpu().numpy().tolist() == x.numpy(force=True).tolist() == [1, 1]


@in_own_process
def test_there_is_one_gpu():
    assert (torch.cuda.is_available(), torch.cuda.device_count()) == (True, 1)
    assert not torch.cuda.is_initialized()
    assert (torch.cuda.current_device(), torch.cuda.get_device_name()) == (0, "Simulated GPU")
    assert torch.cuda.is_initialized()
    with pytest.raises(torch.AcceleratorError, match="invalid device ordinal"):
        torch.ones(1).to("cuda:1")
    assert nn.DataParallel(nn.Linear(2, 1))(torch.ones(3, 2)).device == GPU

    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    with torch.cuda.device(0), torch.cuda.stream(torch.cuda.Stream()):
        start.record()
        end.record()
    assert start.elapsed_time(end) >= 0


def saved_and_loaded(value, **options):
    file = io.BytesIO()
    torch.save(value, file)
    file.seek(0)
    return torch.load(file, **options)


@in_own_process
def test_copies_keep_their_devices():
    x = torch.arange(4.0).cuda()
    original = [x, x[2:], nn.Parameter(x + 1), x.cpu()]
    for clone in (copy.deepcopy, saved_and_loaded, lambda v: pickle.loads(pickle.dumps(v))):
        copies = clone(original)
        assert [(type(t), t.device, t.tolist()) for t in copies] == [
            (type(t), t.device, t.tolist()) for t in original
        ]
        assert copies[0].data_ptr() != x.data_ptr()
    whole, view, *_ = saved_and_loaded(original)
    assert whole[2:].data_ptr() == view.data_ptr()
    assert saved_and_loaded(x, map_location="cpu").is_cpu
    assert saved_and_loaded(x.cpu(), map_location="cuda").is_cuda


@in_own_process
def test_a_checkpoint_names_the_gpu(tmp_path):
    torch.save(torch.ones(1).cuda(), tmp_path / "a.pt")
    plain = [sys.executable, "-c", "import torch; torch.load('a.pt')"]
    error = subprocess.run(plain, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "Attempting to deserialize object on a CUDA device" in error


@in_own_process
def test_a_second_gpu_is_a_device_of_its_own():
    simulated_gpu.install(count=2)
    first, second = torch.ones(2, device="cuda"), torch.ones(2, device="cuda:1")
    assert (torch.cuda.device_count(), second.get_device()) == (2, 1)
    assert str((first.to(second.device) + second).device) == "cuda:1"
    assert str((first + second.cuda()).device) == "cuda:0"
    with pytest.raises(RuntimeError, match="two devices, cuda:0 and cuda:1!"):
        first + second
    with pytest.raises(RuntimeError, match="invalid device ordinal"):
        first.to("cuda:2")
