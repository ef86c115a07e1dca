"""Creation, migration and transactions of the SQLite database, which threads and processes share."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlite_utils
from filelock import FileLock

from tunewell.core.errors import FileAccessError
from tunewell.core.files import build_save_error, create_temporary_file, rename_durably
from tunewell.storage import data_files
from tunewell.storage.locks import LockDirectory
from tunewell.storage.migrations import FORMAT_VERSION, migrations

_BUSY_TIMEOUT_SECONDS = 30
_MIN_PAGE_BYTES = 512
_PRIVATE_DIRECTORY_MODE = 0o700

_logger = logging.getLogger(__name__)


class DatabaseCorruptError(FileAccessError):
    """The database file cannot be read. It has not been modified."""


class Database:
    """The database file at `path`, created or migrated if necessary, with one connection for each thread.

    Raises:
        DatabaseCorruptError: If the file is damaged or truncated.
        FileAccessError: If the file cannot be opened, or has a newer format.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.locks = LockDirectory(path.with_name(data_files.LOCK_DIRECTORY_NAME))
        self._connections: dict[threading.Thread, sqlite_utils.Database] = {}
        self._connections_lock = threading.Lock()
        path.parent.mkdir(parents=True, exist_ok=True, mode=_PRIVATE_DIRECTORY_MODE)
        try:
            self._initialize_file()
        except BaseException:
            self.close()
            raise

    @property
    def connection(self) -> sqlite_utils.Database:
        """The connection of the current thread."""
        thread = threading.current_thread()
        with self._connections_lock:
            if thread not in self._connections:
                self._close_orphaned_connections()
                self._open_connection(thread)
            return self._connections[thread]

    @contextmanager
    def open_transaction(self) -> Iterator[None]:
        """Run the block atomically, holding the write lock from its start. A nested block is a savepoint."""
        connection = self.connection
        if connection.conn.in_transaction:
            with connection.atomic():
                yield
            return
        connection.execute("BEGIN IMMEDIATE")
        try:
            yield
            connection.commit()
        except BaseException:
            connection.rollback()
            raise

    def has_rows(self, table_name: str) -> bool:
        return any(self.connection.table(table_name).rows_where(select="1", limit=1))

    def erase_owner(self, owner: str) -> None:
        """Delete the rows of `owner` from every table. Audit entries and held-out tests have no owner, and remain."""
        with self.open_transaction():
            for table in self.connection.tables:
                if "owner" in table.columns_dict:
                    table.delete_where("owner = ?", [owner])

    def purge_deleted_data(self) -> None:
        """Rebuild the file and truncate the write-ahead log, both of which may still contain deleted rows."""
        with suppress(sqlite3.OperationalError):  # VACUUM needs free disk space; secure_delete has zeroed the rows.
            self.connection.execute("VACUUM")
        self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def is_reserved_path(self, path: Path) -> bool:
        """Return whether the resolved `path` is, or could become, a file that Tunewell maintains."""
        return data_files.is_reserved_path(self.path, path)

    def write_snapshot(self, temporary_path: Path, target: Path) -> None:
        """Write a consistent single-file copy to `temporary_path`. Errors name `target`, its final path."""
        try:
            with closing(sqlite3.connect(temporary_path)) as snapshot:
                self.connection.conn.backup(snapshot)
                snapshot.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            raise FileAccessError(
                f"The backup {target} could not be saved: {error}.", code="backup_failed", path=target
            ) from error

    def save_internal_copy(self, target: Path) -> None:
        """Save a private snapshot at `target`, a reserved path that `open_atomic_writer` would reject."""
        try:
            with create_temporary_file(target, is_private=True) as temporary_path:
                self.write_snapshot(temporary_path, target)
                rename_durably(temporary_path, target)
        except OSError as error:
            raise build_save_error(target, error) from error

    def migrate_schema(self) -> None:
        """Migrate an older format in one transaction, after saving a copy. Raise if the format is newer."""
        stored_version = self.connection.execute("PRAGMA user_version").fetchone()[0]
        if stored_version > FORMAT_VERSION:
            raise FileAccessError(
                f"The data file {self.path} was saved by a newer Tunewell (format {stored_version}; this one reads "
                f"up to {FORMAT_VERSION}). It has not been changed. Update Tunewell to open it.",
                code="database_format_too_new",
                path=self.path,
                format_version=stored_version,
            )
        if stored_version == FORMAT_VERSION:
            self.connection.execute("SELECT count(*) FROM workflows")  # Fails early if the schema is damaged.
            self.connection.enable_wal()
            return
        if stored_version:
            self.save_internal_copy(self._choose_migration_copy_path())
        self.connection.enable_wal()
        with self.open_transaction():
            _apply_migrations(self.connection)
        _logger.info("Migrated the database from format %d to %d.", stored_version, FORMAT_VERSION)

    def close(self) -> None:
        """Close the connections of all threads."""
        with self._connections_lock:
            while self._connections:
                _, connection = self._connections.popitem()
                connection.close()

    def _initialize_file(self) -> None:
        try:
            # Switching to WAL ignores the busy timeout, so processes that start together are serialized.
            with FileLock(data_files.get_startup_lock_path(self.path)):
                self._create_or_check_file()
                data_files.restrict_permissions(self.path)
                self.migrate_schema()
        except sqlite3.OperationalError as error:
            raise FileAccessError(
                f"The data file {self.path} cannot be opened: {error}.", code="database_open_failed", path=self.path
            ) from error
        except sqlite3.DatabaseError as error:
            raise DatabaseCorruptError(
                f"The data file {self.path} is damaged ({error}). It has not been changed. "
                "Restore a backup with “tunewell restore FILE”, or open the window to restore one or start afresh.",
                code="database_corrupt",
                path=self.path,
            ) from error

    def _create_or_check_file(self) -> None:
        wal_byte_count = _get_file_size(self.path.with_name(f"{self.path.name}-wal"))
        if not self.path.exists() and not wal_byte_count:
            _create_database_file(self.path)
            return
        # SQLite would initialize an empty file, and read the missing end of a last page as zeros.
        byte_count = _get_file_size(self.path)
        if byte_count < _MIN_PAGE_BYTES:
            raise sqlite3.DatabaseError(f"it has only {byte_count} bytes")
        if not wal_byte_count and byte_count % self.connection.execute("PRAGMA page_size").fetchone()[0]:
            raise sqlite3.DatabaseError("its last page is truncated")

    def _choose_migration_copy_path(self) -> Path:
        prefix = f"before-format-{FORMAT_VERSION}"
        copy_path = self.path.with_name(f"{prefix}.db")
        return data_files.build_timestamped_path(self.path, prefix) if copy_path.exists() else copy_path

    def _open_connection(self, thread: threading.Thread) -> None:
        connection = sqlite3.connect(self.path, timeout=_BUSY_TIMEOUT_SECONDS, check_same_thread=False)
        # Registered first, so that `close` finds it if the next statement fails on a damaged file.
        self._connections[thread] = sqlite_utils.Database(connection, execute_plugins=False)
        connection.create_function("casefold", 1, str.casefold, deterministic=True)
        connection.execute("PRAGMA secure_delete = ON")

    def _close_orphaned_connections(self) -> None:
        for thread in list(self._connections):
            if not thread.is_alive():
                self._connections.pop(thread).close()


def _create_database_file(path: Path) -> None:
    """Create the file atomically, so that an empty file always means damage and never an interrupted first start."""
    with create_temporary_file(path, is_private=True) as temporary_path:
        with closing(sqlite_utils.Database(memory=True, execute_plugins=False)) as connection:
            _apply_migrations(connection)
            connection.commit()
            temporary_path.write_bytes(connection.conn.serialize())
        rename_durably(temporary_path, path)


def _apply_migrations(connection: sqlite_utils.Database) -> None:
    migrations.apply(connection)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _get_file_size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
