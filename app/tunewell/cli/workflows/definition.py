"""The commands that create, change, confirm and delete a workflow."""

from pathlib import Path
from typing import Annotated

import typer

from tunewell.cli.consent import prompt_confirmation
from tunewell.cli.examples import build_read_options
from tunewell.cli.output import print_message, print_result
from tunewell.cli.parameters import (
    AcceptRiskyOption,
    ActorOption,
    AnswerColumnsOption,
    HeaderOption,
    InputColumnsOption,
    NameArgument,
    SheetOption,
    YesOption,
)
from tunewell.cli.session import open_workspace
lazy from tunewell.application.formatting import format_definition
lazy from tunewell.application.results.base import NameResult
lazy from tunewell.application.results.workflows import ConfirmationResult, WorkflowCreationResult
lazy from tunewell.datasets.input_table import UnlabeledTable
lazy from tunewell.versioning.creation import WorkflowRequest

ModelsOption = Annotated[
    list[str] | None, typer.Option("--model", help="The model. Repeat it to add a larger one that reflects.")
]
# The names are not read from the registry, because importing it would slow down `--help`.
TaskTypeOption = Annotated[
    str | None,
    typer.Option("--kind", help="one-of, multi-label, choice, number, piece, exact, contains, fields or match."),
]


def create_workflow(
    name: NameArgument,
    *,
    task_prompt: Annotated[str, typer.Option("--task", help="What to do with each row, in words.")],
    examples_path: Annotated[
        Path | None, typer.Option("--examples", metavar="FILE", help="A sheet of inputs with their answers.")
    ] = None,
    unlabeled_path: Annotated[
        Path | None, typer.Option("--unlabelled", metavar="FILE", help="A sheet of inputs for you to label.")
    ] = None,
    held_out_path: Annotated[
        Path | None, typer.Option("--held-out", metavar="FILE", help="Your own held-out examples.")
    ] = None,
    catalog_path: Annotated[
        Path | None, typer.Option("--catalogue", metavar="FILE", help="A sheet of the entries to match rows to.")
    ] = None,
    model_names: ModelsOption = None,
    task_type_name: TaskTypeOption = None,
    allow_code: Annotated[bool, typer.Option("--allow-code", help="A version may be code.")] = False,
    sheet: SheetOption = None,
    has_header: HeaderOption = None,
    input_columns: InputColumnsOption = None,
    answer_columns: AnswerColumnsOption = None,
) -> None:
    """Make a workflow from a sheet of examples, or of rows to label. It then needs confirming."""
    if examples_path is None and unlabeled_path is None:
        raise typer.BadParameter("pass --examples FILE, or --unlabelled FILE.")
    read_options = build_read_options(sheet, input_columns, answer_columns, has_header=has_header)
    request = WorkflowRequest(
        task_prompt=task_prompt,
        examples=examples_path or (),
        unlabeled=UnlabeledTable.from_file(unlabeled_path, read_options) if unlabeled_path else None,
        held_out=held_out_path,
        catalog_path=catalog_path,
        read_options=read_options,
        task_type_name=task_type_name,
        model_names=model_names or (),
        allow_code=allow_code,
    )
    with open_workspace() as workspace:
        created_workflow = workspace.workflows.create_workflow(name, request)
    for note in created_workflow.notes:
        print_message(note)
    draft = created_workflow.record.draft
    result = WorkflowCreationResult(
        train_count=draft.train.count,
        held_out_count=draft.held_out.count,
        task_type=draft.task.task_type.name,
        notes=created_workflow.notes,
    )
    sizes = _format_sizes(result.train_count, result.held_out_count)
    print_result(result, f"Made “{name}”: {result.task_type}, {sizes}.")


def change_workflow(
    name: NameArgument,
    task_prompt: Annotated[str | None, typer.Option("--task", help="New wording.")] = None,
    model_names: ModelsOption = None,
    examples_path: Annotated[
        Path | None, typer.Option("--add", metavar="FILE", help="A sheet of further examples.")
    ] = None,
    held_out_path: Annotated[
        Path | None, typer.Option("--held-out", metavar="FILE", help="Further examples, all held out.")
    ] = None,
) -> None:
    """Change a workflow. It then needs confirming again."""
    with open_workspace() as workspace:
        result = workspace.workflows.change_workflow(
            name,
            task_prompt=task_prompt,
            model_names=model_names or (),
            examples_path=examples_path,
            held_out_path=held_out_path,
        )
    sizes = _format_sizes(result.train_count, result.held_out_count)
    print_result(result, *result.notes, f"{sizes}. Confirm it again before tuning.")


def confirm_workflow(
    name: NameArgument,
    *,
    actor: ActorOption = None,
    assume_yes: YesOption = False,
    accept_risky: AcceptRiskyOption = False,
) -> None:
    """Confirm a workflow as it stands. That approves version 0, or a further one for a new model or wording."""
    with open_workspace() as workspace:
        draft = workspace.workflow_service.get_workflow(name).draft
        terms = format_definition(draft)
        if accept_risky and draft.approval_reason:
            terms += "\nYou accept the high-stakes wording."
        actor = prompt_confirmation(workspace, terms, actor, assume_yes=assume_yes)
        record = workspace.workflows.confirm_workflow(
            name, actor, accept_risky=accept_risky, expected_digest=draft.digest
        )
    result = ConfirmationResult(digest=record.draft.digest, active_version=record.active_version)
    print_result(result, f"Confirmed “{record.name}”. Version {record.active_version} is active.")


def delete_workflow(name: NameArgument, *, actor: ActorOption = None, assume_yes: YesOption = False) -> None:
    """Remove a workflow with its examples, sheets and cached answers. Its history and its looks stay."""
    with open_workspace() as workspace:
        summary = workspace.workflow_repository.get_summary(name)
        terms = f"Delete “{summary.name}” with its examples, for good."
        actor = prompt_confirmation(workspace, terms, actor, assume_yes=assume_yes)
        workspace.workflows.delete_workflow(summary.id, actor)
    print_result(NameResult(name=summary.name), f"Deleted “{summary.name}”.")


def _format_sizes(train_count: int, held_out_count: int) -> str:
    return f"{train_count:,} practice, {held_out_count:,} held out"
