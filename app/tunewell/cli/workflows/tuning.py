"""The commands that tune a workflow and change its active version."""

import sys
from typing import Annotated

import typer

from tunewell.cli.consent import prompt_confirmation
from tunewell.cli.output import print_result
from tunewell.cli.parameters import ActorOption, NameArgument, YesOption
from tunewell.cli.session import create_job, open_workspace
lazy from tunewell.application.formatting import format_approval_request
lazy from tunewell.application.results.rounds import RoundResult
lazy from tunewell.application.results.workflows import ActiveVersionResult
lazy from tunewell.application.workspace import Workspace
lazy from tunewell.llm.installer import ModelUnavailableError
lazy from tunewell.tuning.round import Round
lazy from tunewell.tuning.round_summary import (
    QUICK_ROUND_NOTE,
    format_round_costs,
    format_round_statistics,
    format_round_summary,
)


def run_round(
    name: NameArgument,
    minutes: Annotated[float | None, typer.Option("--minutes", help="How long it may take.")] = None,
    user_rules: Annotated[
        list[str] | None, typer.Option("--teach", help="A rule in words, to be tested with the rest.")
    ] = None,
    *,
    search_further: Annotated[
        bool, typer.Option("--search-further", help="Run the full search, even if a predictor wins clearly.")
    ] = False,
) -> None:
    """Run a round. A refusal is a result, not an error."""
    with open_workspace() as workspace:
        if user_rules:
            workspace.tuning.add_user_rules(name, user_rules)
        round_record = _run_round_with_fallback(workspace, name, minutes, search_further=search_further)
    lines = [
        format_round_summary(round_record),
        *format_round_statistics(round_record),
        *format_round_costs(round_record),
    ]
    if round_record.is_quick:
        lines.append(f"{QUICK_ROUND_NOTE} To try them, tune again with --search-further.")
    if round_record.recovery:
        lines += round_record.recovery.format_steps()
    else:
        lines.append("Nothing changes until you run: tunewell workflow approve")
    print_result(RoundResult.from_round(round_record), *lines)
    if round_record.outcome == "block":
        raise typer.Exit(1)


def _run_round_with_fallback(workspace: Workspace, name: str, minutes: float | None, *, search_further: bool) -> Round:
    """Run a round. If a model cannot be downloaded and the user is at a terminal, offer the next smaller one."""
    job = create_job(workspace)
    while True:
        record = workspace.workflow_service.get_workflow(name)
        try:
            return workspace.tuning.run_round(record.id, job, minutes, search_further=search_further)
        except ModelUnavailableError as error:
            if error.fallback is None or error.name not in record.draft.task.models or not sys.stdin.isatty():
                raise
            terms = f"{error}\nUse {error.fallback.name} in place of {error.name}, and confirm that change."
            actor = prompt_confirmation(workspace, terms, None, assume_yes=False)
            workspace.workflows.switch_model(record, error.name, error.fallback.name, actor)


def approve_recommendation(name: NameArgument, *, actor: ActorOption = None, assume_yes: YesOption = False) -> None:
    """Activate the latest recommendation."""
    with open_workspace() as workspace:
        request = workspace.versions.request_activation(name, create_job(workspace))
        actor = prompt_confirmation(workspace, format_approval_request(request), actor, assume_yes=assume_yes)
        workspace.approvals.approve_request(request.id, actor)
        active_version = workspace.workflow_service.get_workflow(name).active_version
    _print_active_version(active_version)


def roll_back_version(
    name: NameArgument,
    *,
    target_number: Annotated[int | None, typer.Option("--to", help="The version.")] = None,
    actor: ActorOption = None,
    assume_yes: YesOption = False,
) -> None:
    """Go back to an approved version: by default, the one that the active version replaced."""
    with open_workspace() as workspace:
        record = workspace.workflow_service.get_workflow(name)
        target = workspace.version_service.get_rollback_target(record, target_number)
        prompt_change = workspace.version_service.describe_prompt_change(record, target)
        terms = f"Go back to version {target.number}: {target.config.format_summary().lower()}. {prompt_change}"
        actor = prompt_confirmation(workspace, terms.strip(), actor, assume_yes=assume_yes)
        workspace.versions.roll_back_version(name, actor, target.number, expected_revision=record.baseline_revision)
    _print_active_version(target.number)


def _print_active_version(number: int | None) -> None:
    print_result(ActiveVersionResult(active_version=number), f"Version {number} is active.")
