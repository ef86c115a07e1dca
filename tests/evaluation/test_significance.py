import numpy as np
import pytest
from scipy.stats import binomtest

from tunewell.evaluation.significance import EvaluationTotals, HeldOutReport, compute_test_alpha, evaluate_report
from tunewell.stats.paired_tests import PairedComparison

EMPTY_TOTALS = EvaluationTotals(score_sum=0, calls=0, tokens=0, seconds=0, llm_row_count=0)


def build_report(wins, losses, case_count, alpha=0.035):
    comparison = PairedComparison(cases=case_count, wins=wins, losses=losses)
    return HeldOutReport(look=1, level=alpha, baseline=EMPTY_TOTALS, candidate=EMPTY_TOTALS, comparison=comparison)


@pytest.mark.parametrize(
    ("wins", "losses", "case_count", "expected_p_value", "expected_reason"),
    [
        (5, 0, 30, 0.031, None),
        (4, 0, 30, 0.0625, "differed on only 4"),
        (15, 1, 30, 0.00026, None),
        (3, 5, 30, 0.855, "no better"),
        (6, 2, 30, 0.145, "could be luck"),
        (15, 1, 29, 0.00026, "at least 30"),
    ],
)
def test_gate_applies_the_sign_test_and_its_minimum_counts(wins, losses, case_count, expected_p_value, expected_reason):
    report = build_report(wins, losses, case_count)
    assert report.comparison.p_value == pytest.approx(binomtest(wins, wins + losses, alternative="greater").pvalue)
    assert report.comparison.p_value == pytest.approx(expected_p_value, rel=0.01)
    if expected_reason is None:
        assert evaluate_report(report) is None
    else:
        assert expected_reason in evaluate_report(report)


def test_alphas_of_all_tests_sum_to_five_percent():
    assert [compute_test_alpha(number) for number in (1, 2, 3, 4)] == pytest.approx([0.035, 0.0075, 0.0025, 0.00125])
    assert 0.0499 < sum(map(compute_test_alpha, range(1, 1000))) < 0.05
    assert compute_test_alpha(2, carried_alpha=0.035) == pytest.approx(0.0425)


def test_family_wise_error_rate_of_twenty_tests_is_at_most_five_percent():
    # Shape: (run, config, case). Config 0 is the baseline, and every config has an accuracy of 0.7.
    is_correct = np.random.default_rng(0).random((5000, 21, 100)) < 0.7
    wins = (is_correct[:, 1:] > is_correct[:, :1]).sum(axis=2).tolist()
    losses = (is_correct[:, 1:] < is_correct[:, :1]).sum(axis=2).tolist()
    runs = [set(zip(*counts, range(1, 21), strict=True)) for counts in zip(wins, losses, strict=True)]
    passing_results = {
        (win_count, loss_count, number)
        for win_count, loss_count, number in set().union(*runs)
        if evaluate_report(build_report(win_count, loss_count, 100, compute_test_alpha(number))) is None
    }
    adoption_rate = np.mean([not passing_results.isdisjoint(run) for run in runs])
    assert 0.01 < adoption_rate <= 0.05


def test_format_1_report_gives_the_accuracy_of_its_tested_cases():
    totals = {"calls": 0, "tokens": 0, "seconds": 0, "by_model": 0}
    stored = {
        "look": 1,
        "level": 0.035,
        "baseline": totals | {"right": 19},
        "candidate": totals | {"right": 28},
        "comparison": {"cases": 30, "wins": 9, "losses": 0},
    }
    assert HeldOutReport.model_validate(stored).held_out_accuracy == (28, 30)
