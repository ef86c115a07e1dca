"""Use cases that save reports, charts and the audit log."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from tunewell.application.results.safety import AuditEntryResult
from tunewell.core.errors import InvalidInputError, TunewellError
from tunewell.core.files import write_atomically
from tunewell.formats.tables.table import Table
from tunewell.formats.tables.writer import write_table
from tunewell.reports.charts import build_coverage_chart, build_monitor_chart
from tunewell.reports.html_report import render_html_report
from tunewell.reports.rendering import Chart
from tunewell.safety.authorization import Authorizer
from tunewell.serving.calibration_service import CalibrationService
from tunewell.serving.monitoring import MonitoringService
from tunewell.storage import AuditLog
from tunewell.tuning.round_repository import RoundRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version_service import VersionService

_AUDIT_LOG_COLUMNS = ("id", "at", "kind", "subject", "summary", "by", "details", "hash")
_FIRST_DATA_ROW_NUMBER = 2
_CHART_SIZE_PIXELS = (720, 400)


@dataclass(frozen=True, kw_only=True)
class ReportUseCases:
    """Saves documents that the user asks for directly. Each save needs no approval, and is logged."""

    audit_log: AuditLog
    authorizer: Authorizer
    workflow_service: WorkflowService
    version_service: VersionService
    round_repository: RoundRepository
    calibration_service: CalibrationService
    monitoring_service: MonitoringService

    def save_report(self, name: str, path: Path) -> None:
        """Save a self-contained HTML report on a workflow."""
        if path.suffix.lower() not in (".html", ".htm"):
            raise InvalidInputError(
                f"The name of a report must end in .html, got “{path.name}”.",
                code="report_extension_invalid",
                file_name=path.name,
            )
        record = self.workflow_service.get_workflow(name)
        decisions = [entry for entry in self.audit_log.search_entries(subject=record.id) if entry.actor]
        page = render_html_report(
            record,
            self.version_service.list_versions(record),
            self.round_repository.list_rounds(record),
            self._build_review_charts(record),
            decisions[::-1],
            self._describe_hash_chain(),
        )
        write_atomically(path, page.encode(), is_private=True)
        self.authorizer.log_user_action(record.id, f"Saved a report on “{record.name}” as {path.absolute()}.")

    def save_chart(self, chart: Chart, path: Path) -> None:
        """Save `chart` in the image format that the extension of `path` names."""
        image_format = path.suffix.removeprefix(".").lower()
        write_atomically(path, chart.render_image(size=_CHART_SIZE_PIXELS, image_format=image_format))
        self.authorizer.log_user_action("charts", f"Saved the chart “{chart.title}” as {path}.")

    def save_history(self, path: Path, query_text: str = "", *, entry_ids: Collection[int] | None = None) -> None:
        """Save the audit log entries that contain every word of `query_text` as a table, oldest first.

        Unless `entry_ids` is None, only those entries are saved.
        """
        selected_ids = None if entry_ids is None else set(entry_ids)
        rows = []
        for entry in reversed(list(self.audit_log.search_entries(query_text))):
            if selected_ids is not None and entry.id not in selected_ids:
                continue
            fields = AuditEntryResult.from_attributes(entry).to_dict()
            fields["details"] = json.dumps(fields["details"])
            rows.append([str(fields[column]) for column in _AUDIT_LOG_COLUMNS])
        row_numbers = list(range(_FIRST_DATA_ROW_NUMBER, _FIRST_DATA_ROW_NUMBER + len(rows)))
        write_table(path, Table(list(_AUDIT_LOG_COLUMNS), rows, row_numbers), {})
        self.authorizer.log_user_action("history", f"Saved the history as {path.absolute()}.")

    def _build_review_charts(self, record: WorkflowRecord) -> list[Chart | None]:
        charts = []
        if record.active_version is not None:
            config = self.version_service.get_version(record).config
            calibration = self.calibration_service.get_calibration(record, config)
            charts.append(build_coverage_chart(calibration, calibration.find_operating_point(record.review_policy)))
        scores = [score for _, score in self.monitoring_service.list_scored_spot_checks(record)]
        charts.append(build_monitor_chart(scores, self.monitoring_service.get_floor(record)))
        return charts

    def _describe_hash_chain(self) -> str:
        """Return the result of verifying the chain. A broken chain is stated in the report, and does not prevent it."""
        try:
            entry_count = self.audit_log.verify_chain()
        except TunewellError as error:
            return str(error)
        return f"The history's hash chain is intact ({entry_count:,} entries)."
