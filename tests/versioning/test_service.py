import pytest

from tests.fake_model import generate_tickets
from tunewell.core.errors import TunewellError
from tunewell.tasks.text_match import ExactMatch


def find_stored_texts(data_directory, texts):
    content = b"".join(path.read_bytes() for path in data_directory.glob("tunewell.db*"))
    return [text for text in texts if text.encode() in content]


def test_deleting_a_workflow_erases_its_text_from_the_data_directory(workspace, tuned_workflow, data_directory):
    user_rule = "Chargebacks are Billing"
    workspace.workflow_service.update_user_rules("Tickets", lambda rules: (user_rule,))
    texts = [example.input for example in [*generate_tickets(90), *generate_tickets(45, seed=1)]]
    texts += ["Which team handles", "I am not sure.", user_rule]
    assert len(find_stored_texts(data_directory, texts)) > 100

    workspace.workflow_service.delete_workflow("Tickets")

    assert find_stored_texts(data_directory, texts) == []
    assert workspace.audit_log.verify_chain() > 0


def test_a_workflow_is_found_by_its_id_or_by_its_name_in_any_case(workspace, create_workflow):
    record = create_workflow()
    assert workspace.workflow_service.get_workflow(record.id) == record
    assert workspace.workflow_service.get_workflow("TICKETS") == record
    assert workspace.workflow_service.find_workflow("Invoices") is None
    assert workspace.workflow_repository.generate_unique_name("tickets") == "tickets 2"


@pytest.mark.parametrize(
    ("new_name", "expected_code"),
    [(" ", "workflow_name_invalid"), ("x" * 101, "workflow_name_invalid"), ("other", "workflow_name_taken")],
    ids=["blank", "too long", "taken"],
)
def test_an_invalid_or_duplicate_name_is_rejected(workspace, create_workflow, new_name, expected_code):
    for name in ("Tickets", "Other"):
        create_workflow(name, examples=generate_tickets(6))
    with pytest.raises(TunewellError) as error:
        workspace.workflow_service.rename_workflow("Tickets", new_name)
    assert error.value.code == expected_code


def test_the_task_type_cannot_change_after_confirmation(workspace, create_workflow):
    task = create_workflow().draft.task.copy_with(task_type=ExactMatch())
    with pytest.raises(TunewellError) as error:
        workspace.workflow_service.revise_definition("Tickets", lambda draft: draft.copy_with(task=task))
    assert error.value.code == "task_type_changed"


def test_a_summary_reports_an_unconfirmed_change(workspace, create_workflow):
    task = create_workflow().draft.task.copy_with(prompt="Name the desk.")
    assert workspace.workflow_repository.get_summary("Tickets").is_confirmed
    workspace.workflow_service.revise_definition("Tickets", lambda draft: draft.copy_with(task=task))
    assert not workspace.workflow_repository.get_summary("Tickets").is_confirmed
