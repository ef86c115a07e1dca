import pytest

from tests.fake_model import MODEL, TOPICS, classify_ticket, generate_tickets
from tunewell.core.errors import InvalidStateError
from tunewell.llm.protocol import Completion
from tunewell.serving.batch_run import RowFilter

SPOT_CHECK_FRACTION = "tunewell.serving.batch_service.SPOT_CHECK_FRACTION"


@pytest.fixture(autouse=True)
def active_version(workspace, tuned_workflow, model, monkeypatch):
    """Version 1 at the default tier. Every row is a spot check, and version 0 agrees with version 1."""
    monkeypatch.setattr(SPOT_CHECK_FRACTION, 1)
    set_tier(workspace, "check-unsure")
    model.script = lambda request: classify_ticket(request.prompt[-1].text)


@pytest.fixture
def monitoring_service(workspace):
    return workspace.monitoring_service


@pytest.fixture
def run_labeled_batch(workspace, run_batch):
    """A function that executes a batch run, and labels each row with `get_label(row.input)`."""

    def run_labeled_batch(row_count, get_label=classify_ticket, seed=7):
        run = run_batch(row_count, seed)
        label_rows(workspace, workspace.batch_repository.list_rows(run), get_label)
        return run

    return run_labeled_batch


def classify_after_drift(text):
    """Return the label after concept drift: a rotation of the labels, on which version 1 is always incorrect."""
    labels = list(TOPICS)
    return labels[labels.index(classify_ticket(text)) - 1]


def label_rows(workspace, rows, get_label=classify_ticket):
    for row in rows:
        workspace.review_service.record_human_label(row, get_label(row.input))


def get_record(workspace):
    return workspace.workflow_service.get_workflow("Tickets")


def get_policy(workspace):
    return get_record(workspace).review_policy


def get_eligibility(workspace):
    return workspace.monitoring_service.get_tier_eligibility(get_record(workspace))


def get_scores(workspace):
    return [scored.score for scored in workspace.monitoring_service.list_scored_spot_checks(get_record(workspace))]


def set_tier(workspace, tier):
    workspace.workflow_service.update_review_policy("Tickets", "Set the tier.", tier=tier)


def test_human_labels_alone_raise_an_alarm_with_default_settings(workspace, run_batch):
    for row in workspace.batch_repository.list_rows(run_batch(20)):
        label_rows(workspace, [row], classify_ticket if row.position % 5 == 0 else classify_after_drift)
    assert get_record(workspace).active_version == 1
    assert get_policy(workspace).tier == "check-all"
    assert "seems to have changed" in get_policy(workspace).notice
    assert not get_eligibility(workspace).is_eligible


def test_the_default_floor_is_the_held_out_lower_bound_less_10_points(workspace, monitoring_service, tuned_workflow):
    report = workspace.tuning_service.round_repository.get_round(tuned_workflow, 1).report
    correct_count, row_count = report.held_out_accuracy
    assert correct_count == row_count
    assert monitoring_service.get_floor(tuned_workflow) == pytest.approx(0.025 ** (1 / row_count) - 0.10)


def test_the_default_floor_covers_rows_that_need_review_too(workspace, run_labeled_batch):
    workspace.review_policy_service.set_review_target("Tickets", target=0.999)
    run_labeled_batch(10, classify_after_drift)
    assert "spot checks in a row" in get_policy(workspace).notice


def test_a_user_floor_overrides_the_default(workspace, run_batch):
    workspace.workflow_service.update_review_policy("Tickets", "Set the floor.", floor=0.4)
    for row in workspace.batch_repository.list_rows(run_batch(40)):
        label_rows(workspace, [row], classify_after_drift if row.position % 3 == 0 else classify_ticket)
    assert get_policy(workspace).tier == "check-unsure"
    assert get_policy(workspace).notice == ""


def test_a_version_without_a_held_out_result_takes_its_floor_from_its_first_checks(
    workspace, monitoring_service, run_labeled_batch
):
    workspace.version_service.roll_back_version("Tickets", "Ana")
    set_tier(workspace, "check-unsure")
    assert monitoring_service.get_floor(get_record(workspace)) is None
    run_labeled_batch(30)
    assert monitoring_service.get_floor(get_record(workspace)) == pytest.approx(0.025 ** (1 / 30) - 0.10)
    run_labeled_batch(10, classify_after_drift, seed=8)
    assert get_policy(workspace).tier == "check-all"


def test_a_regressed_version_is_rolled_back_with_a_notice(workspace, run_labeled_batch, model):
    model.script = lambda request: classify_after_drift(request.prompt[-1].text)
    request_count = len(model.requests)
    run_labeled_batch(3, classify_after_drift)
    assert get_record(workspace).active_version == 1
    assert len(model.requests) == request_count

    run_labeled_batch(12, classify_after_drift, seed=8)
    assert get_record(workspace).active_version == 0
    assert "went back to version 0" in get_policy(workspace).notice
    assert next(workspace.audit_log.search_entries("Went back")).actor == "Tunewell's monitor"


def test_with_a_scheduler_no_model_runs_in_the_calling_thread(workspace, run_batch, model, job):
    model.script = lambda request: classify_after_drift(request.prompt[-1].text)
    request_count = len(model.requests)
    scheduled_work = []
    for row in workspace.batch_repository.list_rows(run_batch(12)):
        workspace.review_service.record_human_label(row, classify_after_drift(row.input), scheduled_work.append)
    assert get_record(workspace).active_version == 1
    assert len(model.requests) == request_count
    assert "went back to version 0" in scheduled_work[0](job)


@pytest.mark.parametrize("failure", ["approval", "missing model", "failed requests", "exception"])
def test_labels_are_kept_when_the_replaced_version_cannot_run(workspace, run_batch, model, tmp_path, failure):
    run = run_batch(12)
    match failure:
        case "approval":
            modes = {**workspace.authorizer.policy.modes, "ask_model": "enforcing"}
            workspace.authorizer.update_policy("Ana", modes=modes)
        case "missing model":
            (tmp_path / "models" / f"{MODEL}.gguf").unlink()
        case "failed requests":
            model.script = lambda request: Completion(error="It died.")
        case "exception":
            model.script = lambda request: 1 / 0

    label_rows(workspace, workspace.batch_repository.list_rows(run), classify_after_drift)

    assert get_scores(workspace) == [0] * 12
    assert get_record(workspace).active_version == 1
    assert get_policy(workspace).tier == "check-all"
    assert workspace.approval_queue.list_pending() == []
    if failure in ("approval", "missing model"):
        assert "could not be run" in get_policy(workspace).notice


def test_rows_that_are_not_spot_checks_do_not_count(workspace, monitoring_service, run_batch, job, monkeypatch):
    monkeypatch.setattr(SPOT_CHECK_FRACTION, 0.05)
    rows = workspace.batch_repository.list_rows(run_batch(30), RowFilter.NOT_SPOT_CHECKS)
    label_rows(workspace, rows, classify_after_drift)
    assert monitoring_service.check_active_version("Tickets", job) is None
    assert get_policy(workspace).notice == ""


def test_train_and_held_out_inputs_do_not_count(workspace, monitoring_service, run_batch):
    examples = generate_tickets(6) + generate_tickets(6, seed=1) + generate_tickets(2, seed=7)
    run = run_batch([example.input for example in examples])
    # The draw excludes examples, but an input can become an example after it has been drawn.
    workspace.database.connection.execute("UPDATE sheet_rows SET spot = 1")
    label_rows(workspace, workspace.batch_repository.list_rows(run))
    scored_checks = monitoring_service.list_scored_spot_checks(get_record(workspace))
    assert [scored.check.position for scored in scored_checks] == [12, 13]


def test_the_first_label_survives_undo_relabeling_and_deletion_of_the_run(workspace, run_batch):
    run = run_batch(3)
    undone, relabeled, correct = workspace.batch_repository.list_rows(run)
    label_rows(workspace, [undone], classify_after_drift)
    workspace.review_service.clear_pending_labels([undone])
    assert get_scores(workspace) == [0]

    label_rows(workspace, [relabeled], classify_after_drift)
    label_rows(workspace, [undone, relabeled, correct])
    assert get_scores(workspace) == [0, 0, 1]

    workspace.batch_service.delete_run(run)
    assert get_scores(workspace) == [0, 0, 1]
    checks = workspace.spot_check_repository.list_checks(get_record(workspace))
    assert {(check.input, check.answer, check.human_label) for check in checks} == {(None, None, None)}


def test_skipped_checks_stay_queued_and_count_against_the_next_tier(workspace, run_batch):
    run = run_batch(50)
    label_rows(workspace, workspace.batch_repository.list_rows(run, start_position=10))
    eligibility = get_eligibility(workspace)
    assert eligibility.correct_count == 40
    assert eligibility.check_count == 50
    assert not eligibility.is_eligible
    assert workspace.review_service.count_review_queue(run) == 10
    workspace.batch_service.delete_run(run)
    assert get_eligibility(workspace) == eligibility


def test_a_run_whose_checks_were_all_skipped_counts_too(workspace, run_batch):
    workspace.review_service.skip_row(workspace.batch_repository.list_rows(run_batch(4))[0])
    assert get_eligibility(workspace).pending_count == 4


def test_revealed_checks_raise_alarms_but_do_not_count_as_correct(workspace, run_batch):
    run = run_batch(50)
    workspace.batch_repository.reveal_spot_checks(run)
    rows = workspace.batch_repository.list_rows(run)
    label_rows(workspace, rows[:40])
    assert get_eligibility(workspace).correct_count == 0
    label_rows(workspace, rows[40:], classify_after_drift)
    assert get_policy(workspace).tier == "check-all"


def test_a_tier_advance_needs_evidence_and_then_approval(workspace, monitoring_service, run_labeled_batch):
    run_labeled_batch(5, seed=9)
    assert get_eligibility(workspace).remaining_count > 0
    with pytest.raises(InvalidStateError, match="more such checks are needed") as error:
        monitoring_service.request_tier_advance("Tickets")
    assert error.value.code == "tier_not_eligible"

    run_labeled_batch(40)
    workspace.approval_queue.reject_request(monitoring_service.request_tier_advance("Tickets").id, "Ana")
    assert get_policy(workspace).tier == "check-unsure"
    workspace.approval_queue.approve_request(monitoring_service.request_tier_advance("Tickets").id, "Ana")
    assert get_policy(workspace).tier == "spot-check"
    assert monitoring_service.lower_tier("Tickets").review_policy.tier == "check-unsure"


def test_the_held_out_result_qualifies_for_the_default_tier(workspace, monitoring_service):
    assert monitoring_service.lower_tier("Tickets").review_policy.tier == "check-all"
    workspace.approval_queue.approve_request(monitoring_service.request_tier_advance("Tickets").id, "Ana")
    assert get_policy(workspace).tier == "check-unsure"


def test_a_rollback_cancels_a_pending_tier_request(workspace, monitoring_service, run_labeled_batch):
    run_labeled_batch(40)
    request = monitoring_service.request_tier_advance("Tickets")
    workspace.version_service.roll_back_version("Tickets", "Ana")
    assert workspace.approval_queue.get_request(request.id).state == "cancelled"


def test_an_alarm_lowers_any_tier_to_check_all_and_is_not_repeated(
    workspace, monitoring_service, run_labeled_batch, job
):
    set_tier(workspace, "spot-check")
    run_labeled_batch(5, classify_after_drift)
    assert get_record(workspace).active_version == 1
    assert get_policy(workspace).tier == "check-all"
    assert monitoring_service.check_active_version("Tickets", job) is None


def test_checks_after_the_deletion_of_a_run_still_raise_an_alarm(workspace, run_labeled_batch):
    workspace.batch_service.delete_run(run_labeled_batch(8, classify_after_drift))
    set_tier(workspace, "check-unsure")
    run_labeled_batch(8, classify_after_drift, seed=8)
    assert get_policy(workspace).tier == "check-all"


def test_a_label_shift_is_detected_without_human_labels(workspace, monitoring_service, run_batch):
    for seed in (7, 8):
        assert monitoring_service.detect_drift(run_batch(60, seed)) is None
    warning = monitoring_service.detect_drift(run_batch(60, 9, {"Billing": TOPICS["Billing"]}))
    assert "“Billing” is the answer for 100% of its rows, against 33% in earlier sheets" in warning
    assert warning in get_policy(workspace).notice


def test_outliers_are_detected_in_the_first_batch_run(monitoring_service, run_batch):
    run = run_batch(40, 9, {"Zoo": ["zebra", "giraffe", "savanna", "herd"]})
    assert "unlike any example" in monitoring_service.detect_drift(run)
