"""Short notebooks for the tests of Find the cause."""

import textwrap

from cause_kernel import Cell

SET_UP = """
    import os, time
    import datasets, numpy as np, pandas as pd, torch
    from torch import nn
    from torch.utils.data import DataLoader, Dataset, TensorDataset

    def train(model, loader):
        for x, y in loader:
            loss = nn.functional.cross_entropy(model(x.cuda()), y.cuda())
            loss.backward()
            loss.item()

    model = nn.Linear(2, 3).cuda()
"""
TRAIN = "train(model, loader)"


def cells(*sources):
    return [Cell(textwrap.dedent(source).strip(), "") for source in sources]


def fail(kernel, *sources):
    failure = kernel.run_notebook(cells(SET_UP, *sources))
    assert failure, "the notebook did not fail"
    assert "device-side assert" in failure["error"], kernel.traceback


def plan(kernel, *sources):
    """Runs the cells, and leaves the training for later."""
    assert not kernel.run_notebook([*cells(SET_UP, *sources), Cell(TRAIN, "later")])
