"""Choosing among an input's options by the likelihood of their text."""

import math
from collections.abc import Sequence
from typing import Literal

from tunewell.tasks.base import TaskType
from tunewell.workflows.components.base import Component
lazy from tunewell.workflows.component_context import ComponentContext
lazy from tunewell.workflows.row_state import RowState


class OptionLikelihoodScoring(Component):
    """Avoids the bias of small models toward one option letter."""

    name: Literal["weigh-options"] = "weigh-options"

    title = "Score each option"
    about = "The model scores the words of each option that the input lists, so it cannot favour a letter."
    rank = 45
    conflicts_with = ("show-working",)

    @classmethod
    def suits(cls, kind: TaskType) -> bool:
        return kind.has_options_in_input

    def before(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        for row in rows:
            has_options = bool(batch.prompt_builder.get_options(row))
            row.prompt.uses_option_scoring = has_options and row.prompt.reasoning_prompt is None

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        """Select by pointwise mutual information, because short and common options are likely after any question."""
        builder = batch.prompt_builder
        scored_rows = [row for row in rows if row.completion.log_probabilities]
        requests = [(row, builder.build_scoring_request(row, include_question=False)) for row in scored_rows]
        for row, prior in zip(scored_rows, batch.request_completions(requests), strict=True):
            if not prior.log_probabilities:
                continue
            pairs = zip(row.completion.log_probabilities, prior.log_probabilities, strict=True)
            scores = [conditional - unconditional for conditional, unconditional in pairs]
            best_score = max(scores)
            confidence = 1 / sum(math.exp(score - best_score) for score in scores)
            row.amend_answer(builder.get_options(row)[scores.index(best_score)], confidence)
