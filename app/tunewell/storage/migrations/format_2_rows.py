"""Format 2: review reasons and an index for batch rows, and the sample sizes and model digests of calibrations."""

import json

from sqlite_utils import Database


def migrate_rows(connection: Database) -> None:
    """Add the review columns to `sheet_rows`, derive their values and new statuses, and extend the calibrations."""
    connection.executescript("""
        ALTER TABLE sheet_rows ADD COLUMN is_revealed INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE sheet_rows ADD COLUMN reason TEXT NOT NULL DEFAULT '';
        CREATE INDEX sheet_rows_spot_checks ON sheet_rows (run, position) WHERE spot;
        UPDATE sheet_rows
            SET reason = coalesce(json_extract(detail, '$.error'), 'A check failed, or the reply could not be read.')
            WHERE status = 'needs-review';
        UPDATE sheet_rows SET status = 'needs-review', reason = trim(reason || ' It is unlike your examples.')
            WHERE unfamiliar AND status IS NOT NULL;
        UPDATE sheet_rows SET status = 'draft'
            WHERE status = 'qualified-draft' AND json_extract(detail, '$.passed_checks')
                IN ('["be one of the list"]', '["be a number"]', '["be found in the input"]');
    """)
    _migrate_calibrations(connection)


def _migrate_calibrations(connection: Database) -> None:
    """Add each point's sample size, and the model digests that the workflow's rounds recorded."""
    digests_by_owner: dict[str, dict[str, str]] = {}
    rounds = connection.execute("SELECT owner, json_extract(body, '$.models') FROM rounds ORDER BY rowid")
    for owner, digests_json in rounds:
        digests_by_owner.setdefault(owner, {}).update(json.loads(digests_json))
    for rowid, owner, body in connection.execute("SELECT rowid, owner, body FROM calibrations").fetchall():
        calibration = json.loads(body)
        calibration["model_digests"] = digests_by_owner.get(owner, {})
        for point in calibration["points"]:
            point["effective_count"] = point["share"] * calibration["measured"]
        connection.execute("UPDATE calibrations SET body = ? WHERE rowid = ?", [json.dumps(calibration), rowid])
