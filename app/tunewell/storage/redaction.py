"""Removal of deleted text from one database.

This module edits stored JSON and not models, so that it also works on copies of the database in an older format.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator
from itertools import compress
from typing import Any

from tunewell.core.text import normalize_text
from tunewell.storage.quotations import PLACEHOLDER, QuotationFinder

type _Body = dict[str, Any]

_DATASET_TABLES = ("practice_sets", "held_out_sets")
_CACHE_TABLES = ("replies", "vectors", "fitted_states")
_CONFIG_TABLES = ("workflows", "versions", "rounds", "skills", "sheet_runs")
_PRESERVED_KEYS = frozenset({"saved", "draft", "confirmed", "name", "title", "source", "columns", "marked_labels"})
"""Keys of definitions that the user entered, as opposed to values that were derived from rows."""
_FREE_TEXT_KEYS = frozenset({"text", "note", "reply"})
_REQUEST_TEXT_KEYS = ("summary", "why", "reason")
_RESUMABLE_STATUSES = ("running", "paused", "interrupted", "timed-out", "failed")
_STOP_MESSAGE = "Text that this run had read was deleted, so it cannot be resumed. Run the goal anew."


class Redactor:
    """Erases data of the workflow `owner`. The caller must hold a transaction on `connection`.

    Each `erase_` method returns the texts that it removed, from which the caller builds a `QuotationFinder`.
    """

    def __init__(self, connection: sqlite3.Connection, owner: str) -> None:
        self._connection = connection
        self._owner = owner

    def erase_workflow(self) -> set[str]:
        """Delete the workflow's rows from every table, and the evidence of other owners' requests about it."""
        rows = self._connection.execute("SELECT input FROM sheet_rows WHERE owner = ?", [self._owner])
        texts = {text for (text,) in rows}
        for table in _DATASET_TABLES:
            for _, dataset in self._read_bodies(table, self._owner):
                texts.update(example["input"] for example in dataset["examples"])
                texts.update(dataset.get("notes", ()), dataset.get("unlabeled", ()))
        for _, workflow in self._read_bodies("workflows", self._owner):
            texts.add(workflow["draft"]["task"]["wording"])
            texts.update(workflow["ideas"])
        for rowid, request in self._read_bodies("requests"):
            if request["effect"].get("workflow") == self._owner:
                self._write_body("requests", rowid, request | {"evidence": []})
        self._delete_owned_rows(self._list_owned_tables())
        return texts

    def erase_batch_run(self, run_id: str) -> set[str]:
        """Delete the batch run `run_id`, its rows, their unlabeled copies in train sets, and the workflow's caches."""
        rows = self._connection.execute("SELECT input FROM sheet_rows WHERE run = ?", [run_id])
        texts = {text for (text,) in rows}
        self._connection.execute("DELETE FROM sheet_rows WHERE run = ?", [run_id])
        deleted_run_count = self._connection.execute("DELETE FROM sheet_runs WHERE key = ?", [run_id]).rowcount
        if deleted_run_count:
            normalized_inputs = set(map(normalize_text, texts))
            self._update_bodies("practice_sets", lambda body: _filter_unlabeled(body, normalized_inputs), self._owner)
            self._clear_caches()
        return texts

    def erase_examples(self, inputs: Collection[str], notes: Collection[str]) -> set[str]:
        """Remove the examples with `inputs`, and `notes`, from the workflow's datasets and configs.

        Each dataset keeps its key, so the versions that refer to it continue to work without these examples.
        """
        normalized_inputs = set(map(normalize_text, inputs))
        texts = {*inputs, *notes}
        finder = QuotationFinder(texts)
        for table in _DATASET_TABLES:
            self._update_bodies(table, lambda body: _filter_dataset(body, normalized_inputs, notes), self._owner)
        for table in _CONFIG_TABLES:
            self._update_bodies(table, lambda body: _redact_value(body, finder, normalized_inputs), self._owner)
        self._clear_caches()
        return texts

    def redact_quotations(self, finder: QuotationFinder) -> None:
        """Redact requests, goal runs and the cached completions of goals, which can quote any workflow's rows."""
        self._update_bodies("requests", lambda request: _redact_request(request, finder))
        self._update_bodies("goal_runs", lambda run: _redact_goal_run(run, finder))
        goal_completions = self._connection.execute(
            "SELECT rowid, json_extract(body, '$.text') FROM replies WHERE owner NOT IN (SELECT key FROM workflows)"
        )
        quoting_rowids = [(rowid,) for rowid, text in goal_completions if finder.is_quoted_in(text or "")]
        self._connection.executemany("DELETE FROM replies WHERE rowid = ?", quoting_rowids)

    def list_quoting_goal_runs(self, finder: QuotationFinder) -> list[str]:
        """Return the ids of the goal runs that contain a quotation and are stored as running."""
        running_runs = (run for _, run in self._read_bodies("goal_runs") if run["status"] == "running")
        return [run["id"] for run in running_runs if _redact_value(run, finder, ()) != run]

    def _list_owned_tables(self) -> list[str]:
        query = """
            SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
            WHERE tables.type = 'table' AND columns.name = 'owner'
        """
        return [table for (table,) in self._connection.execute(query)]

    def _clear_caches(self) -> None:
        # A copy in an older format may lack some of the cache tables.
        self._delete_owned_rows([table for table in self._list_owned_tables() if table in _CACHE_TABLES])

    def _delete_owned_rows(self, tables: Collection[str]) -> None:
        """Delete the owner's rows from those of `tables` that exist. A backup of an older format lacks some."""
        existing_tables = {name for (name,) in self._connection.execute("SELECT name FROM sqlite_master")}
        for table in existing_tables.intersection(tables):
            self._connection.execute(f'DELETE FROM "{table}" WHERE owner = ?', [self._owner])

    def _read_bodies(self, table: str, owner: str | None = None) -> Iterator[tuple[int, _Body]]:
        """Yield the rowid and parsed body of each record of `owner`, or of every owner if it is None."""
        rows = self._connection.execute(f"SELECT rowid, body FROM {table} WHERE owner = coalesce(?, owner)", [owner])
        return ((rowid, json.loads(body)) for rowid, body in rows.fetchall())

    def _write_body(self, table: str, rowid: int, body: _Body) -> None:
        body_json = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        self._connection.execute(f"UPDATE {table} SET body = ? WHERE rowid = ?", [body_json, rowid])

    def _update_bodies(self, table: str, transform: Callable[[_Body], _Body], owner: str | None = None) -> None:
        for rowid, body in self._read_bodies(table, owner):
            updated_body = transform(body)
            if updated_body != body:
                self._write_body(table, rowid, updated_body)


def _filter_dataset(dataset: _Body, normalized_inputs: Collection[str], notes: Collection[str]) -> _Body:
    keep_mask = [normalize_text(example["input"]) not in normalized_inputs for example in dataset["examples"]]
    filtered_dataset = dict(dataset)
    filtered_dataset["examples"] = list(compress(dataset["examples"], keep_mask))
    if "groups" in dataset:
        filtered_dataset["groups"] = list(compress(dataset["groups"], keep_mask))
    if "notes" in dataset:
        filtered_dataset["notes"] = [note for note in dataset["notes"] if note not in notes]
    return _filter_unlabeled(filtered_dataset, normalized_inputs)


def _filter_unlabeled(dataset: _Body, normalized_inputs: Collection[str]) -> _Body:
    if "unlabeled" not in dataset:
        return dataset
    remaining_inputs = [text for text in dataset["unlabeled"] if normalize_text(text) not in normalized_inputs]
    return dataset | {"unlabeled": remaining_inputs}


def _redact_request(request: _Body, finder: QuotationFinder) -> _Body:
    redacted_body = request | {key: finder.redact_text(request[key]) for key in _REQUEST_TEXT_KEYS}
    # Evidence lists answers beside each input, so its whole text is replaced.
    redacted_body["evidence"] = [
        item | {"text": PLACEHOLDER} if finder.is_quoted_in(item["text"]) else item for item in request["evidence"]
    ]
    if redacted_body != request and request["state"] == "pending":
        redacted_body["state"] = "cancelled"
    return redacted_body


def _redact_goal_run(run: _Body, finder: QuotationFinder) -> _Body:
    redacted_body: _Body = _redact_value(run, finder, ())
    if redacted_body["steps"] != run["steps"] and run["status"] in _RESUMABLE_STATUSES:
        return redacted_body | {"status": "stopped", "message": _STOP_MESSAGE}
    return redacted_body


def _redact_value(value: Any, finder: QuotationFinder, normalized_inputs: Collection[str], key: str = "") -> Any:
    """Drop each list item whose `input` is in `normalized_inputs`, and redact quotations in free text, recursively."""
    if key in _PRESERVED_KEYS:
        return value
    if isinstance(value, dict):
        if normalized_inputs and _get_normalized_input(value) is not None:
            return value  # A remaining example, which may share a phrase with a deleted one.
        return {name: _redact_value(item, finder, normalized_inputs, name) for name, item in value.items()}
    if isinstance(value, list):
        remaining_items = (item for item in value if _get_normalized_input(item) not in normalized_inputs)
        return [_redact_value(item, finder, normalized_inputs, key) for item in remaining_items]
    if isinstance(value, str) and _is_free_text(key, value):
        return finder.redact_text(value)
    return value


def _is_free_text(key: str, value: str) -> bool:
    # Enumerations, identifiers and digests are ASCII without spaces, and must stay valid.
    return key in _FREE_TEXT_KEYS or " " in value or not value.isascii()


def _get_normalized_input(value: object) -> str | None:
    if isinstance(value, dict) and isinstance(value.get("input"), str):
        return normalize_text(value["input"])
    return None
