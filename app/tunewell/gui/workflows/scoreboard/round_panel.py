"""One round at a time: its verdict, its charts and, under Details, its statistics and tables."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from tunewell.core.formatting import format_duration, format_local_time
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.glossary import HELD_OUT_TEST_TERMS, create_glossary_link
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.chart_view import DEFAULT_CHART_HEIGHT, ChartView
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.dialogs import create_info_dialog
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.indicators import Tone, create_badge
from tunewell.gui.widgets.inputs import ValueComboBox
from tunewell.gui.widgets.layouts import (
    STRETCH,
    create_card,
    create_column,
    create_equal_width_row,
    create_row,
    create_scroll_area,
    replace_items,
)
from tunewell.gui.widgets.scrolling import scroll_into_view
from tunewell.gui.workflows.scoreboard.round_tables import (
    CandidatesTable,
    create_diagnosis_layout,
    create_groups_table,
)
from tunewell.reports.round_charts import build_groups_chart, build_latency_chart
from tunewell.tuning.round import Round
from tunewell.tuning.round_summary import (
    format_round_costs,
    format_round_description,
    format_round_statistics,
    format_round_verdict,
)
from tunewell.tuning.scoreboard import Scoreboard
from tunewell.workflows.diff import describe_changes

_VERDICT_TONES: dict[str, Tone] = {"recommend": "success", "refuse": "warning", "block": "error", "failed": "error"}
_COMPARISON_DIALOG_SIZE = (940, 620)


class RoundPanel(QFrame):
    """`examples_requested` carries train indices. With `is_narrow`, the charts are stacked and have no links."""

    examples_requested = Signal(object)

    def __init__(self, context: AppContext, *, is_narrow: bool = False) -> None:
        super().__init__()
        self._context = context
        self._is_narrow = is_narrow
        self._scoreboard: Scoreboard | None = None
        self._displayed_key: object = None
        self._candidates_table: CandidatesTable | None = None
        self._selector = ValueComboBox(translate_text("Round"), on_select=self._load_selected_round)
        self._compare_button = create_button(
            translate_text("Compare two rounds…"), self._compare_rounds, "flat", icon="columns-2"
        )
        self._body = create_column(spacing=Spacing.M)
        self.setLayout(create_column(create_row(self._selector, STRETCH, self._compare_button), self._body))

    def show_scoreboard(self, scoreboard: Scoreboard) -> None:
        """Offer the rounds that have ended, and select the latest if it is new."""
        self._scoreboard = scoreboard
        rounds = [round_record for round_record in reversed(scoreboard.rounds) if round_record.state != "running"]
        has_new_round = bool(rounds) and len(rounds) != self._selector.count()
        title = translate_text("Round {number}: {verdict}")
        self._selector.set_options(
            [(item.number, title.format(number=item.number, verdict=format_round_verdict(item))) for item in rounds],
            rounds[0].number if has_new_round else None,
        )
        self._compare_button.setVisible(len(rounds) > 1 and not self._is_narrow)
        self.setVisible(bool(rounds))
        self._load_selected_round()

    def select_round(self, number: int) -> None:
        self._selector.select_value(number)
        self._load_selected_round()

    def _load_selected_round(self) -> None:
        scoreboard = self._scoreboard
        if scoreboard is None or not self._selector.count():
            return
        round_record = next(item for item in scoreboard.rounds if item.number == self._selector.currentData())
        key = (round_record, scoreboard.find_approved_version(round_record), scoreboard.record.draft.train.digest)
        if key != self._displayed_key:
            self._displayed_key = key
            show_round = partial(self._show_round, scoreboard, round_record)
            # The exact tests take too long for the GUI thread.
            self._context.start_query(self, "round", lambda _: _format_round_texts(round_record), show_round)

    def _show_round(self, scoreboard: Scoreboard, round_record: Round, texts: tuple[str, str]) -> None:
        is_by_field = bool(scoreboard.record.draft.task.task_type.field_names)
        has_links = not self._is_narrow and scoreboard.has_current_train_set(round_record.finalist)
        chart_views = []
        height = DEFAULT_CHART_HEIGHT
        if groups_chart := build_groups_chart(round_record, is_by_field=is_by_field, has_links=has_links):
            chart_views.append(ChartView(self._context, groups_chart))
            chart_views[-1].mark_activated.connect(self.examples_requested)
            height = max(height, groups_chart.min_height)
        if latency_chart := build_latency_chart(round_record):
            chart_views.append(ChartView(self._context, latency_chart, height))
            chart_views[-1].mark_activated.connect(self._select_candidate)
        create_chart_layout = create_column if self._is_narrow else create_equal_width_row
        items: list[QWidget | QLayout] = [_create_verdict_card(scoreboard, round_record, *texts)]
        items.append(create_chart_layout(*chart_views, spacing=Spacing.M))
        if round_record.candidate_results and not self._is_narrow:
            items.append(self._create_tables_card(round_record, is_by_field=is_by_field))
        replace_items(self._body, *items)

    def _create_tables_card(self, round_record: Round, *, is_by_field: bool) -> QWidget:
        def create_table() -> QWidget:
            self._candidates_table = CandidatesTable(round_record)
            return self._candidates_table

        self._candidates_section = _create_lazy_section(translate_text("Everything that was tried"), create_table)
        sections = [self._candidates_section]
        if groups := round_record.group_scores:
            title = translate_text("Every field") if is_by_field else translate_text("Every label")
            sections.append(_create_lazy_section(title, partial(create_groups_table, groups, is_by_field=is_by_field)))
        diagnoses = {
            translate_text("Where the best new version goes wrong"): round_record.finalist_diagnosis,
            translate_text("Where the starting version goes wrong"): round_record.diagnosis,
        }
        for title, diagnosis in diagnoses.items():
            if diagnosis and diagnosis.findings:
                sections.append(_create_lazy_section(title, partial(create_diagnosis_layout, diagnosis)))
        return create_card(create_column(*sections, spacing=Spacing.XS))

    def _select_candidate(self, index: int) -> None:
        if self._is_narrow:
            return
        self._candidates_section.set_expanded(True)
        assert self._candidates_table
        self._candidates_table.selectRow(index)
        self._candidates_table.setFocus()
        scroll_into_view(self._candidates_table)

    def _compare_rounds(self) -> None:
        """Open a dialog with two panels: the selected round, beside the round before it."""
        assert self._scoreboard
        panels = [RoundPanel(self._context, is_narrow=True) for _ in range(2)]
        columns = [create_column(panel, STRETCH) for panel in panels]
        body = create_scroll_area(create_equal_width_row(*columns, spacing=Spacing.L))
        dialog = create_info_dialog(self._context.window, translate_text("Two rounds side by side"), body)
        newer_number = max(self._selector.currentData(), self._selector.itemData(self._selector.count() - 2))
        for panel, number in zip(panels, (newer_number - 1, newer_number), strict=True):
            panel.show_scoreboard(self._scoreboard)
            panel.select_round(number)
        dialog.resize(*_COMPARISON_DIALOG_SIZE)
        dialog.open()


def _create_lazy_section(title: str, create_content: Callable[[], QWidget | QLayout]) -> DetailsSection:
    """Create a section whose content is built when it is first expanded."""
    layout = create_column()
    section = DetailsSection(title, layout)

    def build_content() -> None:
        if not layout.count():
            replace_items(layout, create_content())

    section.toggled.connect(build_content)
    return section


def _format_round_texts(round_record: Round) -> tuple[str, str]:
    """Return the description and the statistics."""
    timing = translate_text("Started {time}, and took {duration}.")
    lines = [
        timing.format(time=format_local_time(round_record.started), duration=format_duration(round_record.seconds))
    ]
    if round_record.finalist:
        lines += describe_changes(round_record.baseline, round_record.finalist)
    if round_record.hypothesis:
        lines.append(translate_text("Why it was tried: {reason}").format(reason=round_record.hypothesis))
    lines += [*format_round_statistics(round_record), *format_round_costs(round_record)]
    return format_round_description(round_record), "\n".join(lines)


def _create_verdict_card(scoreboard: Scoreboard, round_record: Round, description: str, statistics: str) -> QWidget:
    tone = _VERDICT_TONES.get(round_record.outcome or round_record.state, "")
    header = create_row(create_badge(format_round_verdict(round_record), tone))
    if version := scoreboard.find_approved_version(round_record):
        header.addWidget(create_badge(translate_text("Became version {number}").format(number=version.number)))
    header.addStretch()
    summaries = [create_label(round_record.finalist.format_summary(), "heading")] if round_record.finalist else []

    def create_statistics() -> QLayout:
        return create_column(create_label(statistics, "muted"), create_glossary_link(*HELD_OUT_TEST_TERMS))

    details = _create_lazy_section(translate_text("Details"), create_statistics)
    return create_card(header, *summaries, create_label(description), details)
