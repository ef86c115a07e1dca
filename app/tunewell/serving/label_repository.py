"""Storage of the human labels on batch rows."""

from collections.abc import Sequence
from typing import NamedTuple

from tunewell.serving.batch_run import BatchRow
from tunewell.storage import Database


class LabeledRow(NamedTuple):
    """A batch row that has a human label and a non-empty input. Its flags are SQLite integers, 0 or 1."""

    id: int
    input: str
    human_label: str
    is_spot_check: bool
    is_revealed: bool
    is_adopted: bool
    """Whether the label has become an example."""

    @property
    def is_blind(self) -> bool:
        """Whether the row was drawn at random, and labeled with its prediction hidden."""
        return bool(self.is_spot_check and not self.is_revealed)


class HumanLabelRepository:
    """A workflow's labels have sequence numbers across all its batch runs, in the order of entry."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def save_label(self, row: BatchRow, human_label: str, sequence: int, *, is_adopted: bool = False) -> None:
        """Set or replace the label of `row`, which must be as currently stored."""
        statement = """
            UPDATE sheet_rows SET verdict = ?, reviewed = ?, is_revealed = ?, adopted = ? WHERE run = ? AND position = ?
        """
        values = [human_label, sequence, _was_prediction_displayed(row), is_adopted, row.run_id, row.position]
        self._database.connection.execute(statement, values)

    def delete_label(self, row: BatchRow) -> None:
        """Remove the label of `row`, which must be as currently stored."""
        statement = """
            UPDATE sheet_rows SET verdict = NULL, reviewed = NULL, is_revealed = ? WHERE run = ? AND position = ?
        """
        self._database.connection.execute(statement, [_was_prediction_displayed(row), row.run_id, row.position])

    def list_labeled_rows(self, workflow_id: str, *, include_adopted: bool = True) -> list[LabeledRow]:
        """Return the workflow's labeled rows in sequence order."""
        query = """
            SELECT rowid, input, verdict, spot, is_revealed, adopted FROM sheet_rows
            WHERE owner = ? AND reviewed IS NOT NULL AND input != '' AND (? OR NOT adopted) ORDER BY reviewed
        """
        return list(map(LabeledRow._make, self._database.connection.execute(query, [workflow_id, include_adopted])))

    def list_distinct_labels(self, workflow_id: str) -> list[str]:
        query = "SELECT DISTINCT verdict FROM sheet_rows WHERE owner = ? AND reviewed IS NOT NULL"
        return [label for (label,) in self._database.connection.execute(query, [workflow_id])]

    def get_last_sequence(self, workflow_id: str) -> int:
        """Return the highest sequence number among the workflow's stored labels, or 0."""
        query = "SELECT max(reviewed) FROM sheet_rows WHERE owner = ? AND reviewed IS NOT NULL"
        (sequence,) = self._database.connection.execute(query, [workflow_id]).fetchone()
        return int(sequence or 0)

    def mark_adopted(self, rows: Sequence[LabeledRow]) -> None:
        with self._database.open_transaction():
            statement = "UPDATE sheet_rows SET adopted = 1 WHERE rowid = ?"
            self._database.connection.conn.executemany(statement, [(row.id,) for row in rows])


def _was_prediction_displayed(row: BatchRow) -> bool:
    """Return whether the user has seen the prediction. A spot check displays it as soon as it has a label."""
    is_labeled_spot_check = row.is_spot_check and row.human_label is not None
    return bool(row.is_revealed or (is_labeled_spot_check and row.answer is not None))
