"""The settings that decide how many rows need review."""

from PySide6.QtWidgets import QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_equal_width_row, create_scroll_area
from tunewell.gui.workflows.panels.monitoring import MonitoringPanel
from tunewell.gui.workflows.panels.review_target import ReviewTargetPanel
from tunewell.serving.batch_run import BatchRun
from tunewell.versioning.definition import WorkflowRecord


class ReviewSettingsPanel(QWidget):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__()
        self._target_panel = ReviewTargetPanel(context, workflow_id)
        self._monitoring_panel = MonitoringPanel(context, workflow_id)
        columns = [create_column(panel, STRETCH) for panel in (self._target_panel, self._monitoring_panel)]
        self.setLayout(create_column(create_scroll_area(create_equal_width_row(*columns, spacing=Spacing.M))))

    def show_record(self, record: WorkflowRecord, run: BatchRun | None) -> None:
        """`record` must have an active version. `run` gives the row count of a typical sheet."""
        self._target_panel.show_record(record, run.row_count if run else record.draft.budget.rows)
        self._monitoring_panel.refresh_view()
