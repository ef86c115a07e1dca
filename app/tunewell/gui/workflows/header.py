"""The top of a workflow's view: its name, its accuracy, its menu and its banners."""

from functools import partial

from PySide6.QtWidgets import QWidget

from tunewell.application.overview import NextAction, WorkflowOverview, load_workflow_overview
from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_menu_button
from tunewell.gui.widgets.indicators import ElidedLabel
from tunewell.gui.widgets.layouts import create_banner, create_column, create_frame, create_row, replace_items
from tunewell.gui.workflows.management import list_management_entries
from tunewell.gui.workflows.next_actions import create_action_button
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.versioning.definition import WorkflowRecord
lazy from tunewell.gui.workflows.commands import start_round
lazy from tunewell.tuning.round_summary import format_accuracy_headline

_BANNER_ACTIONS = frozenset({NextAction.CONFIRM, NextAction.APPROVE, NextAction.LEARN})
_ACTIONS_BY_TAB = {"Scoreboard": {NextAction.APPROVE}, "Review": {NextAction.LEARN}}
"""The actions for which a tab has its own button, so that they need no banner above it."""


class WorkflowHeader(WorkflowTab):
    """Its height is constant. The caller must add `banners` to a layout."""

    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, workflow_id)
        self._overview: WorkflowOverview | None = None
        self._tab_title = ""
        self._banner_state: object = None
        self._name_label = ElidedLabel(role="title")
        self._status_label = ElidedLabel(" ", "muted")
        self._banners_layout = create_column()
        self.banners = create_frame(self._banners_layout)
        self.banners.hide()
        self._learn_layout = create_row()
        menu_button = create_menu_button(
            translate_text("More"), lambda: list_management_entries(context, self.load_record())
        )
        titles = create_column(self._name_label, self._status_label, spacing=0)
        layout = create_row(titles, self._learn_layout, menu_button)
        layout.setStretchFactor(titles, 1)
        self.setLayout(layout)

    def show_record(self, record: WorkflowRecord) -> None:
        self._name_label.setText(record.name)
        workspace = self.workspace

        def load_status(_: Job) -> tuple[WorkflowOverview, str]:
            overview = load_workflow_overview(workspace, record)
            return overview, _format_status(overview)  # The interval imports SciPy, which is slow.

        self.context.start_query(self, "overview", load_status, lambda result: self._show_overview(*result))

    def set_tab_title(self, tab_title: str) -> None:
        self._tab_title = tab_title
        self._update_banners()

    def _show_overview(self, overview: WorkflowOverview, status: str) -> None:
        self._status_label.setText(status)
        self._overview = overview
        self._update_banners()

    def _update_banners(self) -> None:
        overview = self._overview
        if overview is None:
            return
        actions = (overview.applicable_actions & _BANNER_ACTIONS).difference(_ACTIONS_BY_TAB.get(self._tab_title, ()))
        if (state := (actions, overview.pending_label_count, overview.monitoring_notice)) == self._banner_state:
            return
        self._banner_state = state
        banners: list[QWidget] = []
        if NextAction.CONFIRM in actions:
            text = translate_text("This workflow is new or has changed. Check it and confirm it before it learns.")
            button = create_action_button(self.context, overview, NextAction.CONFIRM)
            banners.append(create_banner(text, button, role="warning"))
        if NextAction.APPROVE in actions:
            text = translate_text("Tunewell found a better version. Nothing changes until you approve it.")
            button = create_action_button(self.context, overview, NextAction.APPROVE)
            banners.append(create_banner(text, button, role="notice"))
        if overview.monitoring_notice:
            banners.append(self._create_monitoring_banner(overview.monitoring_notice))
        replace_items(self._banners_layout, *banners)
        self.banners.setVisible(bool(banners))
        # The first edit of a row enables this action. A banner would move the table during the next edit.
        learn_buttons = []
        if NextAction.LEARN in actions:
            learn_buttons.append(create_action_button(self.context, overview, NextAction.LEARN))
        replace_items(self._learn_layout, *learn_buttons)

    def _create_monitoring_banner(self, notice: str) -> QWidget:
        open_review = partial(self.context.workflow_tab_requested.emit, self.workflow_id, "Review")
        buttons = (
            create_button(translate_text("Open Review"), open_review),
            create_button(translate_text("Improve it"), lambda: start_round(self.context, self.workflow_id)),
            create_button(translate_text("Dismiss"), self._dismiss_notice, "flat"),
        )
        return create_banner(notice, *buttons, role="warning")

    def _dismiss_notice(self) -> None:
        self.context.try_action(lambda: self.workspace.reviews.dismiss_notice(self.workflow_id, self.context.actor))


def _format_status(overview: WorkflowOverview) -> str:
    if overview.version_number is None:
        return translate_text("Nothing learned from your examples is in use yet.")
    if overview.is_outdated:
        text = translate_text("Version {number} is in use, from before your latest changes.")
    else:
        text = translate_text("Version {number} is in use.")
    headline = format_accuracy_headline(overview.accuracy) if overview.accuracy else ""
    return f"{text.format(number=overview.version_number)} {headline}".strip()
