"""A one-page HTML report on a run, which quotes no row. It uses only the HTML that `QTextDocument` can lay out."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tunewell.core.formatting import format_count, format_local_time, truncate_text
from tunewell.reports.count_charts import build_trend_chart, format_share, format_share_change, format_share_interval
from tunewell.reports.html_report import render_template
from tunewell.serving.batch_run import BatchRun
from tunewell.serving.counts import LabelCount, RunCounts
from tunewell.stats.score import Score
from tunewell.versioning.version import WorkflowVersion

_MAX_LABEL_COUNT = 12
_MAX_VERSION_COUNT = 4
_MAX_LABEL_CHARACTERS = 60
_CHART_SIZE = (660, 170)


@dataclass(frozen=True, kw_only=True)
class RunReport:
    workflow_name: str
    run: BatchRun
    counts: RunCounts | None
    """None unless the answers are labels."""
    accuracy: Score | None
    """The held-out score of the run's version, if it has one."""
    reviewed_count: int
    corrected_count: int
    queue_count: int
    versions: Sequence[WorkflowVersion]
    """The run's version, and then those that it descends from."""


class _CountRow(NamedTuple):
    label: str
    row_count: str
    share: str
    interval: str = ""
    previous_row_count: str = ""
    change: str = ""


class _ApprovalRow(NamedTuple):
    time: str
    actor: str
    summary: str


def render_run_report(report: RunReport) -> str:
    counts = report.counts
    has_previous_run = counts is not None and len(counts.trend) > 1
    return render_template(
        "run_report.html",
        workflow_name=report.workflow_name,
        run_title=report.run.title,
        run_time=format_local_time(report.run.created),
        figures=_list_figures(report),
        accuracy_sentences=_describe_accuracy(report),
        count_rows=_list_count_rows(counts) if counts else [],
        count_notes=_list_count_notes(counts) if counts else [],
        has_previous_run=has_previous_run,
        chart_base64=_render_trend(counts) if counts else "",
        chart_size=_CHART_SIZE,
        approvals=[_build_approval_row(version) for version in report.versions[:_MAX_VERSION_COUNT]],
        omitted_approval_count=max(len(report.versions) - _MAX_VERSION_COUNT, 0),
    )


def _list_figures(report: RunReport) -> list[tuple[str, str]]:
    """Return the (value, caption) pairs at the top of the page."""
    return [
        (f"{report.run.row_count:,}", "rows in the sheet"),
        (f"{report.accuracy.accuracy:.0%}" if report.accuracy else "–", "right on test examples"),
        (f"{report.reviewed_count:,}", f"reviewed, {report.corrected_count:,} corrected"),
        (f"{report.queue_count:,}", "still waiting for review"),
    ]


def _describe_accuracy(report: RunReport) -> list[str]:
    if report.run.version is None:
        sentences = ["This was a trial of a method that nobody has approved."]
    elif report.accuracy is None:
        sentences = [f"Version {report.run.version} gave the answers. Its accuracy has not been measured."]
    else:
        examples = format_count(report.accuracy.row_count, "example")
        estimate = report.accuracy.format_estimate()
        sentences = [f"Version {report.run.version} gets {estimate} on {examples} that it did not learn from."]
    score = report.counts.spot_check_score if report.counts else None
    if score:
        checks = format_count(score.row_count, "row")
        sentences.append(f"It got {score.format_estimate()} on {checks} of this sheet that were checked at random.")
    if report.accuracy or score:
        sentences.append("The numbers in brackets are a 95% range.")
    return sentences


def _list_count_rows(counts: RunCounts) -> list[_CountRow]:
    rows = [_build_count_row(count) for count in counts.labels[:_MAX_LABEL_COUNT]]
    if other_counts := counts.labels[_MAX_LABEL_COUNT:]:
        row_count = sum(count.row_count for count in other_counts)
        share = sum(count.share for count in other_counts)
        rows.append(_CountRow(format_count(len(other_counts), "other label"), f"{row_count:,}", format_share(share)))
    return rows


def _build_count_row(count: LabelCount) -> _CountRow:
    return _CountRow(
        label=truncate_text(count.label, _MAX_LABEL_CHARACTERS),
        row_count=f"{count.row_count:,}",
        share=format_share(count.share),
        interval=format_share_interval(count.interval) if count.interval else "",
        previous_row_count="" if count.previous_row_count is None else f"{count.previous_row_count:,}",
        change="" if count.share_change is None else format_share_change(count.share_change),
    )


def _list_count_notes(counts: RunCounts) -> list[str]:
    notes = ["Counts include corrections. The likely range (95%) allows for mistakes in rows that nobody reviewed."]
    if len(counts.trend) > 1:
        notes.append(f"The change is in percentage points of share, since {counts.trend[-2].run.title}.")
    if counts.hidden_count:
        notes.append(f"Not counted until a person has checked them: {format_count(counts.hidden_count, 'random row')}.")
    if counts.unanswered_count:
        notes.append(f"Without an answer: {format_count(counts.unanswered_count, 'row')}.")
    return notes


def _render_trend(counts: RunCounts) -> str:
    chart = build_trend_chart("", counts.trend, [count.label for count in counts.labels])
    return base64.b64encode(chart.render_image(size=_CHART_SIZE, scale=3)).decode() if chart else ""


def _build_approval_row(version: WorkflowVersion) -> _ApprovalRow:
    if update := version.data_update:
        examples = format_count(update.added_count, "example")
        summary = f"Version {version.number}: {examples} added, {update.corrected_count:,} corrected"
    elif version.is_baseline:
        summary = "The task and its examples"
    else:
        summary = f"Version {version.number}: {version.config.format_summary()}"
    return _ApprovalRow(format_local_time(version.approved_at), version.approved_by, summary)
