"""What one shadow pass has seen: the values that reached each operation with a limit."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .suspects import Bounds, Suspect

FINITE = Bounds(-sys.maxsize, sys.maxsize)
_KINDS = {"class-label": "label", "bce-range": "probability", "bad-probabilities": "probability"}


def kind_of(suspect: Suspect, operation: str) -> str:
    return _KINDS.get(suspect.cause, "id" if "embedding" in operation else "index")


class PassEnded(BaseException):
    """Ends a pass. It is no Exception, so that the user's handlers let it through."""


class Limit(NamedTuple):
    """One place where values must be in range. It is the same in every pass."""

    # "label", "id", "index", "probability" or "not-finite".
    kind: str
    operation: str
    bounds: Bounds
    # The identity of the layer, or of the table, that the bounds come from.
    owner: int

    @property
    def is_whole(self) -> bool:
        return self.kind in ("label", "id", "index")

    def breaks(self, values: Any) -> Any:
        """True for each value that is out of range."""
        low, high, ignored = self.bounds
        if self.kind == "not-finite":
            return ~values.isfinite()
        bad = ~((values >= low) & (values <= high))
        return bad if ignored is None else bad & (values != ignored)


@dataclass
class Sighting:
    limit: Limit
    # The layer or the table that the bounds come from, and the module that made the call.
    layer: Any
    caller: Any
    # There is one for each call, as when a decoder looks up one word at a time.
    parts: list[Any] = field(default_factory=list)
    # They came after a read from the GPU, whose answer was made up.
    after_guess: bool = False
    # A library's own code made the call, and not the user's.
    in_library: bool = False

    @property
    def is_incidental(self) -> bool:
        """As a library's look-up of the last token is. It is never the data's fault alone."""
        return self.in_library and self.limit.kind == "index" and self.limit.operation != "one_hot"

    @property
    def values(self) -> Any:
        return sys.modules["torch"].cat([part.flatten() for part in self.parts])

    @property
    def bad(self) -> Any:
        values = self.values
        return values[self.limit.breaks(values)]

    @property
    def sequences(self) -> dict[int, int]:
        """For each call whose values count along a sequence, its length and its last position."""
        found = {}
        for part in self.parts if self.limit.kind in ("id", "index") else ():
            if part.numel() > 1:
                last, distinct = int(part.max()), len(part.unique())
                # RoBERTa counts from 2, and gives 1 to padding.
                for size in (part.numel() // part.shape[-1], part.shape[-1]):
                    if 1 < size <= distinct and 0 <= last + 1 - size <= 2:
                        found[size] = last
        return found

    @property
    def positions(self) -> int | None:
        """The length of the sequence whose positions are out of range, if that is what they are."""
        too_long = (size for size, last in self.sequences.items() if last > self.limit.bounds.high)
        return max(too_long, default=None)


@dataclass
class Trace:
    sightings: dict[Limit, Sighting] = field(default_factory=dict)
    # Limits whose values come from the GPU or from the weights, and so cannot be read.
    unread: dict[Limit, Sighting] = field(default_factory=dict)
    # Losses for probabilities that were given a layer's output with no sigmoid.
    given_logits: list[Sighting] = field(default_factory=list)
    # What ended the pass early.
    error: str | None = None

    def bad_at(self, limit: Limit) -> list[Any]:
        sighting = self.sightings.get(limit)
        return list(sighting.bad[:10_000].tolist()) if sighting else []
