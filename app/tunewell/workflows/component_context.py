"""What components are given while one config runs on a batch of rows."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from tunewell.core.jobs import Job
from tunewell.features.neighbors import NearestNeighborIndex
from tunewell.llm.protocol import Completion, CompletionRequest, LanguageModel, Message
from tunewell.parsing.reasoning import strip_reasoning
from tunewell.predictors.base import FittedPredictor, Predictor, RecordProbabilities
from tunewell.tasks.base import TaskType
from tunewell.tasks.validators import ValidationContext, Validator, select_fallible_validators
from tunewell.workflows.callables import PythonCallables
from tunewell.workflows.prediction import Prediction
from tunewell.workflows.prompt_builder import PromptBuilder
from tunewell.workflows.row_state import RowState
from tunewell.workflows.training_context import TrainingContext

type RowRequest = tuple[RowState, CompletionRequest]


@dataclass(frozen=True, kw_only=True)
class ComponentContext:
    training_context: TrainingContext
    prompt_builder: PromptBuilder
    model_name: str
    encoders: tuple[str, ...]
    fit_predictor: Callable[[Predictor], FittedPredictor]
    required_validators: tuple[Validator, ...]
    extra_validators: tuple[Validator, ...]
    callables: PythonCallables
    load_model: Callable[[str, Job], LanguageModel]
    job: Job
    seed: int | None
    """None selects greedy decoding."""
    on_completion: Callable[[], None]

    @property
    def task_type(self) -> TaskType:
        return self.training_context.task_type

    @property
    def neighbor_index(self) -> NearestNeighborIndex:
        return self.training_context.get_neighbor_index(self.encoders, self.job)

    def build_follow_up_request(self, row: RowState, text: str) -> CompletionRequest:
        """Build a request in which the user answers the row's latest completion with `text`."""
        messages = [Message(role="assistant", text=row.completion.text), Message(role="user", text=text)]
        return self.prompt_builder.build_request(row, self.seed, messages)

    def request_completions(self, requests: Sequence[RowRequest], model_name: str | None = None) -> list[Completion]:
        """Return the completions in order. Every model call goes through here, so that its row is charged for it."""
        if not requests:
            return []
        model = self.load_model(model_name or self.model_name, self.job)
        completions = {}
        with closing(model.generate_completions([request for _, request in requests], self.job)) as results:
            for index, completion in results:
                row, _ = requests[index]
                row.usage.record_completion(completion)
                completions[index] = completion
                self.on_completion()
        return [completions[index] for index in range(len(requests))]

    def parse_completion(self, row: RowState, completion: Completion) -> str | None:
        """Return the answer that `completion` gives for `row`, or None if it gives none."""
        if completion.error:
            return None
        if completion.probabilities and row.prompt.uses_option_scoring:
            best_index = completion.probabilities.index(max(completion.probabilities))
            return self.prompt_builder.get_options(row)[best_index]
        if completion.probabilities:
            return completion.text
        schema = self.training_context.output_schema
        catalog = self.training_context.catalog
        answer = self.task_type.parse_completion(
            strip_reasoning(completion.text),
            row.input,
            schema.copy_with(labels=row.prompt.shortlist) if catalog else schema,
            has_reasoning=row.prompt.reasoning_prompt is not None,
        )
        return catalog.resolve_answer(answer) if catalog and answer else answer

    def update_answers(self, step_key: str, requests: Sequence[RowRequest], model_name: str | None = None) -> None:
        """Replace each row's answer with that of its request. An unparsable completion keeps an earlier answer."""
        completions = self.request_completions(requests, model_name)
        for (row, _), completion in zip(requests, completions, strict=True):
            answer = self.parse_completion(row, completion)
            if answer is not None or row.answer is None:
                row.completion = completion
                row.give(step_key, answer, completion.confidence)

    def build_prediction(self, row: RowState) -> Prediction:
        """Run the validators on the row's current answer, and return the result."""
        failed_validators = []
        passed_validators = []
        if row.answer is not None:
            failed_validators = self._find_failed_validators(row.answer, row.input)
            passed_validators = [item for item in self._fallible_validators if item not in failed_validators]
        field_confidences = {}
        if row.source == "vote" and isinstance(row.probabilities, RecordProbabilities):
            field_confidences = row.probabilities.field_confidences
        return Prediction(
            text=row.answer,
            source=row.source,
            raw_confidence=row.certainty,
            field_confidences=field_confidences,
            completion_text=row.completion.text,
            error=row.completion.error,
            error_code=row.completion.error_code,
            has_failed_call=row.usage.has_failed_call,
            is_truncated=row.completion.truncated,
            failed_checks=tuple(validator.format_requirement() for validator in failed_validators),
            passed_checks=tuple(validator.format_requirement() for validator in passed_validators),
            trace=tuple(row.trace),
            skills=tuple(row.skill_titles),
            call_count=row.usage.call_count,
            token_count=row.usage.token_count,
            seconds=row.usage.seconds,
        )

    def _find_failed_validators(self, answer: str, input_text: str) -> list[Validator]:
        schema = self.training_context.output_schema
        context = ValidationContext(answer, input_text, self.task_type, schema, self.callables.checks)
        validators = (*self.required_validators, *self.extra_validators)
        return [validator for validator in validators if not validator.is_valid(context)]

    @cached_property
    def _fallible_validators(self) -> list[Validator]:
        schema = self.training_context.output_schema
        return select_fallible_validators(self.required_validators, self.task_type, schema, self.callables.checks)
