"""The page that hosts the view of the selected workflow."""

from functools import partial

from tunewell.gui.context import AppContext
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.page import Page
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button
from tunewell.gui.widgets.layouts import (
    create_column,
    create_empty_state,
    create_frame,
    create_stack,
    discard_widget,
    replace_items,
)
from tunewell.gui.workflows.management import confirm_deletion
from tunewell.gui.workflows.view import WorkflowView
from tunewell.versioning.summary import WorkflowSummary


class WorkflowsPage(Page):
    """Keeps the view of every workflow that has been opened, so that each stays as the user left it."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.workflow_id = ""
        self._views: dict[str, WorkflowView] = {}
        self._missing_extension_layout = create_column()
        self._missing_extension_view = create_frame(self._missing_extension_layout)
        self._stack = create_stack(self._missing_extension_view)
        self.setLayout(create_column(self._stack))

    @property
    def current_view(self) -> WorkflowView | None:
        """None if the selected workflow needs an extension that is not installed."""
        return self._views.get(self.workflow_id)

    def show_workflow(self, workflow_id: str, tab_title: str = "") -> None:
        """An empty `tab_title` keeps the tab that was open, or selects the most useful one."""
        self.workflow_id = workflow_id
        self._update_views(tab_title)

    def refresh_view(self) -> None:
        self._update_views("")

    def _update_views(self, tab_title: str) -> None:
        summaries = {summary.id: summary for summary in self.workspace.workflow_service.list_summaries()}
        usable_ids = {summary.id for summary in summaries.values() if not summary.missing_extension}
        for workflow_id in self._views.keys() - usable_ids:
            view = self._views.pop(workflow_id)
            self._stack.removeWidget(view)
            discard_widget(view)
        if self.workflow_id in usable_ids:
            self._show_view(tab_title)
        elif self.workflow_id in summaries:
            self._show_missing_extension(summaries[self.workflow_id])

    def _show_view(self, tab_title: str) -> None:
        if self.workflow_id not in self._views:
            self._views[self.workflow_id] = WorkflowView(self.context, self.workflow_id, tab_title, self._stack)
            self._stack.addWidget(self._views[self.workflow_id])
        elif tab_title:
            self._views[self.workflow_id].show_tab(tab_title)
        self._stack.setCurrentWidget(self._views[self.workflow_id])

    def _show_missing_extension(self, summary: WorkflowSummary) -> None:
        on_delete = partial(confirm_deletion, self.context, summary.id, summary.name)
        empty_state = create_empty_state(
            translate_text("This workflow cannot be opened"),
            format_user_message(summary.build_error()),
            create_button(translate_text("Delete…"), on_delete, "destructive"),
            icon="puzzle",
        )
        replace_items(self._missing_extension_layout, empty_state)
        self._stack.setCurrentWidget(self._missing_extension_view)
