"""Detection, before a run, of paths and workflow names on which a step would fail."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from tunewell.core.errors import TunewellError
from tunewell.formats.tables.writer import WRITABLE_EXTENSIONS
from tunewell.goals.actions import ActionContext
from tunewell.goals.actions.batch_runs import SavePredictions, add_default_extension
from tunewell.goals.actions.workflows import TuneWorkflow
from tunewell.goals.definition import Goal, Subtask, format_step_reference


class PreflightIssueType(Enum):
    PATH_NOT_FOUND = auto()
    INVALID_DESTINATION = auto()
    UNSUPPORTED_EXTENSION = auto()
    WORKFLOW_NOT_FOUND = auto()


@dataclass(frozen=True)
class PreflightIssue:
    issue_type: PreflightIssueType
    step_id: str
    value: str
    """The resolved path, or the workflow's name."""


def find_preflight_issue(goal: Goal, context: ActionContext) -> PreflightIssue | None:
    """Return the first issue of the valid `goal` in execution order. Params with step references are not checked."""
    written_paths: set[Path] = set()
    created_workflows: set[str] = set()
    for step in goal.get_execution_order():
        for picker_name, value in _list_literal_params(step):
            if picker_name == "workflow":
                if step.action == TuneWorkflow.name:
                    created_workflows.add(value.casefold())
                if value.casefold() not in created_workflows and not _has_workflow(context, value):
                    return PreflightIssue(PreflightIssueType.WORKFLOW_NOT_FOUND, step.id, value)
            elif issue := _check_path(step, picker_name, value, context, written_paths):
                return issue
    return None


def _list_literal_params(step: Subtask) -> list[tuple[str, str]]:
    """Return the (picker name, value) of each non-empty param that has no step reference."""
    references = [format_step_reference(step_id) for step_id in step.get_referenced_step_ids()]
    params = []
    for key, field in step.action_class.model_fields.items():
        value = step.params.get(key)
        is_literal = isinstance(value, str) and not any(reference in value for reference in references)
        if value and is_literal and isinstance(field.json_schema_extra, dict):
            params.append((str(field.json_schema_extra.get("pick")), str(value)))
    return params


def _has_workflow(context: ActionContext, name: str) -> bool:
    return context.services.workflow_service.find_workflow(name) is not None


def _check_path(
    step: Subtask, picker_name: str, text: str, context: ActionContext, written_paths: set[Path]
) -> PreflightIssue | None:
    """Check one param, and add it to `written_paths` if it is a destination."""
    if picker_name not in ("file", "sheet", "folder", "new-file"):
        return None
    is_table_output = step.action == SavePredictions.name
    try:
        path = context.path(add_default_extension(text) if is_table_output else text)
        if picker_name != "new-file":
            is_found = path in written_paths or path.exists()
            return None if is_found else PreflightIssue(PreflightIssueType.PATH_NOT_FOUND, step.id, str(path))
        if path.is_dir() or not path.parent.is_dir():
            return PreflightIssue(PreflightIssueType.INVALID_DESTINATION, step.id, str(path))
    except TunewellError, OSError:
        return PreflightIssue(PreflightIssueType.PATH_NOT_FOUND, step.id, text)
    if is_table_output and path.suffix.lower() not in WRITABLE_EXTENSIONS:
        return PreflightIssue(PreflightIssueType.UNSUPPORTED_EXTENSION, step.id, str(path))
    written_paths.add(path)
    return None
