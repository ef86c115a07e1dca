"""The count and share of each label in a run, with corrections applied, and their history across runs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from tunewell.core.text import normalize_text
from tunewell.evaluation.calibration import CONFIDENCE_BIN_COUNT, LabelOutcome, compute_confidence_bin
from tunewell.metrics.base import Metric
from tunewell.serving.batch_repository import IS_HIDDEN_SQL, BatchRepository
from tunewell.serving.batch_run import BatchRun, RowFilter
from tunewell.serving.share_intervals import (
    LabelLister,
    RowGroup,
    ShareInterval,
    compute_multi_label_intervals,
    compute_share_intervals,
)
from tunewell.stats.score import Score
from tunewell.storage import Database
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.definition import WorkflowRecord

type RunFilter = Callable[[BatchRun], bool]

MAX_TREND_RUN_COUNT = 12
_NO_CONFIDENCE_BIN = -1


class RunTotals(NamedTuple):
    """One point of a trend. `counts` is keyed by normalized label."""

    run: BatchRun
    counts: Counter[str]
    row_count: int
    """The denominator of shares. It includes rows with no answer."""

    def get_count(self, label: str) -> int:
        return self.counts[normalize_text(label)]

    def compute_share(self, label: str) -> float:
        return self.get_count(label) / self.row_count if self.row_count else 0


class LabelCount(NamedTuple):
    label: str
    row_count: int
    share: float
    interval: ShareInterval | None
    """The 95% interval of the true share. None for a label that only the previous run has."""
    previous_row_count: int | None
    """None if there is no previous run, as is `previous_share`."""
    previous_share: float | None

    @property
    def share_change(self) -> float | None:
        return None if self.previous_share is None else self.share - self.previous_share


@dataclass(frozen=True, kw_only=True)
class RunCounts:
    labels: Sequence[LabelCount]
    """The most frequent first. If an answer can have several labels, their shares may sum to more than 1."""
    trend: Sequence[RunTotals]
    """One point per distinct content, oldest first. The last one is the counted run."""
    spellings: Mapping[str, str]
    """The label for each key of the counts in `trend`."""
    hidden_count: int
    """The spot checks that are not counted yet, because a count would reveal their predictions."""
    unanswered_count: int
    spot_check_score: Score | None
    """The version's score on the run's own blind spot checks. None if there is none."""


@dataclass(frozen=True)
class CountService:
    database: Database
    batch_repository: BatchRepository
    calibration_repository: CalibrationRepository

    def count_labels(self, record: WorkflowRecord, run: BatchRun, is_visible: RunFilter = lambda _: True) -> RunCounts:
        """Count the rows of `run` that have been predicted so far. The task type must have counted labels."""
        task_type = record.draft.task.task_type
        earlier_runs = [
            other
            for other in self.batch_repository.list_runs(record)
            if other.purpose == "use"
            and other.state == "finished"
            and other.created < run.created
            and is_visible(other)
        ]
        earlier_runs = _deduplicate_runs(earlier_runs, run)
        spellings: dict[str, str] = {}

        @cache
        def list_labels(answer: str) -> frozenset[str]:
            labels = {normalize_text(label): label for label in task_type.list_answer_labels(answer)}
            for key, label in labels.items():
                spellings.setdefault(key, label)
            return frozenset(labels)

        groups = self._load_groups(run)
        trend = [_sum_groups(run, groups, list_labels)]
        for earlier_run in earlier_runs[: MAX_TREND_RUN_COUNT - 1]:
            trend.insert(0, _sum_groups(earlier_run, self._load_groups(earlier_run), list_labels))
        current = trend[-1]
        previous = trend[-2] if earlier_runs else None

        spot_checks, reference_outcomes = self._load_spot_checks(run)
        reference_outcomes += self._load_calibration_outcomes(record, run, groups)
        if task_type.has_closed_label_set:
            intervals = compute_share_intervals(
                [group.map_labels(normalize_text) for group in groups],
                [check.map_labels(normalize_text) for check in spot_checks],
                [outcome.map_labels(normalize_text) for outcome in reference_outcomes],
            )
        else:
            intervals = compute_multi_label_intervals(groups, spot_checks, reference_outcomes, list_labels)
        keys = current.counts.keys() | (previous.counts.keys() if previous else set())
        labels = [
            LabelCount(
                label=spellings[key],
                row_count=current.counts[key],
                share=current.compute_share(key),
                interval=intervals.get(key),
                previous_row_count=previous.counts[key] if previous else None,
                previous_share=previous.compute_share(key) if previous else None,
            )
            for key in sorted(keys, key=lambda key: (-current.counts[key], key))
        ]
        scores = (task_type.score_answer(check.predicted, check.expected) for check in spot_checks)
        correct_count = sum(map(Metric.is_correct, scores))
        return RunCounts(
            labels=labels,
            trend=trend,
            spellings=spellings,
            hidden_count=self.batch_repository.count_rows(run, RowFilter.HIDDEN_SPOT_CHECKS),
            unanswered_count=sum(group.row_count for group in groups if not (group.human_label or group.predicted)),
            spot_check_score=Score(score_sum=correct_count, row_count=len(spot_checks)) if spot_checks else None,
        )

    def _load_groups(self, run: BatchRun) -> list[RowGroup]:
        """Return the counted rows of `run`."""
        # A stored status of 'reviewed' means that the answer is an earlier human label of the same input.
        query = f"""
            SELECT iif(status = 'reviewed', NULL, answer) AS predicted,
                coalesce(verdict, iif(status = 'reviewed', answer, NULL)) AS human_label,
                coalesce(CAST(confidence * :bin_count AS INTEGER), :no_bin) AS bin, spot, count(*)
            FROM sheet_rows
            WHERE run = :run AND status IS NOT NULL AND (input != '' OR verdict IS NOT NULL) AND NOT ({IS_HIDDEN_SQL})
            GROUP BY predicted, human_label, bin, spot
        """
        rows = self.batch_repository.query_rows(run, query, bin_count=CONFIDENCE_BIN_COUNT, no_bin=_NO_CONFIDENCE_BIN)
        return list(map(RowGroup._make, rows))

    def _load_spot_checks(self, run: BatchRun) -> tuple[list[LabelOutcome], list[LabelOutcome]]:
        """Return the blind spot checks of `run`, and those of its version's other runs, with their first labels."""
        query = """
            SELECT run, verdict, answer, confidence FROM spot_checks
            WHERE owner = ? AND version = ? AND verdict IS NOT NULL AND answer IS NOT NULL AND NOT is_revealed
        """
        own_checks: list[LabelOutcome] = []
        other_checks: list[LabelOutcome] = []
        rows = self.database.connection.execute(query, [run.workflow_id, run.version])
        for run_id, human_label, answer, confidence in rows:
            confidence_bin = _NO_CONFIDENCE_BIN if confidence is None else compute_confidence_bin(confidence)
            outcome = LabelOutcome(human_label, answer, confidence_bin)
            (own_checks if run_id == run.id else other_checks).append(outcome)
        return own_checks, other_checks

    def _load_calibration_outcomes(
        self, record: WorkflowRecord, run: BatchRun, groups: Sequence[RowGroup]
    ) -> list[LabelOutcome]:
        """Return the calibration rows, unless an unreviewed answer comes from a source that they do not cover."""
        has_uncalibrated_answer = any(
            group.confidence_bin == _NO_CONFIDENCE_BIN and group.is_unreviewed_prediction for group in groups
        )
        if run.config is None or has_uncalibrated_answer:
            return []
        calibration = self.calibration_repository.get_calibration(record, run.config)
        return list(calibration.label_outcomes)


def _deduplicate_runs(earlier_runs: Sequence[BatchRun], run: BatchRun) -> list[BatchRun]:
    """Return the latest run of each content that was first predicted before that of `run`.

    The result is ordered by each content's first run, so a rerun keeps its index. Both lists are newest first.
    """
    runs_by_content = {other.content_digest or other.id: other for other in [*reversed(earlier_runs), run]}
    distinct_runs = list(runs_by_content.values())
    return distinct_runs[: distinct_runs.index(run)][::-1]


def _sum_groups(run: BatchRun, groups: Sequence[RowGroup], list_labels: LabelLister) -> RunTotals:
    counts: Counter[str] = Counter()
    for group in groups:
        if answer := group.human_label or group.predicted:
            counts.update(dict.fromkeys(list_labels(answer), group.row_count))
    return RunTotals(run, counts, sum(group.row_count for group in groups))
