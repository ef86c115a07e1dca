import sqlite3

import pytest

from tunewell.core.errors import InvalidStateError
from tunewell.storage import AuditLog


@pytest.fixture
def audit_log(database):
    audit_log = AuditLog(database)
    for actor in ("Ana", "Émile", "Cho"):
        audit_log.append_entry("test", "test", "Approved 100% of it.", actor, score=1)
    return audit_log


@pytest.mark.parametrize(
    ("statement", "expected_code", "expected_entry_number"),
    [
        ("UPDATE ledger SET by = 'Ben' WHERE id = 2", "audit_entry_modified", 2),
        ("UPDATE ledger SET details = '{}' WHERE id = 3", "audit_entry_modified", 3),
        ("UPDATE ledger SET summary = x'ff' WHERE id = 1", "audit_entry_modified", 1),
        ("DELETE FROM ledger WHERE id = 1", "audit_entry_modified", 1),
        ("DELETE FROM ledger WHERE id = 3", "audit_log_truncated", 2),
    ],
)
def test_edit_is_rejected_and_a_forced_edit_is_detected(
    database, audit_log, statement, expected_code, expected_entry_number
):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        database.connection.execute(statement)
    assert audit_log.verify_chain() == 3

    database.connection.executescript(
        f"DROP TRIGGER ledger_is_not_edited; DROP TRIGGER ledger_is_not_cut; {statement};"
    )
    with pytest.raises(InvalidStateError) as error:
        audit_log.verify_chain()
    assert error.value.code == expected_code
    assert error.value.details["entry_number"] == expected_entry_number

    audit_log.append_entry("test", "test", "A later entry does not repair the chain.")
    with pytest.raises(InvalidStateError):
        audit_log.verify_chain()


@pytest.mark.parametrize("query_text", ["émile", "100% ÉMILE"])
def test_search_requires_every_word_and_ignores_case(audit_log, query_text):
    assert [entry.actor for entry in audit_log.search_entries(query_text)] == ["Émile"]


def test_search_returns_the_newest_entries_first(audit_log):
    assert [entry.actor for entry in audit_log.search_entries("approved", limit=2)] == ["Cho", "Émile"]
