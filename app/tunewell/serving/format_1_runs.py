"""Finding batch runs that format 1 stored. Every start calls this, so it imports no record class."""

from typing import NamedTuple

from tunewell.storage import Database


class BatchRunKey(NamedTuple):
    workflow_id: str
    run_id: str


def list_runs_without_threshold(database: Database) -> list[BatchRunKey]:
    """Return the runs that format 1 predicted with no review target.

    Format 2 stores `model_digests` with every threshold. The runs are not parsed, so no extension is needed.
    """
    query = """
        SELECT owner, key FROM sheet_runs
        WHERE body ->> 'purpose' = 'use' AND body ->> 'recipe' IS NOT NULL AND body ->> 'model_digests' IS NULL
            AND coalesce(body ->> 'threshold', 0) = 0
    """
    return list(map(BatchRunKey._make, database.connection.execute(query)))
