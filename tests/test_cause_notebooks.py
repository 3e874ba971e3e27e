"""Finds the cause in whole notebooks, each in a real kernel on the simulated GPU.

A notebook's header holds `# key: literal` lines, and what it leaves out is not checked.

- With planted data: `kind`, `variable`, `column`, `value`, `rows`, `count` and `layer` of the first
  culprit, and `fix`, a piece of its code. A tuple lists answers that are equally right. `rows` may
  be an expression that gives all of them in the kernel, or a dict from each variable that is a
  right answer to its rows.
- With innocent data: `innocent`, and `checked`, the number of rows of a source that must be read to
  its end. `variable` is then the name of that source.
- `raised` lists the rows that cannot be read.
- `error` is a piece of the error, if that is not a device-side assertion. `cause` is the
  assertion's. With `assertion_seen: False` the search is not told it. With `cublas: True` the fault
  surfaces in the next linear layer.

A cell's mark says that it is run `twice`, that it `fails`, or that it is run `later`, which is
after the search.
"""

import pytest
from cause_kernel import NOTEBOOKS, ends_as_said, read_notebook


def options(expected):
    return expected if isinstance(expected, tuple) else (expected,)


def plain(answer):
    """Either kind of quote will do around a key."""
    return answer.replace('"', "'") if isinstance(answer, str) else answer


def planted_rows(kernel, expected):
    """All bad rows, by the variable that they index. Empty where the header lists the first few."""
    rows = expected.get("rows")
    if isinstance(rows, str):
        rows = dict.fromkeys(options(expected["variable"]), rows)
    if not isinstance(rows, dict):
        return {}
    return {name: kernel.evaluate(str(found)) for name, found in rows.items()}


def check_planted(search, expected, rows_by_variable):
    assert search["culprits"], search
    culprit = search["culprits"][0]
    if rows_by_variable:
        assert plain(culprit["variable"]) in rows_by_variable, culprit
        rows = rows_by_variable[plain(culprit["variable"])]
        expected = {**expected, "rows": rows[:5], "count": len(rows)}
    for key in ("kind", "variable", "column", "value", "rows", "count", "layer"):
        if key in expected:
            assert plain(culprit[key]) in options(expected[key]), (key, culprit)
    if "fix" in expected:
        code = culprit["fix"]["code"] or ""
        assert any(piece in code for piece in options(expected["fix"])), culprit


def check_innocent(search, expected):
    assert [culprit for culprit in search["culprits"] if culprit["confirmed"]] == []
    if "checked" in expected:
        whole = [
            plain(source["variable"])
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
        failure = kernel.run_notebook(cells, expected.get("cublas"))
        later = [cell for cell in cells if cell.mark == "later"]
        assert not failure if later else ends_as_said(kernel, expected, failure), kernel.traceback
        if not expected.get("assertion_seen", True):
            kernel.failure["cause"] = None
        rows_by_variable = planted_rows(kernel, expected)
        before = kernel.state()

        search = kernel.find_cause()

        assert search["state"] == "done"
        assert kernel.pid() == kernel.started_as
        assert kernel.state() == before
        if expected.get("innocent"):
            check_innocent(search, expected)
        else:
            check_planted(search, expected, rows_by_variable)
        if "raised" in expected:
            unread = [source["raised"]["rows"] for source in search["checked"] if source["raised"]]
            assert unread == [expected["raised"]], search

        # A check before the run must foretell how the run ends.
        if later:
            assert ends_as_said(kernel, expected, kernel.run_cells(later)), kernel.traceback
