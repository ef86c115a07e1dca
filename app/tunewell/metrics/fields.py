"""The metric for targets that are records of named fields."""

from collections.abc import Mapping

from tunewell.metrics.base import Metric
lazy from tunewell.metrics.text import is_same_span
lazy from tunewell.parsing.field_values import parse_amount

type FieldValues = Mapping[str, str]
"""The value of each field. A field that the input does not state is ""."""

NOT_STATED = "not stated"
"""How an empty field is written in prompts and in exported cells."""


class FieldAccuracyMetric(Metric[FieldValues]):
    """Scores the fraction of the target's fields that match. Amounts match by value, except in `code_fields`."""

    name = "field-accuracy"
    code_fields: tuple[str, ...] = ()

    def compute_score(self, prediction: FieldValues, target: FieldValues) -> float:
        match_count = sum(self._is_same_value(name, prediction.get(name, ""), target[name]) for name in target)
        return match_count / len(target)

    def _is_same_value(self, field_name: str, predicted: str, expected: str) -> bool:
        if is_same_span(predicted or NOT_STATED, expected or NOT_STATED):
            return True
        expected_amount = None if field_name in self.code_fields else parse_amount(expected)
        return expected_amount is not None and parse_amount(predicted) == expected_amount
