"""The kernel's answers as plain text. The panel says the same, from src/model/cause."""

from __future__ import annotations

import re
import textwrap
from typing import Any

_SHOWN_ROWS = 5
# Names and errors come from the user's data, and must not drive a terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _joined(parts: list[str], separator: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], separator.join(filter(None, parts)))


def _rows(rows: list[int], count: int) -> str:
    named = [f"row {row:,}" for row in rows[:_SHOWN_ROWS]]
    return ", ".join(named + ["..."] * (count > len(named)))


def of_explanation(answer: dict[str, Any]) -> str:
    likely = "" if answer["confirmed"] else "Likely, not confirmed. "
    fix, rows = answer["fix"], answer.get("rows")
    lines = [f"{answer['headline']}.", likely + answer["detail"]]
    if rows and answer["count"] > 1:
        lines.append(f"Where: {_rows(rows, answer['count'])}")
    lines += [f"Fix: {fix['text']}", textwrap.indent(fix["code"] or "", "    ")]
    return _joined(lines, "\n")


def _outcome(search: dict[str, Any]) -> str:
    """Only a whole sweep with no gaps clears the data."""
    if search["state"] != "done":
        doubt = "there may be more" if search["culprits"] else "the data is not ruled out"
        return f"The search stopped early, so {doubt}."
    if search["culprits"]:
        return ""
    compared = [
        each
        for each in search["checked"]
        if each["against"] and each["rows"] > (each["raised"] or {}).get("count", 0)
    ]
    if not compared:
        return "Nothing could be checked, so the data is not ruled out."
    whole = [each for each in compared if each["rows"] >= each["total"] and not each["raised"]]
    if len(whole) < len(search["checked"]) or search["gaps"]:
        return "No bad value was found, but not everything could be checked."
    return "No bad value was found in the data."


def _coverage(coverage: dict[str, Any]) -> str:
    limits = ", ".join(f"`{name}`" for name in coverage["against"])
    read = f"`{coverage['variable']}`: {coverage['rows']:,} of {coverage['total']:,} rows"
    return f"{read}, against {limits}" if limits else read


def _unreadable(variable: str, raised: dict[str, Any]) -> str:
    rows = _rows(raised["rows"], raised["count"])
    return (
        f"`{variable}`: {raised['count']:,} of its rows raised an error ({rows}): {raised['error']}"
    )


def _listed(title: str, items: list[str]) -> str:
    return "\n".join([title, *(f"- {item}" for item in items)]) if items else ""


def of_search(search: dict[str, Any]) -> str:
    checked = search["checked"]
    unreadable = [
        _unreadable(each["variable"], each["raised"]) for each in checked if each["raised"]
    ]
    parts = [
        "\n\nAlso found: ".join(map(of_explanation, search["culprits"])),
        _outcome(search),
        _listed("Checked:", [_coverage(each) for each in checked]),
        _listed("Not checked:", [*search["gaps"], *unreadable]),
    ]
    return _joined(parts, "\n\n")
