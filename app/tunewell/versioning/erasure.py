"""Erasing a workflow, a batch run or examples from every file of the data directory."""

import logging
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from tunewell.core.errors import InvalidStateError
from tunewell.safety.approvals import ApprovalQueue
from tunewell.storage import Database, JobRepository
from tunewell.storage.data_files import COPY_PATTERNS, DAMAGED_PATTERN, WINDOW_LOG_PATTERN
from tunewell.storage.quotations import QuotationFinder
from tunewell.storage.redaction import Redactor

type RedactionOperation = Callable[[Redactor], set[str]]
"""Deletes rows from one database, and returns the texts that they contained."""

_CHUNK_BYTES = 4 * 2**20
_OVERLAP_BYTES = 64 * 2**10
"""Consecutive chunks overlap, so that a quotation across their boundary is found."""

_logger = logging.getLogger(__name__)


class ErasureService:
    """Erases deleted text from the database.

    Each method is a transaction that erases after its block. It must not be nested in another transaction.
    """

    def __init__(self, database: Database, approval_queue: ApprovalQueue) -> None:
        self._database = database
        self._approval_queue = approval_queue
        self._jobs = JobRepository(database)

    def erase_workflow(self, workflow_id: str) -> AbstractContextManager[None]:
        return self._erase_after_block(workflow_id, Redactor.erase_workflow)

    def erase_batch_run(self, workflow_id: str, run_id: str) -> AbstractContextManager[None]:
        """Erase a run. The block must not delete its rows, from which the texts to redact are read."""
        return self._erase_after_block(workflow_id, lambda redactor: redactor.erase_batch_run(run_id))

    def erase_examples(
        self, workflow_id: str, inputs: Collection[str], notes: Collection[str]
    ) -> AbstractContextManager[None]:
        """Erase the examples that have one of `inputs`, and the reference passages `notes`."""
        return self._erase_after_block(workflow_id, lambda redactor: redactor.erase_examples(inputs, notes))

    @contextmanager
    def _erase_after_block(self, workflow_id: str, operation: RedactionOperation) -> Iterator[None]:
        with self._database.open_transaction():
            yield
            redactor = Redactor(self._database.connection.conn, workflow_id)
            texts = operation(redactor)
            finder = QuotationFinder(texts)
            self._raise_if_goal_is_running(redactor.list_quoting_goal_runs(finder))
            self._cancel_quoting_requests(finder)
            redactor.redact_quotations(finder)
            # The other files come before the commit, so that after a failure the deletion can be repeated.
            directory = self._database.path.parent
            for pattern in COPY_PATTERNS:
                for path in directory.glob(pattern):
                    _erase_from_copy(path, workflow_id, operation, texts)
            for path in directory.glob(DAMAGED_PATTERN):
                _delete_if_quoting(path, finder)
            for path in directory.glob(WINDOW_LOG_PATTERN):
                path.write_bytes(b"")
        self._database.purge_deleted_data()

    def _raise_if_goal_is_running(self, goal_run_ids: Collection[str]) -> None:
        for run_id in goal_run_ids:
            if self._jobs.is_running(run_id):
                raise InvalidStateError(
                    "A running goal has read this text, so nothing was deleted. Stop the goal first.",
                    code="text_in_use_by_goal",
                    run_id=run_id,
                )

    def _cancel_quoting_requests(self, finder: QuotationFinder) -> None:
        for request in self._approval_queue.list_pending():
            if any(finder.is_quoted_in(evidence.text) for evidence in request.evidence):
                self._approval_queue.cancel_request(request.id, "Text that it quoted was deleted.")


def _erase_from_copy(path: Path, workflow_id: str, operation: RedactionOperation, texts: set[str]) -> None:
    """Apply `operation` to the database copy at `path`, and redact the quotations of `texts` in it."""
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            with connection:
                redactor = Redactor(connection, workflow_id)
                copy_texts = operation(redactor)
                redactor.redact_quotations(QuotationFinder(texts | copy_texts))
            if connection.total_changes:
                connection.execute("VACUUM")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        _delete_if_quoting(path, QuotationFinder(texts))


def _delete_if_quoting(path: Path, finder: QuotationFinder) -> None:
    """Delete the corrupt database at `path`, which cannot be edited, if its bytes quote an erased text."""
    if _contains_quotation(path, finder):
        path.unlink()
        _logger.warning("Deleted the corrupt database %s, which contained erased text.", path.name)


def _contains_quotation(path: Path, finder: QuotationFinder) -> bool:
    overlap = b""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            unescaped_bytes = (overlap + chunk).replace(b"\\n", b"\n")  # Records are JSON, which escapes line breaks.
            if finder.is_quoted_in(unescaped_bytes.decode(errors="replace")):
                return True
            overlap = chunk[-_OVERLAP_BYTES:]
    return False
