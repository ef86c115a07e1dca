"""The rules that the use cases add to the services."""

import pytest

from tests.fake_model import LARGER_MODEL, MODEL, generate_tickets
from tests.table_files import write_examples
from tunewell.core.errors import TunewellError
from tunewell.datasets.example import Example
from tunewell.versioning.creation import WorkflowRequest


def test_creation_from_tables_records_their_sources_and_skipped_rows(workspace, tmp_path):
    blank_example = Example(input="my parcel is late", expected="")
    request = WorkflowRequest(
        task_prompt="Which team?",
        examples=write_examples(tmp_path / "past.csv", [*generate_tickets(12), blank_example]),
        held_out=write_examples(tmp_path / "held.csv", [*generate_tickets(6, seed=1), blank_example]),
    )

    created = workspace.workflows.create_workflow("Tickets", request)

    draft = created.record.draft
    assert (draft.train.source, draft.held_out.source, draft.input_columns) == ("past.csv", "held.csv", ("text",))
    assert draft.task.models == (workspace.model_manager.get_default_model().name,)
    assert [note.partition(" is left out")[0] for note in created.notes[:2]] == ["Row 14", "Row 8 of held.csv"]


def test_failed_confirmation_stores_no_workflow(workspace):
    prepared = workspace.workflows.prepare_workflow(WorkflowRequest(task_prompt="Sort", examples=generate_tickets(6)))
    with pytest.raises(TunewellError) as error:
        workspace.workflows.store_confirmed_workflow("Tickets", prepared.resolved, actor=" ")
    assert error.value.code == "actor_required"
    assert workspace.workflow_service.list_workflows() == []


def test_switching_the_model_confirms_no_other_change(workspace, create_workflow):
    record = create_workflow(models=(LARGER_MODEL,), examples=generate_tickets(6))
    workspace.workflows.change_workflow(record.id, task_prompt="Something else")
    with pytest.raises(TunewellError) as error:
        workspace.workflows.switch_model(record, LARGER_MODEL, MODEL, "Ana")
    assert error.value.code == "workflow_digest_mismatch"
    assert workspace.workflow_service.get_workflow(record.id).confirmed == record.confirmed


@pytest.mark.parametrize("arguments", [{}, {"instruction": " "}, {"instruction": "Be brief.", "code": "pass"}])
def test_proposal_needs_exactly_one_of_instruction_and_code(workspace, arguments):
    with pytest.raises(TunewellError) as error:
        workspace.tuning.submit_proposal("Tickets", "It helps.", **arguments)
    assert error.value.code == "proposal_ambiguous"


def test_report_needs_an_html_extension(workspace, tmp_path):
    with pytest.raises(TunewellError) as error:
        workspace.reports.save_report("Tickets", tmp_path / "report.pdf")
    assert error.value.code == "report_extension_invalid"
