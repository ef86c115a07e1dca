import json

import pytest

from tests.fake_model import generate_tickets
from tunewell.application.workspace import Workspace
from tunewell.core.errors import TunewellError


@pytest.fixture
def export_path(workspace, create_workflow, tmp_path):
    create_workflow()
    workspace.workflow_import_export.export_workflow("Tickets", tmp_path / "export.json")
    return tmp_path / "export.json"


def test_export_neither_reveals_nor_reassigns_a_held_out_row(workspace, export_path, tmp_path):
    content = export_path.read_text()
    assert [example for example in generate_tickets(45, seed=1) if example.input in content] == []
    original = workspace.workflow_service.get_workflow("Tickets")
    with Workspace(tmp_path / "other") as other:
        assert other.workflow_import_export.import_workflow(export_path).draft == original.confirmed == original.draft


def test_readable_held_out_rows_are_imported_as_train_rows(workspace, export_path):
    archive = json.loads(export_path.read_text())
    del archive["sealed_held_out"]
    archive |= {"tunewell_workflow": 1, "held_out": [example.model_dump() for example in generate_tickets(45, seed=1)]}
    export_path.write_text(json.dumps(archive))
    notes = []
    draft = workspace.workflow_import_export.import_workflow(export_path, None, notes.append).draft
    assert (draft.train.count, draft.held_out.count) == (135, 0)
    assert "45 held-out examples could be read" in notes[0]


@pytest.mark.parametrize("field", ["key", "token"])
def test_modified_encrypted_held_out_rows_are_rejected(workspace, export_path, field):
    archive = json.loads(export_path.read_text())
    archive["sealed_held_out"][field] = archive["sealed_held_out"][field][4:]
    export_path.write_text(json.dumps(archive))
    with pytest.raises(TunewellError) as error:
        workspace.workflow_import_export.import_workflow(export_path)
    assert error.value.code == "archive_held_out_damaged"
