"""Steps that the user defines. Tuning can add or remove them, but not modify them."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from tunewell.workflows.components.base import Component
lazy from tunewell.workflows.component_context import ComponentContext
lazy from tunewell.workflows.row_state import RowState


class FollowUpPrompt(Component):
    name: Literal["follow-up"] = "follow-up"
    question: str = Field(min_length=1)

    title = "Your follow-up question"
    about = "After its reply, the model is asked a question of yours."
    latency_factor = 2
    is_user_defined = True

    @property
    def key(self) -> str:
        return f"follow-up: {self.question}"

    def format_description(self) -> str:
        return f"After its reply, the model is asked: “{self.question}”"

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        answered_rows = [row for row in rows if not row.completion.error]
        requests = [(row, batch.build_follow_up_request(row, self.question)) for row in answered_rows]
        batch.update_answers(self.key, requests)


class PythonStep(Component):
    name: Literal["python-step"] = "python-step"
    function: str
    """A key of `PythonCallables.steps`."""

    title = "Your function"
    about = "A function of the program that defines the workflow rewrites the answer."
    is_user_defined = True

    @property
    def key(self) -> str:
        return self.function

    def format_label(self) -> str:
        return self.function

    def format_description(self) -> str:
        return f"Your step “{self.function}” rewrites the answer."

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        rewrite_answer = batch.callables.steps[self.function]
        for row in rows:
            if row.answer is None:
                continue
            try:
                row.give(self.key, str(rewrite_answer(row.input, row.answer)), row.certainty)
            except Exception as error:  # noqa: BLE001 - a failure of user code affects only its row
                message = f"Your step “{self.function}” raised {type(error).__name__}."
                row.completion = row.completion.copy_with(error=message)
                row.give(self.key, None, None)
