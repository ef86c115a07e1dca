"""Share intervals for answers that have several labels."""

from tunewell.evaluation.calibration import LabelOutcome
from tunewell.serving.share_intervals import RowGroup, compute_multi_label_intervals, compute_share_intervals


def test_each_label_gets_the_interval_of_its_own_binary_problem():
    groups = [
        RowGroup("a b", None, 45, False, 30),
        RowGroup("a", None, 45, False, 20),
        RowGroup("b", None, 45, False, 50),
        RowGroup("b", "a c", 10, False, 4),
        RowGroup(None, None, -1, False, 1),
    ]
    outcomes = [LabelOutcome("a b", "a b", 45, 1, 40), LabelOutcome("a b", "b", 45, 1, 5), LabelOutcome("b", "b", 45)]

    intervals = compute_multi_label_intervals(groups, [], outcomes, str.split)

    assert set(intervals) == {"a", "b", "c"}
    for label, interval in intervals.items():

        def project_answer(answer, label=label):
            return label if label in answer.split() else "other"

        binary_groups = [group.map_labels(project_answer) for group in groups]
        binary_outcomes = [outcome.map_labels(project_answer) for outcome in outcomes]
        assert interval == compute_share_intervals(binary_groups, [], binary_outcomes)[label]
    assert intervals["a"].low <= 54 / 105 < intervals["a"].high
