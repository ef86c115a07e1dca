import pytest

from tests.batch_runs import predict_texts
from tests.fake_model import classify_ticket, generate_tickets
from tunewell.core.errors import InvalidStateError
from tunewell.datasets.example import Example
from tunewell.reports.count_charts import list_run_labels


def test_a_fully_reviewed_run_has_exact_shares_that_follow_a_merge(workspace, tuned_workflow, job):
    run = predict_texts(workspace, job, [example.input for example in generate_tickets(30, seed=5)])
    for row in workspace.batch_repository.list_rows(run):
        workspace.reviews.record_human_label(row, classify_ticket(row.input))
    workspace.labels.rename_label("Tickets", "Billing", "Delivery", "Ana")
    result = workspace.results.summarize_counts("Tickets")
    assert [(count.label, count.count) for count in result.labels] == [("Delivery", 20), ("Technical", 10)]
    assert all(count.low == count.share == count.high for count in result.labels)


def test_calibration_rows_bound_the_shares_of_an_unreviewed_run(workspace, tuned_workflow, job):
    predict_texts(workspace, job, [example.input for example in generate_tickets(300, seed=5)])
    result = workspace.results.summarize_counts("Tickets")
    assert (result.row_count, result.hidden_count) == (285, 15)
    assert all(0.15 < count.low < 1 / 3 < count.high < 0.5 for count in result.labels)


def test_repeated_content_is_one_point_of_the_trend(workspace, tuned_workflow, job):
    runs = [
        predict_texts(workspace, job, [example.input for example in generate_tickets(6, seed=seed)])
        for seed in (5, 6, 6, 5, 7)
    ]
    for index, expected_indices in ((2, [0, 2]), (3, [3]), (4, [3, 2, 4])):
        trend = workspace.results.count_labels(runs[index]).trend
        assert [totals.run.id for totals in trend] == [runs[expected].id for expected in expected_indices]


def test_runs_of_one_day_get_distinct_labels(workspace, tuned_workflow, job):
    run = predict_texts(workspace, job, ["my parcel is late"])
    for titles, expected_labels in (
        (["tickets week 1.xlsx", "tickets week 2.xlsx"], ["week 1", "week 2"]),
        (["tickets_north_final.csv", "tickets_south_final.csv"], ["north", "south"]),
        (["Pasted rows", "Pasted rows"], ["Sheet 1", "Sheet 2"]),
    ):
        assert list_run_labels([run.copy_with(title=title) for title in titles]) == expected_labels


def test_answers_that_are_not_labels_are_not_counted(workspace, create_workflow):
    create_workflow(examples=[Example(input=f"{number} times 7", expected=str(7 * number)) for number in range(20)])
    with pytest.raises(InvalidStateError, match="not labels"):
        workspace.results.summarize_counts("Tickets")
