"""Finds the cause in whole notebooks, each in a real kernel on the simulated GPU.

A notebook's header holds `# key: literal` lines, and what it leaves out is not checked.

- With planted data: `kind`, `variable`, `column`, `value`, `rows`, `count` and `layer` of the first
  culprit, and `fix`, a piece of its code. A tuple lists answers that are equally right. Where a
  split decides the rows, `rows` is an expression that gives all of them in the kernel.
- With innocent data: `innocent`, and `checked`, the number of rows of a source that must be read to
  its end. `variable` is then the name of that source.
- `error` is a piece of the error, if that is not a device-side assertion. `cause` is the
  assertion's. With `assertion_seen: False` the search is not told it.

A cell's mark says that it is run `twice`, that it `fails`, or that it is run `later` than the search.
"""

import pytest
from cause_kernel import NOTEBOOKS, ForkServer, read_notebook

ASSERTION = "device-side assert triggered"


@pytest.fixture(scope="module")
def fork_server():
    with ForkServer() as server:
        yield server


def options(expected):
    return expected if isinstance(expected, tuple) else (expected,)


def check_ending(kernel, expected):
    assert kernel.failure, "the notebook did not fail"
    assert expected.get("error", ASSERTION) in kernel.failure["error"], kernel.traceback
    assert kernel.failure["cause"] == expected.get("cause")


def check_planted(search, expected):
    assert search["culprits"], search
    culprit = search["culprits"][0]
    for key in ("kind", "variable", "column", "value", "rows", "count", "layer"):
        if key in expected:
            assert culprit[key] in options(expected[key]), (key, culprit)
    if "fix" in expected:
        assert any(piece in (culprit["fix"]["code"] or "") for piece in options(expected["fix"]))


def check_innocent(search, expected):
    assert [culprit for culprit in search["culprits"] if culprit["confirmed"]] == []
    if "checked" in expected:
        whole = [
            source["variable"]
            for source in search["checked"]
            if source["rows"] == source["total"] and source["rows"] in options(expected["checked"])
        ]
        assert whole, search
        if "variable" in expected:
            assert set(whole) & set(options(expected["variable"])), search


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_names_bad_data_and_only_bad_data_and_changes_nothing(fork_server, tmp_path, path):
    expected, cells = read_notebook(path)
    with fork_server.kernel(tmp_path) as kernel:
        kernel.run_notebook(cells)
        failing = next((cell for cell in cells if cell.mark == "fails"), None)
        assert kernel.failed_cell == failing, kernel.traceback
        if failing:
            check_ending(kernel, expected)
            if not expected.get("assertion_seen", True):
                kernel.failure["cause"] = None
        if isinstance(expected.get("rows"), str):
            rows = kernel.evaluate(expected["rows"])
            expected |= {"rows": rows[:5], "count": len(rows)}
        before = kernel.state()

        search = kernel.find_cause()

        assert search["state"] == "done"
        assert kernel.pid() == kernel.started_as
        assert kernel.state() == before
        innocent = expected.get("innocent")
        (check_innocent if innocent else check_planted)(search, expected)

        # A check before the run must foretell how the run ends.
        if later := [cell for cell in cells if cell.mark == "later"]:
            kernel.run_cells(later)
            if innocent:
                assert not kernel.failure, kernel.traceback
            else:
                check_ending(kernel, expected)
