"""A workflow's history as one self-contained HTML page, which quotes no example.

The template receives only strings and the named tuples below, so that the type checker sees every use of a record.
"""

import base64
from collections.abc import Iterable, Sequence
from typing import NamedTuple

lazy from jinja2 import Environment, StrictUndefined

from tunewell.core.clock import get_utc_now
from tunewell.core.formatting import format_local_time
from tunewell.core.resources import get_bundled_path
from tunewell.evaluation.review_policy import TIER_TITLES
from tunewell.reports.rendering import Chart
from tunewell.reports.round_charts import build_round_charts
from tunewell.storage import AuditEntry
from tunewell.tuning.round import Round
from tunewell.tuning.round_summary import format_round_costs, format_round_statistics, format_round_summary
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.formatting import format_confirmation_terms
from tunewell.versioning.version import WorkflowVersion


class _VersionRow(NamedTuple):
    label: str
    config_summary: str
    approved_by: str
    approved_at: str
    evidence: str


class _RoundSection(NamedTuple):
    heading: str
    summary: str
    details: list[str]


class _ChartFigure(NamedTuple):
    title: str
    description: str
    png_base64: str


class _DecisionRow(NamedTuple):
    time: str
    actor: str
    summary: str


def render_html_report(
    record: WorkflowRecord,
    versions: Sequence[WorkflowVersion],
    rounds: Sequence[Round],
    extra_charts: Iterable[Chart | None],
    decisions: Sequence[AuditEntry],
    audit_summary: str,
) -> str:
    """Render the report. `rounds` are oldest first, and `audit_summary` says whether the hash chain is intact."""
    charts = build_round_charts(rounds, rounds[-1]) if rounds else []
    charts += [chart for chart in extra_charts if chart is not None]
    return render_template(
        "report.html",
        workflow_name=record.name,
        created_at=format_local_time(get_utc_now()),
        audit_summary=audit_summary,
        properties=_list_properties(record),
        versions=[_build_version_row(version, record) for version in versions],
        rounds=[_build_round_section(round_record) for round_record in rounds],
        figures=[_build_figure(chart) for chart in charts],
        decisions=[_DecisionRow(format_local_time(entry.timestamp), entry.actor, entry.summary) for entry in decisions],
    )


def render_template(file_name: str, **variables: object) -> str:
    """Render a template of the resources directory, with every variable escaped."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    source = get_bundled_path("resources", file_name).read_text(encoding="utf-8")
    return environment.from_string(source).render(**variables)


def _list_properties(record: WorkflowRecord) -> list[tuple[str, str]]:
    """List the (title, text) rows that describe the workflow."""
    return [
        *format_confirmation_terms(record.draft),
        ("Confirmed", f"By {record.confirmed_by}" if record.is_confirmed else "Not as it stands now"),
        ("Digest", record.draft.digest),
        ("Oversight", TIER_TITLES[record.review_policy.tier]),
    ]


def _build_version_row(version: WorkflowVersion, record: WorkflowRecord) -> _VersionRow:
    is_active = version.number == record.active_version
    return _VersionRow(
        label=f"{version.number} (active)" if is_active else str(version.number),
        config_summary=version.config.format_summary(),
        approved_by=version.approved_by,
        approved_at=format_local_time(version.approved_at),
        evidence=f"Round {version.round_number}" if version.round_number else "The confirmation",
    )


def _build_round_section(round_record: Round) -> _RoundSection:
    details = [*format_round_statistics(round_record), *format_round_costs(round_record)]
    if round_record.finalist is not None:
        details.insert(0, f"Finalist: {round_record.finalist.format_summary()}")
    started_at = format_local_time(round_record.started)
    return _RoundSection(
        heading=f"Round {round_record.number}, {started_at}: {round_record.outcome or round_record.state}",
        summary=format_round_summary(round_record),
        details=details,
    )


def _build_figure(chart: Chart) -> _ChartFigure:
    return _ChartFigure(chart.title, chart.description, base64.b64encode(chart.render_image()).decode())
