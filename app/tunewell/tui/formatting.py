"""The text of the terminal view's tabs."""

from tunewell.application.formatting import format_audit_entry, format_resume_hint
from tunewell.application.workspace import Workspace
from tunewell.core.formatting import format_count, format_duration, format_local_time, truncate_text
from tunewell.evaluation.review_policy import TIER_TITLES
from tunewell.goals.repository import GoalRun
from tunewell.safety.approvals import ApprovalRequest
from tunewell.tui.text import TextSection
from tunewell.tuning.round import Round
from tunewell.tuning.round_summary import format_round_costs, format_round_statistics, format_round_summary
from tunewell.versioning.definition import WorkflowRecord

MAX_SUMMARY_LENGTH = 200
_MAX_AUDIT_ENTRY_COUNT = 15
_MAX_RESOLVED_REQUEST_COUNT = 4
_MAX_ENDED_RUN_COUNT = 5
_MAX_ROUND_COUNT = 5
_MAX_CANDIDATE_COUNT = 8
_ACCURACY_BAR_WIDTH = 20


def format_request_details(workspace: Workspace, request: ApprovalRequest) -> list[TextSection]:
    """Describe `request` and its history. The evidence is never truncated, because it is what the user approves."""
    entries = list(workspace.audit_log.search_entries(subject=request.subject, limit=_MAX_AUDIT_ENTRY_COUNT))
    return [
        TextSection(request.summary, request.rationale),
        *(TextSection(item.title, item.text) for item in request.evidence),
        TextSection("What led here", "\n".join(map(format_audit_entry, reversed(entries)))),
        TextSection(f"Request {request.id}", f"Digest {request.digest}"),
    ]


def format_remaining_time(request: ApprovalRequest) -> str:
    minutes, seconds = divmod(int(request.get_remaining_seconds()), 60)
    return f"{minutes}:{seconds:02} left. With no answer, it is not done."


def format_resolved_requests(workspace: Workspace) -> list[TextSection]:
    lines = []
    for request in workspace.approval_queue.list_resolved(_MAX_RESOLVED_REQUEST_COUNT):
        state = request.state.replace("-", " ").capitalize()
        attribution = f" by {truncate_text(request.actor)}" if request.actor else ""
        lines.append(f"{state}{attribution}: {truncate_text(request.summary, MAX_SUMMARY_LENGTH)}")
    return [TextSection("Answered", "\n".join(lines))] if lines else []


def format_goal_runs(workspace: Workspace) -> list[TextSection]:
    """Describe every running goal run, and then the latest of the others."""
    repository = workspace.goal_repository
    runs = [run for saved_goal in repository.list_goals() for run in repository.list_runs(saved_goal)]
    if not runs:
        return [TextSection("No goal has been run", "Start one with: tunewell goal run FILE")]
    runs.sort(key=lambda run: run.started, reverse=True)
    running_runs = [run for run in runs if run.status == "running"]
    ended_runs = [run for run in runs if run.status != "running"]
    return [_format_goal_run(run) for run in running_runs + ended_runs[:_MAX_ENDED_RUN_COUNT]]


def _format_goal_run(run: GoalRun) -> TextSection:
    usage = f"{format_duration(run.usage.seconds)}, {format_count(run.usage.tokens, 'token')}"
    lines = [
        f"{run.status.capitalize()}. {run.message}".strip(),
        f"Started {format_local_time(run.started)}; {usage}.",
        *(f"  {step.state:<9} {step.id}" for step in run.steps),
        *run.checkpoints,
        *run.warnings,
        *format_resume_hint(run),
    ]
    return TextSection(run.saved.goal.goal, "\n".join(lines))


def format_scoreboard(workspace: Workspace) -> list[TextSection]:
    """Describe the active version and the latest rounds of each workflow."""
    records = {record.id: record for record in workspace.workflow_service.list_workflows()}
    sections = []
    for summary in workspace.workflow_service.list_summaries():
        if summary.missing_extension:
            sections.append(TextSection(summary.name, str(summary.build_error())))
        elif summary.id in records:
            sections.append(TextSection(summary.name, "\n".join(_format_workflow(workspace, records[summary.id]))))
    return sections or [
        TextSection("There is no workflow", "Make one in the window, or with: tunewell workflow create")
    ]


def _format_workflow(workspace: Workspace, record: WorkflowRecord) -> list[str]:
    if record.active_version is None:
        return ["It needs confirming."]
    version = workspace.version_service.get_version(record)
    tier_title = TIER_TITLES[record.review_policy.tier]
    lines = [f"Version {version.number} is active: {version.config.format_summary()}. {tier_title}."]
    if record.review_policy.notice:
        lines.append(record.review_policy.notice)
    rounds = workspace.tuning.list_rounds(record)
    if not rounds:
        return [*lines, "It has had no round."]
    for round_record in rounds[-_MAX_ROUND_COUNT:]:
        outcome = round_record.outcome or round_record.state
        lines.append(f"Round {round_record.number} ({outcome}): {format_round_summary(round_record)}")
    latest_round = rounds[-1]
    if latest_round.state == "finished":
        lines += [*format_round_statistics(latest_round), *format_round_costs(latest_round)]
    return lines + _format_candidates(latest_round)


def _format_candidates(round_record: Round) -> list[str]:
    """Draw a bar for each of the best candidates and for the baseline. Eliminated candidates rank last."""
    results = [result for result in round_record.candidate_results if result.rows]
    if not results:
        return []
    results.sort(key=lambda result: (bool(result.elimination_message), -result.accuracy))
    lines = [f"Round {round_record.number}, on practice examples:"]
    for rank, result in enumerate(results):
        if rank >= _MAX_CANDIDATE_COUNT and not result.is_baseline:
            continue
        bar = ("█" * round(result.accuracy * _ACCURACY_BAR_WIDTH)).ljust(_ACCURACY_BAR_WIDTH, "·")
        line = f"  {bar} {result.accuracy:4.0%} of {result.rows:<5,} {result.config.format_detailed_summary()}"
        if result.is_baseline:
            line += " (baseline)"
        elif result.elimination_message:
            line += " (dropped)"
        lines.append(line)
    return lines
