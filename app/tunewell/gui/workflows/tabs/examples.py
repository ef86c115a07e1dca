"""The Examples tab: the train set, its labels and their analysis, and the labeling of new rows."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tunewell.datasets.example import Example
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button
from tunewell.gui.widgets.drag_drop import accept_dropped_files
from tunewell.gui.widgets.layouts import create_column
from tunewell.gui.workflows.examples.section import Section
from tunewell.gui.workflows.examples.section_stack import SectionStack
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.gui.workflows.examples.table_section import TableSection
from tunewell.gui.workflows.learning.commands import select_learning_sheet, select_new_catalog, start_data_update
from tunewell.gui.workflows.tabs.base import WorkflowTab
from tunewell.learning.pool_service import LabelingProgress
from tunewell.versioning.definition import WorkflowRecord
lazy from tunewell.gui.workflows.examples.confusion_section import ConfusionSection
lazy from tunewell.gui.workflows.examples.labels_section import LabelsSection
lazy from tunewell.gui.workflows.examples.suspects_section import SuspectsSection
lazy from tunewell.gui.workflows.examples.topics_section import TopicsSection
lazy from tunewell.gui.workflows.labeling.groups import GroupNamingSection
lazy from tunewell.gui.workflows.labeling.page import LabelingPage

_LABEL_SECTIONS = ("labels", "confusions", "suspects", "topics")


class ExamplesTab(WorkflowTab):
    """While a workflow has rows to label and no examples, it displays only the labeling page."""

    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, workflow_id)
        self._state = ExamplesState(context, self.load_record(), self)
        self._pending_indices: Sequence[int] = ()
        self._unlabeled_count: int | None = None
        learn_button = create_button(
            translate_text("Learn from a sheet…"), partial(select_learning_sheet, context, workflow_id), "link"
        )
        self._catalog_button = create_button(
            translate_text("Update the catalogue…"), partial(select_new_catalog, context, workflow_id), icon="book-open"
        )
        self._catalog_button.hide()
        self._sections = SectionStack(self._catalog_button, learn_button)
        self._add_section("table", translate_text("All examples"), TableSection)
        self._add_section("labels", translate_text("Labels"), lambda state: LabelsSection(state))
        self._add_section("confusions", translate_text("Mix-ups"), lambda state: ConfusionSection(state))
        self._add_section("suspects", translate_text("Likely wrong"), lambda state: SuspectsSection(state))
        self._add_section("topics", translate_text("New topics"), lambda state: TopicsSection(state))
        self._add_section("labeling", translate_text("Label rows"), lambda state: LabelingPage(state))
        self._sections.set_available("labeling", False)
        self.setLayout(create_column(self._sections))
        self._show_table()
        self._state.examples_changed.connect(self._apply_pending_indices)
        for signal in (self._state.examples_changed, self._state.analysis_changed, self._state.topics_changed):
            signal.connect(self._update_counts)
        accept_dropped_files(self, lambda paths: start_data_update(context, workflow_id, paths[0]))

    def filter_by_indices(self, indices: Sequence[int]) -> None:
        """List only the train examples at `indices`, or all of them if `indices` is empty."""
        self._show_table().clear_filter()
        self._pending_indices = indices
        if not self._state.is_loading:
            self._apply_pending_indices()

    def show_topics(self) -> None:
        self._sections.show_section("topics")

    def focus_search(self) -> None:
        if self._sections.button_bar.isVisible():
            self._show_table().focus_search()

    def paste_clipboard(self) -> None:
        if self._sections.current_name == "table":
            self._show_table().paste_clipboard()
        elif (naming_section := self.findChild(GroupNamingSection)) and naming_section.isVisible():
            naming_section.paste_clipboard()

    def show_record(self, record: WorkflowRecord) -> None:
        had_labels = self._state.has_labels
        self._state.update_record(record)
        for name in _LABEL_SECTIONS:
            self._sections.set_available(name, self._state.has_labels)
        # After the label sections are hidden, or else the row of buttons would widen the window.
        self._catalog_button.setVisible(record.draft.task.task_type.uses_catalog)
        if had_labels and not self._state.has_labels:
            self._show_table()
        self.context.start_query(
            self, "progress", lambda _: self.workspace.labeling.get_progress(record.id), self._show_progress
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._state.start_topic_search()

    def _add_section(self, name: str, title: str, create_section: Callable[[ExamplesState], Section]) -> None:
        def create_widget() -> QWidget:
            section = create_section(self._state)
            section.examples_requested.connect(self._show_examples)
            return section

        self._sections.add_section(name, title, create_widget)

    def _show_table(self) -> TableSection:
        section = self._sections.show_section("table")
        assert isinstance(section, TableSection)
        return section

    def _show_examples(self, description: str, examples: Collection[Example]) -> None:
        self._show_table().set_filter(description, examples)

    def _apply_pending_indices(self) -> None:
        indices, self._pending_indices = self._pending_indices, ()
        examples = self._state.examples.train_set.examples
        if indices:
            selected_examples = [examples[index] for index in indices if index < len(examples)]
            self._show_examples(translate_text("The examples that you opened"), selected_examples)

    def _show_progress(self, progress: LabelingProgress) -> None:
        has_examples = self._state.record.draft.train.count > 0
        is_starting = not has_examples and progress.unlabeled_count + progress.train_count + progress.held_out_count > 0
        has_new_rows = self._unlabeled_count == 0 and progress.unlabeled_count > 0
        self._unlabeled_count = progress.unlabeled_count
        self._sections.button_bar.setHidden(is_starting)
        is_labeling = self._sections.current_name == "labeling"
        self._sections.set_available("labeling", is_labeling or progress.unlabeled_count > 0)
        if is_starting or (has_new_rows and self._sections.current_name == "table"):
            self._sections.show_section("labeling")

    def _update_counts(self) -> None:
        state = self._state
        self._sections.set_count("labels", len(state.examples.labels))
        self._sections.set_count("suspects", len(state.analysis.analysis.likely_wrong) if state.analysis else 0)
        self._sections.set_count("topics", len(state.topics or ()))
