"""Plain text that the command line, the MCP server and the terminal view share."""

from tunewell.core.formatting import format_local_time
from tunewell.goals.repository import RESUMABLE_STATUSES, GoalRun
from tunewell.safety.approvals import ApprovalRequest
from tunewell.storage import AuditEntry
from tunewell.versioning.definition import WorkflowDefinition
from tunewell.versioning.formatting import format_confirmation_terms


def format_approval_request(request: ApprovalRequest) -> str:
    """Return the summary, the rationale and all evidence of `request`, as paragraphs."""
    evidence = [f"{item.title}:\n{item.text}" for item in request.evidence]
    return "\n\n".join([request.summary, request.rationale, *evidence])


def format_definition(definition: WorkflowDefinition) -> str:
    """Return the confirmation terms of `definition`, one per line."""
    return "\n".join(f"{title}: {text}" for title, text in format_confirmation_terms(definition))


def format_audit_entry(entry: AuditEntry) -> str:
    line = f"{format_local_time(entry.timestamp)}  {entry.summary}"
    return f"{line}  ({entry.actor})" if entry.actor else line


def format_resume_hint(run: GoalRun) -> list[str]:
    """Return a line with the command that resumes `run`, or no line if it cannot be resumed."""
    return [f"To go on: tunewell goal resume {run.id}"] if run.status in RESUMABLE_STATUSES else []
