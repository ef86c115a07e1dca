"""A cache of named NumPy arrays, in the `fitted_states` table."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

from tunewell.storage.database import Database

_MAX_ENTRIES_PER_OWNER = 12


class DatabaseArrayCache:
    """Keeps the most recently saved entries of `owner`. Arrays are stored as NPZ, and never pickled."""

    def __init__(self, database: Database, owner: str) -> None:
        self._database = database
        self._owner = owner

    def load_arrays(self, key: str) -> Mapping[str, NDArray[Any]] | None:
        query = "SELECT arrays FROM fitted_states WHERE owner = ? AND key = ?"
        row = self._database.connection.execute(query, [self._owner, key]).fetchone()
        if row is None:
            return None
        with np.load(BytesIO(row[0]), allow_pickle=False) as archive:
            return dict(archive)

    def save_arrays(self, key: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        buffer = BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        connection = self._database.connection
        with self._database.open_transaction():
            # Work that outlives its workflow must not store data derived from the deleted examples.
            connection.execute(
                "INSERT OR REPLACE INTO fitted_states SELECT owner, ?, ? FROM workflows WHERE owner = ? LIMIT 1",
                [key, buffer.getvalue(), self._owner],
            )
            connection.execute(
                "DELETE FROM fitted_states WHERE rowid IN"
                " (SELECT rowid FROM fitted_states WHERE owner = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                [self._owner, _MAX_ENTRIES_PER_OWNER],
            )
