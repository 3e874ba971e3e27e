"""Takes the numbers of a link from a batch, or from the arrays behind a dataset."""

from __future__ import annotations

import collections.abc
import contextlib
import sys
from typing import Any, Sequence

from .cause_columns import Column
from .cause_fields import Field, follow
from .cause_findings import Block
from .cause_links import Link
from .cause_rows import Group, Reader


def _length(sample: Any, link: Link) -> int | None:
    with contextlib.suppress(LookupError, TypeError):
        has_fields = isinstance(sample, (tuple, collections.abc.Mapping))
        inner = follow(sample, link.path) if has_fields else sample
        return None if isinstance(inner, str) else len(inner)
    return None


def of_group(link: Link, group: Group, reader: Reader) -> Block:
    torch, numbers = sys.modules["torch"], Field((), follow(group.batch, link.path)).numbers()
    if link.length_of is None:
        is_turned = link.column is None and reader.is_sequence_first(link.path)
        return Block(numbers.transpose(0, 1) if is_turned else link.chosen(numbers))
    # Each row's own length is taken where the samples show it. A pass decides in any case.
    padded = numbers.shape[link.length_of]
    lengths = torch.tensor([min(_length(each, link) or padded, padded) for each in group.samples])
    is_hidden = link.breaks(torch.tensor(padded)) and not link.breaks(lengths).any()
    return Block(lengths.fill_(padded) if is_hidden else lengths)


def of_columns(link: Link, columns: list[Column], rows: Sequence[int]) -> Block:
    torch, blocks = sys.modules["torch"], [column.read(rows) for column in columns]
    values, ends = blocks[0]
    if link.length_of is not None and ends is not None:
        return Block(ends.diff(prepend=ends.new_zeros(1)))
    if link.length_of is not None:
        return Block(torch.full((len(rows),), values.numel() // len(rows)))
    if len(blocks) > 1:
        return Block(torch.stack([each.values.double() for each in blocks], 1))
    return blocks[0]
