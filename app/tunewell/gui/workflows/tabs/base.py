"""The base class of the views of one workflow."""

from tunewell.gui.context import AppContext
from tunewell.gui.page import Page
from tunewell.versioning.definition import WorkflowRecord

SIDE_PANEL_WIDTH = 372


class WorkflowTab(Page):
    """A page that displays the workflow with the id `workflow_id`."""

    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context)
        self.workflow_id = workflow_id

    def load_record(self) -> WorkflowRecord:
        return self.workspace.workflow_service.get_workflow(self.workflow_id)

    def refresh_view(self) -> None:
        # The workflow may have been deleted, by this process or another.
        if record := self.workspace.workflow_service.find_workflow(self.workflow_id):
            self.show_record(record)

    def show_record(self, record: WorkflowRecord) -> None:
        """Update the widgets from the current `record` of the workflow."""
        raise NotImplementedError
