"""`tunewell goal`."""

import typer

from tunewell.cli.consent import prompt_confirmation
from tunewell.cli.output import print_result
from tunewell.cli.parameters import (
    AcceptRiskyOption,
    ActorOption,
    FileArgument,
    IdArgument,
    YesOption,
    create_command_group,
)
from tunewell.cli.session import create_job, open_workspace
lazy from tunewell.application.formatting import format_resume_hint
lazy from tunewell.application.results.goals import GoalRunResult
lazy from tunewell.goals.definition import read_goal
lazy from tunewell.goals.repository import GoalRun

app = create_command_group("Run goals of several steps.")


@app.command("run")
def run_goal(
    path: FileArgument,
    *,
    accept_risky: AcceptRiskyOption = False,
    actor: ActorOption = None,
    assume_yes: YesOption = False,
) -> None:
    """Run a goal's JSON. --yes answers only --accept-risky: each request still waits for a person."""
    goal = read_goal(path)
    with open_workspace() as workspace:
        risk_accepted_by = None
        if accept_risky:
            terms = f"Accept this wording, high-stakes or not:\n{goal.collect_user_text()}"
            risk_accepted_by = prompt_confirmation(workspace, terms, actor, assume_yes=assume_yes)
        job = create_job(workspace)
        run = workspace.goals.prepare_run(goal, path.resolve().parent, job, risk_accepted_by)
        run = workspace.goals.execute_run(run.id, job)
    _report_run(run)


@app.command("resume")
def resume_run(run_id: IdArgument) -> None:
    """Go on with a run that was interrupted, failed or timed out, after its finished steps."""
    with open_workspace() as workspace:
        run = workspace.goals.execute_run(run_id, create_job(workspace))
    _report_run(run)


def _report_run(run: GoalRun) -> None:
    """Print `run`, and exit with status 1 unless it is done."""
    lines = []
    for step in run.steps:
        lines.append(f"{step.id}: {step.state}")
        if step.result:
            lines.append(step.result.text)
    lines += [*run.checkpoints, *run.warnings, f"{run.status.capitalize()}. {run.message}"]
    print_result(GoalRunResult.from_attributes(run), *lines, *format_resume_hint(run))
    if run.status != "done":
        raise typer.Exit(1)
