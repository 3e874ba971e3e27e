"""Chooses the one change that fits a case, from the range of its values."""

from __future__ import annotations

import math
from typing import Callable

from .cause_case import Case, is_loss
from .cause_edits import Fix, changing, dropping, more_classes, more_rows, renumbering
from .metadata import is_a

_NO_LABEL = (-1, -100, 255, -999, 999, -9999, 9999)
_MOST_CATEGORIES = 64
_TO_UNIT_RANGE: dict[tuple[float, float], str] = {(1, 2): "{0} - 1", (0, 255): "{0} / 255"}


def _was_missing(case: Case) -> bool:
    """A NaN that is made an integer becomes the least one."""
    return not math.isfinite(case.finding.value or 0) or abs(case.value) >= 2**31 - 1


def _label(case: Case) -> Fix:
    tally, least, most = case.tally, case.least, case.most
    if _was_missing(case):
        return dropping(case)
    if tally and case.offset and tally.least >= 0 and tally.most < case.size:
        change = f"add {case.offset} to" if case.offset > 0 else f"subtract {-case.offset} from"
        return f"The data is in range as it is, so do not {change} it in the step.", None
    if least > 0 and most - least < case.size and (least == 1 or most - least == case.size - 1):
        text = f"Classes count from 0, so subtract {int(least)}, in every split of the data."
        return changing(case, text, f"{{0}} - {int(least)}")
    is_shifted_down = least < 0 and tally and len(tally.values) == most - least + 1 == case.size
    if is_shifted_down and not case.is_rare:
        text = f"No row has the last class, so the labels seem {-int(least)} too low. Add it back."
        return changing(case, text, f"{{0}} + {-int(least)}")
    if tally and (least, most, case.size, len(tally.values)) == (-1, 1, 2, 2):
        return changing(case, "Turn -1 and 1 into 0 and 1.", "({0} + 1) // 2")
    is_dark_or_light = tally and (case.size, len(tally.values), least, most) == (2, 2, 0, 255)
    if is_dark_or_light:
        return changing(case, "Turn 255 into class 1.", "{0} // 255")
    if case.value in _NO_LABEL and case.kind == "label":
        return _ignoring(case)
    if tally and 0 < len(tally.values) <= case.size and not case.is_rare:
        return renumbering(case, "classes")
    is_far = case.value < 0 or most > 2 * case.size + 8
    return dropping(case) if is_far or not case.sets_classes else more_classes(case)


def _ignoring(case: Case) -> Fix:
    sighting, value = case.sighting, int(case.value)
    text, loss = f'If {value} means "no label", have the loss ignore it.', sighting.caller
    data, is_all = case.coverage.data, case.finding.count == case.coverage.total
    if is_all and case.least == case.most and is_a(data, "datasets.Dataset"):
        code = f"{case.variable} = {case.variable}.remove_columns({case.column!r})"
        return "This split has no labels, so leave the column out.", code
    if case.pretrained and sighting.in_library and not case.names.of(loss):
        new = f"np.where(np.equal({{0}}, {value}), -100, {{0}})"
        new += ".tolist()" if is_a(data, "datasets.Dataset") else ""
        return changing(case, f"{text} This model ignores -100.", new)
    if name := is_loss(loss) and case.names.of(loss):
        # Setting it keeps the loss's weights and its other options.
        return text, f"{name}.ignore_index = {value}  # or pass ignore_index={value} as it is made"
    call = type(loss).__name__ if is_loss(loss) else sighting.limit.operation
    return f"{text} Add this argument to `{call}`.", f"ignore_index={value}"


def _resizing(case: Case) -> Fix | None:
    """For a token that the tokenizer has and the model's own table of words does not."""
    token = int(case.value)
    fitting = [each for each in case.tokenizers if case.size <= token < len(each[1])]
    if not fitting or not case.pretrained:
        return None
    (name, tokenizer), (owner, model) = fitting[0], case.pretrained
    if model.get_input_embeddings().weight is not getattr(case.sighting.layer, "weight", None):
        return None
    word = tokenizer.convert_ids_to_tokens(token).replace("`", "'")
    text = f"`{name}` has {len(tokenizer)} tokens, and {token} is `{word}`. Resize the table."
    if token not in tokenizer.get_added_vocab().values():
        text += " If this is another model's tokenizer, load the model's own instead."
    return text, f"{owner}.resize_token_embeddings(len({name}))"


def _id(case: Case) -> Fix:
    if _was_missing(case):
        return dropping(case)
    if resizing := _resizing(case):
        return resizing
    if case.value < 0:
        text = "An id cannot be negative. Give padding and unknown values an id of their own"
        if case.least == -1 and case.finding.rows and not case.tokenizers and not case.offset:
            text = f"{text}. This turns -1 into {case.size}, and leaves the others."
            text, code = changing(case, text, f"{{0}} % {case.size + 1}")
            where, growing = more_rows(case, case.size + 1)
            return f"{text} {where}", f"{code}\n{growing or ''}".strip()
        return f"{text}.", None
    # Months and ratings count from 1. In a vocabulary, 0 is kept for padding.
    is_from_one = (case.least, case.most) == (1, case.size) and 1 < case.size <= _MOST_CATEGORIES
    is_fastai = type(case.sighting.layer).__module__.startswith("fastai.")
    keeps_zero = is_fastai or getattr(case.sighting.layer, "padding_idx", None) is not None
    if is_from_one and not keeps_zero:
        return changing(case, "A table's rows count from 0, so subtract 1.", "{0} - 1")
    if case.least > 2 * case.size or case.most > 10 * case.size + 1000:
        return dropping(case) if case.is_rare else renumbering(case, "ids")
    text, code = more_rows(case, int(case.most) + 1)
    note = " If the model is trained already, it has never seen this id: drop the rows instead."
    return text + (
        note if case.is_rare and not getattr(case.sighting.layer, "training", True) else ""
    ), code


def _length(case: Case) -> Fix:
    pipelines = case.names.each("transformers.pipelines.base.Pipeline")
    if pipelines or case.tokenizers:
        text = f"Add these arguments where you call `{(pipelines or case.tokenizers)[0][0]}`."
        return text, f"truncation=True, max_length={case.longest}"
    text = f"Cut each sequence to {case.longest} where the rows are made."
    return text, f"tokens = tokens[:{case.longest}]"


def _probability(case: Case) -> Fix:
    text, span = "Scale the values to 0 and 1.", (case.least, case.most)
    if case.is_rare or _was_missing(case):
        return dropping(case)
    if not case.finding.link:
        return "Check the arithmetic that makes this value, or clamp it to 0 and 1.", None
    if new := "({0} + 1) / 2" if span == (-1, 1) else _TO_UNIT_RANGE.get(span):
        return changing(case, text, new)
    return f"{text} For more than two classes, use cross-entropy.", None


def _not_finite(case: Case) -> Fix:
    if not case.names.of(case.finding.holder):
        return dropping(case)
    library = "torch" if is_a(case.finding.holder, "torch.Tensor") else "np"
    text = "Fill the missing values in, or drop their rows. This fills in 0."
    return changing(case, text, f"{library}.nan_to_num({{0}}, nan=0, posinf=0, neginf=0)")


def _index(case: Case) -> Fix:
    if case.is_about_classes:
        return _label(case)
    if case.is_output and case.most == case.size:
        return "If this index is a length, subtract 1 from it where it is used.", None
    if case.is_rare:
        return dropping(case)
    return f"Keep the index between 0 and {case.size - 1}.", None


_BY_KIND: dict[str, Callable[[Case], Fix]] = {
    "label": _label,
    "id": _id,
    "index": _index,
    "length": _length,
    "probability": _probability,
    "not-finite": _not_finite,
}


def fix(case: Case) -> Fix:
    return _BY_KIND[case.kind](case)
