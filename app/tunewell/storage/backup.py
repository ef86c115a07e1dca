"""Creating and restoring backups, and quarantining a damaged database file."""

import logging
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from tunewell.core.errors import InvalidInputError, InvalidStateError, NotFoundError
from tunewell.core.files import create_temporary_file, open_atomic_writer, rename_durably
from tunewell.storage.data_files import build_timestamped_path, get_startup_lock_path
from tunewell.storage.database import Database
from tunewell.storage.migrations import FORMAT_VERSION

_logger = logging.getLogger(__name__)


def create_backup(database: Database, target: Path) -> None:
    """Save a private snapshot of `database` at `target`, atomically. Other processes may write meanwhile."""
    if database.is_reserved_path(target.resolve()):
        raise InvalidInputError(
            f"{target} is Tunewell's own data file. Save the backup under another name.",
            code="backup_path_reserved",
            path=target,
        )
    with open_atomic_writer(target, is_private=True) as file:
        database.write_snapshot(Path(file.name), target)


def restore_backup(database: Database, source: Path) -> Path:
    """Replace the content of `database` with the backup `source`. Return the path of a copy of the replaced data.

    Raises:
        InvalidStateError: If any process holds a lock, as a round, a batch run and a goal run do.
    """
    if database.locks.is_any_locked():
        raise InvalidStateError(
            "A job is running, in this process or another. Stop it before restoring a backup.",
            code="restore_blocked_by_job",
        )
    copy_path = build_timestamped_path(database.path, "before-restore")
    with closing(open_backup(source)) as backup:
        database.save_internal_copy(copy_path)
        backup.backup(database.connection.conn)
    database.migrate_schema()
    _logger.info("Restored a backup. The replaced data is in %s.", copy_path.name)
    return copy_path


def quarantine_database(path: Path, backup_path: Path | None = None) -> Path:
    """Rename the damaged database file `path`, and return its new path. A copy of `backup_path` replaces it."""
    quarantine_path = build_timestamped_path(path, "damaged")
    with FileLock(get_startup_lock_path(path)), create_temporary_file(path, is_private=True) as temporary_path:
        if backup_path:
            open_backup(backup_path).close()
            shutil.copyfile(backup_path, temporary_path)
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{quarantine_path}{suffix}")
        if backup_path:
            rename_durably(temporary_path, path)
    return quarantine_path


def open_backup(path: Path) -> sqlite3.Connection:
    """Return a read-only connection to `path`. Raise unless it is an intact database in a supported format."""
    if not path.is_file():
        raise NotFoundError(f"There is no file {path}.", code="backup_not_found", path=path)
    connection = sqlite3.connect(build_read_only_uri(path.resolve().as_uri()), uri=True)
    if not _is_valid_backup(connection):
        connection.close()
        raise InvalidInputError(
            f"{path.name} is not a Tunewell backup, is damaged, or is from a newer Tunewell.",
            code="invalid_backup",
            path=path,
        )
    return connection


def build_read_only_uri(file_uri: str) -> str:
    """Return the read-only SQLite URI for `file_uri`.

    SQLite rejects a URI authority, so the server of a UNC path is moved into the path component.
    """
    location = file_uri.removeprefix("file:")
    if not location.startswith("///"):
        location = f"//{location}"
    return f"file:{location}?mode=ro"


def _is_valid_backup(connection: sqlite3.Connection) -> bool:
    try:
        connection.execute("SELECT hash FROM ledger LIMIT 1")
        stored_version = connection.execute("PRAGMA user_version").fetchone()[0]
        if not 0 < stored_version <= FORMAT_VERSION:
            return False
        return bool(connection.execute("PRAGMA quick_check").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False
