"""The sidebar and the page that it selects."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.page import Page
from tunewell.gui.sidebar import CREATION_KEY, Sidebar
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.layouts import create_row, discard_widget
lazy from tunewell.application.table_preview import TableSource
lazy from tunewell.gui.goals.page import GoalsPage
lazy from tunewell.gui.home.page import HomePage
lazy from tunewell.gui.pages.approvals import ApprovalsPage
lazy from tunewell.gui.pages.history import HistoryPage
lazy from tunewell.gui.pages.models import ModelsPage
lazy from tunewell.gui.pages.redaction import RedactionPage
lazy from tunewell.gui.pages.settings import SettingsPage
lazy from tunewell.gui.widgets.dialogs import ask_confirmation
lazy from tunewell.gui.workflows.creation.page import CreationPage
lazy from tunewell.gui.workflows.page import WorkflowsPage
lazy from tunewell.versioning.sample_workflows import SampleWorkflow

# A page is imported and built when it is first shown, so that the window opens quickly. The lambdas defer the imports.
_PAGE_FACTORIES: dict[str, Callable[[AppContext], Page]] = {
    "Home": lambda context: HomePage(context),
    "Workflows": lambda context: WorkflowsPage(context),
    "Goals": lambda context: GoalsPage(context),
    "Redact": lambda context: RedactionPage(context),
    "Approvals": lambda context: ApprovalsPage(context),
    "History": lambda context: HistoryPage(context),
    "Models": lambda context: ModelsPage(context),
    "Settings": lambda context: SettingsPage(context),
}


class Navigator(QWidget):
    """Pages are identified by their untranslated titles."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._pages: dict[str, Page] = {}
        self._creation_page: CreationPage | None = None
        self._current_key = ""
        self._sidebar = Sidebar(context)
        self._stack = QStackedWidget()
        self._stack.setObjectName("content")
        self._stack.setContentsMargins(Spacing.XL, Spacing.L, Spacing.XL, Spacing.L)
        layout = create_row(self._sidebar, self._stack, spacing=0)
        layout.setContentsMargins(0, 0, Spacing.S, 0)
        self.setLayout(layout)
        self.setFocusProxy(self._stack)

        self._sidebar.entry_selected.connect(self._show_entry)
        context.workspace_changed.connect(self._update_sidebar)
        context.page_requested.connect(self.show_page)
        context.workflow_tab_requested.connect(self.show_workflow)
        context.creation_requested.connect(self.open_creation_page)
        context.prediction_requested.connect(self._predict_file)
        context.goal_requested.connect(self._show_goal)

    @property
    def has_unfinished_workflow(self) -> bool:
        return self._creation_page is not None

    def get_location(self) -> tuple[str, ...]:
        """Return the key of the selected sidebar entry, followed by the tab's title if it is a workflow."""
        page = self._stack.currentWidget()
        if page is self._pages.get("Workflows") and isinstance(page, WorkflowsPage) and page.current_view:
            return self._current_key, page.current_view.tab_title
        return (self._current_key,)

    def get_workflow_id(self) -> str | None:
        """Return the id of the displayed workflow, or None on any other page."""
        key, *tab_titles = self.get_location()
        return key if tab_titles else None

    def list_initial_modules(self) -> list[str]:
        """Return the modules that `restore_location` will import."""
        location = self._context.workspace.preferences.get_value().last_location
        if len(location) > 1:  # A tab's module has the name of its title.
            return ["tunewell.gui.workflows.page", f"tunewell.gui.workflows.tabs.{location[1].lower()}"]
        return ["tunewell.gui.home.page", "tunewell.gui.home.workflow_card", "tunewell.gui.workflows.welcome"]

    def restore_location(self) -> None:
        """Show the saved result of `get_location`, or Home if its entry is gone. Do nothing once a page is shown."""
        self._update_sidebar()
        if self._current_key:
            return
        location = self._context.workspace.preferences.get_value().last_location
        if location and self._sidebar.has_entry(location[0]):
            self._show_entry(*location[:2])
        else:
            self.show_page("Home")

    def show_page(self, title: str) -> Page:
        page = self._load_page(title)
        self._show_widget(title, page)
        return page

    def show_workflow(self, workflow_id: str, tab_title: str = "") -> WorkflowsPage:
        page = self._load_page("Workflows")
        assert isinstance(page, WorkflowsPage)
        self._update_sidebar()
        page.show_workflow(workflow_id, tab_title)
        self._show_widget(workflow_id, page)
        return page

    def open_creation_page(self, initial_data: SampleWorkflow | TableSource | None = None) -> None:
        """Show the New workflow page. If one is open, ask before `initial_data` replaces it."""
        if self._creation_page is None:
            self._replace_creation_page(initial_data)
            return
        self._show_widget(CREATION_KEY, self._creation_page)
        if initial_data is not None:
            ask_confirmation(
                self,
                translate_text("Start again?"),
                translate_text("You had started a new workflow. What you entered there will be discarded."),
                translate_text("Start again"),
                lambda: self._replace_creation_page(initial_data),
                "destructive",
            )

    def open_file(self, path: Path) -> None:
        """Predict `path` with the visible workflow. On any other page, start a new workflow from it."""
        if self._stack.currentWidget() is self._pages.get("Workflows"):
            self._predict_file(self._current_key, path)
        else:
            self.open_creation_page(path)

    def _show_entry(self, key: str, tab_title: str = "") -> None:
        if key == CREATION_KEY:
            self.open_creation_page()
        elif key in _PAGE_FACTORIES:
            self.show_page(key)
        else:
            self.show_workflow(key, tab_title)

    def _load_page(self, title: str) -> Page:
        if title not in self._pages:
            self._pages[title] = _PAGE_FACTORIES[title](self._context)
            self._stack.addWidget(self._pages[title])
        return self._pages[title]

    def _show_widget(self, key: str, widget: QWidget) -> None:
        self._current_key = key
        self._sidebar.select_entry(key)
        if widget is not self._stack.currentWidget() and not self._sidebar.hasFocus():
            self._stack.setFocus()  # Qt would otherwise focus an arbitrary control. Tab leads into the page.
        self._stack.setCurrentWidget(widget)

    def _show_goal(self, goal_id: str) -> None:
        page = self.show_page("Goals")
        assert isinstance(page, GoalsPage)
        page.show_runs(goal_id)

    def _predict_file(self, workflow_id: str, path: Path) -> None:
        if view := self.show_workflow(workflow_id, "Results").current_view:
            self._context.remember_file(path)
            view.answer_file(path)

    def _replace_creation_page(self, initial_data: SampleWorkflow | TableSource | None) -> None:
        if isinstance(initial_data, Path):
            self._context.remember_file(initial_data)
        previous_page = self._creation_page
        page = self._creation_page = CreationPage(self._context, initial_data, self._stack)
        page.finished.connect(self._close_creation_page)
        self._stack.addWidget(page)
        self._update_sidebar()
        self._show_widget(CREATION_KEY, page)
        page.setFocus()
        if previous_page:
            self._remove_widget(previous_page)

    def _close_creation_page(self, workflow_id: str) -> None:
        """`workflow_id` is empty if the user cancelled."""
        page = self._creation_page
        assert page is not None
        self._creation_page = None
        if workflow_id:
            self.show_workflow(workflow_id)
        self._update_sidebar()
        self._remove_widget(page)

    def _remove_widget(self, widget: QWidget) -> None:
        self._stack.removeWidget(widget)
        discard_widget(widget)

    def _update_sidebar(self) -> None:
        """List the workflows, and go to Home if the selected entry no longer exists."""
        workspace = self._context.workspace
        names_by_key = {summary.id: summary.name for summary in workspace.workflow_service.list_summaries()}
        if self._creation_page:
            names_by_key[CREATION_KEY] = translate_text("New workflow")
        self._sidebar.set_workflows(names_by_key)
        self._sidebar.set_pending_count(len(workspace.approval_queue.list_pending()))
        if self._current_key and not self._sidebar.has_entry(self._current_key):
            self.show_page("Home")
