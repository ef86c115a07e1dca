"""Steps that answer with a fitted predictor, and defer its uncertain rows to the model."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field
lazy import numpy as np

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import format_list
from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.predictors.base import MAX_ALTERNATIVES, ClassProbabilities, FittedPredictor, Predictor
from tunewell.predictors.registry import AnyPredictor, get_default_predictor, get_supported_predictors
from tunewell.tasks.base import TaskType
from tunewell.workflows.components.base import Component
lazy from tunewell.workflows.component_context import ComponentContext
lazy from tunewell.workflows.row_state import RowState

_MIN_MODEL_PROBABILITY = 1e-9


class PredictorCascade(Component):
    """Resolves rows with a fitted predictor. The least confident `deferral_rate` of them go on to the model."""

    name: Literal["example-vote"] = "example-vote"
    deferral_rate: float = Field(alias="hand_over", default=0, ge=0, le=1)
    """The quantile of out-of-fold confidence under which a row goes to the model."""
    boosted_labels: tuple[str, ...] = Field(default=(), exclude_if=lambda labels: not labels)
    boost: float = Field(default=1, ge=1, exclude_if=lambda boost: boost == 1)
    """Multiplies the probabilities of `boosted_labels` when the answer is selected, which lowers their threshold."""
    predictor: AnyPredictor | None = Field(default=None, exclude_if=lambda predictor: predictor is None)
    """None selects the task type's default predictor."""

    title = "Learn from your examples"
    about = "It learns the answers from your examples. Rows that it is sure of need no chat model."
    rank = 0
    uses_encoders = True

    @property
    def uses_llm_features(self) -> bool:
        return self.predictor is not None and self.predictor.uses_llm_features

    @classmethod
    def suits(cls, kind: TaskType) -> bool:
        return bool(get_supported_predictors(kind))

    @classmethod
    def list_variants(cls, task_type: TaskType) -> list[Self]:
        """Return a cascade that defers no row for each predictor that supports `task_type`."""
        default_predictor = get_default_predictor(task_type)
        return [
            cls(predictor=None if predictor == default_predictor else predictor)
            for predictor in get_supported_predictors(task_type)
            if predictor.is_proposed
        ]

    def resolve_predictor(self, task_type: TaskType) -> Predictor:
        """Return the predictor to fit. Raises `InvalidInputError` if it cannot learn `task_type`."""
        predictor = self.predictor or get_default_predictor(task_type)
        if predictor is None or not predictor.supports_task_type(task_type):
            raise InvalidInputError(
                f"The step {self.name} names no predictor that supports the task type {task_type.name}.",
                code="predictor_unsupported",
                task_type=task_type.name,
            )
        return predictor

    def format_label(self) -> str:
        details = []
        if self.predictor and self.predictor.format_label():
            details.append(self.predictor.format_label())
        if self.deferral_rate:
            details.append(f"the hardest {self.deferral_rate:.0%} go to the model")
        if self.boosted_labels:
            details.append(f"rare answers count {self.boost:g} times")
        label = "learned from your examples"
        return f"{label} ({', '.join(details)})" if details else label

    def format_description(self) -> str:
        text = "It answers with what it learned from your examples, and needs nothing else."
        if self.uses_llm_features:
            text = "It answers with what it learned from your examples, and the chat model helps to read hard rows."
        if self.deferral_rate:
            text = f"It learned from your examples. The hardest {self.deferral_rate:.0%} of rows go to the chat model."
        if self.predictor and self.predictor.format_label() and not self.uses_llm_features:
            text += f" The method is: {self.predictor.title.lower()}."
        if self.boosted_labels:
            labels = format_list([f"“{label}”" for label in self.boosted_labels], "or")
            text += f" A sign of {labels} counts {self.boost:g} times, so that fewer are missed."
        return text

    def before(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        fitted_predictor = batch.fit_predictor(self.resolve_predictor(batch.task_type))
        threshold = self._compute_threshold(fitted_predictor)
        for row, probabilities in zip(rows, _predict_rows(fitted_predictor, rows, batch.job), strict=True):
            row.probabilities = probabilities
            answer, confidence = self._select_answer(probabilities)
            if confidence >= threshold:
                row.is_resolved = True
                row.source = "vote"
                row.give(self.key, answer, confidence)

    def _compute_threshold(self, predictor: FittedPredictor) -> float:
        """Return the confidence under which a row is deferred."""
        if self.deferral_rate == 0:
            return 0
        if self.deferral_rate == 1:
            return float("inf")
        return float(np.quantile(predictor.out_of_fold_confidences, self.deferral_rate))

    def _select_answer(self, probabilities: ClassProbabilities) -> tuple[str | None, float]:
        """Return the answer with the highest boosted probability, and its probability without the boost."""
        if not probabilities:
            return None, 0
        boosted_labels = set(map(normalize_text, self.boosted_labels))

        def compute_boosted_probability(answer: str) -> float:
            is_boosted = bool(boosted_labels) and normalize_text(answer) in boosted_labels
            return probabilities[answer] * (self.boost if is_boosted else 1)

        answer = max(probabilities, key=compute_boosted_probability)
        return answer, probabilities[answer]


def _predict_rows(predictor: FittedPredictor, rows: Sequence[RowState], job: Job) -> list[ClassProbabilities]:
    """Predict each row. A row that is a train example gets its out-of-fold prediction."""
    new_inputs = [row.input for row in rows if row.train_index is None]
    new_predictions = iter(predictor.predict(new_inputs, job) if new_inputs else ())
    train_predictions = predictor.get_out_of_fold_predictions() if len(new_inputs) < len(rows) else ()
    return [next(new_predictions) if row.train_index is None else train_predictions[row.train_index] for row in rows]


class TopKReranking(Component):
    name: Literal["shortlist"] = "shortlist"
    size: int = Field(default=4, ge=2, le=MAX_ALTERNATIVES)
    predictor_weight: float = Field(alias="vote_weight", default=0.5, ge=0, le=1)
    """The predictor's exponent in the weighted geometric mean of its probabilities and the model's."""

    title = "Pick among the likeliest answers"
    about = "The model picks among the few answers that your examples make likeliest."
    rank = 10
    requires = ("example-vote",)

    @classmethod
    def suits(cls, kind: TaskType) -> bool:
        return PredictorCascade.suits(kind)

    def format_label(self) -> str:
        weight = f" (examples count {self.predictor_weight:.0%})" if self.predictor_weight else ""
        return f"picks among the {self.size} likeliest{weight}"

    def format_description(self) -> str:
        weight = f" Your examples count for {self.predictor_weight:.0%} of the choice." if self.predictor_weight else ""
        return f"The model picks among the {self.size} answers that your examples make likeliest.{weight}"

    def before(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        for row in rows:
            ranked_answers = sorted(row.probabilities, key=row.probabilities.__getitem__, reverse=True)
            row.prompt.shortlist = tuple(ranked_answers[: self.size])

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        for row in rows:
            if self.predictor_weight and row.prompt.shortlist and row.completion.probabilities:
                self._blend_probabilities(row)

    def _blend_probabilities(self, row: RowState) -> None:
        scores = {}
        for answer, model_probability in zip(row.prompt.shortlist, row.completion.probabilities, strict=True):
            model_factor = (model_probability + _MIN_MODEL_PROBABILITY) ** (1 - self.predictor_weight)
            scores[answer] = row.probabilities[answer] ** self.predictor_weight * model_factor
        best_answer = max(scores, key=scores.__getitem__)
        shortlist_probability = sum(row.probabilities[answer] for answer in row.prompt.shortlist)
        row.amend_answer(best_answer, shortlist_probability * scores[best_answer] / sum(scores.values()))
