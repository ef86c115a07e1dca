"""The files and stored rows that an external client (REST, MCP) may access."""

import re
import stat
from collections.abc import Sequence
from pathlib import Path

from tunewell.core.errors import AccessDeniedError
from tunewell.core.model import FrozenModel
from tunewell.datasets.leak_scan import FileContent
from tunewell.safety.grants import DirectoryGrants
from tunewell.safety.origin import Origin
from tunewell.storage import AuditLog, Database, Repository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.summary import WorkflowSummary

PROJECT_DIRECTORY_NAME = ".tunewell"

_SERVER_COMMANDS = {"rest": "serve", "mcp": "mcp"}
_HEADER_BYTES = 4096
_DATABASE_OR_ARCHIVE_HEADER = re.compile(rb'SQLite format 3\x00|\s*\{\s*"tunewell_workflow"')


class _Provenance(FrozenModel):
    """Marks stored rows as supplied by a client."""

    paths: tuple[Path, ...] = ()
    """The resolved files that the rows were read from. Empty if the client sent the rows inline."""


def is_within(path: Path, directory: Path) -> bool:
    """Return whether `path` is or is under `directory`, by file identity: a directory can have several spellings."""
    if not directory.exists():
        return False
    return any(ancestor.exists() and ancestor.samefile(directory) for ancestor in (path, *path.parents))


class ClientAccessPolicy:
    """Decides which files and stored rows the client at `origin` may access.

    Each check uses the grants, links and held-out sets as they are at the time of the call.
    """

    def __init__(
        self,
        database: Database,
        audit_log: AuditLog,
        workflow_service: WorkflowService,
        data_directory: Path,
        origin: Origin,
    ) -> None:
        self.origin = origin
        self._workflow_repository = workflow_service.repository
        self._data_directory = data_directory
        self._grants = DirectoryGrants(database, audit_log)
        self._provenances = Repository(database, "settings", _Provenance)

    def check_path(self, path: Path, *, is_content_disclosed: bool = True) -> None:
        """Raise `AccessDeniedError` unless the client may access `path`.

        Pass `is_content_disclosed=False` only if none of the file's text can reach the client.
        Errors name `path` as given, never the target of a link.
        """
        resolved_path = path.resolve()
        if self._is_protected(resolved_path):
            raise AccessDeniedError(
                f"A program cannot read Tunewell's data directory or workflow files: {path}",
                code="path_protected",
                path=str(path),
            )
        directories = self._find_grants(resolved_path)
        if not directories:
            command = f"tunewell {_SERVER_COMMANDS[self.origin.surface]} --directory DIRECTORY"
            raise AccessDeniedError(
                f"A program can use only files in a granted directory, and {path} is not in one. The user can "
                f"grant a directory in the window, under Settings, or by starting the server with: {command}",
                code="path_not_granted",
                path=str(path),
            )
        if all(_has_hidden_component(resolved_path, directory) for directory in directories):
            raise AccessDeniedError(
                f"A program cannot read or write a hidden file or directory: {path}", code="path_hidden", path=str(path)
            )
        if is_content_disclosed:
            self.check_content(path)

    def is_readable(self, path: Path, *, is_content_disclosed: bool = True) -> bool:
        try:
            self.check_path(path, is_content_disclosed=is_content_disclosed)
        except AccessDeniedError, OSError:
            return False
        return True

    def check_content(self, path: Path, ignored_workflow_id: str | None = None) -> None:
        """Raise `AccessDeniedError` if `path` is a backup or an export, or has a held-out row of any workflow."""
        if not path.is_file():
            return
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
        if _DATABASE_OR_ARCHIVE_HEADER.match(header):
            raise AccessDeniedError(
                f"A program cannot read a database or an exported workflow: {path}",
                code="file_is_database_or_export",
                path=str(path),
            )
        # Summaries, because the held-out set of a workflow with a missing extension must stay sealed too.
        summaries = self._workflow_repository.list_summaries()
        workflows = [summary for summary in summaries if summary.id != ignored_workflow_id]
        if not workflows:
            return
        content = FileContent(path.resolve())
        if any(self._contains_held_out_example(content, workflow) for workflow in workflows):
            raise AccessDeniedError(
                f"A program cannot read a file that has held-out examples: {path}",
                code="file_has_held_out_examples",
                path=str(path),
            )

    def list_directories(self) -> tuple[Path, ...]:
        """Return the directories granted on the server's command line, then the stored grants."""
        return (*self.origin.directories, *self._grants.list_directories())

    def is_granted(self, path: Path) -> bool:
        """Return whether `path` is under a granted directory. That alone does not make it readable."""
        return bool(self._find_grants(path.resolve()))

    def record_train_set(self, record: WorkflowRecord, paths: Sequence[Path]) -> None:
        """Record that the client supplied the current train set of `record`, from `paths` or inline."""
        provenance = _Provenance(paths=tuple(path.resolve() for path in paths))
        self._provenances.save_record(self._build_key(record.draft.train.digest), provenance, record.id)

    def can_quote_train_set(self, record: WorkflowRecord) -> bool:
        """Return whether the client supplied the current train set of `record`, from files that are granted now."""
        provenance = self._provenances.get_record(self._build_key(record.draft.train.digest), record.id)
        return provenance is not None and all(self.is_granted(path) for path in provenance.paths)

    def record_batch_run(self, workflow_id: str, run_id: str) -> None:
        """Record that the client created the batch run `run_id`."""
        self._provenances.save_record(self._build_key(run_id), _Provenance(), workflow_id)

    def owns_batch_run(self, workflow_id: str, run_id: str) -> bool:
        return self._provenances.get_record(self._build_key(run_id), workflow_id) is not None

    def _build_key(self, identifier: str) -> str:
        return f"origin {self.origin.surface} {identifier}"

    def _contains_held_out_example(self, content: FileContent, workflow: WorkflowSummary) -> bool:
        definitions = filter(None, (workflow.confirmed, workflow.draft))
        input_columns_by_digest = {definition.held_out.digest: definition.input_columns for definition in definitions}
        for digest, input_columns in input_columns_by_digest.items():
            held_out_set = self._workflow_repository.datasets.get_held_out_set(workflow.id, digest)
            if content.contains_any_example(held_out_set.examples, input_columns):
                return True
        return False

    def _find_grants(self, resolved_path: Path) -> list[Path]:
        """Return the grants that contain `resolved_path`. A granted directory that became a link grants nothing."""
        real_directories = [directory for directory in self.list_directories() if directory.resolve() == directory]
        return [directory for directory in real_directories if is_within(resolved_path, directory)]

    def _is_protected(self, resolved_path: Path) -> bool:
        if any(part.casefold() == PROJECT_DIRECTORY_NAME for part in resolved_path.parts):
            return True
        protected_paths = [self._data_directory, self._data_directory / "workflows", *self.origin.definition_files]
        return any(is_within(resolved_path, path) for path in protected_paths)


def _has_hidden_component(resolved_path: Path, directory: Path) -> bool:
    """Return whether `resolved_path`, or one of its parents below `directory`, is hidden."""
    depth = len(resolved_path.parts) - len(directory.parts)
    return any(_is_hidden(path) for path in (resolved_path, *resolved_path.parents)[:depth])


def _is_hidden(path: Path) -> bool:
    if path.name.startswith("."):
        return True
    if not path.exists():
        return False
    status = path.stat()
    is_hidden_on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    is_hidden_on_macos = getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    return bool(is_hidden_on_windows or is_hidden_on_macos)
