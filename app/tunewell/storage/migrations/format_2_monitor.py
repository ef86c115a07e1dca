"""Format 2: the spot check sample has its own table, and the default tier is check-unsure."""

import json

from sqlite_utils import Database

from tunewell.core.text import normalize_text

_SCHEMA = (
    """CREATE TABLE spot_checks (
        owner TEXT NOT NULL, version INTEGER NOT NULL, run TEXT NOT NULL, position INTEGER NOT NULL,
        confidence REAL, threshold REAL NOT NULL, is_flagged INTEGER NOT NULL, is_outlier INTEGER NOT NULL,
        answer TEXT, sequence INTEGER, verdict TEXT, is_revealed INTEGER NOT NULL DEFAULT 0, score REAL,
        replaced_score REAL, has_caused_rollback INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (run, position, version))""",
    "CREATE INDEX spot_checks_by_version ON spot_checks (owner, version, sequence)",
    # A deleted row keeps its score and loses its text. One that has no score yet is scored by exact match.
    """CREATE TRIGGER spot_checks_outlive_rows AFTER DELETE ON sheet_rows WHEN old.spot BEGIN
        UPDATE spot_checks
        SET score = coalesce(score, iif(sequence IS NULL, NULL, answer IS verdict)), answer = NULL, verdict = NULL
        WHERE run = old.run AND position = old.position;
    END""",
)
_SELECT_SPOT_CHECKS = """
    SELECT input, adopted, sheet_rows.owner, body ->> 'version', run, position, confidence, body ->> 'threshold',
        status = 'needs-review' OR unfamiliar, unfamiliar, answer, reviewed, verdict
    FROM sheet_rows JOIN sheet_runs ON sheet_runs.key = run
    WHERE sheet_rows.owner = :owner AND spot AND status IS NOT NULL AND body ->> 'purpose' = 'use'
        AND body ->> 'version' IS NOT NULL
        AND run IN (SELECT run FROM sheet_rows WHERE owner = :owner AND reviewed IS NOT NULL)
"""
_INSERT_SPOT_CHECK = """
    INSERT INTO spot_checks
        (owner, version, run, position, confidence, threshold, is_flagged, is_outlier, answer, sequence, verdict)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""


def migrate_monitor(connection: Database) -> None:
    """Create and fill `spot_checks`, and change the tier check-all to check-unsure where it was only the default."""
    for statement in _SCHEMA:
        connection.execute(statement)
    for owner, body in connection.execute("SELECT owner, body FROM workflows").fetchall():
        record = json.loads(body)
        draft = record["draft"]
        _copy_spot_checks(connection, owner, draft["practice"]["digest"], draft["held_out"]["digest"])
        if record["oversight"]["tier"] == "check-all" and not _was_tier_lowered(connection, owner):
            update = "UPDATE workflows SET body = json_set(body, '$.oversight.tier', 'check-unsure') WHERE owner = ?"
            connection.execute(update, [owner])


def _copy_spot_checks(connection: Database, owner: str, train_digest: str, held_out_digest: str) -> None:
    """Copy the spot checks of `owner`. Skip a row whose input is an example, unless adopting that row made it one."""
    example_inputs = set[str]()
    for table, key in (("practice_sets", train_digest), ("held_out_sets", held_out_digest)):
        for (body,) in connection.execute(f"SELECT body FROM {table} WHERE owner = ? AND key = ?", [owner, key]):
            example_inputs.update(normalize_text(example["input"]) for example in json.loads(body)["examples"])
    for text, is_adopted, *values in connection.execute(_SELECT_SPOT_CHECKS, {"owner": owner}).fetchall():
        if is_adopted or normalize_text(text) not in example_inputs:
            connection.execute(_INSERT_SPOT_CHECK, values)


def _was_tier_lowered(connection: Database, owner: str) -> bool:
    """Return whether the last tier change was down to check-all. Format 1 records it only in an audit summary."""
    query = """
        SELECT summary GLOB '* down to “Check every answer”.' FROM ledger
        WHERE kind = 'workflow' AND subject = ? AND summary GLOB 'Moved “*” * to “*”.' ORDER BY id DESC LIMIT 1
    """
    last_change = connection.execute(query, [owner]).fetchone()
    return bool(last_change and last_change[0])
