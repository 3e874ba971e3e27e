"""Writes the code that changes a case's values, drops its rows, or enlarges its layer."""

from __future__ import annotations

from typing import Optional, Tuple

from .cause_case import Case
from .cause_fields import is_array, is_dataset
from .metadata import is_a

# A sentence, and the code that goes with it.
Fix = Tuple[str, Optional[str]]

_MOST_LISTED = 20
_WHERE_MADE = "Change that number where the model is made, or run this before it goes to the GPU."
_BY_KEEP = "Index the data, and whatever goes with it, by `keep`."


def changing(case: Case, text: str, new: str) -> Fix:
    """Sets the values to `new`, in which {0} stands for them."""
    data, column = case.coverage.data, case.column
    holder = data if is_a(data, "datasets.Dataset") else case.finding.holder
    name = case.names.of(holder)
    if not name or (is_a(holder, "datasets.Dataset") and column is None):
        usual = "ids" if case.kind == "id" else "labels"
        name = column if isinstance(column, str) and column.isidentifier() else usual
        return f"{text} Do it where the rows are made.", f"{name} = {new.format(name)}"
    if is_a(holder, "datasets.Dataset"):
        value = new.format(f"row[{column!r}]")
        return text, f"{name} = {name}.map(lambda row: {{{column!r}: {value}}})"
    if isinstance(holder, list):
        return text, f"{name} = [{new.format('value')} for value in {name}]"
    if column is not None and is_a(holder, "pandas.DataFrame"):
        name = f"{name}[{column!r}]"
    elif isinstance(case.finding.column, int) and is_array(holder):
        name = f"{name}[:, {case.finding.column}]"
    elif ".tensors[" in name:
        return text, f"{name}[:] = {new.format(name)}"
    return text, f"{name} = {new.format(name)}"


def renumbering(case: Case, what: str) -> Fix:
    text, holder = f"Number the {what} from 0 with no gaps, before the split.", case.finding.holder
    values = case.tally.values if case.tally else []
    if 0 < len(values) <= _MOST_LISTED and not case.offset:
        listed = f"torch.tensor({values})" if is_a(holder, "torch.Tensor") else values
        library = "torch" if is_a(holder, "torch.Tensor") else "np"
        text = f"Number the {what} from 0 with no gaps, in every split of the data."
        return changing(case, text, f"{library}.searchsorted({listed}, {{0}})")
    if is_a(holder, "torch.Tensor"):
        return changing(case, text, "{0}.unique(return_inverse=True)[1]")
    if holder is None or isinstance(holder, list) or is_dataset(holder):
        return text, "number_of = {old: new for new, old in enumerate(sorted(set(values)))}"
    return changing(case, text, "np.unique({0}, return_inverse=True)[1]")


def dropping(case: Case) -> Fix:
    finding, tally, data = case.finding, case.tally, case.coverage.data
    text = "Correct this row, or drop it." if finding.count == 1 else "Correct or drop these rows."
    holder, name = finding.holder, case.names.of(finding.holder)
    if tally and name and is_a(holder, "pandas.DataFrame"):
        kept = f"{name}[{case.column!r}].between({tally.low}, {tally.high})"
        return text, f"{name} = {name}[{kept}].reset_index(drop=True)"
    if case.names.of(data) and 0 < finding.count == len(finding.rows):
        name = case.variable
        kept = f"keep = [row for row in range(len({name})) if row not in {finding.rows}]"
        if is_a(data, "datasets.Dataset"):
            return text, f"{kept}\n{name} = {name}.select(keep)"
        # A loader refuses another dataset.
        if is_dataset(data) and not name.endswith(".dataset"):
            return text, f"{kept}\n{name} = torch.utils.data.Subset({name}, keep)"
        return f"{text} {_BY_KEEP}", kept
    if tally and name and is_array(holder) and holder.ndim == 1:
        return f"{text} {_BY_KEEP}", f"keep = ({name} >= {tally.low}) & ({name} <= {tally.high})"
    return text, None


def more_classes(case: Case) -> Fix:
    layer, count = case.sighting.layer, int(case.most) + 1
    text = f"If these are real classes, the model needs {count}."
    if case.place == "one_hot":
        return text, f"F.one_hot(labels, num_classes={count})"
    if case.pretrained and "Classification" in type(case.pretrained[1]).__name__:
        name, model = case.pretrained
        kind, saved = f"type({name})", model.config._name_or_path
        if not saved:
            return text, f"{name}.config.num_labels = {count}\n{name} = {kind}({name}.config)"
        options = f"num_labels={count}, ignore_mismatched_sizes=True"
        return text, f"{name} = {kind}.from_pretrained({saved!r}, {options})"
    if is_a(layer, "torch.nn.Linear") and layer.out_features == case.size:
        new = f"Linear({layer.in_features}, {count})"
    elif is_a(layer, "torch.nn.Conv2d") and layer.out_channels == case.size:
        shape = f"{layer.kernel_size}, {layer.stride}, {layer.padding!r}"
        new = f"Conv2d({layer.in_channels}, {count}, {shape})"
    else:
        return text, None
    return f"{text} {_WHERE_MADE}", f"{case.place} = torch.nn.{new}"


def more_rows(case: Case, count: int) -> Fix:
    layer = case.sighting.layer
    text = f"The table needs {count} rows."
    if not hasattr(layer, "embedding_dim"):
        return text, None
    if case.pretrained and case.pretrained[1].get_input_embeddings() is layer:
        # That keeps the trained rows, and the output layer that is tied to them.
        return text, f"{case.pretrained[0]}.resize_token_embeddings({count})"
    is_bag = is_a(layer, "torch.nn.EmbeddingBag")
    options = f", mode={layer.mode!r}" if is_bag else ""
    options += "" if layer.padding_idx is None else f", padding_idx={layer.padding_idx}"
    new = f"Embedding{'Bag' if is_bag else ''}({count}, {layer.embedding_dim}{options})"
    return f"{text} {_WHERE_MADE}", f"{case.place} = torch.nn.{new}"
