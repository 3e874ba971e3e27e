"""Steps and data of unusual shapes, in each of which the bad row must still be named."""

import pytest
from cause_cells import SET_UP, cells, fail

DATA = """
    y = torch.arange(60) % 3
    y[41] = 3
    rows = TensorDataset(torch.zeros(60, 2), y)
    loader = DataLoader(rows, 6)
    table = nn.Embedding(3, 2).cuda()
    fine = torch.zeros(6, dtype=torch.long)
"""
STEPS = {
    "second-use-of-a-layer": """
        for x, label in loader:
            (table(fine.cuda()) * table(label.cuda())).sum().item()
    """,
    "after-the-first-backward": """
        optimizer = torch.optim.Adam(table.parameters())
        for x, label in loader:
            table(fine.cuda()).sum().backward()
            optimizer.step()
            loss = table(label.cuda()).sum()
            loss.backward()
            loss.item()
    """,
    "first-batch-is-skipped": """
        y[0] = -1
        for x, label in loader:
            if (label < 0).any():
                continue
            table(label.cuda()).sum().item()
    """,
    "sequence-first-batches": """
        def collate(samples):
            return torch.stack([label.repeat(4) for _, label in samples], 1)

        for tokens in DataLoader(rows, 6, collate_fn=collate):
            table(tokens.cuda()).sum().item()
    """,
    "endless-generator": """
        def endless():
            while True:
                yield from loader

        batches = endless()
        for _ in range(20):
            label = next(batches)[1].cuda()
            loss = table(label).sum(); loss.item()
    """,
    "beside-a-mapping-that-raises": """
        import collections.abc

        class Closed(collections.abc.Mapping):
            __getitem__ = __iter__ = __len__ = None

        closed = Closed()
        train(model, loader)
    """,
}


@pytest.mark.parametrize("step", STEPS)
def test_the_row_is_named(forked, step):
    fail(forked, DATA, STEPS[step])

    culprit = forked.find_cause()["culprits"][0]

    assert (culprit["variable"], culprit["rows"], culprit["confirmed"]) == ("rows", [41], True)


def test_one_batch_tried_by_hand_stands_for_its_loader(forked):
    tried = "x, label = next(iter(loader))\ntable(label.cuda()).sum().item()"
    assert not forked.run_notebook(cells(SET_UP, DATA, tried))

    assert forked.find_cause()["culprits"][0]["rows"] == [41]


def test_a_script_that_was_run_is_checked(forked):
    (forked.folder / "go.py").write_text("for x, label in loader:\n    table(label.cuda())\n")
    fail(forked, DATA, "%run -i go.py", "torch.ones(1).cuda().item()")

    assert forked.find_cause()["culprits"][0]["rows"] == [41]


def test_a_token_that_the_collator_draws_is_no_rows_fault(forked):
    step = """
        def mask(samples):
            tokens = torch.tensor(samples)
            return tokens.masked_fill(torch.rand(tokens.shape) < 0.5, 3)

        for tokens in DataLoader([[0, 1, 2]] * 40, 8, collate_fn=mask):
            table(tokens.cuda()).sum().item()
    """
    fail(forked, DATA, step)

    culprit = forked.find_cause()["culprits"][0]

    assert (culprit["value"], culprit["rows"], culprit["layer"]) == ("3", [], "table")


def test_a_row_of_joined_datasets_is_named_in_its_part_too(forked):
    joined = (
        "full = TensorDataset(torch.zeros(6, 2), fine) + rows\ntrain(model, DataLoader(full, 6))"
    )
    fail(forked, DATA, joined)

    culprit = forked.find_cause()["culprits"][0]

    assert culprit["headline"].startswith("Row 47 of `full`")
    assert "It is row 41 of `rows`." in culprit["detail"]


def test_a_column_of_a_matrix_goes_by_its_name_in_the_table(forked):
    step = """
        frame = pd.DataFrame({"city": y * 0, "month": y})
        codes = TensorDataset(torch.tensor(frame.values))
        for (batch,) in DataLoader(codes, 6):
            table(batch[:, 1].cuda()).sum().item()
    """
    fail(forked, DATA, step)

    assert "has 3 in column `month`" in forked.find_cause()["culprits"][0]["headline"]


@pytest.mark.parametrize(
    ("data", "step"),
    [
        ("y = torch.tensor([3, 5, 8] * 20)", "train(model, loader)"),
        ("y = torch.arange(60) % 4 - 1", "for _, ids in loader: table(ids.cuda()).sum().item()"),
        ("y = torch.arange(60) % 4", "for _, ids in loader: table(ids.cuda()).sum().item()"),
    ],
    ids=["classes-with-gaps", "negative-id", "table-too-small"],
)
def test_the_fix_lets_the_step_run(forked, data, step):
    load = "loader = DataLoader(TensorDataset(torch.zeros(60, 2), y), 6)"
    *before, later = cells(SET_UP, DATA, data, load, step)
    assert not forked.run_notebook([*before, later._replace(mark="later")])

    code = forked.find_cause()["culprits"][0]["fix"]["code"]

    assert not forked.run_cells(cells(code, load, "table.cuda()", step)), forked.traceback


@pytest.mark.parametrize(
    "step",
    [
        "words.apply(score)",
        "[score(word) for word in words]",
        "words = words.to_frame('word')\nwords.apply(lambda row: score(row.word), axis=1)",
    ],
    ids=["series", "comprehension", "frame"],
)
def test_a_function_that_is_applied_to_each_row_is_a_step(forked, step):
    scoring = """
        words = pd.Series(["a" * (1 + label) for label in y.tolist()])

        def score(word):
            return table(torch.tensor([len(word) - 1]).cuda()).sum().item()
    """
    fail(forked, DATA, scoring, step)

    culprit = forked.find_cause()["culprits"][0]

    assert (culprit["variable"], culprit["rows"], culprit["confirmed"]) == ("words", [41], True)


@pytest.mark.parametrize(
    "loss",
    [
        "nn.functional.binary_cross_entropy(output[:, 0].sigmoid(), label * 0.9 + 0.2)",
        "output[:, None].repeat(1, 2, 1)[torch.arange(6).cuda(), label].sum()",
    ],
    ids=["smoothing", "length-as-index"],
)
def test_the_data_is_not_stated_as_the_cause_of_the_steps_own_arithmetic(forked, loss):
    step = f"""
        rows = TensorDataset(torch.zeros(1200, 2), torch.arange(1200) % 3)
        for x, label in DataLoader(rows, 6):
            output, label = model(x.cuda()), label.cuda()
            {loss}.item()
    """
    fail(forked, step)

    assert [each["confirmed"] for each in forked.find_cause()["culprits"]] == [False]


def test_a_trainer_that_mends_its_labels_in_its_own_step_is_not_accused(forked):
    training = """
        import transformers

        class Model(nn.Linear):
            def forward(self, x, labels):
                return {"loss": nn.functional.cross_entropy(super().forward(x), labels)}

        class Shifting(transformers.Trainer):
            def training_step(self, model, inputs, *rest):
                return super().training_step(model, {**inputs, "labels": inputs["labels"] - 1})

        rows = [{"x": [0.0, 0.0], "labels": 1 + at % 3} for at in range(24)]
        trainer = Shifting(Model(2, 3), transformers.TrainingArguments("out"), train_dataset=rows)
    """
    *before, later = cells(SET_UP, training, "trainer.train()")
    assert not forked.run_notebook([*before, later._replace(mark="later")]), forked.traceback

    search = forked.find_cause()

    assert (search["culprits"], search["checked"][0]["rows"]) == ([], 24)
