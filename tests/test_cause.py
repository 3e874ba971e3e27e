"""What a search for the cause does with awkward data, and what it leaves alone."""

import psutil
import pytest
from cause_cells import TRAIN, cells, fail, plan


def rows_with(row_code, size=2000, loader="DataLoader(rows, 10)"):
    """A dataset whose row 3 has a bad label, and that runs `row_code` for each row."""
    return f"""
        class Rows(Dataset):
            def __len__(self):
                return {size}

            def __getitem__(self, i):
                {row_code}
                return torch.zeros(2), 7 if i in (3, 1203) else i % 3

        rows = Rows()
        loader = {loader}
    """


def test_stop_ends_a_row_that_hangs_and_says_how_far_the_search_got(forked):
    fail(forked, rows_with("time.sleep(9999 if i == 1901 else 0.001)"), TRAIN)

    search = forked.begin()
    while not search["culprits"]:
        assert search["state"] == "running"
        search = forked.call("cause.poll")
    search = forked.call("cause.stop")

    assert search["state"] == "stopped"
    assert 0 < search["checked"][0]["rows"] < 1902
    assert search["culprits"][0]["rows"][0] == 3
    assert search["culprits"][0]["detail"].startswith("At least")
    assert search["gaps"] == []
    assert psutil.Process(forked.pid()).children(recursive=True) == []


def test_a_row_that_crashes_costs_only_the_copy(forked):
    fail(forked, rows_with("i == 1901 and os.abort()"), TRAIN)

    search = forked.find_cause()

    assert search["state"] == "stopped"
    assert "SIGABRT" in search["gaps"][-1]
    assert forked.pid() == forked.started_as


def test_rows_that_write_files_or_count_their_reads_change_nothing(forked):
    opened = """
        reads, log = [], open("log.txt", "a", buffering=1)
        seen, shared = np.memmap("seen", "int8", "w+", shape=40), torch.zeros(40).share_memory_()
    """
    writes = [
        "reads.append(i); print(i, file=log); seen[i] += 1; shared[i] += 1",
        "torch.save(i, f'{i}.pt'); assert torch.load(f'{i}.pt') == i",
        "np.save(f'{i}.npy', i); assert np.load(f'{i}.npy') == i",
    ]
    fail(forked, opened, rows_with("; ".join(writes), size=40), TRAIN)
    before = forked.state()

    search = forked.find_cause()

    assert (search["culprits"][0]["rows"], search["checked"][0]["raised"]) == ([3], None)
    assert forked.state() == before


@pytest.mark.parametrize(
    "stream",
    [
        "loader = (batch for batch in batches)",
        """
        class Stream(torch.utils.data.IterableDataset):
            def __iter__(self):
                return iter(batches)

        loader = DataLoader(Stream(), batch_size=None)
        """,
    ],
    ids=["generator", "iterable-dataset"],
)
def test_a_stream_is_left_unread_and_never_called_innocent(forked, stream):
    plan(forked, "batches = [(torch.zeros(1, 2), torch.tensor([9]))] * 4", stream)

    search = forked.find_cause()

    assert (search["culprits"], search["checked"]) == ([], [])
    assert "may use it up" in search["gaps"][0]
    assert forked.evaluate("len(list(loader))") == 4


def test_the_failing_frames_outlast_a_later_error(forked):
    fail(
        forked,
        """
        def experiment():
            y = torch.tensor([0, 1, 5, 2])
            data = TensorDataset(torch.zeros(4, 2), y[torch.randperm(4)].sort().values)
            train(nn.Linear(2, 3).cuda(), DataLoader(data, 2))
        """,
        "experiment()",
    )
    forked.call("snapshot.take", first_line=forked.failure["error"], with_libraries=False)
    assert forked.run("1 / 0")["status"] == "error"

    culprit = forked.find_cause()["culprits"][0]

    assert (culprit["rows"], culprit["confirmed"]) == ([3], True)


def test_workers_share_a_slow_dataset_and_give_the_same_answer(forked):
    slow = "time.sleep(0.002); assert i != 777"
    plan(forked, rows_with(slow, loader="DataLoader(rows, 10, num_workers=2)"))

    search = forked.find_cause()

    culprit = search["culprits"][0]
    assert (culprit["rows"], culprit["count"], culprit["counted"]) == ([3, 1203], 2, False)
    assert sum(each["count"] for each in culprit["histogram"]) == 1999
    assert search["checked"][0]["raised"]["rows"] == [777]


MANY = """
    y = np.arange(30_000) % 3 + 1
    x = np.zeros((30_000, 2), dtype="float32")
"""
HOLDERS = {
    "tensor": ("y = torch.tensor(y)", "rows = TensorDataset(torch.tensor(x), y)"),
    "frame": (
        """
        frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "copy": y, "label": y})
        frame.loc[29_990, "copy"] = 1

        class Rows(Dataset):
            def __init__(self, frame):
                self.frame, self.x = frame, frame[["a", "b"]].values

            def __len__(self):
                return len(self.frame)

            def __getitem__(self, i):
                return self.x[i], self.frame["label"].iloc[i]
        """,
        "rows = Rows(frame)",
    ),
    "arrow": (
        """
        rows = datasets.Dataset.from_dict({"x": x, "label": y}).with_format("torch")

        def train(model, loader):
            for batch in loader:
                output = model(batch["x"].cuda())
                nn.functional.cross_entropy(output, batch["label"].cuda()).item()
                break
        """,
        "pass",
    ),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_arrays_give_the_exact_count_and_a_fix_that_works(forked, holder):
    data, dataset = HOLDERS[holder]
    load = f"{dataset}\nloader = DataLoader(rows, 500)"
    plan(forked, MANY, data, load)

    culprit = forked.find_cause()["culprits"][0]

    assert (culprit["variable"], culprit["rows"]) == ("rows", [2, 5, 8, 11, 14])
    assert (culprit["count"], culprit["counted"]) == (10_000, True)
    assert culprit["column"] == (None if holder == "tensor" else "label")
    bins = [(each["low"], each["count"], each["bad"]) for each in culprit["histogram"]]
    assert bins == [(0, 0, False), (1, 10_000, False), (2, 10_000, False), (3, 10_000, True)]

    assert not forked.run_cells(cells(culprit["fix"]["code"], load)), forked.traceback
    search = forked.find_cause()
    assert (search["culprits"], search["checked"][0]["rows"]) == ([], 30_000)


def test_a_dataset_that_computes_its_labels_is_read_although_its_array_is_clean(forked):
    plan(
        forked,
        """
        class Rows(Dataset):
            def __init__(self):
                self.labels = np.arange(12_000) % 3

            def __len__(self):
                return len(self.labels)

            def __getitem__(self, i):
                return np.zeros(2, "float32"), self.labels[i] + 5 * (i == 11_111)

        loader = DataLoader(Rows(), 500)
        """,
    )

    assert forked.find_cause()["culprits"][0]["rows"] == [11_111]


def test_a_collator_that_sorts_does_not_shift_the_blame(forked):
    collator = "lambda rows: torch.utils.data.default_collate(rows[::-1])"
    fail(forked, rows_with("pass", loader=f"DataLoader(rows, 10, collate_fn={collator})"), TRAIN)

    assert forked.find_cause()["culprits"][0]["rows"] == [3, 1203]


def test_an_earlier_loop_is_not_checked_against_a_head_that_was_replaced(forked):
    fail(
        forked,
        """
        model = nn.Sequential(nn.Linear(2, 9)).cuda()
        loader = DataLoader(TensorDataset(torch.zeros(9, 2), torch.arange(9)), 3)
        """,
        TRAIN,
        """
        model[0] = nn.Linear(2, 2).cuda()
        torch.ones(2).cuda()[torch.tensor([1]).cuda() * 5].cpu()
        """,
    )

    assert [each for each in forked.find_cause()["culprits"] if each["rows"]] == []


def test_a_kernel_without_a_model_says_so(forked):
    assert not forked.run_notebook(cells("import torch\nx = torch.ones(3)"))

    assert forked.find_cause() == {
        "state": "done",
        "culprits": [],
        "checked": [],
        "gaps": ["The check found no code that gives data to a model."],
    }


@pytest.mark.parametrize(
    "write",
    [
        "sqlite3.connect('runs.db', isolation_level=None).execute('delete from runs')",
        "sqlite3.connect('new.db')",
        "kept.execute('delete from runs')",
        "h5py.File('runs.h5', 'w')",
    ],
    ids=["sqlite", "new-sqlite", "open-sqlite", "hdf5"],
)
def test_a_step_cannot_change_a_database(forked, write):
    before_the_run = f"""
        import h5py, sqlite3

        kept = sqlite3.connect("runs.db", isolation_level=None)
        kept.execute("create table runs as select 1")
        with h5py.File("runs.h5", "w") as file:
            file["loss"] = [1.0]

        def train(model, loader):
            for x, y in loader:
                output = model(x.cuda())
                loss = nn.functional.cross_entropy(output, y.cuda())
                {write}
    """
    plan(forked, rows_with("pass", size=40), before_the_run)
    before = forked.state()

    assert forked.find_cause()["culprits"][0]["rows"] == [3]
    assert forked.state() == before


def test_a_copy_of_data_on_the_gpu_is_only_likely_without_an_assertion(forked):
    mended_unseen = """
        raw = np.arange(30) % 3 + 1
        x, y = torch.zeros(30, 2).cuda(), torch.tensor(raw).cuda()
        loader = DataLoader(TensorDataset(x, y), 10)
        (lambda labels: labels.sub_(1))(y)
    """
    plan(forked, mended_unseen)

    assert [each["confirmed"] for each in forked.find_cause()["culprits"]] == [False]


def test_labels_that_were_shifted_twice_are_shifted_back_and_not_ignored(forked):
    load = "loader = DataLoader(TensorDataset(torch.zeros(30, 2), y), 10)"
    fail(forked, "y = torch.arange(30) % 3 + 1", "y -= 1", "y -= 1", load, TRAIN)

    assert forked.find_cause()["culprits"][0]["fix"]["code"] == "y = y + 1"
