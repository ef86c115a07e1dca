"""Error analysis: the cause of each wrong prediction on the train set. It runs no config and changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from tunewell.core.formatting import truncate_text
from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.predictors.registry import get_supported_predictors
from tunewell.tasks.validators import ValidationContext, infer_validators
from tunewell.workflows.components import NearestNeighborFewShot
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.prediction import Prediction
lazy from tunewell.evaluation.train_evaluator import ScoredPrediction, TrainEvaluator

FailureCause = Literal[
    "form",
    "confusion",
    "working",
    "check",
    "masking",
    "rule",
    "contradiction",
    "sparse",
    "too-long",
    "failed",
]
RemedyActor = Literal["candidate", "person"]


class CauseDescription(NamedTuple):
    """The text for one cause. The field names are keys of the public JSON."""

    title: str
    remedy: str
    who: RemedyActor


CAUSE_DESCRIPTIONS: dict[FailureCause, CauseDescription] = {
    "form": CauseDescription("Wrong form, or extra words", "Hold the reply to the form of an answer.", "candidate"),
    "confusion": CauseDescription(
        "Confuses your categories", "Show it similar examples, or learn from your examples.", "candidate"
    ),
    "working": CauseDescription(
        "Not worked out properly", "Have it show its working, and check the sums.", "candidate"
    ),
    "check": CauseDescription("Fails a check, or is cut off", "Ask again with the reason and more room.", "candidate"),
    "masking": CauseDescription("A later step spoils the answer", "Drop or move that step.", "candidate"),
    "rule": CauseDescription(
        "Does not know your rule", "Give it examples, an instruction or another model.", "candidate"
    ),
    "contradiction": CauseDescription(
        "Examples contradict each other", "Give each of these inputs one answer.", "person"
    ),
    "sparse": CauseDescription("Too few examples of the answer", "Add examples of these answers.", "person"),
    "too-long": CauseDescription("Input too long for the model", "Shorten or split these inputs.", "person"),
    "failed": CauseDescription("The model call failed", "Check that the model works, on the Models page.", "person"),
}

_MAX_SAMPLES_PER_FINDING = 3
_MAX_LOCATED_ROW_COUNT = 200
_MAX_SPARSE_EXAMPLE_COUNT = 2
_MAX_CONFUSION_COUNT = 8
_MIN_CONFUSION_FREQUENCY = 2
_MAX_SUSPECT_COUNT = 10
_MIN_SUSPECT_CONFIDENCE = 0.9
_MAX_INPUT_LENGTH = 400
_MAX_NOTE_LENGTH = 200


class FailureSample(FrozenModel):
    """A wrong prediction on a train example, truncated for display."""

    input: str
    expected: str
    answer: str | None
    note: str = ""
    """The completion if it differs from `answer`, or else the prediction's problems."""


class Finding(FrozenModel):
    """The errors that have one cause."""

    cause: FailureCause
    count: int
    samples: tuple[FailureSample, ...]
    indices: tuple[int, ...] = Field(alias="places", default=())
    """The indices of the train examples, if the user has to fix them."""
    steps: tuple[str, ...] = ()
    """For the cause "masking", the keys of the steps that replaced a correct answer."""


class Confusion(FrozenModel):
    """An off-diagonal cell of the confusion matrix."""

    expected: str
    given: str
    count: int


class Diagnosis(FrozenModel):
    """The error analysis of one config."""

    rows: int = 0
    error_count: int = Field(alias="wrong", default=0)
    findings: tuple[Finding, ...] = ()
    """The most frequent first."""
    confusions: tuple[Confusion, ...] = ()
    suspects: tuple[FailureSample, ...] = ()
    """Examples that may be mislabeled, because the predictor is confident of another label."""
    suspect_indices: tuple[int, ...] = Field(alias="suspect_places", default=())


def diagnose_config(
    evaluator: TrainEvaluator, config: PipelineConfig, predictor_config: PipelineConfig | None = None
) -> Diagnosis:
    """Analyze the errors of `config` on the rows on which it has been evaluated.

    Args:
        predictor_config: An evaluated config with a cascade, whose confident errors are reported as suspects.
    """
    attempts = evaluator.get_attempts(config)
    errors = [result for result in evaluator.get_results(config) if not result.is_correct]
    classifier = _FailureClassifier(evaluator, config)
    results_by_cause: defaultdict[FailureCause, list[ScoredPrediction]] = defaultdict(list)
    for result in errors:
        results_by_cause[classifier.classify_error(result)].append(result)
    for attempt in attempts:
        if attempt.prediction.has_failed_call:
            results_by_cause["failed"].append(attempt)
    findings = [classifier.build_finding(cause, results) for cause, results in results_by_cause.items()]
    findings.sort(key=lambda finding: -finding.count)

    diagnosis = Diagnosis(rows=len(attempts), error_count=len(errors), findings=tuple(findings))
    if not evaluator.task.task_type.has_closed_label_set:
        return diagnosis
    suspects = _find_suspects(evaluator, predictor_config)
    return diagnosis.copy_with(
        confusions=_count_confusions(errors),
        suspects=tuple(map(build_failure_sample, suspects[:_MAX_SUSPECT_COUNT])),
        suspect_indices=_find_example_indices(evaluator, suspects),
    )


def build_failure_sample(result: ScoredPrediction) -> FailureSample:
    prediction = result.prediction
    if prediction.error or prediction.completion_text == prediction.text:
        note = " ".join(prediction.describe_problems())
    else:
        note = truncate_text(prediction.completion_text, _MAX_NOTE_LENGTH)
    return FailureSample(
        input=truncate_text(result.example.input, _MAX_INPUT_LENGTH),
        expected=result.example.expected,
        answer=prediction.text,
        note=note,
    )


class _FailureClassifier:
    def __init__(self, evaluator: TrainEvaluator, config: PipelineConfig) -> None:
        examples = evaluator.training_context.examples
        self._evaluator = evaluator
        self._task_type = evaluator.task.task_type
        self._has_predictor = bool(get_supported_predictors(self._task_type))
        self._has_neighbor_examples = config.find_step(NearestNeighborFewShot) is not None
        self._inferred_validators = infer_validators(examples, self._task_type)
        self._label_frequencies = Counter(normalize_text(example.expected) for example in examples)
        self._targets_by_input: defaultdict[str, set[str]] = defaultdict(set)
        for example in examples:
            self._targets_by_input[normalize_text(example.input)].add(normalize_text(example.expected))

    def classify_error(self, result: ScoredPrediction) -> FailureCause:
        """Return the first cause that applies to a wrong prediction."""
        masking_step = self._find_masking_step(result)
        if result.prediction.error and not masking_step:
            return _classify_execution_error(result.prediction)
        if len(self._targets_by_input[normalize_text(result.example.input)]) > 1:
            return "contradiction"
        if masking_step:
            return "masking"
        return self._classify_malformed_answer(result) or self._classify_well_formed_answer(result)

    def build_finding(self, cause: FailureCause, results: Sequence[ScoredPrediction]) -> Finding:
        samples = tuple(map(build_failure_sample, results[:_MAX_SAMPLES_PER_FINDING]))
        finding = Finding(cause=cause, count=len(results), samples=samples)
        if CAUSE_DESCRIPTIONS[cause].who == "person":
            return finding.copy_with(indices=_find_example_indices(self._evaluator, results))
        if cause == "masking":
            step_keys = filter(None, map(self._find_masking_step, results))
            return finding.copy_with(steps=tuple(dict.fromkeys(step_keys)))
        return finding

    def _find_masking_step(self, result: ScoredPrediction) -> str | None:
        """Return the key of the step that replaced the last correct answer in the trace, if there is one."""
        metric = self._evaluator.metric
        next_step_key = None
        for step_key, answer in reversed(result.prediction.trace):
            if metric.is_correct(metric.score_prediction(answer, result.example.expected)):
                return next_step_key
            next_step_key = step_key
        return None

    def _classify_malformed_answer(self, result: ScoredPrediction) -> FailureCause | None:
        task_type = self._task_type
        prediction = result.prediction
        target = result.example.expected
        completion = prediction.completion_text
        if completion != prediction.text and task_type.mentions_target(completion, target):
            return "form"
        if prediction.is_truncated and not self._has_predictor:
            return "check"
        if prediction.text is None:
            return "form" if prediction.source == "model" else "rule"
        if task_type.is_verbatim and task_type.mentions_target(prediction.text, target):
            return "form"
        schema = self._evaluator.training_context.output_schema
        context = ValidationContext(prediction.text, result.example.input, task_type, schema, {})
        if prediction.failed_checks or not all(validator.is_valid(context) for validator in self._inferred_validators):
            return "check"
        return None

    def _classify_well_formed_answer(self, result: ScoredPrediction) -> FailureCause:
        if not self._task_type.has_closed_label_set:
            return "working" if self._task_type.benefits_from_reasoning else "rule"
        if self._label_frequencies[normalize_text(result.example.expected)] <= _MAX_SPARSE_EXAMPLE_COUNT:
            return "sparse"
        if result.prediction.source == "model" and self._has_neighbor_examples:
            # The prompt already contained the nearest examples, so more of them are unlikely to help.
            return "rule"
        return "confusion"


def _classify_execution_error(prediction: Prediction) -> FailureCause:
    if prediction.source == "code":
        return "rule"
    if prediction.error_code == "context_length_exceeded":
        return "too-long"
    return "failed"


def _count_confusions(errors: Sequence[ScoredPrediction]) -> tuple[Confusion, ...]:
    pair_counts = Counter(
        (error.example.expected, error.prediction.text) for error in errors if error.prediction.text is not None
    )
    return tuple(
        Confusion(expected=expected, given=predicted, count=count)
        for (expected, predicted), count in pair_counts.most_common(_MAX_CONFUSION_COUNT)
        if count >= _MIN_CONFUSION_FREQUENCY
    )


def _find_suspects(evaluator: TrainEvaluator, predictor_config: PipelineConfig | None) -> list[ScoredPrediction]:
    """Return the confident errors of `predictor_config`, the most confident first."""
    if predictor_config is None or predictor_config.cascade is None:
        return []

    def get_confidence(result: ScoredPrediction) -> float:
        return result.prediction.raw_confidence or 0

    errors = [result for result in evaluator.get_results(predictor_config) if not result.is_correct]
    suspects = [error for error in errors if get_confidence(error) >= _MIN_SUSPECT_CONFIDENCE]
    return sorted(suspects, key=get_confidence, reverse=True)


def _find_example_indices(evaluator: TrainEvaluator, results: Sequence[ScoredPrediction]) -> tuple[int, ...]:
    """Return the index in the stored train set of every example that has the input of one of `results`."""
    inputs = {normalize_text(result.example.input) for result in results[:_MAX_LOCATED_ROW_COUNT]}
    examples = evaluator.training_context.examples
    return tuple(index for index, example in enumerate(examples) if normalize_text(example.input) in inputs)
