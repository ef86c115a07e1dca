import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import Mock

import pytest

from tunewell.application.workspace import Workspace
from tunewell.core.errors import FileAccessError, InvalidStateError, format_error
from tunewell.storage import AuditLog, Database, DatabaseCorruptError
from tunewell.storage.backup import create_backup, open_backup, quarantine_database, restore_backup
from tunewell.storage.migrations import FORMAT_VERSION, migrations

PAGE_BYTES = 4096
HEADER_BYTES = 100


def limit_free_pages(database, free_page_count):
    """Make SQLite fail as on a full disk once it has allocated `free_page_count` more pages."""
    page_count = database.connection.execute("PRAGMA page_count").fetchone()[0]
    database.connection.execute(f"PRAGMA max_page_count = {page_count + free_page_count}").fetchone()


@pytest.mark.parametrize("free_page_count", [0, 3, 8])
def test_batch_run_resumes_after_a_full_disk(workspace, create_workflow, create_batch_run, model, job, free_page_count):
    create_workflow()
    run = create_batch_run(120)
    limit_free_pages(workspace.database, free_page_count)
    with pytest.raises(sqlite3.Error) as error:
        workspace.batch_service.execute_batch_run(run.id, job)
    assert "disk is full" in format_error(error.value)
    assert workspace.batch_repository.get_run(run.id).state in ("paused", "interrupted")

    limit_free_pages(workspace.database, 10**6)
    assert workspace.batch_service.execute_batch_run(run.id, job).state == "finished"
    assert len(model.requests) <= 121
    assert workspace.audit_log.verify_chain()


def test_full_disk_in_a_nested_transaction_rolls_back_the_outer_one(workspace):
    def write_large_entry():
        with workspace.database.open_transaction():
            workspace.preferences.update_value(name="uncommitted")
            workspace.audit_log.append_entry("test", "test", "x" * 100_000)

    limit_free_pages(workspace.database, 0)
    with pytest.raises(sqlite3.Error) as error:
        write_large_entry()
    assert error.value.sqlite_errorcode == sqlite3.SQLITE_FULL
    assert workspace.preferences.get_value().name == ""
    assert workspace.audit_log.verify_chain() == 0


def test_concurrent_first_starts_share_one_audit_chain(data_directory):
    def append_entries(writer_index):
        with closing(Database(data_directory / "tunewell.db")) as database:
            for _ in range(15):
                AuditLog(database).append_entry("test", "test", f"From writer {writer_index}.")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append_entries, range(4)))
    with Workspace() as workspace:
        assert workspace.audit_log.verify_chain() == 60


def test_second_workspace_sees_a_running_batch_and_cannot_modify_it(
    workspace, create_workflow, create_batch_run, model, job, tmp_path
):
    create_workflow()
    run = create_batch_run(1)
    backup_path = tmp_path / "backup.db"
    create_backup(workspace.database, backup_path)
    observed_runs = []

    def use_second_workspace(request):
        with Workspace() as second_workspace:
            observed_runs.append(second_workspace.batch_repository.get_run(run.id))
            for operation, expected_code in [
                (lambda: second_workspace.batch_service.execute_batch_run(run.id, job), "workflow_locked"),
                (lambda: second_workspace.workflow_service.delete_workflow("Tickets"), "workflow_locked"),
                (lambda: restore_backup(second_workspace.database, backup_path), "restore_blocked_by_job"),
            ]:
                with pytest.raises(InvalidStateError) as error:
                    operation()
                assert error.value.code == expected_code
        return "Billing"

    model.script = use_second_workspace
    assert workspace.batch_service.execute_batch_run(run.id, job).state == "finished"
    assert observed_runs[0].state == "running"

    workspace.batch_repository.save_run(observed_runs[0])  # The record that a kill at that moment leaves.
    assert workspace.batch_repository.get_run(run.id).state == "interrupted"


@pytest.mark.parametrize(
    "corrupt_content",
    [
        pytest.param(lambda content: b"garbage" * 999, id="overwritten"),
        pytest.param(
            lambda content: content[:HEADER_BYTES].ljust(PAGE_BYTES, b"\0") + content[PAGE_BYTES:],
            id="first page zeroed",
        ),
        *(
            pytest.param(lambda content, end=end: content[:end], id=f"truncated at {end}")
            for end in (0, 1, 5000, -PAGE_BYTES, -9)
        ),
    ],
)
def test_corrupt_file_is_rejected_unchanged_and_can_be_replaced(data_directory, tmp_path, corrupt_content):
    backup_path = tmp_path / "backup.db"
    with Workspace() as workspace:
        workspace.preferences.update_value(name="Ana")
        create_backup(workspace.database, backup_path)
    database_path = data_directory / "tunewell.db"
    corrupted_content = corrupt_content(database_path.read_bytes())
    database_path.write_bytes(corrupted_content)

    with pytest.raises(DatabaseCorruptError):
        Workspace()
    assert quarantine_database(database_path, backup_path).read_bytes() == corrupted_content
    with Workspace() as workspace:
        assert workspace.preferences.get_value().name == "Ana"


def test_newer_format_is_rejected_unchanged(database):
    database.connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    database.close()
    original_content = database.path.read_bytes()
    with pytest.raises(FileAccessError) as error:
        Workspace()
    assert error.value.code == "database_format_too_new"
    assert database.path.read_bytes() == original_content


def test_failed_migration_saves_a_copy_and_changes_nothing(data_directory, monkeypatch):
    def drop_table_then_fail(connection):
        connection.executescript("DROP TABLE settings;")
        raise RuntimeError

    with Workspace() as workspace:
        workspace.preferences.update_value(name="Ana")
    next_version = FORMAT_VERSION + 1
    with monkeypatch.context() as patch:
        patch.setattr("tunewell.storage.database.FORMAT_VERSION", next_version)
        patch.setattr(migrations, "apply", drop_table_then_fail)
        with pytest.raises(RuntimeError):
            Workspace()
    open_backup(data_directory / f"before-format-{next_version}.db").close()
    with Workspace() as workspace:
        assert workspace.preferences.get_value().name == "Ana"


def test_interrupted_first_start_leaves_no_database_file(data_directory, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tunewell.storage.database.rename_durably", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            Workspace()
    assert not (data_directory / "tunewell.db").exists()
    with Workspace() as workspace:
        assert workspace.workflow_service.list_workflows() == []


def test_format_1_file_without_a_schema_is_initialized(data_directory):
    """Release 0.1.0 leaves such a file if its first start is killed."""
    data_directory.mkdir()
    with closing(sqlite3.connect(data_directory / "tunewell.db")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    with Workspace() as workspace:
        assert workspace.workflow_service.list_workflows() == []
