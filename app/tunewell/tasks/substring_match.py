"""The `contains` task type."""

from typing import Literal, override

from tunewell.tasks.base import OutputSchema, TaskType

_EXTRA_TOKENS = 128
"""Leaves room for the text around the target."""


class SubstringMatch(TaskType[str]):
    """The target is a short text, which the answer must contain. It is never detected: the user selects it."""

    name: Literal["contains"] = "contains"
    title = "Contains"
    description = "The reply may say more, as long as it holds the example's answer."
    answer_phrase = "a short answer"
    metric_name = "substring"

    @override
    def get_max_tokens(self, schema: OutputSchema) -> int:
        return _EXTRA_TOKENS + super().get_max_tokens(schema)
