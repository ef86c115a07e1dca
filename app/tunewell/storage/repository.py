"""Tables of pydantic models, stored as JSON under an owner and a key."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass

from tunewell.core.model import FrozenModel
from tunewell.storage.database import Database

NO_LIMIT = -1
"""SQLite's LIMIT value for all rows."""


@dataclass(frozen=True)
class FieldFilter:
    """Selects records whose top-level field `field_name` equals `value`, or differs from it if `is_negated`."""

    field_name: str
    value: str | int | None
    _: KW_ONLY
    is_negated: bool = False


class Repository[R: FrozenModel]:
    """The records of `model_class` in `table`. Erasing an owner, such as a workflow, deletes its records."""

    def __init__(self, database: Database, table: str, model_class: type[R]) -> None:
        self._database = database
        self._table = table
        self._model_class = model_class

    def save_record(self, key: str, record: R, owner: str = "") -> R:
        """Insert or replace `record`, and return it. A replaced record keeps its position in listings."""
        self._database.connection.execute(
            f"INSERT INTO {self._table} VALUES (?, ?, ?) ON CONFLICT (owner, key) DO UPDATE SET body = excluded.body",
            [owner, key, record.model_dump_json()],
        )
        return record

    def get_record(self, key: str, owner: str = "") -> R | None:
        """Return the record of `owner` under `key`, or None."""
        return self.get_many([key], owner).get(key)

    def get_many(self, keys: Iterable[str], owner: str = "") -> dict[str, R]:
        """Return the records of `owner` by key. Keys without a record are omitted."""
        rows = self._database.connection.execute(
            f"SELECT key, body FROM {self._table} WHERE owner = ? AND key IN (SELECT value FROM json_each(?))",
            [owner, json.dumps(list(keys))],
        )
        return {key: self._model_class.model_validate_json(body) for key, body in rows}

    def find_by_key(self, key: str) -> R | None:
        """Return the oldest record under `key`, whatever its owner is, or None."""
        records = self._select_records(["key = ?"], [key], limit=1)
        return records[0] if records else None

    def list_by_owner(self, owner: str) -> list[R]:
        """Return the records of `owner`, oldest first."""
        return self._select_records(["owner = ?"], [owner])

    def list_matching(self, *filters: FieldFilter, newest_first: bool = False, limit: int | None = None) -> list[R]:
        """Return up to `limit` records of any owner that match all `filters`, oldest first by default."""
        conditions = [self._build_condition(field_filter) for field_filter in filters]
        values = [field_filter.value for field_filter in filters]
        return self._select_records(conditions, values, newest_first=newest_first, limit=limit)

    def delete_record(self, key: str, owner: str = "") -> None:
        """Delete the record of `owner` under `key`, if there is one."""
        self._database.connection.execute(f"DELETE FROM {self._table} WHERE owner = ? AND key = ?", [owner, key])

    def delete_by_owner(self, owner: str) -> None:
        """Delete all records of `owner`."""
        self._database.connection.execute(f"DELETE FROM {self._table} WHERE owner = ?", [owner])

    def _build_condition(self, field_filter: FieldFilter) -> str:
        field = self._model_class.model_fields[field_filter.field_name]
        stored_key = field.alias or field_filter.field_name
        operator = "IS NOT" if field_filter.is_negated else "IS"
        # The JSON path is a literal, because SQLite uses an index on an expression only if the text matches.
        return f"json_extract(body, '$.{stored_key}') {operator} ?"

    def _select_records(
        self,
        conditions: Sequence[str],
        values: Sequence[object],
        *,
        newest_first: bool = False,
        limit: int | None = None,
    ) -> list[R]:
        where_clause = " AND ".join(conditions) or "TRUE"
        direction = "DESC" if newest_first else "ASC"
        rows = self._database.connection.execute(
            f"SELECT body FROM {self._table} WHERE {where_clause} ORDER BY rowid {direction} LIMIT ?",
            [*values, NO_LIMIT if limit is None else limit],
        )
        return [self._model_class.model_validate_json(body) for (body,) in rows]


class SettingRepository[R: FrozenModel]:
    """One record of `model_class`, stored under `name`. Every field must have a default."""

    def __init__(self, database: Database, name: str, model_class: type[R]) -> None:
        self._repository = Repository(database, "settings", model_class)
        self._name = name
        self._model_class = model_class

    def get_value(self) -> R:
        """Return the stored record, or the defaults if none has been saved."""
        return self._repository.get_record(self._name) or self._model_class()

    def save_value(self, record: R) -> R:
        """Store `record`, and return it."""
        return self._repository.save_record(self._name, record)

    def update_value(self, **changes: object) -> R:
        """Replace the fields in `changes`, and return the stored result."""
        return self.save_value(self.get_value().copy_with(**changes))
