import pytest

from tests.fake_model import generate_tickets
from tunewell.core.errors import InvalidInputError, NotFoundError


def test_a_new_review_target_updates_stored_batch_runs(workspace, tuned_workflow, run_batch):
    run_id = run_batch([example.input for example in generate_tickets(30)]).id

    def count_flagged_rows(**review_target):
        workspace.review_policy_service.set_review_target("Tickets", **review_target)
        return workspace.batch_repository.count_rows_needing_review(workspace.batch_repository.get_run(run_id))

    assert count_flagged_rows(target=0.9) == 0
    assert count_flagged_rows(target=0.999) == 30
    assert count_flagged_rows() == 0
    assert count_flagged_rows(review_share=0) == 0
    assert "99.9% right" in next(workspace.audit_log.search_entries("aim 99.9")).summary


def test_a_target_outside_the_unit_interval_is_rejected(workspace, create_workflow):
    create_workflow()
    with pytest.raises(InvalidInputError, match="target") as error:
        workspace.review_policy_service.set_review_target("Tickets", target=95)
    assert error.value.code == "invalid_value"


def test_without_a_calibration_every_row_needs_review(workspace, create_workflow, run_batch, model):
    create_workflow()
    model.script = lambda request: "Billing"
    workspace.review_policy_service.set_review_target("Tickets", target=0.8)
    rows = workspace.batch_repository.list_rows(run_batch(5))
    assert {(row.confidence, row.status) for row in rows} == {(None, "needs-review")}


def test_marking_a_label_reassesses_stored_batch_runs(workspace, tuned_workflow, run_batch, job):
    run = run_batch(60)
    workspace.review_policy_service.mark_labels("Tickets", ["billing"], job)
    rows = workspace.batch_repository.list_rows(run)
    assert all("“Billing”, which must not be missed" in row.reason for row in rows if row.answer == "Billing")
    assert sum(row.status == "draft" for row in rows) >= 30

    workspace.review_policy_service.mark_labels("Tickets", [], job)
    assert not any("Billing" in row.reason for row in workspace.batch_repository.list_rows(run))


def test_an_unknown_label_cannot_be_marked(workspace, create_workflow, job):
    create_workflow()
    with pytest.raises(NotFoundError) as error:
        workspace.review_policy_service.mark_labels("Tickets", ["Biling"], job)
    assert error.value.code == "unknown_name"
    assert error.value.details["suggestion"] == "Billing"
