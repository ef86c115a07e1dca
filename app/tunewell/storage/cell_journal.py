"""Rewriting stored cells, with a journal from which the change can be reverted."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlite_utils.db import NotFoundError

from tunewell.storage.database import Database


class CellChange(NamedTuple):
    table: str
    column: str
    primary_key: tuple[object, ...]
    old_value: str
    new_value: str


def rewrite_cells(
    database: Database, table: str, column: str, owner: str, transform: Callable[[str], str]
) -> list[CellChange]:
    """Apply `transform` to each non-null cell of `owner` in `column`. Call it in a transaction."""
    key_columns = database.connection.table(table).pks
    query = f"SELECT {column}, {', '.join(key_columns)} FROM {table} WHERE owner = ? AND {column} IS NOT NULL"
    changes = []
    for old_value, *primary_key in database.connection.execute(query, [owner]):
        if (new_value := transform(old_value)) != old_value:
            changes.append(CellChange(table, column, tuple(primary_key), old_value, new_value))
    values = [(change.new_value, change.old_value, *change.primary_key) for change in changes]
    database.connection.conn.executemany(_build_update(table, column, key_columns), values)
    return changes


def revert_cells(database: Database, changes: Sequence[CellChange]) -> list[CellChange]:
    """Restore each cell that still has its new value. Call it in a transaction.

    Returns the changes whose cell has another value. Those of a deleted row are ignored.
    """
    columns = {(change.table, change.column) for change in changes}
    statements = {
        (table, column): _build_update(table, column, database.connection.table(table).pks) for table, column in columns
    }
    skipped_changes = []
    for change in changes:
        values = [change.old_value, change.new_value, *change.primary_key]
        if not database.connection.execute(statements[change.table, change.column], values).rowcount:
            with suppress(NotFoundError):
                database.connection.table(change.table).get(change.primary_key)
                skipped_changes.append(change)
    return skipped_changes


def _build_update(table: str, column: str, key_columns: Sequence[str]) -> str:
    conditions = " AND ".join(f"{name} = ?" for name in (column, *key_columns))
    return f"UPDATE {table} SET {column} = ? WHERE {conditions}"
