"""Train scores for each label or field. A held-out report has none, because they would reveal its targets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.metrics.base import Metric
from tunewell.stats.score import Score
from tunewell.tasks.base import TaskType
from tunewell.workflows.config import PipelineConfig
lazy from tunewell.evaluation.train_evaluator import ScoredPrediction, TrainEvaluator

_MAX_ERROR_INDEX_COUNT = 200

type _Outcome = tuple[ScoredPrediction, bool]
"""A result, and whether it is correct for one group."""


class GroupScore(FrozenModel):
    """The recall of one label, or the accuracy of one field. Each side has the rows on which it was evaluated."""

    name: str
    finalist: Score
    baseline: Score | None
    error_indices: tuple[int, ...]
    """The indices in the round's train set of the examples that the finalist got wrong."""


def compute_group_scores(
    evaluator: TrainEvaluator, baseline: PipelineConfig, finalist: PipelineConfig
) -> tuple[GroupScore, ...]:
    """Return one item for each label or field, the finalist's lowest accuracy first. It runs no config."""
    task_type = evaluator.task.task_type
    baseline_outcomes = _group_outcomes(task_type, evaluator.get_results(baseline))
    indices = {example: index for index, example in enumerate(evaluator.training_context.examples)}
    group_scores = []
    for key, outcomes in _group_outcomes(task_type, evaluator.get_results(finalist)).items():
        error_indices = sorted(indices[result.example] for result, is_correct in outcomes if not is_correct)
        group_scores.append(
            GroupScore(
                name=outcomes[0][0].example.expected if task_type.has_closed_label_set else key,
                finalist=_sum_outcomes(outcomes),
                baseline=_sum_outcomes(baseline_outcomes[key]) if key in baseline_outcomes else None,
                error_indices=tuple(error_indices[:_MAX_ERROR_INDEX_COUNT]),
            )
        )
    return tuple(sorted(group_scores, key=lambda group: (group.finalist.accuracy, group.name)))


def _group_outcomes(task_type: TaskType, results: Sequence[ScoredPrediction]) -> dict[str, list[_Outcome]]:
    outcomes: defaultdict[str, list[_Outcome]] = defaultdict(list)
    for result in results:
        if task_type.field_names:
            for field_name, is_correct in _check_fields(task_type, result):
                outcomes[field_name].append((result, is_correct))
        elif task_type.is_multi_label:
            answer = result.prediction.text
            predicted_labels = () if answer is None else task_type.list_answer_labels(answer)
            for label in task_type.list_answer_labels(result.example.expected):
                outcomes[label].append((result, normalize_text(label) in map(normalize_text, predicted_labels)))
        elif task_type.has_closed_label_set:
            outcomes[normalize_text(result.example.expected)].append((result, result.is_correct))
    return outcomes


def _check_fields(task_type: TaskType, result: ScoredPrediction) -> Iterator[tuple[str, bool]]:
    """Score each predicted field by substituting it into the target, so that the task type's metric decides."""
    target = result.example.expected
    if result.is_correct or result.prediction.text is None:
        yield from ((field_name, result.is_correct) for field_name in task_type.field_names)
        return
    expected_values = task_type.split_editable_values(target)
    for field_name, value in task_type.split_editable_values(result.prediction.text).items():
        answer = task_type.join_columns(list((expected_values | {field_name: value}).values()))
        yield field_name, Metric.is_correct(task_type.score_answer(answer, target))


def _sum_outcomes(outcomes: Sequence[_Outcome]) -> Score:
    return Score(score_sum=sum(is_correct for _, is_correct in outcomes), row_count=len(outcomes))
