"""The commands that list, show and report on workflows."""

from tunewell.cli.output import print_message, print_result, print_saved_path
from tunewell.cli.parameters import NameArgument, OutputOption
from tunewell.cli.session import open_workspace
lazy from tunewell.application.formatting import format_definition
lazy from tunewell.application.results.configs import VersionResult
lazy from tunewell.application.results.rounds import RoundResult
lazy from tunewell.application.results.workflows import WorkflowDetailsResult, WorkflowListingResult


def list_workflows() -> None:
    """List the workflows."""
    with open_workspace() as workspace:
        summaries = workspace.workflow_service.list_summaries()
    for summary in summaries:
        if summary.missing_extension:
            print_message(str(summary.build_error()))
    results = [WorkflowListingResult.from_attributes(summary) for summary in summaries]
    print_result(results, *(result.name for result in results))


def show_workflow(name: NameArgument) -> None:
    """Show a workflow with its versions and rounds."""
    with open_workspace() as workspace:
        record = workspace.workflow_service.get_workflow(name)
        versions = workspace.version_service.list_versions(record)
        rounds = workspace.tuning.list_rounds(record)
        deletions = {
            version.number: workspace.version_service.describe_deletions(record, version) for version in versions
        }
    result = WorkflowDetailsResult(
        name=record.name,
        active_version=record.active_version,
        is_confirmed=record.is_confirmed,
        versions=[VersionResult.from_version(version) for version in versions],
        rounds=[RoundResult.from_round(round_record) for round_record in rounds],
    )
    lines = [format_definition(record.draft)]
    lines.append(f"Confirmed by {record.confirmed_by}." if record.is_confirmed else "It needs confirming.")
    for version in versions:
        active_marker = " (active)" if version.number == record.active_version else ""
        lines.append(f"Version {version.number}{active_marker}: {version.config.format_summary()}")
    lines += [f"Version {number}: {description}" for number, description in deletions.items() if description]
    lines += [f"Round {round_result.number}: {round_result.summary}" for round_result in result.rounds]
    print_result(result, *lines)


def save_report(name: NameArgument, output_path: OutputOption) -> None:
    """Write a self-contained HTML report for a manager or an auditor."""
    with open_workspace() as workspace:
        workspace.reports.save_report(name, output_path)
    print_saved_path(output_path)
