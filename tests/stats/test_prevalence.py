import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.benchmarks.share_coverage import SCENARIOS, simulate_coverage
from tunewell.evaluation.calibration import LabelOutcome
from tunewell.serving.share_intervals import RowGroup, compute_share_intervals

LABELS = st.sampled_from("abc")
BINS = st.integers(0, 3)
ROW_COUNTS = st.integers(1, 500)
ROW_GROUPS = st.builds(RowGroup, st.none() | LABELS, st.none() | LABELS, BINS, st.booleans(), ROW_COUNTS)
SPOT_CHECKS = st.builds(LabelOutcome, LABELS, LABELS, BINS, st.just(1), st.just(1))
REFERENCE_OUTCOMES = st.builds(LabelOutcome, LABELS, LABELS, BINS, st.floats(1, 5), ROW_COUNTS)


@pytest.mark.parametrize(
    "title",
    ["Other label mix, queue reviewed", "Other label mix, noticed errors corrected", "13 spot checks, no calibration"],
)
def test_intervals_cover_the_true_share_at_their_stated_rate(title):
    assert simulate_coverage(SCENARIOS[title], trial_count=60).overall >= 0.95


@given(st.lists(ROW_GROUPS, min_size=1), st.lists(SPOT_CHECKS), st.lists(REFERENCE_OUTCOMES))
def test_an_interval_contains_only_shares_that_the_human_labels_allow(groups, spot_checks, reference_outcomes):
    row_count = sum(group.row_count for group in groups)
    unknown_count = sum(group.row_count for group in groups if group.human_label is None)
    for label, (low, high) in compute_share_intervals(groups, spot_checks, reference_outcomes).items():
        known_count = sum(group.row_count for group in groups if group.human_label == label)
        assert known_count / row_count <= low <= high <= (known_count + unknown_count) / row_count


def test_interval_corrects_the_bias_of_the_predicted_count():
    # A fifth of "a" is predicted as "b", so 4,000 predictions of "a" mean a true share of 50%.
    outcomes = [LabelOutcome(*pair, 0, row_count=count) for pair, count in (("aa", 800), ("ab", 200), ("bb", 1000))]
    groups = [
        RowGroup(label, None, 0, is_spot_check=False, row_count=count)
        for label, count in zip("ab", (4000, 6000), strict=True)
    ]
    low, high = compute_share_intervals(groups, [], outcomes)["a"]
    assert 0.47 < low < 0.5 < high < 0.53
