"""Find the cause, in a process whose real CUDA context is broken."""

import ast
import re
from pathlib import Path

import pytest

NOTEBOOKS = Path(__file__).resolve().parents[1] / "tests" / "cause_notebooks"
PROGRAM = """
import sys
import torch
from IPython.core.interactiveshell import InteractiveShell
from jupyterlab_cuda_triage.agent import cause
shell = InteractiveShell.instance()
# Freeing this after the fault would abort the process.
shell.user_ns["pinned"] = torch.ones(999).pin_memory()
shell.user_ns["pinned"].to("cuda", non_blocking=True)
for cell in [*{cells!r}, "torch.cuda.synchronize()"]:
    if not shell.run_cell(cell, store_history=True).success:
        break
error = f"{{type(sys.last_value).__name__}}: {{sys.last_value}}".partition("\\n")[0]
search = cause.begin({{"count": shell.execution_count - 1, "error": error, "cause": {cause!r}}}, [])
while search["state"] == "running":
    search = cause.poll()
answer(search=search, pinned=int(shell.user_ns["pinned"].sum()))
sys.stdout.flush()
__import__("os")._exit(0)
"""
HUGGING_FACE = pytest.mark.needs("transformers", "datasets", "accelerate", "matplotlib")


@pytest.mark.needs("IPython")
@pytest.mark.parametrize(
    "name",
    [
        "one_row_in_fifty_thousand",
        "evaluation_fails_after_training",
        "full_batch_graph_on_the_gpu",
        "lstm_with_padding_collator",
        pytest.param("lightning_void_pixels", marks=pytest.mark.needs("lightning")),
        pytest.param("trainer_star_ratings", marks=HUGGING_FACE),
        pytest.param("pad_token_without_resize", marks=HUGGING_FACE),
        pytest.param("long_text_tokenised_in_the_loop", marks=HUGGING_FACE),
    ],
)
def test_the_row_and_the_layer_are_named(case, name):
    header, *cells = re.split(r"(?m)^# %%.*\n", (NOTEBOOKS / f"{name}.py").read_text())
    fields = re.findall(r"(?m)^# (\w+): (.*)$", header)
    expected = {key: ast.literal_eval(text) for key, text in fields}

    run = case.run(PROGRAM.format(cells=cells, cause=expected["cause"]))

    run.expect("device-assert", cause=expected["cause"])
    answers = run.succeeded()
    assert answers["pinned"] == 999
    assert answers["search"]["culprits"], answers
    culprit = answers["search"]["culprits"][0]
    assert culprit["confirmed"], culprit
    for key in expected.keys() & {"rows", "value", "layer"}:
        assert culprit[key] == expected[key], culprit
