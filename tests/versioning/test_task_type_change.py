import pytest

from tests.fake_model import generate_tickets
from tunewell.core.errors import TunewellError
from tunewell.datasets.example import Example
from tunewell.tasks.text_match import ExactMatch
from tunewell.versioning.task_type_change import adapt_task


def change_task_type(workspace, record, task_type_name):
    task_type = workspace.workflows.preview_task_type_change(record.id, task_type_name).task_type
    task = adapt_task(record.draft.task, task_type)
    return workspace.workflows.change_task_type(record, task, record.draft.budget, "tester", accept_risky=False)


def test_change_activates_a_new_baseline_and_blocks_earlier_versions(workspace, tuned_workflow, job):
    record = change_task_type(workspace, tuned_workflow, "exact")
    assert record.is_confirmed
    assert (record.confirmed.task.task_type, record.confirmed.task.checks) == (ExactMatch(), ())
    assert (record.active_version, workspace.version_service.get_version(record).is_baseline) == (2, True)
    assert (record.draft.train, record.draft.held_out) == (tuned_workflow.draft.train, tuned_workflow.draft.held_out)
    with pytest.raises(TunewellError) as error:
        workspace.version_service.roll_back_version(record.id, "tester", 1)
    assert error.value.code == "version_has_other_task_type"
    assert workspace.tuning.run_round(record.id, job, 1).outcome in ("recommend", "refuse")


def test_invalid_examples_are_counted_and_removed(workspace, create_workflow):
    examples = [Example(input=ticket.input, expected=str(index)) for index, ticket in enumerate(generate_tickets(9))]
    invalid_example = Example(input="How many are left?", expected="no idea")
    record = create_workflow(examples=[*examples, invalid_example], task_type=ExactMatch())
    compatibility = workspace.workflows.preview_task_type_change(record.id, "number")
    assert (compatibility.invalid_count, compatibility.invalid_train_example) == (1, invalid_example)
    assert workspace.workflows.preview_task_type_change(record.id, "one-of").has_unique_labels
    record = change_task_type(workspace, record, "number")
    assert set(workspace.example_service.get_train_set(record).examples) == set(examples)


def test_task_type_that_most_examples_do_not_fit_is_rejected(workspace, create_workflow):
    with pytest.raises(TunewellError) as error:
        change_task_type(workspace, create_workflow(), "number")
    assert (error.value.code, error.value.details["invalid_count"]) == ("examples_incompatible_with_task_type", 135)


def test_change_does_not_confirm_a_draft_that_the_user_has_not_seen(workspace, create_workflow):
    record = create_workflow()
    workspace.workflows.change_workflow(record.id, task_prompt="Name the desk.")
    with pytest.raises(TunewellError) as error:
        change_task_type(workspace, record, "exact")
    assert error.value.code == "workflow_modified_concurrently"
