"""Recovering the columns of inputs that were built as `name: value` lines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from tunewell.parsing.numbers import parse_number
from tunewell.parsing.words import count_words

_FIELD_NAME_PATTERN = re.compile(r"^([^\n:]{1,80}):(?= |$)", re.MULTILINE)
_MAX_SAMPLE_SIZE = 300
_MIN_FIELD_FREQUENCY = 0.95
_MAX_ATTRIBUTE_WORDS = 4
_MAX_ATTRIBUTE_DISTINCT_FRACTION = 0.5
_MIN_NUMERIC_FRACTION = 0.9


@dataclass(frozen=True)
class InputLayout:
    """The fields that the inputs share. The default layout has none: the whole input is one text.

    Attributes:
        text_groups: The field indices of each text that is encoded separately. There are two for a pair task.
        categorical_fields: The indices of short fields with repeated values.
        numeric_fields: The indices of fields that hold a number.
    """

    field_names: tuple[str, ...] = ()
    text_groups: tuple[tuple[int, ...], ...] = ()
    categorical_fields: tuple[int, ...] = ()
    numeric_fields: tuple[int, ...] = ()

    @classmethod
    def from_inputs(cls, inputs: Sequence[str]) -> Self:
        """Infer the layout from an evenly spaced sample of `inputs`."""
        sample = inputs[:: 1 + len(inputs) // _MAX_SAMPLE_SIZE]
        field_names = _find_field_names(sample)
        if len(field_names) < 2:
            return cls()
        columns = list(zip(*map(cls(field_names).split_fields, sample), strict=True))
        numeric_fields = tuple(index for index, values in enumerate(columns) if _is_numeric(values))
        categorical_fields = tuple(
            index for index, values in enumerate(columns) if index not in numeric_fields and _is_categorical(values)
        )
        text_lengths = {
            index: fmean(map(len, values))
            for index, values in enumerate(columns)
            if index not in (*numeric_fields, *categorical_fields)
        }
        return cls(field_names, _group_text_fields(text_lengths), categorical_fields, numeric_fields)

    @property
    def is_pair(self) -> bool:
        return len(self.text_groups) == 2

    @property
    def has_attributes(self) -> bool:
        return bool(self.categorical_fields or self.numeric_fields)

    def split_fields(self, text: str) -> list[str]:
        """Return the value of each field. A missing field is "". Unlabeled leading text joins the last text group."""
        values = [""] * len(self.field_names)
        current_index = self.text_groups[-1][0] if self.text_groups else 0
        remainder = f"\n{text}"
        for index, name in enumerate(self.field_names):
            value, marker, tail = remainder.partition(f"\n{name}:")
            if marker:
                values[current_index] += value
                current_index = index
                remainder = tail
        values[current_index] += remainder
        return [value.strip() for value in values]

    def split_texts(self, texts: Sequence[str]) -> list[list[str]]:
        """Return, for each text group, its text in each of `texts`. With no group, that is the whole input."""
        if not self.text_groups:
            return [list(texts)]
        rows = [self.split_fields(text) for text in texts]
        return [["\n".join(row[index] for index in group) for row in rows] for group in self.text_groups]


def _find_field_names(inputs: Sequence[str]) -> tuple[str, ...]:
    """Return the names that start a line in nearly every input, if the first of them starts the input."""
    name_lists = [list(dict.fromkeys(_FIELD_NAME_PATTERN.findall(text))) for text in inputs]
    frequencies = Counter(name for names in name_lists for name in names)
    common_names = {name for name, count in frequencies.items() if count >= _MIN_FIELD_FREQUENCY * len(inputs)}
    for text, names in zip(inputs, name_lists, strict=True):
        ordered_names = tuple(name for name in names if name in common_names)
        if ordered_names and len(ordered_names) == len(common_names) and text.startswith(ordered_names[0]):
            return ordered_names
    return ()


def _is_numeric(values: Sequence[str]) -> bool:
    filled_values = [value for value in values if value]
    numeric_count = sum(count_words(value) <= 2 and parse_number(value) is not None for value in filled_values)
    return bool(filled_values) and numeric_count >= _MIN_NUMERIC_FRACTION * len(filled_values)


def _is_categorical(values: Sequence[str]) -> bool:
    filled_values = [value for value in values if value]
    if not filled_values:
        return True
    is_short = fmean(map(count_words, filled_values)) <= _MAX_ATTRIBUTE_WORDS
    return is_short and len(set(filled_values)) <= _MAX_ATTRIBUTE_DISTINCT_FRACTION * len(filled_values)


def _group_text_fields(mean_lengths: dict[int, float]) -> tuple[tuple[int, ...], ...]:
    """Make the second longest field one group, and the longest, with any others after it, the last."""
    ranked_fields = sorted(mean_lengths, key=mean_lengths.__getitem__, reverse=True)
    if len(ranked_fields) < 2:
        return tuple((index,) for index in ranked_fields)
    longest, second_longest, *others = ranked_fields
    return (second_longest,), (longest, *others)
