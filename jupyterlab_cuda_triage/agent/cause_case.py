"""A finding with the user's names for its parts, as the wording and the fixes need it."""

from __future__ import annotations

from typing import Any

from .cause_findings import Coverage, Finding
from .cause_names import Names
from .metadata import attributes, is_a
from .shadow_trace import Sighting

_SUBSCRIPTS = ("__getitem__", "__setitem__")


def is_loss(module: object) -> bool:
    return is_a(module, "torch.nn.modules.loss._Loss")


def place_of(sighting: Sighting, names: Names) -> str:
    """The layer, the table or the loss that sets a limit, or else the operation."""
    operation, part = sighting.limit.operation, sighting.layer
    if sighting.limit.kind == "probability" or operation == "one_hot":
        part = sighting.caller if is_loss(sighting.caller) and operation != "one_hot" else None
    if is_a(part, "torch.nn.Module"):
        return names.of(part) or type(part).__name__
    return names.of(part) or ("x[index]" if operation in _SUBSCRIPTS else operation)


class Case:
    def __init__(self, finding: Finding, coverage: Coverage, names: Names) -> None:
        self.finding, self.coverage, self.names = finding, coverage, names
        self.sighting = finding.sighting
        self.kind = "length" if finding.length else self.sighting.limit.kind
        self.variable = names.of(coverage.data) or coverage.fallback
        self.place = place_of(self.sighting, names)
        # How many classes, or rows of the table, there are.
        self.size = self.sighting.limit.bounds.high + 1
        self.offset = finding.link.offset if finding.link else 0
        self.tally = finding.tally if finding.tally and finding.tally.bad else None
        # The first bad value and the range of all, as they are when they reach the limit.
        self.value = finding.arrived or 0
        self.least = self.tally.least + self.offset if self.tally else min(self.value, 0)
        self.most = self.tally.most + self.offset if self.tally else self.value

    @property
    def column(self) -> Any:
        """Its name in a table, its number in a matrix, or its key in a batch."""
        finding, link = self.finding, self.finding.link
        if finding.column is not None or not link or finding.holder is self.coverage.data:
            return finding.column
        keys = [step for step in link.path if type(step) is str]
        if is_a(self.coverage.data, "datasets.Dataset"):
            # A collator adds keys of its own.
            keys = [key for key in keys if key in self.coverage.data.column_names]
        return link.column if link.column is not None else next(reversed(keys), None)

    @property
    def is_output(self) -> bool:
        """Whether the limit is the size of something that the layer has computed."""
        return self.kind in ("label", "index") and is_a(self.sighting.layer, "torch.nn.Module")

    @property
    def is_about_classes(self) -> bool:
        """An index is a class only if it chooses among a layer's own outputs."""
        own = attributes(self.sighting.layer)
        chooses = self.is_output and self.size in (own.get("out_features"), own.get("out_channels"))
        return self.kind == "label" or self.place == "one_hot" or chooses

    @property
    def sets_classes(self) -> bool:
        """Not so where the output is reshaped, as for choices or the positions of an answer."""
        own = attributes(self.sighting.layer)
        return bool(own.get("out_features", own.get("out_channels", self.size)) == self.size)

    @property
    def is_rare(self) -> bool:
        coverage = self.coverage
        checked = coverage.total if self.finding.is_counted else coverage.rows or coverage.total
        return 0 < self.finding.count <= checked // 10

    @property
    def longest(self) -> int:
        """The longest sequence that a table of positions takes. Some do not count from 0."""
        return (self.finding.length or 0) + self.size - 1 - int(self.sighting.values.max())

    @property
    def pretrained(self) -> tuple[str, Any] | None:
        """The Hugging Face model that the layer belongs to, with its name."""
        kind = "transformers.modeling_utils.PreTrainedModel"
        return self.names.owner_of(self.sighting.layer, kind)

    @property
    def tokenizers(self) -> list[tuple[str, Any]]:
        return self.names.each("transformers.tokenization_utils_base.PreTrainedTokenizerBase")
