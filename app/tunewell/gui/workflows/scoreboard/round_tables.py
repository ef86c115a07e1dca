"""The tables of a round: its candidates, its scores for each label or field, and its errors by cause."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from tunewell.core.formatting import format_duration
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.layouts import create_column
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView, TableRow, create_fitted_table
from tunewell.reports.round_charts import TIMED_ROW_COUNT
from tunewell.stats.score import Score
from tunewell.tuning.candidate_result import CandidateResult
from tunewell.tuning.error_analysis import CAUSE_DESCRIPTIONS, Diagnosis, FailureSample
from tunewell.tuning.group_scores import GroupScore
from tunewell.tuning.round import Round


class CandidatesTable(LazyTableView):
    """One row for each candidate. Its text wraps, because summaries often differ only at their ends."""

    def __init__(self, round_record: Round) -> None:
        column_widths = {
            translate_text("Way of answering"): STRETCH_WIDTH,
            translate_text("Right"): 100,
            translate_text("{count:,} rows take").format(count=TIMED_ROW_COUNT): 120,
            translate_text("Outcome"): 160,
        }
        super().__init__(translate_text("Candidates"), column_widths)
        self.setWordWrap(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setMinimumSectionSize(self.verticalHeader().defaultSectionSize())
        self.horizontalHeader().sectionResized.connect(self._fit_height)
        self.show_round(round_record)

    def show_round(self, round_record: Round) -> None:
        self.set_rows([_format_candidate_row(round_record, result) for result in round_record.candidate_results])
        self._fit_height()

    def _fit_height(self) -> None:
        self.resizeRowsToContents()
        header_height = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(self.verticalHeader().length() + header_height + 2 * self.frameWidth())


def _format_candidate_row(round_record: Round, result: CandidateResult) -> TableRow:
    """The live table of a running round is not under Details, so it names no model."""
    config = result.config
    summary = config.format_summary() if round_record.state == "running" else config.format_detailed_summary()
    score = Score(score_sum=result.score_sum, row_count=result.rows) if result.rows else None
    duration = "" if result.seconds_per_row is None else format_duration(TIMED_ROW_COUNT * result.seconds_per_row)
    return summary, _format_score(score), duration, _format_candidate_status(round_record, result)


def _format_candidate_status(round_record: Round, result: CandidateResult) -> str:
    if result.is_baseline:
        return translate_text("The starting version")
    if result.config == round_record.finalist:
        return translate_text("The best new version")
    if result.elimination_message:
        return result.elimination_message
    if round_record.state == "running":
        return translate_text("Still in the running") if result.rows else translate_text("Waiting")
    return translate_text("Not picked") if result.rows else translate_text("Not tried")


def _format_score(score: Score | None) -> str:
    if score is None:
        return ""
    return translate_text("{accuracy:.0%} of {count:,}").format(accuracy=score.accuracy, count=score.row_count)


def create_groups_table(groups: Sequence[GroupScore], *, is_by_field: bool) -> LazyTableView:
    column_widths = {
        translate_text("Field") if is_by_field else translate_text("Label"): STRETCH_WIDTH,
        translate_text("Best new version"): 150,
        translate_text("Starting version"): 150,
    }
    rows = [(group.name, _format_score(group.finalist), _format_score(group.baseline)) for group in groups]
    return create_fitted_table(translate_text("Scores by label or field"), column_widths, rows)


def create_failures_table(failures: Sequence[FailureSample], prediction_header: str = "") -> LazyTableView:
    column_widths = {
        translate_text("Row"): STRETCH_WIDTH,
        translate_text("Your answer"): 170,
        prediction_header or translate_text("It said"): 200,
    }
    no_answer = translate_text("No answer")
    rows = [(failure.input, failure.expected, failure.answer or failure.note or no_answer) for failure in failures]
    return create_fitted_table(translate_text("Mistakes"), column_widths, rows)


def create_diagnosis_layout(diagnosis: Diagnosis) -> QLayout:
    summary = translate_text("{error_count:,} of {row_count:,} practice answers were wrong.")
    summary = summary.format(error_count=diagnosis.error_count, row_count=diagnosis.rows)
    sections: list[QWidget] = [create_label(summary, "muted")]
    for finding in diagnosis.findings:
        cause = CAUSE_DESCRIPTIONS[finding.cause]
        sections += [
            create_label(f"{cause.title} ({finding.count:,})", "strong"),
            create_label(cause.remedy, "muted"),
            create_failures_table(finding.samples),
        ]
    if diagnosis.confusions:
        line = translate_text("“{pair.expected}” was taken for “{pair.given}” {pair.count} times.")
        label = create_label("\n".join(line.format(pair=pair) for pair in diagnosis.confusions))
        sections.append(DetailsSection(translate_text("Labels that get confused"), label))
    if diagnosis.suspects:
        table = create_failures_table(diagnosis.suspects, translate_text("The other examples say"))
        sections.append(DetailsSection(translate_text("Examples that may have the wrong label"), table))
    return create_column(*sections, spacing=Spacing.S)
