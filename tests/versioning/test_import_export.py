import pytest

from tunewell.application.workspace import Workspace
from tunewell.core.errors import InvalidStateError


def test_an_imported_workflow_needs_confirmation_and_keeps_its_spent_alpha(workspace, tuned_workflow, job, tmp_path):
    path = tmp_path / "tickets.json"
    workspace.workflow_import_export.export_workflow("Tickets", path)
    with Workspace(tmp_path / "other") as other:
        record = other.workflow_import_export.import_workflow(path)
        assert record.active_version is None
        assert record.draft.train == tuned_workflow.draft.train
        with pytest.raises(InvalidStateError) as error:
            other.prediction_service.predict_one("Tickets", "my invoice", job)
        assert error.value.code == "workflow_not_confirmed"
        assert other.workflow_service.confirm_workflow("Tickets", "Ben").active_version == 0
        assert other.tuning_service.run_round("Tickets", job, 1).look == 2
