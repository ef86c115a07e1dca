"""The labeling page: naming the labels, labeling rows singly or by group, and the learning curve."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tunewell.gui.text import translate_text
from tunewell.gui.widgets.chart_view import ChartView
from tunewell.gui.widgets.controls import create_button
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_scroll_area
from tunewell.gui.workflows.examples.import_dialogs import open_examples_import
from tunewell.gui.workflows.examples.section import Section
from tunewell.gui.workflows.examples.section_stack import SectionStack
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.gui.workflows.labeling.groups import GroupLabelingSection, GroupNamingSection, PoolGroups
from tunewell.gui.workflows.labeling.progress_card import ProgressCard
from tunewell.gui.workflows.labeling.row_section import RowLabelingSection
from tunewell.reports.learning_curve_chart import build_learning_curve_chart


class LabelingPage(Section):
    """Without a closed label set, rows can only be labeled singly."""

    def __init__(self, state: ExamplesState) -> None:
        super().__init__(state)
        self._pool_groups = PoolGroups(state, self)
        self._progress_card = ProgressCard(state)
        self._progress_card.pool_size_changed.connect(self._pool_groups.discard_groups)
        import_examples = partial(open_examples_import, state)
        self._steps = SectionStack(create_button(translate_text("I have labelled rows…"), import_examples, "link"))
        self._steps.add_section("naming", translate_text("Name the labels"), self._create_naming_section)
        self._steps.add_section("rows", translate_text("Label one at a time"), self._create_row_section)
        self._steps.add_section(
            "groups", translate_text("Label by group"), partial(GroupLabelingSection, state, self._pool_groups)
        )
        self._steps.add_section(
            "curve", translate_text("When to stop"), partial(_CurveSection, state, self._progress_card)
        )
        for name in ("naming", "groups", "curve"):
            self._steps.set_available(name, state.has_labels)
        layout = create_column(self._steps, self._progress_card)
        layout.setStretchFactor(self._steps, 1)
        self.set_content(create_frame(layout))
        self.context.workspace_changed.connect(self._refresh_page)
        state.examples_changed.connect(self._refresh_page)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_page()

    def _refresh_page(self) -> None:
        state = self.state
        if not self.isVisible() or not state.is_loaded:
            return
        self._progress_card.refresh_status()
        if not self._steps.current_name:
            has_pending_labels = self.workspace.learning.get_pending_changes(state.workflow_id).label_count > 0
            needs_labels = state.has_labels and not state.examples.labels and not has_pending_labels
            self._steps.show_section("naming" if needs_labels else "rows")

    def _create_naming_section(self) -> QWidget:
        section = GroupNamingSection(self.state, self._pool_groups)
        section.labels_declared.connect(partial(self._steps.show_section, "rows"))
        return section

    def _create_row_section(self) -> QWidget:
        section = RowLabelingSection(self.state)
        section.labels_changed.connect(self._progress_card.refresh_status)
        return section


class _CurveSection(Section):
    def __init__(self, state: ExamplesState, progress_card: ProgressCard) -> None:
        super().__init__(state)
        self._progress_card = progress_card
        self._chart_view = ChartView(state.context)
        self.set_content(create_scroll_area(create_column(self._chart_view, STRETCH)))
        progress_card.curve_changed.connect(self._show_curve)
        self._show_curve()

    def _show_curve(self) -> None:
        curve = self._progress_card.curve
        chart = build_learning_curve_chart(curve) if curve else None
        self._chart_view.set_chart(chart)
        if chart is None:
            text = translate_text(
                "Once there are enough labels for a first round, a chart shows whether more would help."
            )
            self.show_placeholder(translate_text("Too early to say"), text, icon="chart-line")
        else:
            self.show_content()
