"""The Scoreboard tab, which displays a workflow's accuracy and its rounds, and starts new rounds."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.job_keys import build_tuning_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_card,
    create_column,
    create_empty_state,
    create_scroll_area,
    replace_items,
)
from tunewell.gui.widgets.scrolling import scroll_into_view
from tunewell.gui.workflows.scoreboard.headline import create_headline_card, format_headline_lines
from tunewell.gui.workflows.scoreboard.overview_charts import OverviewCharts
from tunewell.gui.workflows.scoreboard.recovery import create_recovery_card
from tunewell.gui.workflows.scoreboard.round_panel import RoundPanel
from tunewell.gui.workflows.scoreboard.round_tables import CandidatesTable
from tunewell.gui.workflows.scoreboard.tuning_panel import TuningPanel
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.tuning.round import Round
from tunewell.tuning.scoreboard import Scoreboard
from tunewell.versioning.definition import WorkflowRecord

type _Snapshot = tuple[Scoreboard, tuple[str, str, str]]
"""A scoreboard and the lines of its headline card."""


class ScoreboardTab(WorkflowTab):
    """`examples_requested` carries the indices of the train examples to display, or () for all of them."""

    examples_requested = Signal(object)

    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, workflow_id)
        self._is_tuning = False
        self._summary_key: object = None
        self._live_table: CandidatesTable | None = None
        self._summary_layout = create_column(spacing=Spacing.M)
        self._overview_charts = OverviewCharts(context, workflow_id)
        self._overview_charts.round_selected.connect(self._show_round)
        self._tuning_panel = TuningPanel(context, workflow_id)
        self._round_panel = RoundPanel(context)
        self._round_panel.examples_requested.connect(self.examples_requested)
        panels = (self._overview_charts, self._tuning_panel, self._round_panel)
        body = create_column(self._summary_layout, *panels, STRETCH, spacing=Spacing.M)
        self.setLayout(create_column(create_scroll_area(body)))
        for panel in panels:
            panel.hide()
        context.second_elapsed.connect(self._poll_running_round)
        context.job_bridge.task_changed.connect(self._handle_task_change)

    def show_record(self, record: WorkflowRecord) -> None:
        def load_snapshot(job: Job) -> _Snapshot:
            scoreboard = self.workspace.tuning.get_scoreboard(record)
            return scoreboard, format_headline_lines(scoreboard)

        self.context.start_query(self, "scoreboard", load_snapshot, self._show_snapshot)

    def _is_job_running(self) -> bool:
        return self.context.is_job_running(build_tuning_key(self.workflow_id))

    def _poll_running_round(self) -> None:
        if self._is_tuning and not self.context.is_query_running(self, "scoreboard"):
            self.refresh_if_visible()

    def _handle_task_change(self, job_key: str) -> None:
        if job_key == build_tuning_key(self.workflow_id) and self._is_tuning != self._is_job_running():
            self._is_tuning = self._is_job_running()
            self.refresh_if_visible()

    def _show_snapshot(self, snapshot: _Snapshot) -> None:
        scoreboard, lines = snapshot
        # A round that another process runs has no job in this window.
        self._is_tuning = scoreboard.next_action == "wait" or self._is_job_running()
        self._show_summary(scoreboard, lines)
        self._overview_charts.show_scoreboard(scoreboard, is_tuning=self._is_tuning)
        self._tuning_panel.setVisible(not self._is_tuning and scoreboard.next_action != "add_examples")
        self._tuning_panel.show_scoreboard(scoreboard)
        self._round_panel.show_scoreboard(scoreboard)

    def _show_summary(self, scoreboard: Scoreboard, lines: tuple[str, str, str]) -> None:
        """Rebuild the cards at the top if their content has changed. A running round's table is updated in place."""
        running_round = scoreboard.latest_round if scoreboard.next_action == "wait" else None
        plan = None if self._is_tuning else scoreboard.recovery_plan
        key = (lines, scoreboard.next_action, self._is_tuning, plan, scoreboard.record.draft)
        if key == self._summary_key:
            if running_round and self._live_table:
                self._live_table.show_round(running_round)
            return
        self._summary_key = key
        self._live_table = None
        if not scoreboard.rounds:
            replace_items(self._summary_layout, self._create_empty_state(scoreboard))
            return
        cards = [create_headline_card(self.context, scoreboard, lines, self._tuning_panel.start_round)]
        if running_round:
            cards.append(self._create_live_card(running_round))
        if plan:
            cards.append(create_recovery_card(self.context, scoreboard, plan, self.examples_requested.emit))
        replace_items(self._summary_layout, *cards)

    def _create_live_card(self, round_record: Round) -> QWidget:
        self._live_table = CandidatesTable(round_record)
        hint = translate_text("Scores on practice examples, so far. The best one then takes the final test.")
        return create_card(create_label(hint, "muted"), self._live_table, title=translate_text("Being tried now"))

    def _create_empty_state(self, scoreboard: Scoreboard) -> QWidget:
        buttons = []
        title = translate_text("No round has run yet")
        text = translate_text("After a round, this page shows how often your rows are answered right.")
        if self._is_tuning:
            title = translate_text("The first round starts when the models are ready")
        elif scoreboard.next_action == "add_examples":
            text = translate_text("A round needs examples: rows with the right answer filled in.")
            buttons.append(
                create_button(translate_text("Add examples"), lambda: self.examples_requested.emit(()), "primary")
            )
        empty_state = create_empty_state(title, text, *buttons, icon="chart-column")
        empty_state.setContentsMargins(0, Spacing.XL, 0, Spacing.XL)
        return empty_state

    def _show_round(self, number: int) -> None:
        self._round_panel.select_round(number)
        scroll_into_view(self._round_panel)
