"""The panel that trades the fraction of reviewed rows against the accuracy of the rest."""

from functools import partial

from PySide6.QtWidgets import QFrame

from tunewell.core.formatting import format_list
from tunewell.evaluation.calibration import Calibration, OperatingPoint
from tunewell.evaluation.review_policy import DEFAULT_ACCURACY, ReviewPolicy
from tunewell.gui.context import AppContext
from tunewell.gui.glossary import create_glossary_link
from tunewell.gui.job_keys import build_batch_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.chart_view import COMPACT_CHART_HEIGHT, ChartView
from tunewell.gui.widgets.controls import (
    create_button,
    create_checkbox,
    create_label,
    list_checked_keys,
    set_optional_text,
)
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.inputs import MAX_ROW_COUNT, NumberInput, ValueComboBox
from tunewell.gui.widgets.layouts import STRETCH, create_card, create_column, create_row, create_scroll_area
from tunewell.reports.charts import build_coverage_chart
from tunewell.versioning.definition import WorkflowRecord

_ACCURACY_MODE = "accuracy"
_BUDGET_MODE = "budget"
_INITIAL_REVIEW_FRACTION = 0.2


class ReviewTargetPanel(QFrame):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__()
        self._context = context
        self._workspace = context.workspace
        self._workflow_id = workflow_id
        self._row_count = 1
        self._chart_inputs: tuple[Calibration, OperatingPoint | None, float | None] | None = None

        mode_titles = {
            _ACCURACY_MODE: translate_text("I need this many right"),
            _BUDGET_MODE: translate_text("I can review"),
        }
        self._mode_selector = ValueComboBox(translate_text("Aim"), mode_titles.items(), self._save_target)
        self._accuracy_input = NumberInput(
            translate_text("Right"), 100 * DEFAULT_ACCURACY, minimum=50, maximum=99, suffix="%"
        )
        self._accuracy_input.valueChanged.connect(self._save_target)
        self._budget_input = NumberInput(
            translate_text("Rows to review"), 0, maximum=MAX_ROW_COUNT, suffix=translate_text(" rows")
        )
        self._budget_input.setFixedWidth(120)
        self._budget_input.valueChanged.connect(self._save_target)
        self._outcome_label = create_label(role="muted")
        self._marked_labels_label = create_label(role="muted")
        self._mark_button = create_button(
            translate_text("Answers that must not be missed…"), self._edit_marked_labels, "link"
        )
        self._chart_view = ChartView(context, height=COMPACT_CHART_HEIGHT)

        card = create_card(
            create_row(
                create_label(translate_text("Your aim"), "heading"), create_glossary_link("Confidence", "Interval")
            ),
            create_row(self._mode_selector, self._accuracy_input, self._budget_input, STRETCH),
            self._outcome_label,
            self._marked_labels_label,
            create_row(self._mark_button, STRETCH),
        )
        self.setLayout(create_column(card, self._chart_view))

    def show_record(self, record: WorkflowRecord, row_count: int) -> None:
        """Display the review policy of `record`. `row_count` converts its review fraction to a number of rows."""
        self._row_count = row_count
        policy = record.review_policy
        self._show_target(policy)
        self._mark_button.setVisible(record.draft.task.task_type.has_closed_label_set)
        set_optional_text(self._marked_labels_label, _format_marked_labels(policy))

        config = self._workspace.version_service.get_version(record).config
        calibration = self._workspace.calibration_service.get_calibration(record, config)
        operating_point = calibration.find_operating_point(policy)
        self._outcome_label.setText(_format_outcome(policy, calibration, operating_point))
        target = policy.required_accuracy if policy.review_budget is None else None
        chart_inputs = (calibration, operating_point, target)
        if chart_inputs != self._chart_inputs:
            self._chart_inputs = chart_inputs
            self._chart_view.set_chart(build_coverage_chart(*chart_inputs))

    def _show_target(self, policy: ReviewPolicy) -> None:
        has_budget = policy.review_budget is not None
        review_fraction = _INITIAL_REVIEW_FRACTION if policy.review_share is None else policy.review_share
        self._mode_selector.select_value(_BUDGET_MODE if has_budget else _ACCURACY_MODE)
        self._accuracy_input.set_value_without_signals(100 * policy.required_accuracy)
        self._accuracy_input.setVisible(not has_budget)
        self._budget_input.set_value_without_signals(review_fraction * self._row_count)
        self._budget_input.setVisible(has_budget)

    def _save_target(self) -> None:
        set_target = partial(self._workspace.reviews.set_review_target, self._workflow_id)
        if self._mode_selector.currentData() == _ACCURACY_MODE:
            accuracy = self._accuracy_input.value() / 100
            self._context.try_action(lambda: set_target(target=accuracy, review_share=None))
        else:
            review_fraction = min(self._budget_input.value() / self._row_count, 1)
            self._context.try_action(lambda: set_target(target=None, review_share=review_fraction))

    def _edit_marked_labels(self) -> None:
        record = self._workspace.workflow_service.get_workflow(self._workflow_id)
        checkboxes = {
            label: create_checkbox(label, checked=label in record.review_policy.marked_labels)
            for label in self._workspace.review_policy_service.list_labels(record)
        }

        def save_labels() -> None:
            mark_labels = partial(self._workspace.reviews.mark_labels, self._workflow_id, list_checked_keys(checkboxes))
            self._context.start_job(build_batch_key(self._workflow_id), translate_text("Marking rows"), mark_labels)

        hint = create_label(
            translate_text("Rows that might have a ticked answer go to review. That catches at least 85% on average."),
            "muted",
        )
        checkbox_list = create_scroll_area(create_column(*checkboxes.values(), STRETCH))
        dialog = Dialog(self, translate_text("Answers that must not be missed"), hint, checkbox_list)
        dialog.add_action_button(translate_text("Save"), save_labels)
        dialog.open()


def _format_marked_labels(policy: ReviewPolicy) -> str:
    if not policy.marked_labels:
        return ""
    labels = format_list([f"“{label}”" for label in policy.marked_labels], translate_text("or"))
    return translate_text("Rows that might be {labels} go to review.").format(labels=labels)


def _format_outcome(policy: ReviewPolicy, calibration: Calibration, point: OperatingPoint | None) -> str:
    if policy.tier == "check-all":
        return translate_text("Every row goes to review for now. Good spot checks will let you check less.")
    if not calibration.points:
        return translate_text("Every row goes to review until Tunewell has measured this version.")
    if point is None and policy.review_budget is None:
        return translate_text("That is out of reach, so every row goes to review.")
    if point is None or policy.tier == "spot-check":
        return translate_text("No row goes to review just for being unsure.")
    if point.share >= 1:
        text = translate_text(
            "Tunewell needs no help for this: {low:.0%} to {high:.0%} of its answers are right. "
            "Spot checks, and rows that are unusual or very unsure, still go to Review."
        )
    else:
        text = translate_text(
            "Review the least sure {share:.0%} of rows, and about {accuracy:.0%} of the rest are right "
            "({low:.0%} to {high:.0%}). Spot checks and unusual rows also go to Review."
        )
    return text.format(share=1 - point.share, accuracy=point.accuracy, low=point.low, high=point.high)
