"""Format 1: the schema of release 0.1.0."""

from sqlite_utils import Database


def create_record_tables(connection: Database, *names: str) -> None:
    """Create tables with the columns that `Repository` expects."""
    for name in names:
        connection.execute(
            f"CREATE TABLE {name} (owner TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL,"
            " PRIMARY KEY (owner, key))"
        )


def create_schema(connection: Database) -> None:
    """Create every table, index and trigger of format 1."""
    create_record_tables(connection, "settings", "added_models", "file_digests", "replies", "requests", "looks")
    create_record_tables(connection, "workflows", "practice_sets", "held_out_sets", "versions", "rounds")
    create_record_tables(connection, "calibrations", "sheet_runs", "skills", "goals", "goal_runs")
    connection.executescript("""
        CREATE INDEX requests_by_key ON requests (key);
        CREATE INDEX requests_by_state ON requests (json_extract(body, '$.state'));
        CREATE TABLE vectors (
            owner TEXT NOT NULL, key TEXT NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (owner, key));
        CREATE TABLE sheet_rows (
            owner TEXT NOT NULL, run TEXT NOT NULL, position INTEGER NOT NULL, cells TEXT NOT NULL,
            input TEXT NOT NULL, answer TEXT, confidence REAL, status TEXT, detail TEXT,
            unfamiliar INTEGER NOT NULL DEFAULT 0, spot INTEGER NOT NULL, verdict TEXT, reviewed INTEGER,
            adopted INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (run, position));
        CREATE INDEX sheet_rows_by_review ON sheet_rows (owner, reviewed) WHERE reviewed IS NOT NULL;
        CREATE TABLE ledger (
            id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT NOT NULL, kind TEXT NOT NULL,
            subject TEXT NOT NULL, summary TEXT NOT NULL, by TEXT NOT NULL, details TEXT NOT NULL,
            hash TEXT NOT NULL);
        CREATE INDEX ledger_by_subject ON ledger (subject);
        CREATE TRIGGER ledger_is_not_edited BEFORE UPDATE ON ledger
            BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
        CREATE TRIGGER ledger_is_not_cut BEFORE DELETE ON ledger
            BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
    """)
