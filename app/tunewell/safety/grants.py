"""The directories that the user has granted to external programs in Settings."""

from pathlib import Path

from tunewell.core.errors import InvalidInputError
from tunewell.core.model import FrozenModel
from tunewell.safety.approvals import validate_actor
from tunewell.storage import AuditLog, Database, SettingRepository


class _GrantList(FrozenModel):
    directories: tuple[Path, ...] = ()


def resolve_directory(directory: Path) -> Path:
    """Return the absolute path of an existing `directory`, with symbolic links resolved."""
    resolved_path = directory.expanduser().resolve()
    if not resolved_path.is_dir():
        raise InvalidInputError(
            f"{directory} cannot be granted, because it is not a directory.",
            code="grant_not_a_directory",
            directory=directory,
        )
    return resolved_path


class DirectoryGrants:
    """Stores the granted directories, and writes each change to the audit log."""

    def __init__(self, database: Database, audit_log: AuditLog) -> None:
        self._database = database
        self._audit_log = audit_log
        self._setting = SettingRepository(database, "directory grants", _GrantList)

    def list_directories(self) -> tuple[Path, ...]:
        """Return the resolved paths of the granted directories."""
        return self._setting.get_value().directories

    def grant_directory(self, directory: Path, actor: str) -> None:
        """Grant an existing `directory`, unless it is already granted."""
        directory = resolve_directory(directory)
        with self._database.open_transaction():
            directories = self.list_directories()
            if directory not in directories:
                self._save_directories((*directories, directory), f"Let other programs use {directory}.", actor)

    def revoke_directory(self, directory: Path, actor: str) -> None:
        """Revoke `directory`, a path from `list_directories`. It need not exist any more."""
        with self._database.open_transaction():
            directories = self.list_directories()
            if directory in directories:
                remaining = tuple(other for other in directories if other != directory)
                self._save_directories(remaining, f"Stopped other programs from using {directory}.", actor)

    def _save_directories(self, directories: tuple[Path, ...], summary: str, actor: str) -> None:
        self._audit_log.append_entry("settings", "grants", summary, validate_actor(actor), directories=directories)
        self._setting.save_value(_GrantList(directories=directories))
