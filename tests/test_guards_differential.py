"""A guard fires exactly when CPU PyTorch would reject the values, and changes no result."""

import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st

from jupyterlab_cuda_triage.agent import guards
from jupyterlab_cuda_triage.agent.guard_checks import by_function, first_failed
from jupyterlab_cuda_triage.agent.guard_error import PREFIX

pytestmark = pytest.mark.filterwarnings("ignore:Using a non-tuple", "ignore:index_reduce")
SEEDED = settings(max_examples=120, derandomize=True, deadline=None, database=None)
CHECKS = by_function(torch)
X = torch.arange(12.0).reshape(3, 4)
CUBE = torch.arange(24.0).reshape(2, 3, 4)
ONES = torch.ones(3, 4)


def set_item(index):
    x = X.clone()
    x[:, index] = 0
    return x


# Each takes three integers.
WITH_INTEGERS = {
    "cross_entropy": lambda i: F.cross_entropy(X, i),
    "cross_entropy keywords": lambda i: F.cross_entropy(input=X, target=i, ignore_index=-1),
    "cross_entropy unbatched": lambda i: F.cross_entropy(X[0], i[0]),
    "cross_entropy smoothed": lambda i: F.cross_entropy(X, i, label_smoothing=0.1),
    "cross_entropy bytes": lambda i: F.cross_entropy(X, i.abs().to(torch.uint8)),
    "cross_entropy soft": lambda i: F.cross_entropy(X.T, i.float().expand(4, 3)),
    "CrossEntropyLoss": lambda i: torch.nn.CrossEntropyLoss(ignore_index=4, reduction="none")(X, i),
    "per-pixel": lambda i: F.cross_entropy(X.T.reshape(1, 4, 1, 3), i.reshape(1, 1, 3)),
    "NLLLoss": lambda i: torch.nn.NLLLoss()(X, i),
    "Embedding": lambda i: torch.nn.Embedding.from_pretrained(X)(i),
    "embedding int32": lambda i: F.embedding(weight=X, input=i.int()),
    "torch.embedding": lambda i: torch.embedding(X, i),
    "EmbeddingBag": lambda i: torch.nn.EmbeddingBag.from_pretrained(X)(i[None]),
    "embedding_bag": lambda i: F.embedding_bag(i, X, torch.tensor([0, 2]), mode="sum"),
    "torch.embedding_bag": lambda i: torch.embedding_bag(X, i, torch.tensor([0, 1]))[0],
    "x[i]": lambda i: X[i],
    "x[list]": lambda i: X[i.tolist()],
    "x[array]": lambda i: X[:, np.array(i.tolist())],
    "x[scalar]": lambda i: X[i[0]],
    "x[i, j]": lambda i: X[i[:1], i[1:]],
    "x[..., i]": lambda i: CUBE[..., i],
    "x[None, 0, i]": lambda i: CUBE[None, 0, i],
    "x[mask, i]": lambda i: CUBE[torch.tensor([[True, False, True], [False, True, False]]), i],
    "x[empty, i]": lambda i: X[i[:0], i[:1]],
    "x[[i, j]]": lambda i: X[[i[:1], i[1:]]],
    "x[[list, list]]": lambda i: X[[i[:1].tolist(), i[1:].tolist()]],
    "x[[scalar, scalar]]": lambda i: X[[i[0], i[1]]],
    "x[long list]": lambda i: X[[i.tolist()] * 32],
    "put_": lambda i: X[0].clone().put_(i, ONES[:, 0]),
    "index_reduce": lambda i: X.index_reduce(0, i, ONES, "amax"),
    "linear_cross_entropy": lambda i: F.linear_cross_entropy(X, ONES, i),
    "MultiMarginLoss": lambda i: torch.nn.MultiMarginLoss()(X, i),
    "max_unpool1d": lambda i: F.max_unpool1d(ONES[None, :1, :3], i[None, None], 2),
    "MaxUnpool2d": lambda i: torch.nn.MaxUnpool2d(2)(
        ONES[None, :1, :3], i[None, None] * 3, output_size=(2, 7)
    ),
    "segment_reduce": lambda i: torch.segment_reduce(X, "sum", lengths=i),
    "x[:, i] = 0": set_item,
    "index_put": lambda i: X.index_put((i,), ONES, accumulate=True),
    "gather": lambda i: X.gather(1, i[:, None]),
    "torch.gather": lambda i: torch.gather(input=X, dim=-2, index=i[None]),
    "scatter_": lambda i: X.clone().scatter_(1, i[:, None], 1.0),
    "torch.scatter": lambda i: torch.scatter(X, 0, index=i[None], src=ONES),
    "scatter_add": lambda i: X.scatter_add(1, i[:, None], ONES),
    "scatter_reduce": lambda i: X.scatter_reduce(1, i[:, None], ONES, "amax"),
    "index_select": lambda i: X.index_select(0, i),
    "torch.index_select": lambda i: torch.index_select(X, dim=1, index=i),
    "index_add": lambda i: X.index_add(0, i, ONES),
    "index_copy": lambda i: X.index_copy(0, i, ONES),
    "index_fill": lambda i: X.index_fill(1, i, 0.0),
    "take": lambda i: X[0].take(i),
    "one_hot": lambda i: F.one_hot(i, 4),
    "one_hot uncounted": lambda i: F.one_hot(i),
    "one_hot keywords": lambda i: F.one_hot(i, num_classes=3),
    "masked_scatter": lambda i: X.masked_scatter((i > 1)[:, None], torch.ones(8)),
    "masked_scatter_": lambda i: X[:, 0].clone().masked_scatter_(mask=i > 0, source=torch.ones(1)),
    "repeat_interleave": lambda i: X.repeat_interleave(i, dim=0),
    "repeat_interleave alone": lambda i: torch.repeat_interleave(i),
    "output_size": lambda i: torch.repeat_interleave(X, repeats=i.abs(), dim=0, output_size=4),
    "output_size broadcast": lambda i: X.repeat_interleave(i[:1].abs(), 0, output_size=6),
}

# Each takes three floats.
WITH_FLOATS = {
    "bce input": lambda p: F.binary_cross_entropy(p, torch.ones(3)),
    "bce target": lambda p: F.binary_cross_entropy(input=torch.full((3,), 0.5), target=p),
    "BCELoss": lambda p: torch.nn.BCELoss()(p, p.flip(0)),
    "multinomial": lambda p: torch.multinomial(p, 1),
    "multinomial rows": lambda p: p[:, None].multinomial(num_samples=2, replacement=True),
    "multinomial without replacement": lambda p: p.multinomial(2),
    "poisson": lambda p: torch.poisson(p),
    "bernoulli": lambda p: torch.bernoulli(p),
    "bernoulli method": lambda p: p.bernoulli(),
    "bernoulli constant": lambda p: p.bernoulli(0.5),
    "bernoulli_": lambda p: torch.empty(3).bernoulli_(p),
    "bernoulli_ default": lambda p: p.clone().bernoulli_(),
}


def outcome(operation, values):
    torch.manual_seed(0)
    try:
        return operation(values), torch.get_rng_state()
    except (IndexError, RuntimeError) as error:
        return error


class Checking(torch.overrides.TorchFunctionMode):
    """Only checks, as on a GPU, where nothing can be tried first."""

    def __torch_function__(self, func, _, args=(), kwargs=None):
        assert func not in CHECKS or not first_failed(torch, CHECKS[func], args, kwargs or {})
        return func(*args, **(kwargs or {}))


def compare(operation, values):
    plain = outcome(operation, values)
    guards.arm()
    try:
        guarded = outcome(operation, values)
    finally:
        guards.disarm()
    if isinstance(plain, Exception):
        assert str(guarded).startswith(PREFIX), plain
        assert type(guarded) is type(plain)
    else:
        assert not isinstance(guarded, Exception), guarded
        torch.testing.assert_close(guarded, plain, rtol=0, atol=0, equal_nan=True)
        with Checking():
            operation(values)


@pytest.mark.parametrize("name", WITH_INTEGERS)
@SEEDED
@given(st.lists(st.integers(0, 2) | st.integers(-6, 6) | st.just(-100), min_size=3, max_size=3))
def test_integers(name, values):
    compare(WITH_INTEGERS[name], torch.tensor(values))


EDGES = st.sampled_from(
    [0.0, -0.0, 1.0, 1.0000001, -1e-8, -3.0, 2.5, math.nan, math.inf, -math.inf]
)


@pytest.mark.parametrize("name", WITH_FLOATS)
@SEEDED
@given(st.lists(st.floats(0.125, 1, width=32) | EDGES, min_size=3, max_size=3))
def test_floats(name, values):
    compare(WITH_FLOATS[name], torch.tensor(values))
