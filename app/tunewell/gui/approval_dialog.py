"""The approval dialog, which is the same for every request."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from shiboken6 import isValid

from tunewell.gui.context import AppContext
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.job_keys import build_goal_run_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_caption,
    create_label,
    create_line_edit,
    set_optional_text,
)
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.layouts import create_column, create_divider, create_row
from tunewell.safety.approvals import ApprovalRequest
lazy from tunewell.gui.approval_evidence import create_evidence_view, format_heading
lazy from tunewell.gui.approval_run_summary import GoalRunSummary

REQUEST_DIALOG_WIDTH = 760
REQUEST_DIALOG_HEIGHT = 600


def format_time_left(request: ApprovalRequest) -> str:
    minutes, seconds = divmod(int(request.get_remaining_seconds()), 60)
    text = translate_text("{minutes}:{seconds:02} left to decide. After that, nothing is changed.")
    return text.format(minutes=minutes, seconds=seconds)


class ApprovalDialog(Dialog):
    """Asks the user to approve or reject `request`. Closing the dialog leaves the request pending.

    The focus starts on the evidence and Escape is ignored, so no single key resolves the request or closes the dialog.
    """

    def __init__(self, context: AppContext, request: ApprovalRequest) -> None:
        run_summary = GoalRunSummary(context, request.subject)
        evidence_view = create_evidence_view(request, run_summary)
        actor_edit = create_line_edit(translate_text("Your name"), context.actor)
        reason_edit = create_line_edit(translate_text("Reason"), placeholder=translate_text("If you reject, say why"))
        fields = create_row(create_caption(translate_text("Recorded as")), actor_edit, reason_edit)
        fields.setStretchFactor(reason_edit, 1)
        failure_label = create_label(role="error")
        failure_label.hide()
        super().__init__(
            context.window,
            format_heading(request.summary),
            create_divider(),
            evidence_view,
            create_divider(),
            create_column(fields, failure_label),
            close_text=translate_text("Decide later"),
            min_width=REQUEST_DIALOG_WIDTH,
        )
        self.request = request
        self._context = context
        self._actor_edit = actor_edit
        self._reason_edit = reason_edit
        self._failure_label = failure_label
        self._countdown_label = create_caption(format_time_left(request))

        self.setWindowTitle(translate_text("Your approval is needed"))
        self.button_row.insertWidget(0, self._countdown_label)
        self.add_action_button(translate_text("Reject"), self._reject_request, role="destructive")
        self.button_row.addWidget(create_button(translate_text("Approve"), self._approve_request, "primary"))
        self.resize(REQUEST_DIALOG_WIDTH, REQUEST_DIALOG_HEIGHT)
        evidence_view.setFocus()
        run_summary.review_requested.connect(self._open_review)
        context.second_elapsed.connect(self._update_countdown)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Cancel) and event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)

    def _reject_request(self) -> None:
        actor = self._actor_edit.text()
        self._context.remember_actor(actor)
        self._context.workspace.approvals.reject_request(self.request.id, actor, self._reason_edit.text())
        self._context.show_notification(translate_text("Rejected, so this will not happen"), self.request.summary)

    def _approve_request(self) -> None:
        """Approve in the background, because that may hash a model file. The notifier then closes the dialog."""
        request_id = self.request.id
        confirm_approval = partial(self._context.show_notification, translate_text("Approved"), self.request.summary)
        actor = self._actor_edit.text()
        self._context.remember_actor(actor)
        self._context.start_job(
            f"approve {request_id}",
            translate_text("Approving"),
            lambda _: self._context.workspace.approvals.approve_request(request_id, actor),
            on_success=lambda _: confirm_approval(),
            on_error=self._show_failure,
        )

    def _show_failure(self, error: BaseException) -> None:
        if isValid(self) and self.isVisible():
            set_optional_text(self._failure_label, format_user_message(error))
        else:
            self._context.report_error(error)

    def _open_review(self, workflow_id: str) -> None:
        """Pause a run of this process, which cancels the request, so that no timeout runs during the review."""
        context = self._context
        job_key = build_goal_run_key(self.request.subject)
        self.reject()
        context.workflow_tab_requested.emit(workflow_id, "Review")
        if context.is_job_running(job_key):
            context.job_bridge.cancel_task(job_key)
        else:
            context.show_notification(
                translate_text("The request is waiting under Approvals"),
                translate_text("If its time runs out while you review, press Ask again on Home."),
            )

    def _update_countdown(self) -> None:
        self._countdown_label.setText(format_time_left(self.request))
