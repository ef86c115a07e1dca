"""The review tier with its evidence, and the chart of spot checks."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QWidget

from tunewell.core.jobs import Job
from tunewell.evaluation.review_policy import TIER_TITLES
from tunewell.gui.context import AppContext
from tunewell.gui.glossary import create_glossary_link
from tunewell.gui.job_keys import build_monitoring_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.chart_view import COMPACT_CHART_HEIGHT, ChartView
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.inputs import NumberInput
from tunewell.gui.widgets.layouts import STRETCH, create_card, create_column, create_form, create_row
from tunewell.reports.charts import build_monitor_chart
from tunewell.serving.formatting import format_tier_eligibility
from tunewell.serving.tiers import DEFAULT_UNREVIEWED_FLOOR, TierEligibility


class _MonitoringSnapshot(NamedTuple):
    eligibility: TierEligibility
    scores: list[float]
    floor: float | None


class MonitoringPanel(QFrame):
    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__()
        self._context = context
        self._workspace = context.workspace
        self._workflow_id = workflow_id
        self._chart_inputs: tuple[list[float], float | None] | None = None

        self._chart_view = ChartView(context, height=COMPACT_CHART_HEIGHT)
        self.setLayout(create_column(self._create_tier_card(), self._chart_view))

    def refresh_view(self) -> None:
        self._context.start_query(self, "monitoring", self._fetch_snapshot, self._show_snapshot)

    def _create_tier_card(self) -> QWidget:
        self._tier_label = create_label(role="strong")
        self._eligibility_label = create_label(role="muted")
        self._advance_button = create_button(
            translate_text("Review fewer rows…"), self._request_tier_advance, "primary"
        )
        self._advance_button.hide()
        self._lower_button = create_button(translate_text("Review more rows"), self._lower_tier)
        self._check_button = create_button(translate_text("Has it got worse?"), self._check_active_version, "link")
        floor_button = create_button(translate_text("Alarm level…"), self._edit_floor, "link")
        details = create_column(self._eligibility_label, create_glossary_link("Spot check", "Floor"))
        return create_card(
            self._tier_label,
            create_label(translate_text("Spot checks raise an alarm if the answers get worse."), "muted"),
            create_row(self._advance_button, self._lower_button, STRETCH),
            create_row(self._check_button, floor_button, STRETCH),
            DetailsSection(translate_text("Details"), details),
            title=translate_text("What you check"),
        )

    def _fetch_snapshot(self, _: Job) -> _MonitoringSnapshot:
        record = self._workspace.workflow_service.get_workflow(self._workflow_id)
        monitoring_service = self._workspace.monitoring_service
        return _MonitoringSnapshot(
            eligibility=monitoring_service.get_tier_eligibility(record),
            scores=[score for _, score in monitoring_service.list_scored_spot_checks(record)],
            floor=monitoring_service.get_floor(record),
        )

    def _show_snapshot(self, snapshot: _MonitoringSnapshot) -> None:
        eligibility = snapshot.eligibility
        self._tier_label.setText(TIER_TITLES[eligibility.tier])
        self._eligibility_label.setText(format_tier_eligibility(eligibility))
        self._advance_button.setVisible(eligibility.is_eligible)
        self._lower_button.setVisible(eligibility.tier != "check-all")
        self._check_button.setVisible(bool(snapshot.scores))

        chart_inputs = (snapshot.scores, snapshot.floor)
        if chart_inputs != self._chart_inputs:
            self._chart_inputs = chart_inputs
            self._chart_view.set_chart(build_monitor_chart(snapshot.scores, snapshot.floor))

    def _check_active_version(self) -> None:
        def show_notice(notice: str | None) -> None:
            default_notice = translate_text("The spot checks give no sign that this version has got worse.")
            self._context.show_status(notice or default_notice)

        check_version = partial(self._workspace.reviews.run_monitor, self._workflow_id)
        job_key = build_monitoring_key(self._workflow_id)
        self._context.start_job(job_key, translate_text("Going over the spot checks"), check_version, show_notice)

    def _request_tier_advance(self) -> None:
        def request_advance() -> None:
            request = self._workspace.reviews.request_tier_advance(self._workflow_id)
            self._context.approval_dialog_requested.emit(request.id)

        self._context.try_action(request_advance)

    def _lower_tier(self) -> None:
        self._context.try_action(lambda: self._workspace.reviews.lower_tier(self._workflow_id, self._context.actor))

    def _edit_floor(self) -> None:
        review_policy = self._workspace.workflow_service.get_workflow(self._workflow_id).review_policy
        floor = review_policy.user_floor or DEFAULT_UNREVIEWED_FLOOR
        percent_input = NumberInput(translate_text("Alarm level"), 100 * floor, minimum=1, maximum=99, suffix="%")

        def save_floor(new_floor: float | None) -> None:
            self._workspace.reviews.set_floor(self._workflow_id, new_floor, self._context.actor)

        explanation = translate_text(
            "The least that you can live with among rows that nobody reviews. Under it, every row goes to review. "
            "The default is your aim less 5 points, and Tunewell also watches for a fall of 10 points from what "
            "the version proved."
        )
        form = create_form((translate_text("At least this many right"), percent_input))
        dialog = Dialog(self, translate_text("Alarm level"), create_label(explanation, "muted"), form)
        dialog.add_action_button(translate_text("Use the default"), lambda: save_floor(None), role="")
        dialog.add_action_button(translate_text("Save"), lambda: save_floor(percent_input.value() / 100))
        dialog.open()
