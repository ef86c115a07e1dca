"""Format 2: the jobs table."""

from sqlite_utils import Database


def create_jobs_table(connection: Database) -> None:
    """Create the table empty. Rounds and runs of format 1 need no row to be detected as interrupted."""
    connection.execute("""
        CREATE TABLE jobs (
            id TEXT PRIMARY KEY, kind TEXT NOT NULL, subject TEXT, owner TEXT NOT NULL, state TEXT NOT NULL,
            error_code TEXT, started_at TEXT NOT NULL, ended_at TEXT)
    """)
