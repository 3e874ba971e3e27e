"""Chooses the one change that fits a finding, and writes it as code in the user's names."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, Optional, Tuple

from .cause_fields import is_array, is_dataset, is_pandas
from .cause_findings import Coverage, Finding
from .cause_names import Names
from .metadata import is_a

Fix = Tuple[str, Optional[str]]
_TOKENIZER = "transformers.tokenization_utils_base.PreTrainedTokenizerBase"
_PRETRAINED = "transformers.modeling_utils.PreTrainedModel"
_NO_LABEL = (-1, -100, 255, -999, 999, -9999, 9999)
_MOST_CATEGORIES = 64
_WHERE_MADE = "Put this right after the model is made, before it goes to the GPU."


class Subject(NamedTuple):
    kind: str
    variable: str
    column: Any
    # The layer or the operation that sets the limit.
    place: str


def is_loss(module: object) -> bool:
    return is_a(module, "torch.nn.modules.loss._Loss")


def longest(finding: Finding) -> int:
    """The longest sequence that a table of positions takes. Some do not count from 0."""
    over = int(finding.sighting.values.max()) - finding.sighting.limit.bounds.high
    return (finding.length or 0) - over


def _changing(
    finding: Finding, coverage: Coverage, subject: Subject, names: Names, new: str
) -> str:
    """Code that sets the values to `new`, in which {} stands for them."""
    holder = coverage.data if is_a(coverage.data, "datasets.Dataset") else finding.holder
    name, column = names.of(holder), subject.column
    if name and is_a(holder, "datasets.Dataset") and isinstance(column, str):
        return f"{name} = {name}.map(lambda row: {{{column!r}: {new.format(f'row[{column!r}]')}}})"
    if name and isinstance(holder, list):
        return f"{name} = [{new.format('value')} for value in {name}]"
    if name and is_a(holder, "pandas.DataFrame") and column is not None:
        name = f"{name}[{column!r}]"
    elif name and is_array(holder) and holder.ndim == 2 and isinstance(column, int):
        name = f"{name}[:, {column}]"
    elif (name and "." in name) or (name and name.endswith("]")):
        return f"{name}[:] = {new.format(name)}"
    name = name or (column if isinstance(column, str) and column.isidentifier() else "labels")
    return f"{name} = {new.format(name)}"


def _dropping(finding: Finding, coverage: Coverage, subject: Subject, names: Names) -> Fix:
    text = f"Correct {'this row' if finding.count == 1 else 'these rows'}, or drop {'it' if finding.count == 1 else 'them'}."
    holder, name, column, tally = (
        finding.holder,
        names.of(finding.holder),
        subject.column,
        finding.tally,
    )
    is_ranged = tally and subject.kind != "not-finite"
    if tally and is_ranged and name and is_a(holder, "pandas.DataFrame") and column is not None:
        kept = f"{name}[{column!r}].between({tally.low}, {tally.high})"
        return text, f"{name} = {name}[{kept}].reset_index(drop=True)"
    data = names.of(coverage.data)
    if data and finding.rows and finding.count == len(finding.rows):
        kept = f"keep = [row for row in range(len({data})) if row not in {finding.rows}]"
        if is_a(coverage.data, "datasets.Dataset"):
            return text, f"{kept}\n{data} = {data}.select(keep)"
        if is_dataset(coverage.data):
            return text, f"{kept}\n{data} = torch.utils.data.Subset({data}, keep)"
        return f"{text} Index it, and whatever goes with it, by `keep`.", kept
    if tally and is_ranged and name and is_array(holder) and holder.ndim == 1:
        kept = f"keep = ({name} >= {tally.low}) & ({name} <= {tally.high})"
        return f"{text} Index it, and whatever goes with it, by `keep`.", kept
    return text, None


def _label(finding: Finding, coverage: Coverage, subject: Subject, names: Names) -> Fix:
    sighting, tally, value = finding.sighting, finding.tally, finding.arrived or 0
    classes, offset = sighting.limit.bounds.high + 1, finding.link.offset if finding.link else 0
    least, most = (tally.least + offset, tally.most + offset) if tally and tally.bad else (0, value)
    if not math.isfinite(finding.value or 0) or abs(value) > 2**31 - 2:
        return _dropping(finding, coverage, subject, names)
    if offset and tally and tally.least >= 0 and tally.most < classes:
        return f"The data is in range as it is, so do not add {offset} to it in the step.", None
    if least > 0 and most - least < classes and (least == 1 or most - least == classes - 1):
        shifted = _changing(finding, coverage, subject, names, f"{{}} - {int(least)}")
        return (
            f"Classes count from 0, so subtract {int(least)}, in every split of the data.",
            shifted,
        )
    if (least, most, classes) == (-1, 1, 2) and tally and tally.distinct == 2:
        return "Turn -1 and 1 into 0 and 1.", _changing(
            finding, coverage, subject, names, "({} + 1) // 2"
        )
    if value in _NO_LABEL and sighting.limit.kind == "label":
        return _ignoring(finding, coverage, subject, names)
    if tally and (tally.distinct or math.inf) <= classes and len(tally.bad) > 1:
        ranked = "np.unique({}, return_inverse=True)[1]"
        is_whole = is_pandas(finding.holder) or is_a(finding.holder, "numpy.ndarray")
        code = _changing(finding, coverage, subject, names, ranked) if is_whole else None
        return "Number the classes from 0 with no gaps, before the data is split.", code
    if value < 0 or most > 2 * classes + 8:
        return _dropping(finding, coverage, subject, names)
    return _more_classes(finding, subject, names, int(most) + 1)


def _ignoring(finding: Finding, coverage: Coverage, subject: Subject, names: Names) -> Fix:
    sighting, value = finding.sighting, int(finding.arrived or 0)
    text = f'If {value} means "no label", have the loss ignore it.'
    if names.owner_of(sighting.layer, _PRETRAINED) and not names.of(sighting.caller):
        return f"{text} This model ignores -100.", _changing(
            finding, coverage, subject, names, f"np.where(np.equal({{0}}, {value}), -100, {{0}})"
        )
    if is_loss(sighting.caller):
        loss = f"torch.nn.{type(sighting.caller).__name__}(ignore_index={value})"
        return text, f"{names.of(sighting.caller) or 'criterion'} = {loss}"
    return text, f"F.{sighting.limit.operation}(output, target, ignore_index={value})"


def _more_classes(finding: Finding, subject: Subject, names: Names, count: int) -> Fix:
    layer, text = finding.sighting.layer, f"If these are real classes, the model needs {count}."
    if subject.place == "one_hot":
        return text, f"F.one_hot(labels, num_classes={count})"
    if owner := names.owner_of(layer, _PRETRAINED):
        name, model = owner
        saved = getattr(model.config, "_name_or_path", "")
        kind = type(model).__name__
        return text, (
            f"{name} = {kind}.from_pretrained({saved!r}, num_labels={count}, ignore_mismatched_sizes=True)"
            if saved
            else f"{name}.config.num_labels = {count}\n{name} = {kind}({name}.config)"
        )
    if (
        is_a(layer, "torch.nn.Linear")
        and layer.out_features == finding.sighting.limit.bounds.high + 1
    ):
        return (
            f"{text} {_WHERE_MADE}",
            f"{subject.place} = torch.nn.Linear({layer.in_features}, {count})",
        )
    if is_a(layer, "torch.nn.Conv2d"):
        shape = f"{layer.in_channels}, {count}, {layer.kernel_size}, padding={layer.padding!r}"
        return f"{text} {_WHERE_MADE}", f"{subject.place} = torch.nn.Conv2d({shape})"
    return text, None


def _id(finding: Finding, coverage: Coverage, subject: Subject, names: Names) -> Fix:
    layer, tally, value = finding.sighting.layer, finding.tally, int(finding.arrived or 0)
    rows, offset = (
        finding.sighting.limit.bounds.high + 1,
        finding.link.offset if finding.link else 0,
    )
    most = int(tally.most + offset) if tally and tally.bad else value
    owner = names.owner_of(layer, _PRETRAINED)
    tokenizers = [each for each in names.each(_TOKENIZER) if len(each[1]) > value >= rows]
    if tokenizers and owner and owner[1].get_input_embeddings().weight is layer.weight:
        name, tokenizer = tokenizers[-1]
        why = f"`{name}` has {len(tokenizer)} tokens, and {value} is {tokenizer.convert_ids_to_tokens(value)!r}."
        other = (
            ""
            if value in tokenizer.get_added_vocab().values()
            else " If it is another model's tokenizer, load this model's own instead."
        )
        return (
            f"{why} Resize the table before training.{other}",
            f"{owner[0]}.resize_token_embeddings(len({name}))",
        )
    if value < 0:
        text = "An id cannot be negative. Give padding and unknown values an id of their own"
        if value == -1 and finding.rows and finding.link:
            return f"{text}, and the table one more row.", _changing(
                finding, coverage, subject, names, "{} + 1"
            )
        return f"{text}.", None
    # Months and ratings count from 1. In a vocabulary, 0 is kept for padding.
    is_from_one = tally and (tally.least + offset, most) == (1, rows) and rows <= _MOST_CATEGORIES
    if is_from_one and getattr(layer, "padding_idx", None) is None:
        return "A table's rows count from 0, so subtract 1.", _changing(
            finding, coverage, subject, names, "{} - 1"
        )
    if (tally and tally.least > 2 * rows) or most > 10 * rows + 1000:
        if finding.count > coverage.total // 10:
            code = _changing(
                finding, coverage, subject, names, "np.unique({}, return_inverse=True)[1]"
            )
            return "Number the ids from 0 with no gaps, before the data is split.", code
        return _dropping(finding, coverage, subject, names)
    text = f"The table needs {most + 1} rows."
    if not hasattr(layer, "embedding_dim"):
        return text, None
    padding = "" if layer.padding_idx is None else f", padding_idx={layer.padding_idx}"
    kind = "EmbeddingBag" if is_a(layer, "torch.nn.EmbeddingBag") else "Embedding"
    return (
        f"{text} {_WHERE_MADE}",
        f"{subject.place} = torch.nn.{kind}({most + 1}, {layer.embedding_dim}{padding})",
    )


def _length(finding: Finding, _: Coverage, __: Subject, names: Names) -> Fix:
    most, tokenizers = longest(finding), names.each(_TOKENIZER)
    if tokenizers:
        return (
            "Truncate where you tokenise.",
            f"{tokenizers[-1][0]}(text, truncation=True, max_length={most})",
        )
    return f"Cut each sequence to {most} where the rows are made.", f"tokens = tokens[:{most}]"


def _probability(finding: Finding, coverage: Coverage, subject: Subject, names: Names) -> Fix:
    tally = finding.tally
    span = (tally.least, tally.most) if tally else ()
    new = {(-1, 1): "({} + 1) / 2", (1, 2): "{} - 1", (0, 255): "{} / 255"}.get(span)  # type: ignore[arg-type]
    if new and (span != (-1, 1) or finding.count > coverage.total // 10):
        return "Scale the values to 0 and 1.", _changing(finding, coverage, subject, names, new)
    if finding.rows and finding.count <= coverage.total // 10:
        return _dropping(finding, coverage, subject, names)
    return "Scale the values to 0 and 1. For more than two classes, use cross-entropy.", None


def _not_finite(finding: Finding, coverage: Coverage, subject: Subject, names: Names) -> Fix:
    library = "torch" if is_a(finding.holder, "torch.Tensor") else "np"
    if not names.of(finding.holder):
        return _dropping(finding, coverage, subject, names)
    code = _changing(
        finding, coverage, subject, names, f"{library}.nan_to_num({{}}, nan=0, posinf=0, neginf=0)"
    )
    return "Fill the missing values in, or drop their rows. This fills in 0.", code


def _index(finding: Finding, coverage: Coverage, subject: Subject, names: Names) -> Fix:
    if subject.place == "one_hot":
        return _label(finding, coverage, subject, names)
    if finding.rows and finding.count <= coverage.total // 10:
        return _dropping(finding, coverage, subject, names)
    return (
        f"Keep the index at {finding.sighting.limit.bounds.high} or below, counting from 0.",
        None,
    )


def fix(finding: Finding, coverage: Coverage, subject: Subject, names: Names) -> Fix:
    choose = {
        "label": _label,
        "id": _id,
        "length": _length,
        "probability": _probability,
        "not-finite": _not_finite,
    }
    return choose.get(subject.kind, _index)(finding, coverage, subject, names)
