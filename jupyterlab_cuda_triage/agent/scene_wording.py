"""An explanation in the form that the browser takes."""

from __future__ import annotations

from typing import Any

MAX_NAME = 60


def short(text: str) -> str:
    """Source text on one line, short enough for a headline."""
    text = " ".join(text.split())
    return text if len(text) <= MAX_NAME else f"{text[: MAX_NAME - 1]}…"


def explanation(
    kind: str,
    headline: str,
    detail: str,
    fix: tuple[str, str | None],
    made_at: dict[str, Any] | None = None,
    confirmed: bool = True,
) -> dict[str, Any]:
    return {
        "kind": kind,
        "headline": headline,
        "detail": detail,
        "fix": {"text": fix[0], "code": fix[1]},
        "confirmed": confirmed,
        "madeAt": made_at,
    }
