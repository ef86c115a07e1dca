"""Decides when the approval dialog opens, and when a notification is posted instead."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from tunewell.core.errors import NotFoundError
from tunewell.gui.approval_dialog import ApprovalDialog
from tunewell.gui.context import AppContext
from tunewell.gui.input_monitor import InputMonitor
from tunewell.gui.notifications import NotificationToast
from tunewell.gui.text import translate_text
from tunewell.safety.approvals import ApprovalRequest


class ApprovalNotifier(QObject):
    """Opens an `ApprovalDialog` once for each pending request, one at a time, and closes it when that is resolved.

    While the user is editing, or is on the page of an unrelated workflow, it posts a notification that stays until
    the dialog opens or the request is resolved. `get_workflow_id` returns the displayed workflow's id, or None.
    """

    def __init__(
        self, context: AppContext, toast: NotificationToast, get_workflow_id: Callable[[], str | None]
    ) -> None:
        super().__init__(context)
        self._context = context
        self._toast = toast
        self._get_workflow_id = get_workflow_id
        self._input_monitor = InputMonitor(context.window)
        self._displayed_request_ids: set[str] = set()
        self._announced_request_ids: set[str] = set()
        self._toast_request_id = ""
        self._dialog: ApprovalDialog | None = None
        context.workspace_changed.connect(self._check_requests)
        context.second_elapsed.connect(self._check_requests)
        context.approval_dialog_requested.connect(self._open_requested_dialog)

    def _open_requested_dialog(self, request_id: str) -> None:
        """The user asked for this dialog, so only another modal dialog defers it."""
        self._displayed_request_ids.discard(request_id)
        for request in self._context.workspace.approval_queue.list_pending():
            if request.id == request_id and QApplication.activeModalWidget() is None:
                self._open_dialog(request)

    def _check_requests(self) -> None:
        pending_requests = self._context.workspace.approval_queue.list_pending()
        if self._dialog and self._dialog.request not in pending_requests:
            self._dialog.accept()
        if self._toast_request_id and all(request.id != self._toast_request_id for request in pending_requests):
            self._toast_request_id = ""
            self._toast.withdraw_action()
        new_requests = [request for request in pending_requests if request.id not in self._displayed_request_ids]
        if not new_requests or self._dialog:
            return
        request = min(new_requests, key=self._is_unrelated_to_page)
        is_deferred = self._is_unrelated_to_page(request) or self._input_monitor.is_user_editing()
        if is_deferred or QApplication.activeWindow() is None:
            self._announce_request(request)
        if not is_deferred:
            self._open_dialog(request)

    def _is_unrelated_to_page(self, request: ApprovalRequest) -> bool:
        """Return whether a workflow is displayed, and the subject of `request` is another workflow or a goal run."""
        if self._get_workflow_id() in (None, request.subject):
            return False
        workspace = self._context.workspace
        if any(summary.id == request.subject for summary in workspace.workflow_service.list_summaries()):
            return True
        try:
            workspace.goal_repository.get_run(request.subject)
        except NotFoundError:
            return False
        return True

    def _announce_request(self, request: ApprovalRequest) -> None:
        if request.id in self._announced_request_ids:
            return
        self._announced_request_ids.add(request.id)
        # Some desktops interpret markup in a notification, so it contains none of the user's text.
        self._context.show_notification(
            translate_text("Your approval is needed"), translate_text("It is waiting for you under Approvals.")
        )
        self._toast.attach_action(translate_text("Decide…"), partial(self._open_requested_dialog, request.id))
        self._toast_request_id = request.id

    def _open_dialog(self, request: ApprovalRequest) -> None:
        if request.id == self._toast_request_id:
            self._toast.withdraw_action()
        self._displayed_request_ids.add(request.id)
        self._dialog = ApprovalDialog(self._context, request)
        self._dialog.finished.connect(self._release_dialog)
        self._dialog.open()

    def _release_dialog(self) -> None:
        self._dialog = None
