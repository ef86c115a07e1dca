"""The answers that the Review tab puts on the number keys."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject

from tunewell.gui.context import AppContext
from tunewell.gui.widgets.controls import Handler
from tunewell.serving.answer_evidence import MAX_FIXED_OPTION_COUNT, select_answer_options
from tunewell.serving.batch_run import BatchRow

_RANKINGS_QUERY = "rankings"
_LOOKAHEAD_ROW_COUNT = 4
_BATCH_SIZE = 12


class AnswerOptions:
    """Ranks the labels of upcoming rows in the background, and calls `on_update` when more are ranked."""

    def __init__(self, context: AppContext, owner: QObject, on_update: Handler) -> None:
        self._context = context
        self._owner = owner
        self._on_update = on_update
        self._rankings: dict[int, list[str]] = {}
        self.labels: Sequence[str] = ()
        """The workflow's labels. Empty unless its label set is closed."""

    @property
    def fixed_options(self) -> Sequence[str]:
        """All labels if each can have its own key on every row, or else none."""
        return self.labels if len(self.labels) <= MAX_FIXED_OPTION_COUNT else ()

    def set_labels(self, labels: Sequence[str]) -> None:
        """Replace `labels`. A new label goes last, so that the others keep their keys."""
        indices = {label: index for index, label in enumerate(self.labels)}
        self.labels = sorted(labels, key=lambda label: indices.get(label, len(indices)))

    def clear_rankings(self) -> None:
        self._context.cancel_query(self._owner, _RANKINGS_QUERY)
        self._rankings = {}

    def list_options(self, row: BatchRow) -> list[str]:
        return select_answer_options(row, self._rankings.get(row.position), self.labels)

    def prefetch_rankings(self, upcoming_rows: Sequence[BatchRow]) -> None:
        """Rank a batch of `upcoming_rows`, if one of the first few has no ranking."""
        rows = [row for row in upcoming_rows if not row.is_prediction_hidden]
        is_complete = all(row.position in self._rankings for row in rows[:_LOOKAHEAD_ROW_COUNT])
        if is_complete or not self.labels or self._context.is_query_running(self._owner, _RANKINGS_QUERY):
            return
        rows = [row for row in rows if row.position not in self._rankings][:_BATCH_SIZE]

        def store_rankings(rankings: dict[int, list[str]]) -> None:
            self._rankings |= {row.position: rankings.get(row.position, []) for row in rows}
            self._on_update()

        rank_labels = partial(self._context.workspace.predictions.list_likely_answers, rows)
        self._context.start_query(
            self._owner, _RANKINGS_QUERY, rank_labels, store_rankings, lambda _: store_rankings({})
        )
