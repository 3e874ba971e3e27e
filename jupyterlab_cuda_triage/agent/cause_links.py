"""Pairs data with limits by evidence: a marker is put in a field, and looked for at each limit."""

from __future__ import annotations

import sys
from typing import Any, Callable, Iterator, NamedTuple

from .cause_fields import Field, replaced
from .shadow_trace import Limit, Sighting, Trace

# It is past any real id's offset, and a 32-bit float still holds it and its neighbours exactly.
MARKER = 2**22
# A sequence that is shifted for the next word is used but for its ends.
_FEWEST_OF_A_SEQUENCE = 8


class Link(NamedTuple):
    """The numbers of a field, or of one column of it, reach a limit with `offset` added."""

    limit: Limit
    path: tuple[Any, ...]
    column: int | None = None
    offset: int = 0
    # If set, it is the field's length along this dimension that reaches the limit.
    length_of: int | None = None

    def chosen(self, numbers: Any) -> Any:
        return numbers if self.column is None else numbers[..., self.column : self.column + 1]

    def column_at(self, values: Any, position: int) -> int | None:
        """Of a position in the flattened values. A table of features is checked as a whole."""
        is_table = self.limit.kind == "not-finite" and values.dim() == 2
        return position % int(values.shape[1]) if is_table else self.column

    def breaks(self, values: Any) -> Any:
        is_cut = self.limit.is_whole and values.is_floating_point()
        values = values.trunc() if is_cut else values
        return self.limit.breaks(values + self.offset if self.offset else values)


class Pairing(NamedTuple):
    links: list[Link]
    # Limits whose values depend on the data in some other way. Only passes can check them.
    unexplained: list[Limit]


def is_same(one: Sighting | None, other: Sighting | None) -> bool:
    if not one or not other or one.values.shape != other.values.shape:
        return False
    return bool(((one.values == other.values) | one.values.isnan() & other.values.isnan()).all())


def _links(limit: Limit, field: Field, width: int, flat: Trace, coded: Trace) -> Iterator[Link]:
    """In `flat` the field held the marker, and in `coded` each column's number more."""
    torch = sys.modules["torch"]
    if limit not in flat.sightings or limit not in coded.sightings:
        return
    first, second = (each.sightings[limit].values.double() for each in (flat, coded))
    if first.shape != second.shape:
        return
    pairs = torch.stack([second - first - 1, first - MARKER], 1)[first != second]
    found = pairs.unique(dim=0).tolist() if len(pairs) else []
    offsets = dict(found)
    is_plain = all(at in range(width) and by % 1 == 0 and abs(by) < MARKER for at, by in found)
    if not found or not is_plain or len(offsets) < len(found):
        return
    is_run = max(offsets) - min(offsets) + 1 == len(offsets)
    is_most = len(offsets) >= min(max(width - 1, 2), width, _FEWEST_OF_A_SEQUENCE)
    is_whole = len(set(offsets.values())) == 1 and is_run and is_most and not field.headings
    if is_whole:
        yield Link(limit, field.path, None, int(found[0][1]))
    else:
        yield from (Link(limit, field.path, int(at), int(by)) for at, by in found)


def pair(run: Callable[[Any], Trace], data: Any, fields: list[Field], plain: Trace) -> Pairing:
    """`run` makes a pass with `data` or a changed copy. `plain` is the pass with `data` itself."""
    torch = sys.modules["torch"]
    ranged = [limit for limit in plain.sightings if limit.kind != "not-finite"]
    finite = [limit for limit in plain.sightings if limit.kind == "not-finite"]
    links: list[Link] = []
    moved = set(ranged) if any(field.is_opaque for field in fields) else set()

    def run_with(field: Field, numbers: Any) -> Trace:
        return run(replaced(data, field.path, field.filled(torch.as_tensor(numbers))))

    for field in filter(lambda each: each.is_numeric, fields):
        first = field.numbers(slice(1))
        width = first.shape[-1] if first.dim() > 1 else 1
        flat = run_with(field, MARKER) if ranged else plain
        changed = [at for at in ranged if not is_same(plain.sightings[at], flat.sightings.get(at))]
        if changed:
            moved.update(changed)
            coded = run_with(field, MARKER + 1 + torch.arange(width))
            links += [each for at in changed for each in _links(at, field, width, flat, coded)]
        if finite and first.is_floating_point():
            spoiled = run_with(field, float("nan"))
            reached = (
                at
                for at in finite
                if _count(spoiled, at) > _count(plain, at) or _is_all_bad(plain, at)
            )
            links += [Link(limit, field.path) for limit in list(reached)[:1]]
    linked = {link.limit for link in links}
    return Pairing(links, [limit for limit in ranged if limit in moved and limit not in linked])


def _count(trace: Trace, limit: Limit) -> int:
    return len(trace.sightings[limit].bad) if limit in trace.sightings else 0


def _is_all_bad(trace: Trace, limit: Limit) -> bool:
    """As after a division by a mean that one NaN has spoiled."""
    return _count(trace, limit) == len(trace.sightings[limit].values)


def with_lengths(pairing: Pairing, fields: list[Field], plain: Trace) -> Pairing:
    """Adds a link from a batch's length to each table of positions."""
    linked = {link.limit for link in pairing.links}
    ids = {link.path for link in pairing.links if link.limit.kind == "id"}
    shapes = {field.path: field.numbers().shape for field in fields if field.path in ids}
    found = []
    for limit in (each for each in plain.sightings if each not in linked):
        for length, last in plain.sightings[limit].sequences.items():
            for path, shape in (each for each in shapes.items() if len(each[1]) == 2):
                axis = next((at for at in (1, 0) if 0 <= shape[at] - length <= 1), None)
                if axis is not None:
                    found.append(Link(limit, path, None, last - shape[axis], axis))
    explained = {link.limit for link in found}
    rest = [limit for limit in pairing.unexplained if limit not in explained]
    return Pairing([*pairing.links, *dict.fromkeys(found)], rest)


def worth_passes(limits: list[Limit], plain: Trace) -> list[Limit]:
    """Without a library's own look-ups, and without limits that an earlier one stands for."""
    kept: list[Limit] = []
    for limit in limits:
        sighting = plain.sightings[limit]
        is_implied = any(
            each.bounds[:2] == limit.bounds[:2]
            and (each.kind, limit.kind) == ("id", "label")
            and set(sighting.values.tolist()) <= {*plain.sightings[each].values.tolist(), -100}
            and sighting.values.numel() * 2 > plain.sightings[each].values.numel()
            for each in kept
        )
        if not is_implied and not sighting.is_incidental:
            kept.append(limit)
    return kept
