"""Format 2: the digests of saved files, the task prompts of versions, and the original sizes of datasets."""

from sqlite_utils import Database

from tunewell.storage.migrations.format_1 import create_record_tables


def migrate_ownership(connection: Database) -> None:
    """Create the three tables empty."""
    create_record_tables(connection, "saved_files", "version_wordings", "set_sizes")
