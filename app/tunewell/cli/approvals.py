"""`tunewell approvals`."""

from typing import Annotated

import typer

from tunewell.cli.consent import prompt_confirmation
from tunewell.cli.output import print_result
from tunewell.cli.parameters import ActorOption, IdArgument, YesOption, create_command_group
from tunewell.cli.session import open_workspace
lazy from tunewell.application.formatting import format_approval_request
lazy from tunewell.application.results.safety import ApprovalRequestResult

app = create_command_group("Requests that wait for a person.")


@app.command("list")
def list_requests() -> None:
    """List the requests that are waiting."""
    with open_workspace() as workspace:
        requests = workspace.approvals.list_pending()
    lines = [f"{request.id}  {request.summary}" for request in requests] or ["Nothing is waiting."]
    print_result(requests, *lines)


@app.command("approve")
def approve_request(request_id: IdArgument, *, actor: ActorOption = None, assume_yes: YesOption = False) -> None:
    """Approve a request."""
    with open_workspace() as workspace:
        terms = format_approval_request(workspace.approval_queue.get_request(request_id))
        actor = prompt_confirmation(workspace, terms, actor, assume_yes=assume_yes)
        request = workspace.approvals.approve_request(request_id, actor)
    print_result(ApprovalRequestResult.from_attributes(request), "Approved.")


@app.command("reject")
def reject_request(
    request_id: IdArgument,
    *,
    actor: ActorOption = None,
    assume_yes: YesOption = False,
    reason: Annotated[str, typer.Option("--reason", help="Passed to whoever asked.")] = "",
) -> None:
    """Reject a request."""
    with open_workspace() as workspace:
        terms = f"Reject: {workspace.approval_queue.get_request(request_id).summary}"
        actor = prompt_confirmation(workspace, terms, actor, assume_yes=assume_yes)
        request = workspace.approvals.reject_request(request_id, actor, reason)
    print_result(ApprovalRequestResult.from_attributes(request), "Rejected.")
