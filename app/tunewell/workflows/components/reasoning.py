"""Steps that make the model reason before it answers, and correct that reasoning."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from tunewell.core.formatting import format_count
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.llm.protocol import GenerateRequest
from tunewell.tasks.base import TaskType
from tunewell.workflows.components.base import Component
lazy from tunewell.parsing.arithmetic import correct_first_arithmetic_error
lazy from tunewell.workflows.component_context import ComponentContext, RowRequest
lazy from tunewell.workflows.row_state import RowState

_MAX_CORRECTION_COUNT = 3
_BRIEF_REASONING_EXAMPLES = (
    Example(
        input="A florist has 48 tulips. She makes 5 bunches of 6 and sells the rest for $2 each. How much does she get "
        "for the rest?",
        expected="The bunches take 5 * 6 = 30 tulips.\nThat leaves 48 - 30 = 18 tulips.\n"
        "She gets 18 * 2 = $36 for them.\nThe answer is 36.",
    ),
    Example(
        input="A desk costs $240, and is 25% off this week. Delivery is $15. What do two desks cost with one delivery?",
        expected="The discount on a desk is 240 * 0.25 = $60.\nSo a desk costs 240 - 60 = $180.\n"
        "Two desks cost 2 * 180 = $360.\nWith the delivery, that is 360 + 15 = $375.\nThe answer is 375.",
    ),
    Example(
        input="Priya packed 14 boxes. Omar packed 3 fewer than twice as many as Priya, and Lena packed half as many as "
        "Priya. How many more boxes did Omar pack than Lena?",
        expected="Twice as many as Priya is 2 * 14 = 28 boxes.\nSo Omar packed 28 - 3 = 25 boxes.\n"
        "Lena packed 14 / 2 = 7 boxes.\nOmar packed 25 - 7 = 18 more boxes than Lena.\nThe answer is 18.",
    ),
    Example(
        input="A printer makes 45 labels every 3 minutes. It runs for 2 hours a day. How many labels does it make in "
        "4 days?",
        expected="It makes 45 / 3 = 15 labels a minute.\nIt runs for 2 * 60 = 120 minutes a day.\n"
        "So it makes 15 * 120 = 1800 labels a day.\nIn 4 days it makes 1800 * 4 = 7200 labels.\nThe answer is 7200.",
    ),
)
"""These demonstrate only a style. Without them, a small model is verbose and often continues past the answer."""


class ChainOfThought(Component):
    name: Literal["show-working"] = "show-working"
    is_brief: bool = Field(alias="brief", default=False)
    """Whether to demonstrate one line per calculation, with built-in problems. It is for numeric answers."""
    worked_examples: tuple[Example, ...] = ()
    """Train inputs, each with a completion of the model's that reasoned to the correct answer."""

    title = "Show working"
    about = "The model works each row out step by step before it answers."
    rank = 40
    latency_factor = 5

    def format_label(self) -> str:
        label = "show brief working" if self.is_brief else "show working"
        if self.worked_examples:
            label += f" ({format_count(len(self.worked_examples), 'worked example')})"
        return label

    def format_description(self) -> str:
        description = self.about
        if self.is_brief:
            description += " It writes one line for each sum."
        if self.worked_examples:
            example_count = format_count(len(self.worked_examples), "practice example")
            description += f" It first sees its own working on {example_count} that it got right."
        return description

    def before(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        context = batch.training_context
        examples = self.worked_examples or (_BRIEF_REASONING_EXAMPLES if self.is_brief else ())
        groups = [context.get_group(context.find_index(example.input)) for example in examples]
        prompt = f"Work it out step by step. Then end with “The answer is” and {batch.task_type.answer_phrase}."
        for row in rows:
            row.prompt.reasoning_prompt = prompt
            row.prompt.has_brief_reasoning = self.is_brief
            # Earlier steps' examples are discarded: a bare answer would teach the model to skip the reasoning.
            row.prompt.few_shot_examples = []
            row_group = context.get_group(row.train_index)
            for example, group in zip(examples, groups, strict=True):
                is_near_duplicate = group is not None and group == row_group
                if not is_near_duplicate and normalize_text(example.input) != normalize_text(row.input):
                    row.prompt.few_shot_examples.append(example)


class ArithmeticCorrection(Component):
    name: Literal["calculator"] = "calculator"

    title = "Calculator"
    about = "Each sum in the model's working is checked. After a slip it goes on from the right figure."
    rank = 50
    requires = ("show-working",)

    @classmethod
    def suits(cls, kind: TaskType) -> bool:
        return kind.is_numeric

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        pending_rows = [row for row in rows if row.prompt.reasoning_prompt is not None]
        for _ in range(_MAX_CORRECTION_COUNT):
            requests: list[RowRequest] = []
            for row in pending_rows:
                if corrected_prefix := correct_first_arithmetic_error(row.completion.text):
                    request = batch.prompt_builder.build_request(row, batch.seed)
                    assert isinstance(request, GenerateRequest)
                    requests.append((row, request.copy_with(prefill=corrected_prefix)))
            batch.update_answers(self.key, requests)
            pending_rows = [row for row, _ in requests]
