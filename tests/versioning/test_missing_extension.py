"""A workflow whose extension has been uninstalled is listed, and affects no other workflow."""

import json
from typing import Literal

import pytest

from tests.fake_model import generate_tickets
from tunewell.application.workspace import Workspace
from tunewell.cli import main
from tunewell.core.errors import AccessDeniedError
from tunewell.formats.tables.table import Table
from tunewell.safety.origin import Origin
from tunewell.versioning.client_access import ClientAccessPolicy
from tunewell.versioning.errors import MissingExtensionError
from tunewell.workflows.components import COMPONENTS, Component

HELD_OUT = generate_tickets(6, seed=4)


class UppercaseStep(Component):
    name: Literal["uppercase"] = "uppercase"
    title = "Uppercase"
    about = "Does nothing."


@pytest.fixture(params=["definition", "active version"])
def broken_workflow(request, workspace, create_workflow, job):
    """The workflow "Broken", whose definition or active version needs an unregistered component, beside "Tickets"."""
    with COMPONENTS.register_temporarily(UppercaseStep):
        user_steps = (UppercaseStep(),) if request.param == "definition" else ()
        record = create_workflow("Broken", examples=generate_tickets(6, 3), held_out=HELD_OUT, user_steps=user_steps)
        config = record.draft.build_baseline_config().add_steps(UppercaseStep())
        workspace.version_service.activate_config(record, config, "Ann", round_number=1)
        run = workspace.batch_service.create_batch_run("Broken", Table(["text"], [["an invoice"]], [2]), None)
        workspace.batch_repository.update_run(run.id, config=config)
    create_workflow("Tickets")
    return record


def test_every_workflow_is_listed_with_its_missing_extension(broken_workflow):
    with Workspace() as reopened:
        summaries = reopened.workflow_service.list_summaries()
        usable_records = reopened.workflow_service.list_workflows()
    assert [(summary.name, summary.active_version, summary.missing_extension) for summary in summaries] == [
        ("Broken", 1, "component “uppercase”"),
        ("Tickets", 0, None),
    ]
    assert all(summary.is_confirmed for summary in summaries)
    assert [record.name for record in usable_records] == ["Tickets"]


def test_the_list_command_shows_every_workflow(broken_workflow, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["workflow", "list", "--json"])
    assert [row["name"] for row in json.loads(capsys.readouterr().out)] == ["Broken", "Tickets"]


def test_using_the_workflow_raises_an_error_that_names_the_extension(workspace, broken_workflow, job):
    with pytest.raises(MissingExtensionError, match="component “uppercase”") as error:
        workspace.prediction_service.predict_one("Broken", "an invoice", job)
    assert error.value.code == "extension_missing"
    assert error.value.details["workflow_name"] == "Broken"


def test_another_workflow_predicts_and_replaces_a_file(workspace, broken_workflow, job, tmp_path):
    output_path = tmp_path / "out.csv"
    output_path.write_text("earlier content")
    run = workspace.batch_service.create_batch_run("tickets", Table(["text"], [["a parcel"]], [2]), None)
    workspace.batch_service.execute_batch_run(run.id, job)
    workspace.predictions.save_batch_run(run.id, output_path)
    assert "a parcel" in output_path.read_text("utf-8")


def test_reinstalling_the_extension_makes_the_workflow_usable(workspace, broken_workflow, job):
    with COMPONENTS.register_temporarily(UppercaseStep):
        assert workspace.prediction_service.predict_one("Broken", "an invoice", job).version == 1


def test_the_workflow_can_be_deleted(workspace, broken_workflow):
    workspace.workflow_service.delete_workflow("Broken")
    assert [summary.name for summary in workspace.workflow_service.list_summaries()] == ["Tickets"]


def test_its_held_out_examples_stay_hidden_from_external_clients(workspace, broken_workflow, tmp_path):
    path = tmp_path / "examples.csv"
    path.write_text("text,team\n" + "".join(f"{example.input},{example.expected}\n" for example in HELD_OUT))
    policy = ClientAccessPolicy(
        workspace.database,
        workspace.audit_log,
        workspace.workflow_service,
        workspace.data_directory,
        Origin(surface="mcp"),
    )
    with pytest.raises(AccessDeniedError) as error:
        policy.check_content(path)
    assert error.value.code == "file_has_held_out_examples"
