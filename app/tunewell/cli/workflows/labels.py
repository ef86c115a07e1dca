"""The commands that list and change labels, and that find wrong labels and new topics."""

from typing import Annotated

import typer

from tunewell.cli.consent import prompt_confirmation
from tunewell.cli.output import print_message, print_result
from tunewell.cli.parameters import ActorOption, NameArgument, YesOption
from tunewell.cli.session import create_job, open_workspace
lazy from tunewell.application.results.learning import LabelListResult, LabelResult, SuspectListResult, TopicResult
lazy from tunewell.application.workspace import Workspace
lazy from tunewell.core.formatting import format_count, truncate_text
lazy from tunewell.learning.data_update import format_suspects

_PREVIEW_INPUT_COUNT = 3
_PENDING_NOTE = "This takes effect with: tunewell workflow learn"


def manage_labels(
    name: NameArgument,
    *,
    rename: Annotated[
        str | None, typer.Option("--rename", metavar="OLD=NEW", help="Rename a label. If NEW exists, merge the two.")
    ] = None,
    description: Annotated[
        str | None, typer.Option("--describe", metavar="LABEL=TEXT", help="Describe a label, and add it if it is new.")
    ] = None,
    split: Annotated[
        str | None, typer.Option("--split", metavar="OLD=NEW", help="Move the smaller of two groups of OLD to NEW.")
    ] = None,
    retired_label: Annotated[
        str | None, typer.Option("--retire", metavar="LABEL", help="Remove a label with its examples.")
    ] = None,
    actor: ActorOption = None,
    assume_yes: YesOption = False,
) -> None:
    """List the labels with their precision and recall, after any change."""
    if sum(option is not None for option in (rename, description, split, retired_label)) > 1:
        raise typer.BadParameter("pass only one of --rename, --describe, --split and --retire.")
    with open_workspace() as workspace:

        def confirm_change(terms: str) -> str:
            return prompt_confirmation(workspace, terms, actor, assume_yes=assume_yes)

        labels = workspace.labels
        if rename is not None:
            old_label, new_label = _parse_assignment(workspace, name, rename, "--rename")
            is_merge = labels.find_label(name, new_label) not in (None, labels.find_label(name, old_label))
            action = f"Merge “{old_label}” into" if is_merge else f"Rename “{old_label}” to"
            labels.rename_label(
                name, old_label, new_label, confirm_change(f"{action} “{new_label}”, past results included.")
            )
        elif description is not None:
            labels.describe_label(name, *_parse_assignment(workspace, name, description, "--describe"))
            print_message(_PENDING_NOTE)
        elif split is not None:
            old_label, new_label = _parse_assignment(workspace, name, split, "--split")
            confirm_change(f"Split “{old_label}”. Its held-out examples become practice.")
            *_, group = labels.propose_split(name, old_label, create_job(workspace))
            confirm_change(f"These become “{new_label}”:\n" + "\n".join(map(truncate_text, group.inputs)))
            labels.relabel_examples(name, dict.fromkeys(group.inputs, new_label))
            print_message(_PENDING_NOTE)
        elif retired_label is not None:
            labels.retire_label(name, retired_label, confirm_change(f"Remove “{retired_label}” with its examples."))
            print_message(_PENDING_NOTE)
        results = LabelListResult.from_analysis(labels.analyze_labels(name, create_job(workspace))).labels
    print_result(results, f"{'Count':>7}  Precision  Recall  Label", *map(_format_label, results))


def list_suspects(name: NameArgument) -> None:
    """List the practice examples whose label is probably wrong, likeliest first."""
    with open_workspace() as workspace:
        analysis = workspace.labels.analyze_labels(name, create_job(workspace))
    text = format_suspects(analysis.suspects) or "No label looks wrong."
    print_result(SuspectListResult.from_analysis(analysis).suspects, text)


def list_topics(name: NameArgument) -> None:
    """List groups of recent rows that no example covers. Each may be a new label."""
    with open_workspace() as workspace:
        topics = workspace.labels.suggest_topics(name, create_job(workspace))
    lines = []
    for topic in topics:
        lines.append(f"{topic.name}: {format_count(len(topic.inputs), 'row')}")
        lines += [f"  {truncate_text(text)}" for text in topic.inputs[:_PREVIEW_INPUT_COUNT]]
    print_result(list(map(TopicResult.from_attributes, topics)), *lines or ["No new topic stands out."])


def _parse_assignment(workspace: Workspace, name: str, text: str, option_name: str) -> tuple[str, str]:
    """Split `text` at the first "=" that follows a label of the workflow, or else at its first "="."""
    positions = [index for index, character in enumerate(text) if character == "="]
    if not positions:
        raise typer.BadParameter(f"{option_name} takes two parts joined by =, got “{text}”.")
    position = next((index for index in positions if workspace.labels.find_label(name, text[:index])), positions[0])
    return text[:position].strip(), text[position + 1 :].strip()


def _format_label(result: LabelResult) -> str:
    precision, recall = ("-" if value is None else f"{value:.0%}" for value in (result.precision, result.recall))
    description = f": {result.description}" if result.description else ""
    return f"{result.count:>7,}  {precision:>9}  {recall:>6}  {result.label}{description}"
