"""The part of the approval dialog that shows a goal run's warnings and its rows that need review."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from tunewell.application.workspace import Workspace
from tunewell.core.errors import NotFoundError
from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.goals.step_text import format_run_messages
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.layouts import create_banner, create_column, create_frame, create_row, replace_items
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, TableRow, create_fitted_table
from tunewell.serving.batch_run import BatchRow, BatchRun, RowFilter, RowOrder

_MAX_PREVIEW_ROWS = 5
_ANSWER_COLUMN_WIDTH = 200


class _ReviewPreview(NamedTuple):
    batch_run: BatchRun
    review_count: int
    queue_length: int
    """The number of rows that the Review tab presents: those that need review, and the spot checks."""
    rows: list[BatchRow]


class _RunSummary(NamedTuple):
    warnings: list[str]
    previews: list[_ReviewPreview]


class GoalRunSummary(QFrame):
    """Stays hidden unless `subject`, the subject of a request, is a goal run that has finished a step or warned."""

    review_requested = Signal(str)
    """Carries the id of a workflow."""

    def __init__(self, context: AppContext, subject: str) -> None:
        super().__init__()
        self._layout = create_column(spacing=Spacing.S)
        self.setLayout(self._layout)
        self.hide()
        context.start_query(self, "run", partial(_load_summary, context.workspace, subject), self._show_summary)

    def _show_summary(self, summary: _RunSummary | None) -> None:
        if summary is None:
            return
        warnings: list[QWidget] = [create_banner(text, role="warning") for text in summary.warnings]
        replace_items(
            self._layout,
            create_label(translate_text("Warnings so far"), "strong"),
            *(warnings or [create_label(translate_text("There are none."), "muted")]),
            *map(self._create_preview, summary.previews),
        )
        self.show()

    def _create_preview(self, preview: _ReviewPreview) -> QWidget:
        batch_run = preview.batch_run
        title = translate_text("Rows that need review in {sheet}: {count:,} of {total:,}").format(
            sheet=batch_run.title, count=preview.review_count, total=batch_run.row_count
        )
        open_review = partial(self.review_requested.emit, batch_run.workflow_id)
        header = create_row(
            create_label(title, "strong"), create_button(translate_text("Review them first"), open_review, "link")
        )
        columns = {translate_text("Row"): STRETCH_WIDTH, translate_text("Answer"): _ANSWER_COLUMN_WIDTH}
        table = create_fitted_table(translate_text("Doubtful rows"), columns, list(map(_format_row, preview.rows)))
        layout = create_column(header, table, spacing=Spacing.XS)
        if (spot_check_count := preview.queue_length - preview.review_count) > 0:
            note = translate_text("Review has {total:,} to go: these, and {count:,} picked at random as spot checks.")
            layout.insertWidget(
                1, create_label(note.format(total=preview.queue_length, count=spot_check_count), "muted")
            )
        return create_frame(layout)


def _load_summary(workspace: Workspace, run_id: str, _: Job) -> _RunSummary | None:
    try:
        run = workspace.goal_repository.get_run(run_id)
    except NotFoundError:
        return None
    results = run.collect_results().values()
    if not results and not run.warnings:
        return None
    repository = workspace.batch_repository
    previews = []
    for batch_run_id in filter(None, (result.batch_run_id for result in results)):
        try:
            batch_run = repository.get_run(batch_run_id)
        except NotFoundError:  # The user deleted it after the step ran.
            continue
        if review_count := repository.count_rows_needing_review(batch_run):
            rows = repository.list_rows(
                batch_run, RowFilter.NEEDS_REVIEW, order=RowOrder.REVIEW_PRIORITY, limit=_MAX_PREVIEW_ROWS
            )
            queue_length = workspace.review_service.count_review_queue(batch_run)
            previews.append(_ReviewPreview(batch_run, review_count, queue_length, rows))
    return _RunSummary(format_run_messages(run, run.warnings), previews)


def _format_row(row: BatchRow) -> TableRow:
    if row.is_prediction_hidden:
        return (row.input, translate_text("Hidden until you check it"))
    return (row.input, row.answer or translate_text("No answer"))
