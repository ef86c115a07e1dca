"""The append-only audit log, in which the hash of each entry covers the hash of the previous one."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import Field, Json
from pydantic_core import to_jsonable_python

from tunewell.core.clock import get_utc_now
from tunewell.core.digest import compute_digest
from tunewell.core.errors import InvalidStateError, NotFoundError
from tunewell.core.model import FrozenModel
from tunewell.storage.database import Database
from tunewell.storage.repository import NO_LIMIT

# These columns, their order and their text encoding must never change: stored hashes depend on them.
_HASHED_COLUMNS = "id, at, kind, subject, summary, by, details"
_SEARCHED_TEXT = "casefold(at || ' ' || kind || ' ' || summary || ' ' || by || ' ' || details)"


class AuditEntry(FrozenModel):
    """One event. `subject` is the id of the workflow or run, and `actor` is empty unless a user decided it."""

    id: int
    timestamp: datetime = Field(alias="at")
    kind: str
    subject: str
    summary: str
    actor: str = Field(alias="by")
    details: Json[dict[str, Any]]
    hash: str


class AuditLog:
    """Appends, searches and verifies the entries of the `ledger` table."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def append_entry(self, kind: str, subject: str, summary: str, actor: str = "", **details: object) -> None:
        """Append an entry. Entries are never deleted, so pass the digests of examples and never their text."""
        details_json = json.dumps(to_jsonable_python(details), ensure_ascii=False)
        with self._database.open_transaction():
            connection = self._database.connection
            last_row = connection.execute("SELECT hash FROM ledger ORDER BY id DESC LIMIT 1").fetchone()
            previous_hash = last_row[0] if last_row else ""
            values = (self.count_entries() + 1, get_utc_now().isoformat(), kind, subject, summary, actor, details_json)
            connection.execute(
                f"INSERT INTO ledger ({_HASHED_COLUMNS}, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [*values, compute_digest(previous_hash, values)],
            )

    def count_entries(self) -> int:
        """Return the number of entries that were ever appended. Views poll it to detect changes."""
        row = self._database.connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'ledger'").fetchone()
        return int(row[0]) if row else 0

    def get_entry(self, entry_id: int) -> AuditEntry:
        """Return the entry with `entry_id`, or raise `NotFoundError`."""
        for row in self._database.connection.query("SELECT * FROM ledger WHERE id = ?", [entry_id]):
            return AuditEntry.model_validate(row)
        raise NotFoundError(f"The audit log has no entry {entry_id}.", code="audit_entry_not_found", entry_id=entry_id)

    def search_entries(
        self, query_text: str = "", subject: str | None = None, limit: int = NO_LIMIT
    ) -> Iterator[AuditEntry]:
        """Yield the entries that contain every word of `query_text`, ignoring case, newest first."""
        values = query_text.split()
        conditions = [f"instr({_SEARCHED_TEXT}, casefold(?))" for _ in values]
        if subject is not None:
            conditions.append("subject = ?")
            values.append(subject)
        where_clause = " AND ".join(conditions) or "TRUE"
        query = f"SELECT * FROM ledger WHERE {where_clause} ORDER BY id DESC LIMIT ?"
        return map(AuditEntry.model_validate, self._database.connection.query(query, [*values, limit]))

    def verify_chain(self) -> int:
        """Return the entry count. Raise `InvalidStateError` if an entry was changed or removed."""
        connection = self._database.connection
        previous_hash = ""
        entry_count = 0
        with connection.atomic():
            for *values, stored_hash in connection.execute(f"SELECT {_HASHED_COLUMNS}, hash FROM ledger ORDER BY id"):
                entry_count += 1
                has_blob = any(isinstance(value, bytes) for value in values)  # A blob may not be encodable as JSON.
                if has_blob or compute_digest(previous_hash, values) != stored_hash:
                    raise InvalidStateError(
                        f"The history is broken: entry {entry_count} was changed or removed.",
                        code="audit_entry_modified",
                        entry_number=entry_count,
                    )
                previous_hash = stored_hash
            if entry_count != self.count_entries():
                raise InvalidStateError(
                    f"The history is broken: the entries after {entry_count} were removed.",
                    code="audit_log_truncated",
                    entry_number=entry_count,
                )
        return entry_count
