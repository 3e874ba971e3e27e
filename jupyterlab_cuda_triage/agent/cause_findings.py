"""What is known of the rows that break a limit, and of how far their source has been read."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from typing import Any, Iterable, NamedTuple

from .cause_links import Link
from .cause_tally import Tally
from .shadow_trace import Sighting

FIRST_ROWS = 5
UNNAMED = "the dataset"


class Block(NamedTuple):
    """The numbers of some rows. If the rows differ in length, `ends` has where each one ends."""

    values: Any
    ends: Any = None

    def rows_at(self, positions: Any) -> Any:
        """For positions in the flattened values."""
        if self.ends is not None:
            return sys.modules["torch"].searchsorted(self.ends, positions, right=True)
        return positions // (self.values.numel() // len(self.values))

    def first_of_each_row(self, is_bad: Any) -> tuple[Any, Any]:
        """The rows that hold a bad value, and the position of the first in each."""
        positions = is_bad.flatten().nonzero().flatten()
        rows, counts = self.rows_at(positions).unique_consecutive(return_counts=True)
        return rows, positions[counts.cumsum(0) - counts]


@dataclass
class Finding:
    """What is known of one limit against one source of rows."""

    sighting: Sighting
    link: Link | None = None
    tally: Tally | None = None
    rows: list[int] = field(default_factory=list)
    count: int = 0
    # Of the first row: its number in the data, and the number that reached the limit.
    value: float | None = None
    arrived: float | None = None
    # The length of that row, if it is the length that is at fault.
    length: int | None = None
    column: Any = None
    # The object that holds the numbers, where it is known.
    holder: Any = None
    is_counted: bool = False
    # Why this is only likely, as a sentence.
    doubt: str | None = None

    @property
    def is_found(self) -> bool:
        return self.arrived is not None

    def witness(self, sighting: Sighting, value: float | None = None) -> None:
        """Takes the details from a pass in which the limit was broken."""
        self.sighting, self.arrived = sighting, sighting.bad[0].item()
        self.value = self.arrived if value is None else value
        is_length = not self.link or self.link.length_of is not None
        self.length = sighting.positions if is_length else None
        if sighting.after_guess:
            self.doubt = "On the way there, the code reads a result that the check had to make up."

    def doubt_unless_length(self) -> None:
        """For a value that no row can be shown to cause."""
        if not self.length:
            self.rows, self.count = [], 0
            self.doubt = (
                "The step seems to make this value itself, and may have made another when it ran."
            )

    def add(self, rows: Iterable[int], count: int) -> None:
        self.rows = sorted({*self.rows, *rows})[:FIRST_ROWS]
        self.count += count


@dataclass
class Coverage:
    """One source of rows, and how far it has been checked."""

    # A dataset, or the variable that holds the rows.
    data: Any
    total: int
    findings: list[Finding]
    rows: int = 0
    # A name for data that has none among the notebook's variables.
    fallback: str = UNNAMED
    # The loader's own dataset, if that is a Subset of `data`.
    subset: Any = None
    # The loader or the variable through which the step reaches the rows.
    root: Any = None
    # The rows hold texts, or other things that the step has to turn into numbers.
    has_texts: bool = False
    raised: list[int] = field(default_factory=list)
    raised_count: int = 0
    first_error: str = ""
