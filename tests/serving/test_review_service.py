import pytest

from tests.fake_model import generate_tickets
from tunewell.core.errors import InvalidInputError
from tunewell.datasets.example import Example
from tunewell.formats.tables.reader import read_table
from tunewell.serving.batch_run import RowFilter
from tunewell.serving.row_search import RowQuery
from tunewell.tasks.span_extraction import SpanExtraction
from tunewell.tasks.text_match import ExactMatch


@pytest.fixture
def review_service(workspace):
    return workspace.review_service


def get_record(workspace):
    return workspace.workflow_service.get_workflow("Tickets")


def require_full_review(workspace):
    """Set a target that no confidence reaches, so that every row needs review."""
    workspace.review_policy_service.set_review_target("Tickets", target=0.999)


def test_the_queue_has_spot_checks_first_and_then_ascending_confidence(
    workspace, review_service, tuned_workflow, run_batch
):
    require_full_review(workspace)
    queue = review_service.list_review_queue(run_batch(40))
    assert [row.is_prediction_hidden for row in queue] == [True] * 2 + [False] * 38
    inlier_confidences = [row.confidence for row in queue[2:] if not row.is_outlier]
    assert inlier_confidences == sorted(inlier_confidences)


def test_the_queue_is_the_flagged_rows_and_the_pending_spot_checks(
    workspace, review_service, tuned_workflow, run_batch
):
    run = run_batch(["zebras migrate in spring", *(example.input for example in generate_tickets(59, seed=7))])
    rows = workspace.batch_repository.list_rows(run)
    expected = {row.position for row in rows if row.is_spot_check or row.status == "needs-review"}
    assert {row.position for row in review_service.list_review_queue(run)} == expected
    assert review_service.count_review_queue(run) == len(expected)
    assert 3 <= len(expected) < 60


def test_labels_are_exported_unless_they_are_cleared(workspace, review_service, tuned_workflow, run_batch, tmp_path):
    require_full_review(workspace)
    run = run_batch(3)
    first, second, third = workspace.batch_repository.list_rows(run)
    review_service.record_human_label(first, "billing ")
    review_service.record_human_label(second, "Legal")
    review_service.record_human_label(third, "Billing")

    review_service.clear_pending_labels([third])
    assert review_service.count_review_queue(run) == 1
    assert "Legal" in review_service.list_known_answers(tuned_workflow)
    workspace.predictions.save_batch_run(run.id, tmp_path / "out.csv")
    rows = read_table(tmp_path / "out.csv").rows
    exported = [(answer, bool(confidence), reviewed) for _, answer, confidence, _, reviewed, _ in rows]
    assert exported == [("Billing", True, "accepted"), ("Legal", False, "corrected"), ("Technical", True, "")]


def test_an_empty_label_is_rejected(workspace, review_service, create_workflow, run_batch):
    create_workflow()
    (row,) = workspace.batch_repository.list_rows(run_batch(1))
    with pytest.raises(InvalidInputError) as error:
        review_service.record_human_label(row, " ")
    assert error.value.code == "human_label_invalid"


def test_changing_an_adopted_label_updates_its_example(workspace, review_service, tuned_workflow, run_batch, job):
    row = review_service.list_review_queue(run_batch(3))[-1]
    for human_label in ("Legal", "Sales"):
        review_service.record_human_label(row, human_label)
        workspace.learning.approve_update(workspace.learning.prepare_update("Tickets", job), "Ana", accept_harmful=True)
    examples = workspace.example_service.get_train_set(get_record(workspace)).examples
    assert [example.expected for example in examples if example.input == row.input] == ["Sales"]


@pytest.mark.parametrize(("event", "expected_score"), [("explained", 1), ("undone", 0), ("relabeled", 0)])
def test_a_spot_check_whose_prediction_was_displayed_cannot_be_held_out(
    workspace, review_service, tuned_workflow, run_batch, job, event, expected_score
):
    run = run_batch(10)
    row = review_service.list_review_queue(run)[0]
    if event == "explained":
        workspace.prediction_service.explain_row(row, job)
    else:
        review_service.record_human_label(row, "Legal")
    if event == "undone":
        review_service.clear_pending_labels([row])

    review_service.record_human_label(row, row.answer)

    assert [row.is_blind for row in workspace.label_repository.list_labeled_rows(tuned_workflow.id)] == [False]
    scored_checks = workspace.monitoring_service.list_scored_spot_checks(tuned_workflow)
    assert [scored.score for scored in scored_checks] == [expected_score]


def test_a_change_of_case_is_stored_if_the_answer_is_not_categorical(workspace, create_workflow, run_batch, model):
    examples = [Example(input=f"write to client {number}", expected=f"Client {number}") for number in range(9)]
    create_workflow(examples=examples, task_type=ExactMatch())
    model.script = lambda request: "mcdonald"
    run = run_batch(["write to mcdonald"])
    (row,) = workspace.batch_repository.list_rows(run)
    workspace.review_service.record_human_label(row, "McDonald")
    assert workspace.batch_repository.list_rows(run)[0].human_label == "McDonald"


def test_the_absent_answer_is_the_most_frequent_one_in_the_train_set(review_service, create_workflow):
    targets = ["illegible"] * 2 + ["none"] * 6 + ["Monday"] * 4
    pairs = zip(generate_tickets(12), targets, strict=True)
    examples = [Example(input=f"Monday {ticket.input}", expected=target) for ticket, target in pairs]
    record = create_workflow(examples=examples, task_type=SpanExtraction())
    assert review_service.get_absent_answer(record) == "none"


def test_a_search_does_not_reveal_the_prediction_of_a_spot_check(workspace, tuned_workflow, run_batch):
    run = run_batch(10)
    (spot_check,) = workspace.batch_repository.list_rows(run, RowFilter.SPOT_CHECKS)
    other_rows = workspace.batch_repository.list_rows(run, RowFilter.NOT_SPOT_CHECKS)
    expected = [row.position for row in other_rows if row.answer == spot_check.answer]
    assert workspace.results.search_positions(run, RowQuery(search_text=spot_check.answer.upper())) == expected
