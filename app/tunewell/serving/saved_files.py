"""Tracking which files are inputs, which are outputs, and where the backup of a replaced file is."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from pydantic import Field

from tunewell.core.errors import AccessDeniedError
from tunewell.core.model import FrozenModel
from tunewell.storage import AuditLog, Database, Repository
lazy from tunewell.serving.batch_repository import BatchRepository
lazy from tunewell.versioning.definition import SOURCE_SEPARATOR
lazy from tunewell.versioning.repository import WorkflowRepository


class SavedFile(FrozenModel):
    """The latest save to one path."""

    sha256: str
    backup_path: Path | None = Field(alias="kept_copy", default=None)
    """The copy of the file that the save replaced."""


class SavedFiles:
    """The `SaveGuard` of one data directory. `listener` receives a sentence whenever a backup is made."""

    def __init__(
        self,
        database: Database,
        audit_log: AuditLog,
        get_workflow_repository: Callable[[], WorkflowRepository],
        get_batch_repository: Callable[[], BatchRepository],
    ) -> None:
        """The repositories are requested on first use, because importing them would slow every start."""
        self._database = database
        self._audit_log = audit_log
        self._get_workflow_repository = get_workflow_repository
        self._get_batch_repository = get_batch_repository
        self._saved_files = Repository(database, "saved_files", SavedFile)
        self.listener: Callable[[str], None] = lambda message: None

    def check_replaceable(self, path: Path) -> None:
        """Raise `AccessDeniedError` if `path` is one of Tunewell's data files, or an input of a workflow.

        An earlier output path stays writable after it has been read as an input, so that a command can be repeated.
        """
        if self._database.is_reserved_path(path):
            raise AccessDeniedError(
                f"{path.name} is Tunewell's own data file. Save under another name.",
                code="output_is_data_file",
                file_name=path.name,
            )
        if not path.is_file() or self._saved_files.get_record(str(path)):
            return
        if role := self._describe_input_role(path):
            raise AccessDeniedError(
                f"{path.name} is {role}, so it was not replaced. Save under another name.",
                code="output_is_input_file",
                file_name=path.name,
            )

    def is_disposable(self, path: Path) -> bool:
        """Return whether `path` needs no backup: it is an unmodified output, and not an input."""
        saved_file = self._saved_files.get_record(str(path))
        if saved_file is None or saved_file.sha256 != _hash_file(path):
            return False
        return self._describe_input_role(path) is None

    def record_save(self, path: Path, backup_path: Path | None) -> None:
        self._saved_files.save_record(str(path), SavedFile(sha256=_hash_file(path), backup_path=backup_path))
        if message := self.describe_kept_copy(path):
            self._audit_log.append_entry("file", "data", message)
            self.listener(message)

    def describe_kept_copy(self, path: Path) -> str:
        """Return a sentence on the backup that the latest save to `path` made, or an empty string."""
        saved_file = self._saved_files.get_record(str(path.resolve()))
        if saved_file is None or saved_file.backup_path is None:
            return ""
        return f"The earlier {path.name} is kept as {saved_file.backup_path}."

    def _describe_input_role(self, path: Path) -> str | None:
        """Return a phrase that says how a workflow uses `path` as an input, or None.

        A workflow records only the file names of its examples, so any file with such a name is protected.
        """
        file_name = path.name.casefold()
        for workflow in self._get_workflow_repository().list_summaries():
            for dataset in (workflow.draft.train, workflow.draft.held_out):
                if file_name in dataset.source.casefold().split(SOURCE_SEPARATOR):
                    return f"the name of a file of examples for “{workflow.name}”"
            for source in self._get_batch_repository().list_source_paths(workflow):
                if source.name.casefold() == file_name and source.exists() and source.samefile(path):
                    return f"a sheet that “{workflow.name}” has read"
        return None


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
