import os
import stat
from functools import partial

import pytest

from tunewell.application.workspace import Workspace
from tunewell.core.errors import TunewellError
from tunewell.core.files import write_atomically
from tunewell.formats.tables.reader import read_table

CSV_TEXT = "text\nlost parcel\n"


def read_preserved_copies(directory):
    return sorted(path.read_bytes() for path in directory.glob("*.before-*"))


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def batch_run(workspace, create_workflow, job, tmp_path):
    """A finished run of inbox.csv, in a workflow whose examples are from labelled.csv."""
    create_workflow(source="labelled.csv")
    source_path = tmp_path / "inbox.csv"
    source_path.write_text(CSV_TEXT)
    run = workspace.batch_service.create_batch_run("Tickets", read_table(source_path), source_path)
    return workspace.batch_service.execute_batch_run(run.id, job)


@pytest.mark.parametrize("file_name", ["answers.xlsx", "report.html", "export.json", "backup.db", "history.csv"])
def test_saving_preserves_any_file_except_an_unmodified_output(workspace, batch_run, tmp_path, file_name):
    save_file = {
        "answers.xlsx": partial(workspace.predictions.save_batch_run, batch_run.id),
        "report.html": partial(workspace.reports.save_report, "Tickets"),
        "export.json": partial(workspace.workflow_import_export.export_workflow, "Tickets"),
        "backup.db": workspace.system.create_backup,
        "history.csv": workspace.reports.save_history,
    }[file_name]
    messages = []
    workspace.saved_files.listener = messages.append
    path = tmp_path / file_name
    path.write_bytes(b"budget")

    save_file(path)
    save_file(path)
    assert read_preserved_copies(tmp_path) == [b"budget"]
    copy_path = next(tmp_path.glob("*.before-*"))
    assert messages == [f"The earlier {file_name} is kept as {copy_path}."]

    path.write_bytes(b"edited")
    save_file(path)
    assert read_preserved_copies(tmp_path) == [b"budget", b"edited"]


@pytest.mark.parametrize(
    ("relative_path", "expected_code"),
    [
        ("labelled.csv", "output_is_input_file"),
        ("inbox.csv", "output_is_input_file"),
        ("link.csv", "output_is_input_file"),
        ("home/tunewell.db-wal", "output_is_data_file"),
        ("home/tunewell.log", "output_is_data_file"),
        ("home/window.log", "output_is_data_file"),
    ],
)
def test_input_or_data_file_is_not_overwritten(batch_run, tmp_path, relative_path, expected_code):
    for other_path in ("labelled.csv", "home/tunewell.log", "home/window.log"):
        (tmp_path / other_path).write_text(CSV_TEXT)
    (tmp_path / "link.csv").symlink_to(tmp_path / "labelled.csv")
    path = tmp_path / relative_path
    original_content = path.read_bytes()
    with pytest.raises(TunewellError) as error:
        write_atomically(path, b"new")
    assert error.value.code == expected_code
    assert path.read_bytes() == original_content


def test_output_that_became_an_input_is_copied_and_stays_writable(create_workflow, tmp_path):
    path = tmp_path / "answers.csv"
    with Workspace(tmp_path / "other-home"):  # To this workspace, the file is only an output.
        write_atomically(path, b"first")
        create_workflow(source="answers.csv")
        write_atomically(path, b"second")
    assert path.read_bytes() == b"second"
    assert read_preserved_copies(tmp_path) == [b"first"]


@pytest.mark.skipif(os.name != "posix", reason="POSIX modes")
def test_data_files_backups_exports_and_reports_are_private(workspace, create_workflow, data_directory, tmp_path):
    create_workflow()
    backup_path = tmp_path / "backup.db"
    export_path = tmp_path / "export.json"
    report_path = tmp_path / "report.html"
    export_path.touch(0o644)
    workspace.system.create_backup(backup_path)
    workspace.workflow_import_export.export_workflow("Tickets", export_path)
    workspace.reports.save_report("Tickets", report_path)
    workspace.system.restore_backup(backup_path)
    paths = [backup_path, export_path, report_path, data_directory / "tunewell.log", *data_directory.glob("*.db*")]
    assert set(map(get_mode, paths)) == {0o600}


@pytest.mark.skipif(os.name != "posix", reason="POSIX modes")
def test_opening_makes_an_existing_database_private(database):
    database.path.chmod(0o644)
    Workspace().close()
    assert get_mode(database.path) == 0o600
