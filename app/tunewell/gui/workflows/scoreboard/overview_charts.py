"""The charts that span all rounds: accuracy in each round, and accuracy against the number of examples."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QFrame
from shiboken6 import isValid

from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.job_keys import build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.chart_view import ChartView
from tunewell.gui.widgets.controls import create_button
from tunewell.gui.widgets.layouts import create_column, create_equal_width_row
from tunewell.reports.learning_curve_chart import build_learning_curve_chart
from tunewell.reports.round_charts import build_rounds_chart
from tunewell.tuning.round import Round
from tunewell.tuning.scoreboard import Scoreboard
lazy from tunewell.learning.curve import LearningCurve

_MAX_HALF_WIDTH_ROUND_COUNT = 3


class OverviewCharts(QFrame):
    """`round_selected` carries the number of the round that the user activated."""

    round_selected = Signal(int)

    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__()
        self._context = context
        self._workflow_id = workflow_id
        self._rounds: list[Round] = []
        self._curve_key: object = None
        self._rounds_view = ChartView(context)
        self._rounds_view.mark_activated.connect(lambda number: self.round_selected.emit(number))
        self._curve_view = ChartView(context)
        self._layout = create_equal_width_row(self._rounds_view, self._curve_view, spacing=Spacing.M)
        self._curve_button = create_button(translate_text("Would more examples help?"), self._start_curve_job, "link")
        self.setLayout(create_column(self._layout, self._curve_button))

    def show_scoreboard(self, scoreboard: Scoreboard, *, is_tuning: bool) -> None:
        rounds = [round_record for round_record in scoreboard.rounds if round_record.state != "running"]
        has_results = any(round_record.candidate_results for round_record in rounds)
        self.setVisible(has_results)
        if has_results and rounds != self._rounds:
            self._rounds = rounds
            self._rounds_view.set_chart(build_rounds_chart(rounds))
            is_wide = len(rounds) > _MAX_HALF_WIDTH_ROUND_COUNT
            self._layout.setDirection(QBoxLayout.Direction.TopToBottom if is_wide else QBoxLayout.Direction.LeftToRight)
        record = scoreboard.record
        is_curve_stale = (
            record.draft.task.task_type.has_closed_label_set and self._curve_key != record.dataset_revision_key
        )
        needs_curve = has_results and is_curve_stale and not is_tuning
        self._curve_button.setVisible(needs_curve and not scoreboard.is_learning_curve_inexpensive)
        if needs_curve and scoreboard.is_learning_curve_inexpensive:
            self._curve_key = record.dataset_revision_key
            self._context.start_query(self, "learning curve", self._compute_curve, self._show_curve)

    def _compute_curve(self, job: Job) -> LearningCurve:
        return self._context.workspace.learning.compute_learning_curve(self._workflow_id, job)

    def _start_curve_job(self) -> None:
        title = translate_text("Measuring whether more examples would help")
        self._context.start_job(build_workflow_key(self._workflow_id), title, self._compute_curve, self._show_curve)

    def _show_curve(self, curve: LearningCurve) -> None:
        if isValid(self):
            self._curve_button.hide()
            self._curve_view.set_chart(build_learning_curve_chart(curve))
