"""`tunewell model`."""

from typing import Annotated

import typer

from tunewell.cli.output import print_result
from tunewell.cli.parameters import NameArgument, create_command_group
from tunewell.cli.session import create_job, open_workspace
lazy from tunewell.application.results.base import NameResult
lazy from tunewell.application.results.system import ModelListingResult, ModelLocationResult

app = create_command_group("The models on this computer.")


@app.command("list")
def list_models() -> None:
    """List the models that are here and those that can be downloaded."""
    with open_workspace() as workspace:
        models = workspace.models.list_models()
    print_result(models, *map(_format_model, models))


@app.command("get")
def install_model(name: NameArgument) -> None:
    """Download a model of the catalogue, unless it is here."""
    with open_workspace() as workspace:
        model = workspace.models.install_model(name, create_job(workspace))
    print_result(ModelLocationResult.from_attributes(model), f"{model.title} is at {model.location}.")


@app.command("add")
def add_model(
    source: Annotated[str, typer.Argument(metavar="PATH-OR-URL")],
    name: Annotated[str, typer.Option("--name", help="What to call it.")],
) -> None:
    """Add a GGUF file on this computer, or download one from a Hugging Face address."""
    with open_workspace() as workspace:
        model = workspace.models.add_model(source, name, create_job(workspace))
    print_result(ModelLocationResult.from_attributes(model), f"Added {model.name}.")


@app.command("remove")
def remove_model(name: NameArgument) -> None:
    """Delete a downloaded model. A file that you pointed to is only forgotten."""
    with open_workspace() as workspace:
        workspace.models.remove_model(name)
    print_result(NameResult(name=name), f"Removed {name}.")


def _format_model(model: ModelListingResult) -> str:
    installed_marker = "here" if model.is_installed else "-"
    default_marker = "default" if model.is_default else ""
    return f"{model.name:22}{model.role:9}{installed_marker:6}{default_marker}".rstrip()
