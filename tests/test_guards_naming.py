"""Guards name the layer, the row and one fix, in real kernels on the simulated GPU."""

import pytest
from cause_cells import SET_UP, cells
from cause_kernel import TESTS, read_notebook

TABLES = """
    torch.manual_seed(0)
    X = torch.randint(0, 20, (500, 3))
    X[317, 2] = 20
    train_ds = TensorDataset(X, torch.randint(0, 3, (500,)))
    loader = DataLoader(train_ds, batch_size=32, shuffle=True)

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.embs = nn.ModuleList(nn.Embedding(rows, 2) for rows in (30, 20, 20))
            self.head = nn.Linear(6, 3)

        def forward(self, x):
            return self.head(torch.cat([emb(x[:, i]) for i, emb in enumerate(self.embs)], 1))

    model = Net().cuda()
"""
THE_ROW = "Row 317 of `train_ds` has 20 in column 2, but `model.embs[2]` has 20 rows (0 to 19)"


def stopped(kernel, notebook):
    """The guard's message, and its explanation."""
    kernel.call("guards.arm")
    failure = kernel.run_notebook(notebook)
    assert failure
    assert "CUDA Triage guard" in failure["error"], kernel.traceback
    assert "cuda_triage_agent" not in kernel.traceback
    assert kernel.evaluate("__import__('torch').ones(1).cuda().item()") == 1
    snapshot = kernel.call("snapshot.take", first_line=failure["error"], with_libraries=False)
    return failure["error"], snapshot["explanation"]


@pytest.mark.parametrize(
    ("name", "headline", "code"),
    [
        (
            "pad_token_without_resize",
            "A batch of `tokenized` gives 30 to `model.transformer.wte`",
            "model.resize_token_embeddings(len(tok))",
        ),
        (
            "long_text_tokenised_in_the_loop",
            "Row 141 of `texts` is 45 tokens long, but `model.transformer.wpe` has positions",
            "truncation=True, max_length=32",
        ),
        (
            "one_row_in_fifty_thousand",
            "Row 31,337 of `train_ds` has 200 in column 2, but `model.embs[2]` has 200 rows",
            "model.embs[2] = torch.nn.Embedding(201, 4)",
        ),
        (
            "trainer_star_ratings",
            "of `train_ds` has 5 in column `label`, but `model.classifier` has 5 classes",
            "row['label'] - 1",
        ),
        (
            "tags_padded_with_minus_one",
            "of `tokenized['train']` has -1 in column `labels`, but `model.classifier`",
            "-100",
        ),
    ],
)
def test_everyday_notebooks(forked, name, headline, code):
    notebook = read_notebook(TESTS / "cause_notebooks" / f"{name}.py")[1]
    message, explanation = stopped(forked, notebook)
    assert headline in explanation["headline"]
    assert code in explanation["fix"]["code"]
    assert explanation["confirmed"]
    assert headline in message
    assert code in message
    assert "your `position_ids`" not in message


@pytest.mark.parametrize(
    "run",
    [
        "train(model, DataLoader(train_ds, 32, shuffle=True, num_workers=2))",
        "train(model, DataLoader(torch.utils.data.Subset(train_ds, range(499, 9, -1)), 32))",
        "train(nn.DataParallel(model), loader)",
        """
        from concurrent.futures import ThreadPoolExecutor
        ThreadPoolExecutor().submit(train, model, loader).result()
        """,
    ],
)
def test_the_row_is_named_with_workers_subsets_and_threads(forked, run):
    message, _ = stopped(forked, cells(SET_UP, TABLES, run))
    assert THE_ROW in message


def test_a_replica_goes_by_its_originals_name(forked):
    # The simulated GPU never replicates, so this does what DataParallel does with several.
    run = """
        def replica_of(module):
            copy = module._replicate_for_data_parallel()
            vars(copy).update(module._parameters)
            copy._modules = {name: replica_of(each) for name, each in module._modules.items()}
            return copy

        from concurrent.futures import ThreadPoolExecutor
        for x, _ in loader:
            list(ThreadPoolExecutor().map(replica_of(model), x.cuda().chunk(2)))
    """
    assert THE_ROW in stopped(forked, cells(SET_UP, TABLES, run))[0]


def test_compiled_code_runs_eagerly_and_says_so(forked):
    forked.call("eager.arm")
    compiling = """
        import contextlib, io
        with contextlib.redirect_stderr(io.StringIO()) as said:
            model = torch.compile(model, fullgraph=True)
    """
    message, _ = stopped(forked, cells(SET_UP, TABLES, compiling, "train(model, loader)"))
    assert THE_ROW in message
    assert "torch.compile runs eagerly" in forked.evaluate("said.getvalue()")


LABELS = """
    X, Y = torch.randn(64, 2), torch.arange(64) % 3
    Y[37] = 3
    def rows(collate=None, **methods):
        methods = {"__len__": lambda self: 64, "__getitem__": lambda self, i: pairs[i], **methods}
        return DataLoader(type("Rows", (Dataset,), methods)(), 8, collate_fn=collate)
    pairs = list(zip(X, Y))
    stack = torch.utils.data.default_collate
    def sorting(batch):
        return stack(sorted(batch, key=lambda row: -int(row[1])))
"""
FRAME = """
    df = pd.DataFrame({"id": range(64), "old": Y, "label": Y, "name": list("abcd") * 16})
    def column(read):
        return rows(__getitem__=read)
"""


@pytest.mark.parametrize(
    ("run", "said", "unsaid"),
    [
        ("train(model, DataLoader(TensorDataset(X, Y), 8, collate_fn=sorting))", "Row 37 ", "Lik"),
        ("train(model, rows(sorting))", "A batch of `loader.dataset`", "ow 3"),
        ("train(model, rows(lambda batch: stack(batch)))", "Likely cause: row 37 ", "Row"),
        (
            "train(model, rows(__getitems__=lambda _, at: [pairs[i] for i in reversed(at)]))",
            "A batch of `loader.dataset`",
            "ow 3",
        ),
        ("train(model, column(lambda _, i: (X[i], df.label[i])))", "column `label`", "`old`"),
        (
            "train(model, column(lambda _, i: (X[i], 'abcd'.index(df.name[i]))))",
            "Row 3 ",
            "`id`",
        ),
        (
            "train(model, rows(__init__=lambda self: setattr(self, 'df', df),"
            " __getitem__=lambda self, i: (X[i], self.df['label'][i])))",
            "column `label`",
            "At least",
        ),
        ("train(model, column(lambda _, i: (X[i], Y[i] - 1)))", "If it is a class", "Use `"),
        (
            "z = model(X[:3].cuda()); nn.functional.cross_entropy(z @ z.T, Y[35:38].cuda())",
            "the model has 3 classes",
            "`model`",
        ),
        (
            "with torch.no_grad(): nn.functional.cross_entropy(X[:, [0, 1, 1]].cuda(), Y.cuda())",
            "the model has 3 classes",
            "`model`",
        ),
    ],
)
def test_what_only_looks_like_the_source_is_not_named(forked, run, said, unsaid):
    message, _ = stopped(forked, cells(SET_UP, LABELS, FRAME, run))
    assert said in message
    assert unsaid not in message


def test_no_row_is_blamed_for_what_the_step_makes(forked):
    run = """
        X[317, 2] = 0
        for x, y in loader:
            model(x.cuda() * 2)
    """
    message, _ = stopped(forked, cells(SET_UP, TABLES, run))
    assert "The step gives" in message
    assert "Row" not in message


def test_a_search_does_not_blame_the_layer_before_a_cosine_head(forked):
    head = """
        class Cosine(nn.Module):
            def __init__(self):
                super().__init__()
                self.body, self.centres = nn.Linear(2, 8), nn.Parameter(torch.randn(3, 8))
            def forward(self, x):
                return self.body(x) @ nn.functional.normalize(self.centres).T
        model, loader = Cosine().cuda(), DataLoader(TensorDataset(X, Y), 8)
    """
    stopped(forked, cells(SET_UP, LABELS, head, "train(model, loader)"))
    assert forked.find_cause()["culprits"][0]["layer"] == "model"


def test_they_are_on_in_the_cpu_run(forked):
    forked.call("cpu_run.arm")
    failure = forked.run_notebook(cells(SET_UP, TABLES, "train(model, loader)"))
    assert THE_ROW in failure["error"]
