"""The Home page: a card for each workflow, pending approval requests and paused work."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.job_keys import build_batch_key, build_tuning_key
from tunewell.gui.page import Page
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.indicators import IconView
from tunewell.gui.widgets.layouts import (
    STRETCH,
    LayoutItem,
    create_banner,
    create_column,
    create_equal_width_row,
    create_frame,
    create_page_header,
    create_row,
    create_scroll_area,
    create_stack,
    replace_items,
)
lazy from tunewell.application.overview import (
    PausedWork,
    PausedWorkType,
    WorkspaceOverview,
    load_workspace_overview,
)
lazy from tunewell.gui.goals.run_commands import create_resume_banner
lazy from tunewell.gui.home.workflow_card import WorkflowCard
lazy from tunewell.gui.workflows.management import import_workflow
lazy from tunewell.gui.workflows.welcome import WelcomeView
lazy from tunewell.safety.approvals import ApprovalRequest

_MIN_CARD_WIDTH = 360
_MAX_BANNER_COUNT = 4


class HomePage(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._overview: WorkspaceOverview | None = None
        self._displayed_state: object = None
        self._welcome_view: WelcomeView | None = None
        self._banners_layout = create_column()
        self._cards_layout = create_column(spacing=Spacing.M)

        open_creation = partial(context.creation_requested.emit, None)
        new_button = create_button(translate_text("New workflow"), open_creation, icon="plus")
        self._header = create_frame(create_page_header(translate_text("Home"), new_button))
        self._header.hide()
        self._cards_view = create_scroll_area(create_column(self._cards_layout, STRETCH))
        self._stack = create_stack(self._cards_view)
        self.setLayout(create_column(self._header, self._banners_layout, self._stack, spacing=Spacing.M))
        context.job_bridge.task_changed.connect(self._show_if_changed)

    def refresh_view(self) -> None:
        workspace = self.workspace
        self.context.start_query(self, "overview", lambda _: load_workspace_overview(workspace), self._set_overview)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_if_changed()

    def _set_overview(self, overview: WorkspaceOverview) -> None:
        self._overview = overview
        self._show_if_changed()
        self._header.setVisible(bool(overview.workflows))
        if overview.workflows:
            self._stack.setCurrentWidget(self._cards_view)
        else:
            self._show_welcome_view()

    def _show_if_changed(self) -> None:
        """Rebuild the widgets only if their content has changed, because rebuilding loses the keyboard focus."""
        overview = self._overview
        if overview is None or not self.isVisible():
            return
        busy_ids = {workflow.id for workflow in overview.workflows if self._is_busy(workflow.id)}
        column_count = max(self.width() // _MIN_CARD_WIDTH, 1)
        state = (overview, busy_ids, column_count)
        if state == self._displayed_state:
            return
        self._displayed_state = state

        banners = [self._create_request_banner(request) for request in overview.pending_requests]
        banners += [create_resume_banner(self.context, run) for run in overview.resumable_goal_runs]
        banners += [self._create_paused_banner(work) for work in overview.paused_work if work.owner_id not in busy_ids]
        if (omitted_count := len(banners) - _MAX_BANNER_COUNT) > 0:
            more_text = translate_text("And {count} more.").format(count=omitted_count)
            banners[_MAX_BANNER_COUNT:] = [create_label(more_text, "muted")]
        replace_items(self._banners_layout, *banners)

        cells: list[LayoutItem] = [
            WorkflowCard(self.context, workflow, is_busy=workflow.id in busy_ids) for workflow in overview.workflows
        ]
        cells.append(_create_drop_hint())
        cells += [QWidget() for _ in range(-len(cells) % column_count)]
        starts = range(0, len(cells), column_count)
        rows = (create_equal_width_row(*cells[start : start + column_count], spacing=Spacing.M) for start in starts)
        replace_items(self._cards_layout, *rows)

    def _is_busy(self, workflow_id: str) -> bool:
        return any(map(self.context.is_job_running, (build_tuning_key(workflow_id), build_batch_key(workflow_id))))

    def _show_welcome_view(self) -> None:
        if self._welcome_view is None:
            on_import = partial(import_workflow, self.context)
            self._welcome_view = WelcomeView(self.context, self.context.creation_requested.emit, on_import)
            self._stack.addWidget(self._welcome_view)
        self._stack.setCurrentWidget(self._welcome_view)

    def _create_request_banner(self, request: ApprovalRequest) -> QWidget:
        text = translate_text("Waiting for your approval: {summary}").format(summary=request.summary)
        open_dialog = partial(self.context.approval_dialog_requested.emit, request.id)
        return create_banner(text, create_button(translate_text("Decide…"), open_dialog, "primary"), role="notice")

    def _create_paused_banner(self, work: PausedWork) -> QWidget:
        match work.work_type:
            case PausedWorkType.BATCH_RUN:
                text = translate_text("“{title}” is only partly answered. The answers so far are kept.")
                open_work = partial(self.context.workflow_tab_requested.emit, work.owner_id, "Results")
            case PausedWorkType.ROUND:
                text = translate_text("Tunewell closed while it was improving “{title}”.")
                open_work = partial(self.context.workflow_tab_requested.emit, work.owner_id, "Scoreboard")
        open_button = create_button(translate_text("Open"), open_work)
        return create_banner(text.format(title=work.title), open_button, role="warning")


def _create_drop_hint() -> QWidget:
    """The main window handles the drop."""
    hint_label = create_label(translate_text("Drop a sheet of examples here to start a new workflow"), "muted")
    hint_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    icon_row = create_row(STRETCH, IconView("file-plus", size=Spacing.XL), STRETCH)
    return create_frame(create_column(STRETCH, icon_row, hint_label, STRETCH), "drop_zone")
