"""Reads one column of an array, a DataFrame or an Arrow table, and finds where it came from."""

from __future__ import annotations

import sys
from typing import Any, Iterator, NamedTuple, Sequence

from . import cause_code
from .cause_fields import Field, as_tensor, fields_of_each, is_array
from .cause_findings import Block, Finding
from .cause_scope import Remade
from .metadata import attributes, is_a

_VALUES_AT_ONCE = 2**18
WIDEST_TABLE = 512


class Column(NamedTuple):
    # An array, a list, a DataFrame or an Arrow dataset, and the column's name or number in it.
    holder: Any
    key: Any = None
    # False if the code of the user's dataset does not name it.
    is_mentioned: bool = True

    def read(self, rows: Sequence[int]) -> Block:
        chosen: Any = slice(rows.start, rows.stop) if isinstance(rows, range) else rows
        if is_a(self.holder, "datasets.Dataset"):
            return _arrow_block(self.holder, self.key, rows)
        if is_a(self.holder, "pandas.DataFrame"):
            return Block(Field((), self.holder[self.key]).numbers(chosen))
        numbers = Field((), self.holder).numbers(chosen)
        return Block(numbers if self.key is None else numbers[..., self.key])


def _arrow_block(dataset: Any, name: str, rows: Sequence[int]) -> Block:
    def part(column: Any, wanted: Any) -> Any:
        if isinstance(wanted, range):
            return column.slice(wanted.start, len(wanted)).combine_chunks()
        first = int(min(wanted))
        near = column.slice(first, int(max(wanted)) - first + 1)
        if hasattr(near.type, "value_type"):
            # `take` would join all the pieces of a long column first.
            return dataset.data.fast_gather(list(map(int, wanted))).column(name).combine_chunks()
        return near.take(sys.modules["numpy"].asarray(wanted) - first).combine_chunks()

    if dataset._indices is not None:
        rows = part(dataset._indices.column(0), rows).to_numpy()
    array, ends = part(dataset.data.column(name), rows), None
    if hasattr(array.type, "value_type"):
        compute = sys.modules["pyarrow.compute"]
        lengths = as_tensor(compute.list_value_length(array).fill_null(0).to_numpy())
        array, ends = array.flatten(), lengths.cumsum(0)
    return Block(as_tensor(array.to_numpy(zero_copy_only=False)), ends)


def candidates(dataset: Any) -> Iterator[Column]:
    if is_a(dataset, "datasets.Dataset"):
        for column in dataset.data.schema:
            kind = str(getattr(column.type, "value_type", column.type))
            if kind.startswith(("int", "uint", "float", "double")):
                yield Column(dataset, column.name)
        return
    method = cause_code.users_function(type(dataset).__getitem__)
    named = method.__code__.co_names if method else ()
    held = {name: method.__globals__[name] for name in named if name in method.__globals__}
    own = [Field((), dataset)] if is_array(dataset) else fields_of_each(attributes(dataset))
    whole = [field for field in [*own, *fields_of_each(held)] if len(field.value) == len(dataset)]
    words = _words_of(dataset)
    found = [
        column._replace(is_mentioned=_is_mentioned(field, column, words))
        for field in whole
        for column in columns_of(field)
    ]
    # Of two equal columns, the one that the dataset's code names is the one that it reads.
    yield from sorted(found, key=lambda column: not column.is_mentioned)


def _words_of(dataset: Any) -> set[str] | None:
    """The names and texts in the user's `__getitem__` and attributes. None for a library's."""
    method = cause_code.users_function(type(dataset).__getitem__)
    if not method:
        return None
    code = method.__code__
    held = [
        *code.co_consts,
        *attributes(dataset).values(),
        *map(method.__globals__.get, code.co_names),
    ]
    lists = [each if type(each) in (list, tuple) else [each] for each in held]
    texts = (item for each in lists for item in each[:WIDEST_TABLE] if type(item) is str)
    return {*code.co_names, *texts}


def _is_mentioned(field: Field, column: Column, words: set[str] | None) -> bool:
    if words is None or not field.path:
        return True
    return field.path[0] in words and (type(column.key) is not str or column.key in words)


def columns_of(field: Field) -> Iterator[Column]:
    if is_a(field.value, "datasets.Dataset"):
        yield from candidates(field.value)
    elif field.headings:
        yield from (Column(field.value, heading) for heading in field.headings)
    elif field.is_numeric or _is_table(field.value):
        yield Column(field.value)
        shape = field.numbers(slice(1)).shape
        if len(shape) == 2 and 1 < shape[1] <= WIDEST_TABLE:
            yield from (Column(field.value, at) for at in range(shape[1]))


def _is_table(value: Any) -> bool:
    """A list of lists of numbers, all of one length, as a tokenizer pads them."""
    is_nested = isinstance(value, list) and isinstance(value[0], list) and bool(value[0])
    return is_nested and Field((), value[0]).is_numeric and len(set(map(len, value))) == 1


def chunks(rows: Sequence[int], values_in_a_row: int) -> list[Sequence[int]]:
    size = max(_VALUES_AT_ONCE // max(values_in_a_row, 4), 1)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def name(finding: Finding, columns: list[Column]) -> None:
    """Tells a finding which column it is about. A table's link has one for each of its own."""
    if len(columns) > 1:
        columns = [] if finding.column is None else [columns[finding.column]]
    for column in columns:
        finding.holder = column.holder
        is_whole = finding.link and finding.link.column is None and len(columns) == 1
        finding.column = finding.column if column.key is None and is_whole else column.key


def is_equal(one: Any, other: Any) -> bool:
    one, other = one.flatten().double(), other.flatten().double()
    return one.shape == other.shape and bool(one.isclose(other, 1e-7, 0, equal_nan=True).all())


def _is_copy(one: Column, other: Column) -> bool:
    parts = chunks(range(len(one.holder)), one.read(range(1)).values.numel())
    return all(is_equal(one.read(rows).values, other.read(rows).values) for rows in parts)


def origin(column: Column, remade: dict[int, Remade]) -> Column:
    """For data that was made again, the variable that it came from, if one is equal to it."""
    made, size = remade.get(id(column.holder)), len(column.holder)
    for field in fields_of_each(made.inputs) if made else ():
        is_other = len(field.value) == size and field.value is not column.holder
        for other in columns_of(field) if is_other else ():
            if _is_copy(column, other):
                return origin(other, remade)
    return column


def heading(finding: Finding, frames: list[Any]) -> None:
    """A column of a matrix goes by its name, if exactly one DataFrame's column is equal to it."""
    if is_array(finding.holder) and isinstance(finding.column, int):
        column, size = Column(finding.holder, finding.column), len(finding.holder)
        same_size = (Field((), frame) for frame in frames if len(frame) == size)
        equal = [at for field in same_size for at in columns_of(field) if _is_copy(column, at)]
        if len(equal) == 1:
            finding.holder, finding.column = equal[0][:2]
