"""The link beside a workflow's tabs that announces new topics in its recent runs."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer

from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, create_button
from tunewell.gui.widgets.layouts import create_row
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.versioning.definition import WorkflowRecord
lazy from tunewell.learning.groups import Topic

_TAB_TITLES = ("Results", "Review")
_DEBOUNCE_MILLISECONDS = 2000


class TopicsLink(WorkflowTab):
    """The search embeds rows, so it is repeated only for other runs or examples, or to update a visible link."""

    def __init__(self, context: AppContext, workflow_id: str, on_click: Handler) -> None:
        super().__init__(context, workflow_id)
        self._is_active = False
        self._search_key: object = None
        self._button = create_button("", on_click, "link", icon="lightbulb")
        self.setLayout(create_row(self._button))
        self._button.hide()
        self._search_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MILLISECONDS)
        self._search_timer.timeout.connect(self._search_topics)

    def set_tab_title(self, tab_title: str) -> None:
        self._is_active = tab_title in _TAB_TITLES
        self.refresh_if_visible()

    def show_record(self, record: WorkflowRecord) -> None:
        runs = self.workspace.results.list_runs(record.id) if self._is_active else []
        run_ids = [run.id for run in runs if run.purpose == "use" and run.state == "finished"]
        if not run_ids or not record.draft.task.task_type.has_closed_label_set:
            self._search_key = None
            self._search_timer.stop()
            self.context.cancel_query(self, "topics")
            self._button.hide()
        elif (search_key := (run_ids, record.draft)) != self._search_key:
            self._search_key = search_key
            self._search_topics()
        elif not self._button.isHidden():
            self._search_timer.start()  # A row that gets a human label leaves its topic.

    def _search_topics(self) -> None:
        suggest_topics = partial(self.workspace.labels.suggest_topics, self.workflow_id)
        # The Examples tab runs the same search, and reports its errors.
        self.context.start_query(self, "topics", suggest_topics, self._show_topics, lambda _: self._button.hide())

    def _show_topics(self, topics: Sequence[Topic]) -> None:
        if len(topics) == 1:
            text = translate_text("See 1 new topic in {row_count:,} rows")
        else:
            text = translate_text("See {count:,} new topics in {row_count:,} rows")
        self._button.setText(text.format(count=len(topics), row_count=sum(len(topic.rows) for topic in topics)))
        self._button.setVisible(bool(topics))
