"""Estimates of what a refused finalist lacks, from its train results and its held-out report."""

from tunewell.evaluation.significance import FIRST_TEST_ALPHA
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.stats.paired_tests import PairedComparison
from tunewell.stats.power import estimate_required_case_count
from tunewell.tuning.round import Round


def find_missed_labels(round_record: Round, evaluator: TrainEvaluator) -> list[str]:
    """Return the labels that need more train examples, if the finalist's recall is too low on either set."""
    finalist = round_record.finalist
    report = round_record.report
    is_low_on_train = finalist and evaluator.get_recall_rejection_reason(finalist, round_record.baseline)
    is_low_on_held_out = report and report.recall and report.recall.get_rejection_reason()
    if not is_low_on_train and not is_low_on_held_out:
        return []
    return evaluator.list_protected_labels() or evaluator.list_minority_labels()


def estimate_required_cases(round_record: Round, evaluator: TrainEvaluator) -> int | None:
    """Estimate how many unseen cases would prove the finalist against the baseline and the constant baseline.

    Return None if no number would.
    """
    observed = _get_observed_gain(round_record)
    if observed is None or round_record.finalist is None:
        return None
    baseline_case_count = estimate_required_case_count(observed, FIRST_TEST_ALPHA)
    if baseline_case_count is None:
        return None

    constant = evaluator.compare_constant(round_record.finalist)
    if round_record.report and (held_out_constant := round_record.report.constant):
        is_behind_on_held_out = held_out_constant.comparison.mean_gain < 0
        constant = held_out_constant if is_behind_on_held_out else constant + held_out_constant
    constant_case_count = constant.find_required_case_count(FIRST_TEST_ALPHA)
    if constant_case_count is None:
        return None
    return max(baseline_case_count, constant_case_count)


def _get_observed_gain(round_record: Round) -> PairedComparison | None:
    """Return the evidence of the gain's size, for planning only.

    A few held-out cases estimate it poorly, so the train rows are pooled with them. The train rows cannot overrule
    a held-out test that showed no gain, and carry no information about the compute-matched baseline.
    """
    report = round_record.report
    train_comparison = round_record.train_comparison
    if report is None:
        return train_comparison
    deciding = report.deciding_comparison
    if train_comparison and deciding == report.comparison and deciding.is_ahead:
        return deciding + train_comparison
    return deciding
