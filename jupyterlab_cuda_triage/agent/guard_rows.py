"""Traces the values that a guard has stopped back to a row of a loader's dataset."""

from __future__ import annotations

import sys
from typing import Any, Iterator, NamedTuple

from . import guard_batches
from .cause_columns import Column, candidates, is_equal
from .cause_fields import as_tensor
from .cause_links import Link
from .cause_names import Names
from .guard_batches import Batch
from .metadata import is_a
from .shadow_trace import Sighting

_WIDEST_TABLE = 512
_MOST_REPLICAS = 16
# With fewer values, chance could explain a match with a part of a batch, or but for a constant.
_FEWEST_OF_A_PART, _FEWEST_FOR_AN_OFFSET = 3, 8


class Origin(NamedTuple):
    batch: Batch
    link: Link | None
    # The values as the batch has them, with a row of the batch in each row.
    values: Any
    # The place in the batch of the row at fault.
    place: int


class Rows(NamedTuple):
    """Rows are numbered as in `dataset`, which is what is left when every Subset is taken off."""

    dataset: Any
    numbers: list[int]
    # What the loader was given, and all of its rows.
    outer: Any
    every: Any


def _size(batch: Batch) -> int:
    return len(batch.rows) if isinstance(batch.rows, (list, tuple)) else 1


def _readings(tensor: Any, size: int) -> Iterator[tuple[int | None, Any, bool]]:
    """What a step may take from a batch: the column, the values, and whether they are turned."""
    if size == 1:
        yield None, tensor.reshape(1, -1), False
    if tensor.dim() == 2 and len(tensor) != size:
        yield from [(None, tensor.T, True)] if tensor.shape[1] == size else []
    elif tensor.dim() and len(tensor) == size:
        yield None, tensor.reshape(size, -1), False
        if tensor.dim() == 2 and tensor.shape[1] > 1:
            yield None, tensor, True
            if tensor.shape[1] <= _WIDEST_TABLE:
                yield from ((at, tensor[:, at, None], False) for at in range(tensor.shape[1]))
            # The inputs and the targets of a model of the next word.
            yield from ((None, part, False) for part in (tensor[:, 1:], tensor[:, :-1]))


def _offset(seen: Any, held: Any) -> int | None:
    """What the step has added to `held`, if `seen` is no more than that."""
    held = held if seen.is_floating_point() else held.long()
    if is_equal(seen, held):
        return 0
    may_be_moved = len(seen) >= _FEWEST_FOR_AN_OFFSET and not seen.is_floating_point()
    if may_be_moved and (seen != seen[0]).any() and (seen - held == seen[0] - held[0]).all():
        return int(seen[0] - held[0])
    return None


def _matches(batch: Batch, sighting: Sighting, seen: Any, first: int) -> Iterator[Origin]:
    size = _size(batch)
    for part in batch.parts:
        tensor = part.tensor()
        readings = () if tensor is None else _readings(as_tensor(tensor).cpu(), size)
        for column, values, is_turned in readings:
            count, rest = divmod(len(seen), max(values.shape[1], 1))
            is_chance = count < size and len(seen) < _FEWEST_OF_A_PART
            if rest or is_chance or not 0 < count <= size <= count * _MOST_REPLICAS:
                continue
            # DataParallel gives each replica a run of the rows.
            for start in {*range(0, size - count, count), size - count}:
                run = values[start : start + count]
                offset = _offset(seen, (run.T if is_turned else run).flatten())
                if offset is not None:
                    place = first % count if is_turned else first // values.shape[1]
                    link = Link(sighting.limit, part.path, column, offset)
                    yield Origin(batch, link, values, start + place)


def of_value(sighting: Sighting, first: int) -> Origin | None:
    """`first` is the position of the first bad one among the sighting's values."""
    seen = as_tensor(sighting.values)
    for batch in list(guard_batches.latest):
        found = list(_matches(batch, sighting, seen, first))
        exact = [each for each in found if each.link and not each.link.offset] or found
        if exact:
            # Two readings that name different rows prove nothing.
            return exact[0] if len({each.place for each in exact}) == 1 else None
    return None


def of_length(masks: list[Any], length: int) -> Origin | None:
    """The longest row, by an attention mask of this length that a running call was given."""
    for mask in masks:
        lengths = mask.sum(1)
        if int(lengths.max()) != length or (len(mask) > 1 and int(lengths.min()) == length):
            continue
        place = int(lengths.argmax())
        batches = [batch for batch in list(guard_batches.latest) if _size(batch) == len(mask)]
        for batch in batches:
            tensors = (part.tensor() for part in batch.parts)
            if any(each is not None and is_equal(each.cpu(), mask) for each in tensors):
                return Origin(batch, None, None, place)
        # The loop has tokenised them. No other text of late may be as long.
        texts = [(batch, each) for batch in batches for each in batch.texts]
        if texts:
            batch, each = max(texts, key=lambda pair: max(pair[1]))
            if len(each) == len(mask) and each[place] == max(each):
                return Origin(batch, None, None, place)
    return None


def rows_of(batch: Batch) -> Rows | None:
    torch = sys.modules["torch"]
    outer = dataset = batch.dataset()
    drawn = batch.rows if isinstance(batch.rows, (list, tuple)) else [batch.rows]
    if dataset is None or not all(hasattr(row, "__index__") for row in drawn):
        return None
    numbers, every = torch.tensor(list(map(int, drawn))), range(len(outer))
    while type(dataset).__getitem__ is torch.utils.data.Subset.__getitem__:
        indices = as_tensor(dataset.indices) % len(dataset.dataset)
        chosen = indices if isinstance(every, range) else indices[every]
        numbers, every, dataset = indices[numbers], chosen.numpy(), dataset.dataset
    return Rows(dataset, numbers.tolist(), outer, every)


def _is_padded(own: Any, padded: Any) -> bool:
    rest = len(padded) - len(own)
    ends = ((padded[: len(own)], padded[len(own) :]), (padded[rest:], padded[:rest]))
    return rest >= 0 and any(is_equal(own, end) and len(pad.unique()) <= 1 for end, pad in ends)


def _holds(column: Column, rows: Rows, origin: Origin) -> bool:
    block = column.read(rows.numbers)
    if block.ends is None:
        return is_equal(block.values, origin.values)
    return all(map(_is_padded, block.values.tensor_split(block.ends[:-1]), origin.values))


def _reordered(column: Column, rows: Rows, origin: Origin) -> Origin | None:
    """The batch in the order of its rows, if it holds the column's values in another."""
    block = column.read(rows.numbers)
    one, other = (each.flatten().double().sort().values for each in (block.values, origin.values))
    if not origin.link or block.ends is not None or not is_equal(one, other):
        return None
    places = block.first_of_each_row(origin.link.breaks(block.values))[0]
    values = block.values.reshape(len(rows.numbers), -1)
    return origin._replace(values=values, place=int(places[0])) if len(places) else None


def _likeliest(columns: list[Column], dataset: Any, path: tuple[Any, ...]) -> Column | None:
    """Of several that hold the same values, the one that the batch's key or position names."""
    columns = list({(id(each.holder), each.key): each for each in columns}.values())
    if len(columns) > 1 and is_a(dataset, "torch.utils.data.TensorDataset"):
        columns = [each for each in columns if dataset.tensors[path[0]] is each.holder]
    elif len(columns) > 1:
        columns = [each for each in columns if type(each.key) is str and each.key in path]
    return columns[0] if len(columns) == 1 else None


def source_of(origin: Origin, rows: Rows, names: Names) -> tuple[Origin, Rows, Column | None]:
    """The array or the column that holds the batch's values, if the dataset has one."""
    datasets = [rows.dataset]
    if is_a(rows.dataset, "datasets.Dataset") and not names.of(rows.dataset):
        # The Trainer loads from a copy that lacks some columns.
        named = [each for _, each in names.each("datasets.Dataset")]
        datasets[:0] = [each for each in named if len(each) == len(rows.dataset)]
    path = origin.link.path if origin.link else ()
    for dataset in datasets:
        columns = [each for each in candidates(dataset) if each.is_mentioned]
        if column := _likeliest([c for c in columns if _holds(c, rows, origin)], dataset, path):
            return origin, rows._replace(dataset=dataset), column
        for column in columns if origin.batch.order != "kept" else ():
            if moved := _reordered(column, rows, origin):
                return moved, rows._replace(dataset=dataset), column
    return origin, rows, None
