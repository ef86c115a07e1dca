"""Recovery of the default data directory, which must work even if its database cannot be opened."""

import sqlite3
from pathlib import Path

from tunewell.application.services import DATABASE_FILE_NAME
from tunewell.application.workspace import Workspace
from tunewell.core.paths import get_data_directory
from tunewell.storage import DatabaseCorruptError
from tunewell.storage.backup import quarantine_database


def get_default_database_path() -> Path:
    return get_data_directory() / DATABASE_FILE_NAME


def replace_corrupt_database(backup_path: Path | None = None) -> Path:
    """Move the database aside, and return its new path. The backup, or else an empty database, replaces it."""
    return quarantine_database(get_default_database_path(), backup_path)


def restore_default_workspace(backup_path: Path) -> Path:
    """Restore a backup, whether or not the database is corrupt, and return the path of the replaced database."""
    try:
        with Workspace() as workspace:
            return workspace.system.restore_backup(backup_path)
    except sqlite3.OperationalError:
        raise  # A lock or a full disk is not corruption.
    except DatabaseCorruptError, sqlite3.DatabaseError:
        replaced_path = replace_corrupt_database(backup_path)
    with Workspace() as workspace:
        summary = f"Restored the backup {backup_path.absolute()}. The damaged file is kept as {replaced_path.name}."
        workspace.authorizer.log_user_action("data", summary)
    return replaced_path
