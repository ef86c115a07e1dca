"""The held-out accuracy of a version, from the round or the data update that measured it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tunewell.evaluation.held_out_measurement import HeldOutChange
from tunewell.evaluation.significance import HeldOutReport
from tunewell.stats.score import Score
from tunewell.tuning.round import Round
from tunewell.versioning.version import WorkflowVersion


@dataclass(frozen=True)
class VersionAccuracy:
    score: Score
    previous_score: Score | None = None
    """The score of the version with which it was compared. None for a baseline version."""
    is_data_update: bool = False
    """Whether `previous_score` was measured again, on the cases of `score`. It may differ from the stored one."""
    is_regression: bool = False
    """Whether a data update is significantly worse."""


def get_baseline_score(report: HeldOutReport) -> Score:
    return Score(score_sum=report.baseline.score_sum, row_count=report.comparison.cases)


def get_finalist_accuracy(report: HeldOutReport) -> VersionAccuracy:
    score_sum, row_count = report.held_out_accuracy
    return VersionAccuracy(Score(score_sum=score_sum, row_count=row_count), get_baseline_score(report))


def get_update_accuracy(change: HeldOutChange) -> VersionAccuracy:
    return VersionAccuracy(
        Score(score_sum=change.correct_after, row_count=change.case_count),
        Score(score_sum=change.correct_before, row_count=change.case_count),
        is_data_update=True,
        is_regression=change.is_regression,
    )


def find_version_accuracy(version: WorkflowVersion, rounds: Sequence[Round]) -> VersionAccuracy | None:
    """Return None if no held-out row has measured `version`. `rounds` are oldest first."""
    if version.data_update and (change := version.data_update.held_out):
        return get_update_accuracy(change)
    for round_record in reversed(rounds):
        if round_record.report is None:
            continue
        if round_record.number == version.round_number:
            return get_finalist_accuracy(round_record.report)
        if version.is_baseline and round_record.baseline_version == version.number:
            return VersionAccuracy(get_baseline_score(round_record.report))
    return None
