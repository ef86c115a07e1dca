"""The progress of labeling, the advice from the learning curve, and the button that learns from the labels."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tunewell.core.jobs import Job
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_label, set_style_property
from tunewell.gui.widgets.layouts import create_card, create_column, create_row
from tunewell.gui.widgets.progress_panel import create_progress_bar
from tunewell.gui.workflows.commands import start_round
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.gui.workflows.learning.commands import start_data_update
from tunewell.learning.curve import LearningCurve
from tunewell.learning.pool_service import LabelingProgress
from tunewell.reports.learning_curve_chart import format_curve_advice
from tunewell.versioning.splitting import MIN_HELD_OUT_COUNT

_CURVE_GROWTH_FACTOR = 1.1
"""The curve is computed again when the number of labeled rows has grown by this factor."""


class _Status(NamedTuple):
    progress: LabelingProgress
    has_pending_changes: bool
    has_tuned_version: bool

    @property
    def starts_round(self) -> bool:
        return not self.has_tuned_version and (self.progress.is_ready or self.progress.unlabeled_count == 0)


class ProgressCard(QWidget):
    """`pool_size_changed` is emitted when rows were added to the pool or removed, and not when they are labeled."""

    curve_changed = Signal()
    pool_size_changed = Signal()

    def __init__(self, state: ExamplesState) -> None:
        super().__init__()
        self._state = state
        self._status: _Status | None = None
        self.curve: LearningCurve | None = None
        self._curve_label_count = 0
        self._count_label = create_label(role="strong")
        self._advice_label = create_label(role="muted")
        self._progress_bar = create_progress_bar(translate_text("Labels needed for a first round"))
        self._progress_bar.setRange(0, 2 * MIN_HELD_OUT_COUNT)
        self._learn_button = create_button(translate_text("Learn"), self._start_learning)
        summary = create_column(self._count_label, self._progress_bar, self._advice_label, spacing=Spacing.XS)
        row = create_row(summary, self._learn_button, spacing=Spacing.XL)
        row.setStretch(0, 1)
        self.setLayout(create_column(create_card(row)))

    def refresh_status(self) -> None:
        workspace = self._state.workspace
        workflow_id = self._state.workflow_id

        def load_status(_: Job) -> _Status:
            record = workspace.workflow_service.get_workflow(workflow_id)
            is_active = record.active_version is not None
            return _Status(
                progress=workspace.labeling.get_progress(workflow_id),
                has_pending_changes=not workspace.learning.get_pending_changes(workflow_id).is_empty,
                has_tuned_version=is_active and not workspace.version_service.get_version(record).is_baseline,
            )

        self._state.context.start_query(self, "status", load_status, self._set_status)

    def _set_status(self, status: _Status) -> None:
        previous_status, self._status = self._status, status
        progress = status.progress
        if previous_status is not None and sum(previous_status.progress) != sum(progress):
            self.pool_size_changed.emit()
        labeled_count = progress.train_count + progress.held_out_count
        counts = translate_text("{labeled:,} labelled, {unlabeled:,} not labelled")
        self._count_label.setText(counts.format(labeled=labeled_count, unlabeled=progress.unlabeled_count))
        self._progress_bar.setValue(
            min(progress.train_count, MIN_HELD_OUT_COUNT) + min(progress.held_out_count, MIN_HELD_OUT_COUNT)
        )
        set_style_property(self._progress_bar, "tone", "success" if progress.is_ready else "")
        self._learn_button.setText(
            translate_text("Learn and run the first round") if status.starts_round else translate_text("Learn")
        )
        self._learn_button.setEnabled(labeled_count > 0 and (status.has_pending_changes or status.starts_round))
        set_style_property(self._learn_button, "role", "primary" if status.starts_round else "")
        self._advice_label.setText(self._format_advice(progress))

        context = self._state.context
        is_curve_outdated = labeled_count >= _CURVE_GROWTH_FACTOR * self._curve_label_count
        needs_curve = self._state.has_labels and progress.is_ready and is_curve_outdated
        if needs_curve and not context.is_query_running(self, "curve"):
            self._curve_label_count = labeled_count
            compute_curve = partial(self._state.workspace.learning.compute_learning_curve, self._state.workflow_id)
            context.start_query(self, "curve", compute_curve, self._set_curve)

    def _set_curve(self, curve: LearningCurve) -> None:
        self.curve = curve
        self.curve_changed.emit()
        self.refresh_status()

    def _format_advice(self, progress: LabelingProgress) -> str:
        if not progress.is_ready:
            return translate_text(
                "You need not label them all. To start, Tunewell needs {minimum} rows to learn from (you have "
                "{train:,}) and {minimum} to be tested on (you have {held_out:,}). "
                "Those come up when you label one at a time."
            ).format(minimum=MIN_HELD_OUT_COUNT, train=progress.train_count, held_out=progress.held_out_count)
        if self.curve is not None and self.curve.expected_gain is not None:
            return format_curve_advice(self.curve)
        return translate_text("That is enough to start. More labels usually make it better.")

    def _start_learning(self) -> None:
        context = self._state.context
        workflow_id = self._state.workflow_id
        starts_round = self._status is not None and self._status.starts_round
        on_applied = partial(start_round, context, workflow_id) if starts_round else None
        start_data_update(context, workflow_id, on_applied=on_applied)
