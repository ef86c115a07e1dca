"""The runs of a goal: how each ended, its steps, and under Details its usage and authorization decisions."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from tunewell.core.formatting import format_duration, format_local_time, truncate_text
from tunewell.core.jobs import Job
from tunewell.goals.definition import Goal
from tunewell.goals.repository import RESUMABLE_STATUSES, GoalRun, StepState
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.goals.run_commands import start_goal_run
from tunewell.gui.goals.run_steps import create_step_row, get_written_path, open_written_file
from tunewell.gui.goals.step_text import format_run_messages, number_run_steps
from tunewell.gui.job_keys import build_goal_run_key
from tunewell.gui.page import Page
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label, set_optional_text, set_style_property
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_banner,
    create_column,
    create_empty_state,
    create_frame,
    create_row,
    create_scroll_area,
    discard_widget,
    replace_items,
)
from tunewell.gui.widgets.progress_panel import ProgressPanel
from tunewell.gui.widgets.tab_order import sort_tab_order
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow
from tunewell.safety.authorization import AuthorizationDecision

_MAX_MESSAGE_CHARACTERS = 400


class _RunHistory(NamedTuple):
    goal: Goal | None
    """The goal as it is saved now."""
    runs: list[GoalRun]


class GoalRunView(Page):
    rerun_requested = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._goal_id = ""
        self._run: GoalRun | None = None
        self._requested_run_id: str | None = None
        self._status_label = create_label(role="lead")
        self._message_label = create_label()
        self._modified_banner = create_banner(
            translate_text("You have changed the goal since this run. Only a new run uses your changes."), role="notice"
        )
        self._run_selector = ValueComboBox(translate_text("Which run"), on_select=self.refresh_view)
        self._progress_panel = ProgressPanel(context, cancel_text=translate_text("Pause"))
        self._open_button = create_button(translate_text("Open the file"), self._open_file, "primary", icon="file-text")
        self._decide_button = create_button(translate_text("Decide…"), self._open_request, "primary")
        self._resume_button = create_button(translate_text("Resume"), self._resume_run, "primary")
        self._rerun_button = create_button(translate_text("Run again"), self.rerun_requested.emit)
        self._abandon_button = create_button(translate_text("Stop for good"), self._abandon_run, "destructive")

        buttons = (
            self._open_button,
            self._decide_button,
            self._rerun_button,
            self._resume_button,
            self._abandon_button,
        )
        content = create_column(
            create_row(self._status_label, self._run_selector),
            self._message_label,
            self._modified_banner,
            create_row(*buttons, STRETCH),
            self._progress_panel,
            create_scroll_area(self._create_body()),
            spacing=Spacing.M,
        )
        self._content = create_frame(content)
        self._content.hide()
        self._empty_state = create_empty_state(
            translate_text("This goal has not run yet"), translate_text("Finish its plan, and press Run."), icon="play"
        )
        self.setLayout(create_column(self._empty_state, self._content))
        context.second_elapsed.connect(self._poll_active_run)

    def show_goal(self, goal_id: str) -> None:
        """Display the runs of the saved goal with `goal_id`, which is "" for an unsaved goal."""
        if goal_id != self._goal_id:
            self._goal_id = goal_id
            self._show_runs(_RunHistory(None, []))
        self.refresh_if_visible()

    def start_run(self, run: GoalRun) -> None:
        """Execute or resume `run` in the background, and select it."""
        start_goal_run(self.context, run.id)
        self._requested_run_id = run.id
        self.refresh_view()

    def refresh_view(self) -> None:
        self.context.start_query(self, "runs", partial(self._load_runs, self._goal_id), self._show_runs)

    def _create_body(self) -> QLayout:
        self._messages_layout = create_column(spacing=Spacing.XS)
        self._steps_layout = create_column(spacing=Spacing.XS)
        self._usage_label = create_label()
        column_widths = {
            translate_text("What"): STRETCH_WIDTH,
            translate_text("Risk of budget"): 120,
            translate_text("Decision"): 160,
            translate_text("By"): 110,
        }
        self._decisions_table = LazyTableView(translate_text("Safety decisions"), column_widths)
        details = DetailsSection(translate_text("Details"), create_column(self._usage_label, self._decisions_table))
        return create_column(self._messages_layout, self._steps_layout, details, STRETCH, spacing=Spacing.M)

    def _load_runs(self, goal_id: str, _: Job) -> _RunHistory:
        repository = self.workspace.goal_repository
        saved_goal = next((goal for goal in repository.list_goals() if goal.id == goal_id), None)
        return _RunHistory(saved_goal.goal, repository.list_runs(saved_goal)) if saved_goal else _RunHistory(None, [])

    def _show_runs(self, history: _RunHistory) -> None:
        runs = history.runs
        title = translate_text("{time}: {status}")
        options = [
            (run.id, title.format(time=format_local_time(run.started), status=_format_status(run))) for run in runs
        ]
        self._run_selector.set_options(options, self._requested_run_id)
        self._requested_run_id = None
        self._empty_state.setHidden(bool(runs))
        self._content.setHidden(not runs)
        previous_run = self._run
        self._run = run = runs[self._run_selector.currentIndex()] if runs else None
        if run is None:
            return
        self._show_header(run, is_goal_modified=run.saved.goal != history.goal)
        self._usage_label.setText(_format_usage(run))
        self._decisions_table.set_rows([_format_decision_row(decision) for decision in run.safety], fit_height=True)
        if previous_run is None or previous_run.id != run.id:
            self._show_steps(run, previous_steps=())
        elif previous_run.copy_with(usage=run.usage) != run:  # The usage changes every second.
            self._show_steps(run, previous_run.steps)

    def _poll_active_run(self) -> None:
        if self._run and self._run.status == "running" and not self.context.is_query_running(self, "runs"):
            self.refresh_if_visible()

    def _show_header(self, run: GoalRun, *, is_goal_modified: bool) -> None:
        job_key = build_goal_run_key(run.id)
        is_running_here = self.context.is_job_running(job_key)
        is_running = run.status == "running" or (run.status == "paused" and is_running_here)
        is_resumable = run.status in RESUMABLE_STATUSES and not is_running
        self._progress_panel.track_job(job_key)
        status = _format_status(run)
        self._status_label.setText(status)
        (message,) = format_run_messages(run, [run.message.removeprefix(f"{status}. ")])
        set_optional_text(self._message_label, truncate_text(message, _MAX_MESSAGE_CHARACTERS))
        self._open_button.setVisible(not is_running and any(map(get_written_path, run.steps)))
        self._decide_button.setVisible(bool(self.workspace.approval_queue.list_pending(run.id)))
        self._resume_button.setVisible(is_resumable)
        self._rerun_button.setVisible(not is_running)
        self._update_restart_buttons(run, is_snapshot_outdated=is_resumable and is_goal_modified)
        self._abandon_button.setVisible(is_resumable or (is_running and is_running_here))

    def _update_restart_buttons(self, run: GoalRun, *, is_snapshot_outdated: bool) -> None:
        """A run resumes from its snapshot of the goal, so after an edit a new run is the primary action."""
        resume_text = translate_text("Ask again") if run.status == "timed-out" else translate_text("Resume")
        rerun_text = translate_text("Run again")
        if is_snapshot_outdated:
            resume_text = translate_text("Resume without them")
            rerun_text = translate_text("Run with your changes")
        self._modified_banner.setVisible(is_snapshot_outdated)
        self._resume_button.setText(resume_text)
        self._rerun_button.setText(rerun_text)
        set_style_property(self._resume_button, "role", "" if is_snapshot_outdated else "primary")
        set_style_property(self._rerun_button, "role", "primary" if is_snapshot_outdated else "")

    def _show_steps(self, run: GoalRun, previous_steps: Sequence[StepState]) -> None:
        """Rebuild the rows that differ from `previous_steps`, or all of them if that is empty."""
        banners: list[QWidget] = [
            create_banner(text, role="warning") for text in format_run_messages(run, run.warnings)
        ]
        banners += [create_banner(text, role="success") for text in run.checkpoints]
        replace_items(self._messages_layout, *banners)
        step_numbers = number_run_steps(run)
        if not previous_steps:
            replace_items(self._steps_layout)
        for index, step in enumerate(run.steps):
            if previous_steps and step == previous_steps[index]:
                continue
            if previous_steps and (item := self._steps_layout.takeAt(index)) and (row := item.widget()):
                discard_widget(row)
            self._steps_layout.insertWidget(index, create_step_row(self.context, step, step_numbers[step.id]))
        sort_tab_order(self)

    def _open_file(self) -> None:
        if self._run and (paths := list(filter(None, map(get_written_path, self._run.steps)))):
            open_written_file(self, paths[-1])

    def _open_request(self) -> None:
        if self._run and (requests := self.workspace.approval_queue.list_pending(self._run.id)):
            self.context.approval_dialog_requested.emit(requests[0].id)

    def _resume_run(self) -> None:
        if self._run:
            self.start_run(self._run)

    def _abandon_run(self) -> None:
        if self._run is None:
            return
        abandon_run = partial(self.workspace.goals.abandon_run, self._run.id)
        job_key = build_goal_run_key(self._run.id)
        task = self.context.job_bridge.find_task(job_key)
        if task is None:
            self.context.try_action(abandon_run)
            return
        # The job of a cancelled run returns normally, with the run paused. Only then can it be abandoned.
        task.on_success = lambda _: self.context.try_action(abandon_run)
        self.context.job_bridge.cancel_task(job_key)


def _format_status(run: GoalRun) -> str:
    titles = {
        "running": translate_text("Running"),
        "paused": translate_text("Paused"),
        "interrupted": translate_text("Interrupted"),
        "stopped": translate_text("Stopped"),
        "done": translate_text("Done"),
        "rejected": translate_text("Rejected"),
        "timed-out": translate_text("Nobody answered"),
        "halted": translate_text("Stopped by a rule"),
        "failed": translate_text("Failed"),
    }
    return titles[run.status]


def _format_decision_row(authorization: AuthorizationDecision) -> TableRow:
    outcomes = {
        "advisory": translate_text("Needed no approval"),
        "approved": translate_text("Approved"),
        "rejected": translate_text("Rejected"),
        "timed-out": translate_text("No answer: blocked"),
    }
    decision = authorization.decision
    hazard = translate_text("{bound:g} of {budget:g}").format(
        bound=decision.bound_value, budget=decision.details.epsilon
    )
    return (authorization.summary, hazard, outcomes[authorization.outcome], authorization.actor)


def _format_usage(run: GoalRun) -> str:
    limits = run.saved.goal.resource_bounds
    usage = run.usage
    time_limit = limits.max_execution_seconds
    rows = [
        (translate_text("Time"), format_duration(usage.seconds), time_limit and format_duration(time_limit)),
        (
            translate_text("Tokens in the last hour"),
            f"{usage.tokens_in_last_hour:,}",
            limits.max_tokens_per_hour and f"{limits.max_tokens_per_hour:,}",
        ),
        (translate_text("Cost"), f"{usage.cost:.4g}", None if limits.max_cost is None else f"{limits.max_cost:g}"),
    ]
    limited_text = translate_text("{title}: {value}, of at most {limit}")
    unlimited_text = translate_text("{title}: {value}, with no limit")
    return "\n".join(
        (limited_text if limit else unlimited_text).format(title=title, value=value, limit=limit)
        for title, value, limit in rows
    )
