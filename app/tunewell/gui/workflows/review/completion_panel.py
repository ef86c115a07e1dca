"""What the Review tab offers once no row is left."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button
from tunewell.gui.widgets.layouts import create_column, create_empty_state
from tunewell.gui.workflows.learning.commands import start_data_update
from tunewell.gui.workflows.next_actions import format_update_text
from tunewell.gui.workflows.results.commands import create_resave_button, open_saved_file, save_answers
from tunewell.serving.batch_run import BatchRun


class CompletionPanel(QWidget):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__()
        self._context = context
        self._run: BatchRun | None = None
        self._learn_button = create_button(
            format_update_text(1),
            lambda: start_data_update(context, workflow_id),
            "primary",
            icon="sparkles",
        )
        self._save_button = create_button(
            translate_text("Save the answers…"), partial(self._apply_to_run, save_answers), icon="save"
        )
        self._open_button = create_button(translate_text("Open the file"), partial(self._apply_to_run, open_saved_file))
        self._resave_button = create_resave_button(partial(self._apply_to_run, save_answers))
        empty_state = create_empty_state(
            translate_text("Nothing is left to review"),
            translate_text("Your answers are in the results. Learning from them makes the next sheet better."),
            self._learn_button,
            self._save_button,
            self._open_button,
            self._resave_button,
            icon="circle-check",
        )
        self.setLayout(create_column(empty_state))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName(translate_text("Nothing is left to review"))

    def show_state(self, run: BatchRun, pending_label_count: int, *, is_output_stale: bool) -> None:
        self._run = run
        self._learn_button.setText(format_update_text(pending_label_count))
        self._learn_button.setVisible(bool(pending_label_count))
        self._save_button.setVisible(run.state == "finished" and not is_output_stale)
        self._open_button.setVisible(run.output_path is not None and not is_output_stale)
        self._resave_button.setVisible(is_output_stale)

    def _apply_to_run(self, command: Callable[[AppContext, BatchRun], object]) -> None:
        if self._run is not None:
            command(self._context, self._run)
