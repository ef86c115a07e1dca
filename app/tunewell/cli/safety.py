"""`tunewell safety`."""

from typing import Annotated

import typer

from tunewell.cli.output import print_result
from tunewell.cli.parameters import create_command_group
from tunewell.cli.session import open_workspace
lazy from tunewell.application.results.safety import HazardCheckResult

app = create_command_group("The hazard check.")


@app.command("verify")
def verify_hazards(
    hazard_names: Annotated[
        list[str], typer.Argument(metavar="KIND...", help="llm_call, external_api, code_execute, file_write")
    ],
    epsilon: Annotated[
        str | None, typer.Option("--epsilon", metavar="E", help="In place of the one in Settings.")
    ] = None,
    strategy: Annotated[str | None, typer.Option("--strategy", metavar="S", help="union_bound or worst_case.")] = None,
) -> None:
    """Say whether these kinds of action are within the hazard budget. The exit status is 0 either way."""
    with open_workspace() as workspace:
        decision = workspace.safety.verify_hazards(hazard_names, epsilon=epsilon, strategy=strategy)
    conclusion = "Safe" if decision.is_safe else "Not safe"
    print_result(HazardCheckResult.from_attributes(decision), f"{conclusion}. {decision}")
