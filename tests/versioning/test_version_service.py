import pytest

from tests.fake_model import LARGER_MODEL, MODEL, generate_tickets, get_prompt_text
from tunewell.core.errors import InvalidStateError, NotFoundError
from tunewell.workflows.config import Candidate

ORIGINAL_PROMPT = "Which team handles this ticket?"
NEW_PROMPT = "Name the desk."


def revise_task(workspace, **changes):
    def replace_task(draft):
        return draft.copy_with(task=draft.task.copy_with(**changes))

    return workspace.workflow_service.revise_definition("Tickets", replace_task)


def confirm_workflow(workspace):
    return workspace.workflow_service.confirm_workflow("Tickets", "Ann")


def roll_back_version(workspace, target_number=None):
    return workspace.version_service.roll_back_version("Tickets", "Ann", target_number)


def test_confirming_a_new_model_adds_a_version_and_keeps_version_0(workspace, create_workflow):
    original = workspace.version_service.get_version(create_workflow())
    revise_task(workspace, models=(LARGER_MODEL,))
    record = confirm_workflow(workspace)
    assert record.active_version == 1
    assert workspace.version_service.get_version(record).config.model == LARGER_MODEL
    assert roll_back_version(workspace) == original
    assert original.config.model == MODEL


def test_each_version_predicts_with_its_own_task_prompt(workspace, create_workflow, model, job):
    def get_prompt(text):
        workspace.prediction_service.predict_one("Tickets", text, job)
        return get_prompt_text(model.requests[-1])

    create_workflow()
    revise_task(workspace, prompt=NEW_PROMPT)
    confirm_workflow(workspace)
    assert NEW_PROMPT in get_prompt("first")
    roll_back_version(workspace, 0)
    assert ORIGINAL_PROMPT in get_prompt("second")
    assert workspace.workflow_service.get_workflow("Tickets").is_confirmed
    roll_back_version(workspace, 1)
    assert NEW_PROMPT in get_prompt("third")


def test_a_tuned_version_stays_active_and_can_restore_its_task_prompt(workspace, tuned_workflow):
    revise_task(workspace, prompt=NEW_PROMPT)
    record = confirm_workflow(workspace)
    assert record.active_version == 1
    assert len(workspace.version_service.list_versions(record)) == 3
    roll_back_version(workspace, 1)
    assert workspace.workflow_service.get_workflow("Tickets").confirmed == tuned_workflow.confirmed


def test_confirming_new_examples_or_an_earlier_model_adds_no_version(workspace, create_workflow):
    create_workflow()
    workspace.example_service.add_examples("Tickets", generate_tickets(3, seed=5), "practice", "more.csv")
    assert confirm_workflow(workspace).active_version == 0
    for model_name in (LARGER_MODEL, MODEL):
        revise_task(workspace, models=(model_name,))
        record = confirm_workflow(workspace)
    assert record.active_version == 0
    assert len(workspace.version_service.list_versions(record)) == 2


def test_a_rollback_restores_the_train_set_of_the_version(workspace, tuned_workflow, job):
    def predict_label():
        return workspace.prediction_service.predict_one("Tickets", "invoice charge receipt", job).prediction.text

    roll_back_version(workspace)
    relabeled = [example.copy_with(expected="Accounts") for example in generate_tickets(90)[::3]]
    workspace.example_service.add_examples("Tickets", relabeled, "practice", "renamed.csv")
    confirm_workflow(workspace)
    workspace.example_service.remove_examples("Tickets", [0])
    assert predict_label() is None
    roll_back_version(workspace, 1)
    assert predict_label() == "Billing"
    assert workspace.approval_queue.list_pending() == []


def test_a_rollback_needs_an_approved_inactive_version(workspace, create_workflow):
    create_workflow()
    with pytest.raises(NotFoundError) as error:
        roll_back_version(workspace, 7)
    assert error.value.code == "version_not_found"
    assert error.value.details["number"] == 7
    for target_number in (None, 0):
        with pytest.raises(InvalidStateError) as error:
            roll_back_version(workspace, target_number)
        assert error.value.code == "no_rollback_target"


def test_a_round_rejects_every_change_that_would_invalidate_it(workspace, tuned_workflow, model, job):
    changes = [
        lambda: revise_task(workspace, prompt=NEW_PROMPT),
        lambda: workspace.example_service.remove_examples("Tickets", [0]),
        lambda: roll_back_version(workspace),
    ]
    error_codes = []

    def attempt_changes(request):
        while changes:
            with pytest.raises(InvalidStateError) as error:
                changes.pop()()
            error_codes.append(error.value.code)
        return "Billing"

    model.script = attempt_changes
    config = tuned_workflow.draft.build_baseline_config().copy_with(instruction="Be brief.")
    candidate = Candidate(config=config, hypothesis="Shorter.")
    finished_round = workspace.tuning_service.evaluate_candidate("Tickets", candidate, job)

    assert error_codes == ["workflow_being_tuned"] * 3
    record = workspace.workflow_service.get_workflow("Tickets")
    assert workspace.promotion_service.get_invalidation_reason(record, finished_round) is None


def test_an_automatic_rollback_does_not_wait_for_a_round_and_a_stale_round_cannot_start(workspace, tuned_workflow):
    locks = workspace.workflow_repository.locks
    with locks.lock_workflow(tuned_workflow, "tune"):
        assert workspace.version_service.roll_back_version("Tickets", "monitor", is_automatic=True).number == 0
    with pytest.raises(InvalidStateError) as error, locks.lock_workflow(tuned_workflow, "tune"):
        pass
    assert error.value.code == "workflow_record_stale"
