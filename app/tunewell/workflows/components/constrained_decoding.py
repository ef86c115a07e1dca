"""Restricting the model's completion to a valid answer."""

from collections.abc import Sequence
from typing import Literal

from tunewell.llm.protocol import ChoiceRequest, Message
from tunewell.workflows.components.base import Component
lazy from tunewell.workflows.component_context import ComponentContext
lazy from tunewell.workflows.row_state import RowState


class ConstrainedDecoding(Component):
    name: Literal["answer-shape"] = "answer-shape"

    title = "Valid answers only"
    about = "The model can reply only with an answer of the right form, and with no extra words."
    rank = 60
    conflicts_with = ("weigh-options",)

    def before(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        for row in rows:
            row.prompt.is_constrained = True

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        """Force a choice where reasoning, which cannot be constrained, gave no parsable answer."""
        requests = []
        for row in rows:
            if row.answer is not None or not row.completion.text:
                continue
            if options := batch.prompt_builder.get_options(row):
                messages = (
                    *batch.prompt_builder.build_messages(row),
                    Message(role="assistant", text=row.completion.text),
                    Message(role="user", text="So the answer is?"),
                )
                requests.append((row, ChoiceRequest(prompt=messages, options=options, seed=batch.seed)))
        batch.update_answers(self.key, requests)
