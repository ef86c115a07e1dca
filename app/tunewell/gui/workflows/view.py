"""The view of one workflow: its header, the progress of its jobs, and its tabs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QTabWidget, QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.job_keys import build_tuning_key, build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.drag_drop import accept_dropped_files
from tunewell.gui.widgets.layouts import add_tab_margin, create_column, create_frame
from tunewell.gui.widgets.progress_panel import ProgressPanel
from tunewell.gui.workflows.header import WorkflowHeader
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.gui.workflows.topics_link import TopicsLink
lazy from tunewell.gui.workflows.tabs.examples import ExamplesTab
lazy from tunewell.gui.workflows.tabs.results import ResultsTab
lazy from tunewell.gui.workflows.tabs.review import ReviewTab
lazy from tunewell.gui.workflows.tabs.scoreboard import ScoreboardTab
lazy from tunewell.gui.workflows.tabs.versions import VersionsTab

# A tab is imported and built when it is first selected. The lambdas defer the imports.
_TAB_FACTORIES: dict[str, Callable[[AppContext, str], WorkflowTab]] = {
    "Results": lambda context, workflow_id: ResultsTab(context, workflow_id),
    "Review": lambda context, workflow_id: ReviewTab(context, workflow_id),
    "Examples": lambda context, workflow_id: ExamplesTab(context, workflow_id),
    "Scoreboard": lambda context, workflow_id: ScoreboardTab(context, workflow_id),
    "Versions": lambda context, workflow_id: VersionsTab(context, workflow_id),
}
TAB_TITLES = tuple(_TAB_FACTORIES)


class WorkflowView(QWidget):
    """Tabs are identified by their untranslated titles. A file that no tab accepts is predicted when it is dropped."""

    def __init__(self, context: AppContext, workflow_id: str, tab_title: str, parent: QWidget) -> None:
        super().__init__(parent)  # Setting `parent` later would restyle every descendant.
        self._context = context
        self._workflow_id = workflow_id
        self._tabs: dict[str, WorkflowTab] = {}
        self._tab_layouts = {title: create_column() for title in TAB_TITLES}
        self._tab_widget = QTabWidget()
        self._tab_widget.tabBar().setAccessibleName(translate_text("Tabs of this workflow"))
        for tab_layout, text in zip(self._tab_layouts.values(), _list_tab_texts(), strict=True):
            self._tab_widget.addTab(create_frame(tab_layout), text)
            add_tab_margin(tab_layout)

        tuning_panel = ProgressPanel(context)
        workflow_panel = ProgressPanel(context)
        self._header = WorkflowHeader(context, workflow_id)
        # These appear without a user action, so they go below the tab bar, which must not move under the pointer.
        self._notices = (self._header.banners, tuning_panel, workflow_panel)
        for notice in self._notices:
            self._tab_layouts[TAB_TITLES[0]].addWidget(notice)
        self._topics_link = TopicsLink(context, workflow_id, self._show_topics)
        self._tab_widget.setCornerWidget(self._topics_link)
        layout = create_column(self._header, self._tab_widget)
        layout.setStretchFactor(self._tab_widget, 1)
        self.setLayout(layout)
        tuning_panel.track_job(build_tuning_key(workflow_id))
        workflow_panel.track_job(build_workflow_key(workflow_id))
        accept_dropped_files(self, lambda paths: context.prediction_requested.emit(workflow_id, paths[0]))
        self.show_tab(tab_title if tab_title in TAB_TITLES else self._select_default_tab())
        self._tab_widget.currentChanged.connect(lambda index: self._load_tab(TAB_TITLES[index]))

    @property
    def tab_title(self) -> str:
        return TAB_TITLES[self._tab_widget.currentIndex()]

    def show_tab(self, title: str) -> WorkflowTab:
        self._tab_widget.setCurrentIndex(TAB_TITLES.index(title))
        return self._load_tab(title)

    def answer_file(self, path: Path) -> None:
        tab = self.show_tab("Results")
        assert isinstance(tab, ResultsTab)
        tab.answer_file(path)

    def _select_default_tab(self) -> str:
        workspace = self._context.workspace
        record = workspace.workflow_service.get_workflow(self._workflow_id)
        if record.active_version or any(run.purpose == "use" for run in workspace.batch_repository.list_runs(record)):
            return "Results"
        return "Scoreboard" if record.draft.train.count else "Examples"

    def _load_tab(self, title: str) -> WorkflowTab:
        self._header.set_tab_title(title)
        self._topics_link.set_tab_title(title)
        for index, notice in enumerate(self._notices):
            self._tab_layouts[title].insertWidget(index, notice)
        if title not in self._tabs:
            tab = _TAB_FACTORIES[title](self._context, self._workflow_id)
            self._tabs[title] = tab
            self._tab_layouts[title].addWidget(tab, 1)
            tab.show()
            if title == "Scoreboard":
                assert isinstance(tab, ScoreboardTab)
                tab.examples_requested.connect(self._show_examples)
        return self._tabs[title]

    def _show_topics(self) -> None:
        tab = self.show_tab("Examples")
        assert isinstance(tab, ExamplesTab)
        tab.show_topics()

    def _show_examples(self, indices: Sequence[int]) -> None:
        tab = self.show_tab("Examples")
        assert isinstance(tab, ExamplesTab)
        tab.filter_by_indices(indices)


def _list_tab_texts() -> list[str]:
    """Return the translations of `TAB_TITLES`."""
    return [
        translate_text("Results"),
        translate_text("Review"),
        translate_text("Examples"),
        translate_text("Scoreboard"),
        translate_text("Versions"),
    ]
