"""Steps that call the model again."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from tunewell.core.formatting import format_list
from tunewell.core.text import normalize_text
from tunewell.tasks.validators import AnyValidator
from tunewell.workflows.components.base import Component
lazy from tunewell.workflows.component_context import ComponentContext
lazy from tunewell.workflows.row_state import RowState

_SEED_STRIDE = 100
_RETRY_MAX_TOKENS_MULTIPLIER = 3


class Majority(NamedTuple):
    answer_index: int
    vote_count: int


def find_majority(answers: Sequence[str | None]) -> Majority:
    """Find the most frequent answer. A tie goes to the earliest, and None gets no votes."""
    frequencies = Counter(normalize_text(answer) for answer in answers if answer is not None)
    vote_counts = [0 if answer is None else frequencies[normalize_text(answer)] for answer in answers]
    max_count = max(vote_counts)
    return Majority(vote_counts.index(max_count), max_count)


def derive_sample_seed(seed: int | None, sample_index: int) -> int:
    """Return a sample's seed. The compute-matched baseline shares it, so that more sampling alone ties exactly."""
    return _SEED_STRIDE * (1 + (seed or 0)) + sample_index


class SelfConsistency(Component):
    name: Literal["sample-and-vote"] = "sample-and-vote"
    samples: int = Field(default=3, ge=3, le=15)

    title = "Ask several times"
    about = "The model answers several times, and its commonest answer is taken."
    rank = 70
    latency_factor = 2.5
    conflicts_with = ("weigh-options",)

    def format_label(self) -> str:
        return f"asks {self.samples} times"

    def format_description(self) -> str:
        return f"The model answers up to {self.samples} times, and its commonest answer is taken."

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        answers = {row: [row.answer] for row in rows if not row.completion.error}
        completions = {row: [row.completion] for row in answers}
        for sample_index in range(1, self.samples):
            undecided_rows = [row for row in answers if find_majority(answers[row]).vote_count <= self.samples // 2]
            seed = derive_sample_seed(batch.seed, sample_index)
            requests = [(row, batch.prompt_builder.build_request(row, seed)) for row in undecided_rows]
            for row, completion in zip(undecided_rows, batch.request_completions(requests), strict=True):
                answers[row].append(batch.parse_completion(row, completion))
                completions[row].append(completion)
        for row, row_answers in answers.items():
            majority = find_majority(row_answers)
            row.completion = completions[row][majority.answer_index]
            row.give(self.key, row_answers[majority.answer_index], majority.vote_count / (len(row_answers) + 1))


class ExtraValidators(Component):
    """Holds validators that `ComponentContext.build_prediction` runs after the required ones."""

    name: Literal["extra-checks"] = "extra-checks"
    checks: tuple[AnyValidator, ...] = ()

    title = "Extra checks"
    about = "Checks drawn from your examples run beside the required ones."
    rank = 75
    is_optional = False

    def format_description(self) -> str:
        return f"An answer must also {format_list([validator.format_requirement() for validator in self.checks])}."


class Retry(Component):
    name: Literal["retry"] = "retry"

    title = "Retry"
    about = "A reply that fails a check, or is cut off, is asked for again with the reason and more room."
    rank = 80
    conflicts_with = ("weigh-options",)

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        requests = []
        for row in rows:
            if row.completion.truncated:
                request = batch.prompt_builder.build_request(
                    row, batch.seed, max_tokens_multiplier=_RETRY_MAX_TOKENS_MULTIPLIER
                )
                requests.append((row, request))
            elif not row.completion.error and (problems := batch.build_prediction(row).describe_problems()):
                feedback = f"{' '.join(problems)} Try again, and give {batch.task_type.answer_phrase}."
                requests.append((row, batch.build_follow_up_request(row, feedback)))
        batch.update_answers(self.key, requests)


class LowConfidenceFallback(Component):
    name: Literal["second-opinion"] = "second-opinion"
    model: str | None = None
    """None asks the config's own model to reconsider."""
    confidence_threshold: float = Field(alias="below", default=0.7, gt=0, le=1)

    title = "Second opinion"
    about = "An answer that the model is unsure of is looked at again, by your second model if there is one."
    rank = 90
    latency_factor = 1.8

    def format_description(self) -> str:
        model = self.model or "the model"
        return f"An answer that is under {self.confidence_threshold:.0%} sure is looked at again by {model}."

    def get_models(self) -> tuple[str, ...]:
        return (self.model,) if self.model else ()

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        feedback = f"Check that carefully. Then give {batch.task_type.answer_phrase}, corrected if need be."
        requests = []
        for row in rows:
            if row.completion.error or (row.certainty or 0) >= self.confidence_threshold:
                continue
            if self.model:
                # The second model does not see the first answer, which would bias it.
                requests.append((row, batch.prompt_builder.build_request(row, batch.seed)))
            else:
                requests.append((row, batch.build_follow_up_request(row, feedback)))
        batch.update_answers(self.key, requests, self.model)
