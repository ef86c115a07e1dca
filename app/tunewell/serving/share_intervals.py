"""The intervals of a run's label shares: which rows are known exactly, and which checked rows measure the errors."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple, Self

from tunewell.evaluation.calibration import LabelOutcome
from tunewell.stats.prevalence import ConfusionCell, compute_count_intervals

type LabelLister = Callable[[str], Collection[str]]
"""Returns the normalized labels of an answer."""

_NEGATIVE_LABEL = ""
"""In a one-versus-rest projection, the label of every answer that lacks the projected label."""


class RowGroup(NamedTuple):
    """Rows of a run that are alike for counting."""

    predicted: str | None
    """None if the pipeline gave no answer."""
    human_label: str | None
    confidence_bin: int
    is_spot_check: bool
    row_count: int

    @property
    def is_unreviewed_prediction(self) -> bool:
        return self.human_label is None and self.predicted is not None

    def map_labels(self, map_label: Callable[[str], str]) -> Self:
        predicted, human_label = (None if label is None else map_label(label) for label in self[:2])
        return self._replace(predicted=predicted, human_label=human_label)


class ShareInterval(NamedTuple):
    low: float
    high: float


def compute_share_intervals(
    groups: Sequence[RowGroup], spot_checks: Sequence[LabelOutcome], reference_outcomes: Sequence[LabelOutcome]
) -> dict[str, ShareInterval]:
    """Return a 95% interval of the true share of each label that is the final answer of a row of `groups`.

    `spot_checks` are the run's own blind ones, and `reference_outcomes` are the version's other random checked rows.
    A row that was reviewed by choice is known exactly, and is no evidence about the other rows. Labels are normalized.
    """
    known_counts: Counter[str] = Counter()
    unreviewed_counts: Counter[str] = Counter()
    unanswered_count = 0
    for group in groups:
        if group.human_label is not None:
            known_counts[group.human_label] += group.row_count
        elif group.predicted is not None:
            unreviewed_counts[group.predicted] += group.row_count
        else:
            unanswered_count += group.row_count

    # Every row under this bin has been reviewed, so the errors that the version makes there no longer matter.
    min_bin = min((group.confidence_bin for group in groups if group.is_unreviewed_prediction), default=0)
    exact_counts: Counter[str] = Counter()
    predicted_counts = Counter(dict.fromkeys([*known_counts, *unreviewed_counts], 0))
    for predicted, human_label, confidence_bin, is_spot_check, row_count in groups:
        if human_label is not None and (is_spot_check or predicted is None):
            exact_counts[human_label] += row_count
        elif human_label is not None and confidence_bin < min_bin:
            predicted_counts[human_label] += row_count
        elif predicted is not None:
            # A row that was reviewed by choice keeps its prediction, because the choice may depend on the error.
            predicted_counts[predicted] += row_count
    count_intervals = compute_count_intervals(
        predicted_counts, _build_cells(spot_checks, min_bin), _build_cells(reference_outcomes, min_bin)
    )

    total_count = sum(group.row_count for group in groups)
    intervals = {}
    for label in known_counts | unreviewed_counts:
        known_count = known_counts[label]
        # Corrections above `min_bin` may show that the errors are not as measured, so they widen the interval.
        net_corrections = known_count + unreviewed_counts[label] - exact_counts[label] - predicted_counts[label]
        low = exact_counts[label] + count_intervals[label].low + min(net_corrections, 0)
        high = exact_counts[label] + count_intervals[label].high + max(net_corrections, 0)
        low, high = (min(max(limit, known_count), known_count + unreviewed_counts.total()) for limit in (low, high))
        intervals[label] = ShareInterval(low / total_count, (high + unanswered_count) / total_count)
    return intervals


def compute_multi_label_intervals(
    groups: Sequence[RowGroup],
    spot_checks: Sequence[LabelOutcome],
    reference_outcomes: Sequence[LabelOutcome],
    list_labels: LabelLister,
) -> dict[str, ShareInterval]:
    """Like `compute_share_intervals`, for answers with any number of labels. Each label is a binary problem."""
    answers = filter(None, (group.human_label or group.predicted for group in groups))
    labels = {label for answer in answers for label in list_labels(answer)}
    label_groups = _project_one_versus_rest(groups, labels, list_labels)
    label_checks = _project_one_versus_rest(spot_checks, labels, list_labels)
    label_outcomes = _project_one_versus_rest(reference_outcomes, labels, list_labels)
    return {
        label: compute_share_intervals(label_groups[label], label_checks[label], label_outcomes[label])[label]
        for label in labels
    }


def _project_one_versus_rest[R: (RowGroup, LabelOutcome)](
    rows: Sequence[R], labels: Collection[str], list_labels: LabelLister
) -> dict[str, list[R]]:
    """Return, for each of `labels`, `rows` with each answer replaced by that label or by `_NEGATIVE_LABEL`.

    Equal results are merged, and a row is visited only for its own labels, so the time is not rows times labels.
    """

    def project_answer(label: str, answer: str) -> str:
        return label if label in list_labels(answer) else _NEGATIVE_LABEL

    negative_counts: Counter[R] = Counter()
    count_changes: defaultdict[str, Counter[R]] = defaultdict(Counter)
    for row in rows:
        unit_row = row._replace(row_count=1)
        negative_row = unit_row.map_labels(lambda _: _NEGATIVE_LABEL)
        negative_counts[negative_row] += row.row_count
        for label in {label for answer in filter(None, row[:2]) for label in list_labels(answer)}:
            count_changes[label][negative_row] -= row.row_count
            count_changes[label][unit_row.map_labels(partial(project_answer, label))] += row.row_count
    return {
        label: [row._replace(row_count=count) for row, count in (negative_counts + count_changes[label]).items()]
        for label in labels
    }


def _build_cells(outcomes: Sequence[LabelOutcome], min_bin: int) -> list[ConfusionCell]:
    """Return the confusion that remains once every row under `min_bin` is corrected."""
    return [
        ConfusionCell(expected, expected if confidence_bin < min_bin else predicted, row_count, weight)
        for expected, predicted, confidence_bin, weight, row_count in outcomes
    ]
