"""The order in which the Review tab displays the rows of one run."""

from tunewell.serving.batch_run import BatchRow

_PAGE_SIZE = 50


class ReviewQueue:
    """The next rows to review, and those that the user can go back to.

    `remaining_count` also counts the rows that are not loaded.
    """

    def __init__(self, run_id: str | None) -> None:
        self.run_id = run_id
        self.rows: list[BatchRow] = []
        self.remaining_count = 0
        self._skipped_positions: set[int] = set()
        self._visited_positions: list[int] = []

    @property
    def current_row(self) -> BatchRow | None:
        return self.rows[0] if self.rows else None

    @property
    def previous_position(self) -> int | None:
        return self._visited_positions[-1] if self._visited_positions else None

    @property
    def fetch_size(self) -> int:
        """The number of rows to load, so that a full page remains without the skipped ones."""
        return _PAGE_SIZE + len(self._skipped_positions)

    def replace_rows(self, rows: list[BatchRow], remaining_count: int) -> None:
        """Replace the loaded rows. Skipped rows return when no others are left.

        The current row stays first while it needs review, so that a key never answers a row that the user has not
        seen. So does a labeled row that the user went back to.
        """
        self.remaining_count = remaining_count
        unskipped_rows = [row for row in rows if row.position not in self._skipped_positions]
        rows_by_position = {row.position: row for row in unskipped_rows or rows}
        kept_rows = []
        if current_row := self.current_row:
            if stored_row := rows_by_position.pop(current_row.position, None):
                kept_rows.append(stored_row)
            elif current_row.human_label is not None:
                kept_rows.append(current_row)
        self.rows = [*kept_rows, *rows_by_position.values()]

    def complete_current_row(self) -> None:
        row = self._leave_current_row()
        self.remaining_count -= row.human_label is None

    def skip_current_row(self) -> None:
        self._skipped_positions.add(self._leave_current_row().position)

    def restore_row(self, row: BatchRow) -> None:
        """Make `row` current again, as it is stored now."""
        self._visited_positions = [position for position in self._visited_positions if position != row.position]
        self._skipped_positions.discard(row.position)
        self.rows = [row, *(other for other in self.rows if other.position != row.position)]

    def _leave_current_row(self) -> BatchRow:
        row = self.rows.pop(0)
        self._visited_positions.append(row.position)
        return row
