"""The Approvals page: the pending requests, and a table of the resolved ones."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from tunewell.application.overview import ResumableGoalRun, list_resumable_goal_runs
from tunewell.core.formatting import format_local_time
from tunewell.core.jobs import Job
from tunewell.gui.approval_dialog import REQUEST_DIALOG_HEIGHT, REQUEST_DIALOG_WIDTH
from tunewell.gui.approval_evidence import create_evidence_view, format_heading
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.goals.run_commands import create_resume_banner
from tunewell.gui.page import Page
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_caption, create_label
from tunewell.gui.widgets.dialogs import create_info_dialog
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_banner,
    create_column,
    create_divider,
    create_empty_state,
    create_frame,
    create_page_header,
    create_stack,
    create_text_form,
    replace_items,
)
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow
from tunewell.safety.approvals import ApprovalRequest

_MAX_PENDING_BANNERS = 4
_MAX_RESOLVED_REQUESTS = 200


class _Requests(NamedTuple):
    pending: list[ApprovalRequest]
    resolved: list[ApprovalRequest]
    blocked_runs: list[ResumableGoalRun]


class ApprovalsPage(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._resolved_requests: list[ApprovalRequest] = []
        self._pending_layout = create_column()
        column_widths = {
            translate_text("When"): 140,
            translate_text("Request"): STRETCH_WIDTH,
            translate_text("Outcome"): 110,
            translate_text("By"): 120,
        }
        self._table = LazyTableView(translate_text("Answered requests"), column_widths)
        self._table.connect_row_activated(self._show_resolved_request)
        hint = create_label(translate_text("Double-click a request to see its evidence."), "muted")
        self._resolved_section = create_frame(
            create_column(create_label(translate_text("Earlier requests"), "heading"), self._table, hint)
        )

        empty_state = create_empty_state(
            translate_text("Nothing has asked for your approval yet"),
            translate_text("A new version, or a step that changes a file, will wait here."),
            icon="shield-check",
        )
        waiting_section = create_column(
            create_label(translate_text("Waiting for you"), "heading"), self._pending_layout
        )
        content = create_column(waiting_section, self._resolved_section, STRETCH, spacing=Spacing.L)
        content.setStretch(1, 1)
        content.setStretch(2, 0)
        self._stack = create_stack(empty_state, create_frame(content))
        self.setLayout(create_column(create_page_header(translate_text("Approvals")), self._stack, spacing=Spacing.L))

    def refresh_view(self) -> None:
        self.context.start_query(self, "requests", self._load_requests, self._show_requests)

    def _load_requests(self, _: Job) -> _Requests:
        queue = self.workspace.approval_queue
        runs = [run for run in list_resumable_goal_runs(self.workspace) if run.status in ("paused", "timed-out")]
        return _Requests(queue.list_pending(), queue.list_resolved(_MAX_RESOLVED_REQUESTS), runs)

    def _show_requests(self, requests: _Requests) -> None:
        self._resolved_requests = requests.resolved
        self._stack.setCurrentIndex(1 if requests.pending or requests.resolved else 0)
        self._resolved_section.setVisible(bool(requests.resolved))
        self._table.set_rows([_format_row(request) for request in requests.resolved])

        widgets = [self._create_pending_banner(request) for request in requests.pending[:_MAX_PENDING_BANNERS]]
        blocked_runs = requests.blocked_runs[: _MAX_PENDING_BANNERS - len(widgets)]
        widgets += [create_resume_banner(self.context, run) for run in blocked_runs]
        if omitted_count := len(requests.pending) + len(requests.blocked_runs) - len(widgets):
            widgets.append(create_label(translate_text("And {count} more.").format(count=omitted_count), "muted"))
        replace_items(
            self._pending_layout, *(widgets or [create_label(translate_text("Nothing is waiting."), "muted")])
        )

    def _create_pending_banner(self, request: ApprovalRequest) -> QWidget:
        expiry_label = create_caption(translate_text("Until {time:%H:%M}").format(time=request.expires.astimezone()))
        open_dialog = partial(self.context.approval_dialog_requested.emit, request.id)
        decide_button = create_button(translate_text("Decide…"), open_dialog, "primary")
        summary = format_heading(request.summary)
        return create_banner(summary, expiry_label, decide_button, role="notice")

    def _show_resolved_request(self, index: int) -> None:
        request = self._resolved_requests[index]
        fields = {
            translate_text("Outcome"): _format_outcome(request),
            translate_text("By"): request.actor,
            translate_text("Reason"): request.reason,
        }
        outcome = create_text_form((title, text) for title, text in fields.items() if text)
        dialog = create_info_dialog(
            self, format_heading(request.summary), outcome, create_divider(), create_evidence_view(request)
        )
        dialog.resize(REQUEST_DIALOG_WIDTH, REQUEST_DIALOG_HEIGHT)
        dialog.open()


def _format_outcome(request: ApprovalRequest) -> str:
    titles = {
        "approved": translate_text("Approved"),
        "rejected": translate_text("Rejected"),
        "timed-out": translate_text("No answer"),
        "cancelled": translate_text("Withdrawn"),
    }
    return titles[request.state]


def _format_row(request: ApprovalRequest) -> TableRow:
    timestamp = format_local_time(request.answered or request.created)
    return (timestamp, request.summary, _format_outcome(request), request.actor)
