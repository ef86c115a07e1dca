"""The names and permissions of the files that Tunewell maintains beside the database."""

from contextlib import suppress
from pathlib import Path

from tunewell.core.clock import get_utc_now
from tunewell.core.files import PRIVATE_MODE
from tunewell.core.logging_setup import LOG_FILE_NAME

LOCK_DIRECTORY_NAME = "claims"
COPY_PATTERNS = ("before-format-*.db", "before-restore-*.db")
DAMAGED_PATTERN = "damaged-*.db*"
WINDOW_LOG_PATTERN = "window.log*"
"""The log of release 0.1.0. It contains exception messages, which may quote rows."""


def get_startup_lock_path(database_path: Path) -> Path:
    """Return the lock file that is held while the database file is created, migrated or moved."""
    return database_path.with_suffix(".lock")


def build_timestamped_path(database_path: Path, prefix: str) -> Path:
    """Return a new `.db` path beside `database_path`, named by `prefix` and the current time."""
    return database_path.with_name(f"{prefix}-{get_utc_now():%Y%m%d-%H%M%S-%f}.db")


def is_reserved_path(database_path: Path, path: Path) -> bool:
    """Return whether the resolved `path` is, or could become, a file that Tunewell maintains."""
    data_directory = database_path.parent.resolve()
    if path.is_relative_to(data_directory / LOCK_DIRECTORY_NAME):
        return True
    if not path.parent.exists() or not path.parent.samefile(data_directory):
        return False
    return any(path.match(pattern, case_sensitive=False) for pattern in _list_file_patterns(database_path))


def restrict_permissions(database_path: Path) -> None:
    """Set mode 0600 on the maintained files, which release 0.1.0 created with the default mode."""
    for pattern in _list_file_patterns(database_path):
        for path in database_path.parent.glob(pattern):
            with suppress(OSError):  # Some file systems have no modes.
                path.chmod(PRIVATE_MODE)


def _list_file_patterns(database_path: Path) -> list[str]:
    return [
        f"{database_path.name}*",
        get_startup_lock_path(database_path).name,
        f"{LOG_FILE_NAME}*",
        *COPY_PATTERNS,
        DAMAGED_PATTERN,
        WINDOW_LOG_PATTERN,
    ]
