import json
import subprocess
import sys

import pytest

from tunewell.application.workspace import Workspace
from tunewell.core.errors import InvalidInputError
from tunewell.storage.backup import build_read_only_uri

PAGE_BYTES = 4096


@pytest.fixture
def backup_path(tmp_path):
    """A backup in which the user's name is Ana. In the database it is Bo."""
    with Workspace() as workspace:
        workspace.preferences.update_value(name="Ana")
        workspace.system.create_backup(tmp_path / "backup.db")
        workspace.preferences.update_value(name="Bo")
    return tmp_path / "backup.db"


def run_restore_command(backup_path):
    command = [sys.executable, "-m", "tunewell", "restore", backup_path, "--json"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_restore_keeps_the_replaced_data_and_the_alpha_spent_since(workspace, create_workflow, job, tmp_path):
    record = create_workflow()
    backup_path = tmp_path / "sauvegarde #1 é.db"
    workspace.system.create_backup(backup_path)
    tuning_service = workspace.tuning_service
    tuning_service.run_round("Tickets", job, 1)

    copy_path = workspace.system.restore_backup(backup_path)
    assert tuning_service.round_repository.list_rounds(record) == []
    assert len(tuning_service.alpha_spending_log.list_tests()) == 1
    assert workspace.audit_log.verify_chain()

    workspace.system.restore_backup(copy_path)
    assert len(tuning_service.round_repository.list_rounds(record)) == 1


def test_invalid_backup_is_not_restored(workspace, create_workflow, tmp_path):
    record = create_workflow()
    (tmp_path / "other.db").write_text("not a backup")
    with pytest.raises(InvalidInputError) as error:
        workspace.system.restore_backup(tmp_path / "other.db")
    assert error.value.code == "invalid_backup"
    assert workspace.workflow_service.list_workflows() == [record]


def test_backup_cannot_overwrite_the_database(workspace, create_workflow):
    record = create_workflow()
    with pytest.raises(InvalidInputError) as error:
        workspace.system.create_backup(workspace.database.path)
    assert error.value.code == "backup_path_reserved"
    assert workspace.workflow_service.list_workflows() == [record]


@pytest.mark.parametrize(
    "modify_content",
    [
        pytest.param(lambda content: content, id="intact"),
        pytest.param(lambda content: b"", id="empty"),
        pytest.param(lambda content: content[:PAGE_BYTES].ljust(len(content), b"\xff"), id="tables overwritten"),
    ],
)
def test_restore_command_works_on_an_intact_or_corrupt_database(data_directory, backup_path, modify_content):
    database_path = data_directory / "tunewell.db"
    database_path.write_bytes(modify_content(database_path.read_bytes()))
    output = json.loads(run_restore_command(backup_path).stdout)
    assert output["path"] == str(backup_path)
    assert (data_directory / output["kept"]).exists()
    with Workspace() as workspace:
        assert workspace.preferences.get_value().name == "Ana"
        assert next(workspace.audit_log.search_entries()).summary.startswith("Restored the backup")


def test_restore_command_with_an_invalid_backup_leaves_a_corrupt_file_unchanged(data_directory, backup_path):
    (data_directory / "tunewell.db").write_bytes(b"damaged")
    backup_path.write_bytes(b"")
    process = run_restore_command(backup_path)
    assert process.returncode != 0
    assert "not a Tunewell backup" in process.stdout + process.stderr
    assert [path.read_bytes() for path in data_directory.glob("*.db")] == [b"damaged"]


@pytest.mark.parametrize(
    ("file_uri", "expected"),
    [("file://nas/share/a.db", "file:////nas/share/a.db?mode=ro"), ("file:///C:/a.db", "file:///C:/a.db?mode=ro")],
)
def test_read_only_uri_has_no_authority(file_uri, expected):
    assert build_read_only_uri(file_uri) == expected
