"""The steps of a goal run, each with its state and its result."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from tunewell.core.formatting import truncate_text
from tunewell.goals.actions import Result
from tunewell.goals.actions.batch_runs import SavePredictions
from tunewell.goals.actions.files import WriteFile
from tunewell.goals.repository import StepState
from tunewell.gui.context import AppContext
from tunewell.gui.design import Spacing
from tunewell.gui.goals.step_text import format_step_title
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.dialogs import create_info_dialog, show_message
from tunewell.gui.widgets.indicators import IconView, Tone, create_badge
from tunewell.gui.widgets.layouts import create_column, create_frame, create_row
from tunewell.gui.widgets.paged_text import PagedTextView
from tunewell.safety.metric_names import format_metric

_DOCUMENT_SUFFIXES = frozenset({".txt", ".md", ".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".log"})
_MAX_PREVIEW_CHARACTERS = 300
_MAX_SHORT_RESULT_CHARACTERS = 60


def get_written_path(step: StepState) -> Path | None:
    if step.result and step.action in (WriteFile.name, SavePredictions.name):
        return Path(step.result.text)
    return None


def open_written_file(parent: QWidget, path: Path) -> None:
    """Open a document. For any other type of file, which the desktop might execute, open its directory."""
    if not path.is_file():
        text = translate_text("{path} has been moved or deleted.").format(path=path)
        show_message(parent, translate_text("The file is no longer there"), text)
        return
    target = path if path.suffix.lower() in _DOCUMENT_SUFFIXES else path.parent
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(target)):
        show_message(parent, translate_text("No program here can open it"), str(path))


def create_step_row(context: AppContext, step: StepState, number: str) -> QWidget:
    states: dict[str, tuple[str, str, Tone]] = {
        "waiting": (translate_text("Not started"), "circle", ""),
        "asking": (translate_text("Asking you"), "hand", "warning"),
        "running": (translate_text("Running"), "loader", "accent"),
        "done": (translate_text("Done"), "circle-check", "success"),
        "not-done": (translate_text("Not done"), "circle-x", "error"),
    }
    state_title, icon_name, tone = states[step.state]
    title = format_step_title(number, step.action)
    header = create_row(IconView(icon_name, tone or "muted_text"), create_label(title, "strong"))
    layout = create_column(header, spacing=Spacing.XS)
    row = create_frame(layout, "card")
    layout.setContentsMargins(Spacing.M, Spacing.S, Spacing.M, Spacing.S)
    if result := step.result:
        if path := get_written_path(step):
            header.addWidget(create_button(translate_text("Open"), partial(open_written_file, row, path), "link"))
        elif result.batch_run_id:
            open_results = partial(context.try_action, partial(_open_results, context, result.batch_run_id))
            header.addWidget(create_button(translate_text("See the results"), open_results, "link"))
        elif len(result.text) > _MAX_SHORT_RESULT_CHARACTERS or "\n" in result.text:
            show_result = partial(_show_result, context.window, title, result)
            header.addWidget(create_button(translate_text("See all of it"), show_result, "link"))
        if result.text and not result.batch_run_id:
            preview = truncate_text(result.text[: 2 * _MAX_PREVIEW_CHARACTERS], _MAX_PREVIEW_CHARACTERS)
            layout.addWidget(create_label(preview))
        figures = " ".join(f"{format_metric(name, value)}." for name, value in result.metrics.items())
        if note := result.note or figures:
            layout.addWidget(create_label(note, "muted"))
    header.addWidget(create_badge(state_title, tone))
    return row


def _open_results(context: AppContext, batch_run_id: str) -> None:
    batch_run = context.workspace.batch_repository.get_run(batch_run_id)
    context.workflow_tab_requested.emit(batch_run.workflow_id, "Results")


def _show_result(parent: QWidget, title: str, result: Result) -> None:
    figures = [create_label(f"{format_metric(name, value)}.", "muted") for name, value in result.metrics.items()]
    result_view = PagedTextView(translate_text("Result"), result.text, line_count=16)
    create_info_dialog(parent, title, result_view, *figures, min_width=760).open()
