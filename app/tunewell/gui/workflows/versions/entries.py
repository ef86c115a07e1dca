"""The text that describes each version."""

from dataclasses import dataclass

from tunewell.core.formatting import format_local_time
from tunewell.gui.text import translate_text
from tunewell.tuning.round_summary import format_accuracy_headline
from tunewell.tuning.scoreboard import Scoreboard
from tunewell.tuning.version_accuracy import find_version_accuracy
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.version import WorkflowVersion
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.diff import describe_changes


@dataclass(frozen=True, kw_only=True)
class VersionEntry:
    version: WorkflowVersion
    is_active: bool
    can_roll_back: bool
    accuracy: str
    """Empty if it has not been measured."""
    changes: list[str]
    approval: str
    warning: str


def format_version_title(number: int) -> str:
    return translate_text("Version {number}").format(number=number) if number else translate_text("Untuned version")


def list_version_entries(version_service: VersionService, scoreboard: Scoreboard) -> list[VersionEntry]:
    """Return the entries, newest first. The first interval imports SciPy, so call this in a query."""
    record = scoreboard.record
    versions = {version.number: version for version in scoreboard.versions}
    entries = []
    for version in reversed(scoreboard.versions):
        is_active = version.number == record.active_version
        accuracy = find_version_accuracy(version, scoreboard.rounds)
        replaced = None if version.replaced_version is None else versions.get(version.replaced_version)
        warnings = [version_service.describe_deletions(record, version)]
        if is_active and version.workflow_digest != record.draft.digest and not version.is_baseline:
            warnings.append(translate_text("The workflow has changed since this version was tested."))
        entry = VersionEntry(
            version=version,
            is_active=is_active,
            # A rollback to the active version restores its task prompt.
            can_roll_back=not is_active or bool(version_service.describe_prompt_change(record, version)),
            accuracy=format_accuracy_headline(accuracy) if accuracy else "",
            changes=_describe_version(version_service, record, replaced, version),
            approval=_format_approval(version),
            warning=" ".join(filter(None, warnings)),
        )
        entries.append(entry)
    return entries


def describe_differences(
    version_service: VersionService, record: WorkflowRecord, old: WorkflowVersion, new: WorkflowVersion
) -> list[str]:
    lines = describe_changes(old.config, new.config)
    new_prompt = version_service.prompt_history.get_task_prompt(record, new)
    if new_prompt != version_service.prompt_history.get_task_prompt(record, old):
        lines.append(translate_text("The task is worded: “{prompt}”").format(prompt=new_prompt))
    return lines


def _describe_version(
    version_service: VersionService, record: WorkflowRecord, replaced: WorkflowVersion | None, version: WorkflowVersion
) -> list[str]:
    if update := version.data_update:
        return [update.format_counts()]
    if replaced is not None:
        return describe_differences(version_service, record, replaced, version)
    prompt = version_service.prompt_history.get_task_prompt(record, version)
    return [translate_text("The chat model is asked, with no tuning: “{prompt}”").format(prompt=prompt)]


def _format_approval(version: WorkflowVersion) -> str:
    if version.is_baseline:
        text = translate_text("Confirmed by {actor} on {time}.")
    elif version.data_update:
        text = translate_text("The method is that of round {round_number}. Approved by {actor} on {time}.")
    else:
        text = translate_text("Proven in round {round_number}. Approved by {actor} on {time}.")
    time = format_local_time(version.approved_at)
    return text.format(actor=version.approved_by, time=time, round_number=version.round_number)
