"""What the goal editor says about the plan as a whole: what prevents a run, and the order of the steps."""

from pathlib import Path
from typing import NamedTuple

from tunewell.application.workspace import Workspace
from tunewell.core.errors import TunewellError
from tunewell.core.formatting import truncate_text
from tunewell.goals.definition import Goal, iterate_steps, number_steps
from tunewell.goals.preflight import PreflightIssue, PreflightIssueType
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.goals.document import GoalDocument
from tunewell.gui.goals.step_text import replace_step_ids
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.model_form import JsonObject
from tunewell.safety.predicates import PREDICATES
from tunewell.safety.risk_keywords import describe_high_stakes

_MAX_VALUE_CHARACTERS = 160


class PlanStatus(NamedTuple):
    problem: str = ""
    """Why the goal cannot run, or ""."""
    order_note: str = ""
    """The execution order, if it is not the written one."""
    high_stakes_warning: str = ""
    preflight_warning: str = ""
    """Why a step would fail now. It does not prevent a run, because files can change before the step starts."""


def check_plan(workspace: Workspace, document: GoalDocument, base_directory: Path) -> PlanStatus:
    try:
        goal = document.read_goal().assign_step_ids()
    except TunewellError as error:
        warning = describe_high_stakes(document.json["goal"]) or ""
        return PlanStatus(describe_invalid_document(document, error), high_stakes_warning=warning)
    warning = describe_high_stakes(goal.collect_user_text()) or ""
    step_numbers = number_steps(goal.subtasks)
    if problem := _find_dangling_reference(goal, step_numbers):
        return PlanStatus(problem, high_stakes_warning=warning)
    try:
        workspace.goals.validate_goal(goal)
    except TunewellError as error:
        return PlanStatus(replace_step_ids(format_user_message(error), step_numbers), high_stakes_warning=warning)
    execution_order = [step_numbers[step.id] for step in goal.get_execution_order()]
    order_note = ""
    if execution_order != list(step_numbers.values()):
        order_note = translate_text("The steps will run in this order: {numbers}").format(
            numbers=" → ".join(execution_order)
        )
    problem = "" if goal.subtasks else translate_text("Add at least one step.")
    issue = workspace.goals.find_preflight_issue(goal, base_directory)
    return PlanStatus(problem, order_note, warning, _format_issue(issue, step_numbers) if issue else "")


def _format_issue(issue: PreflightIssue, step_numbers: dict[str, str]) -> str:
    templates = {
        PreflightIssueType.PATH_NOT_FOUND: translate_text("Step {number} cannot find {value}."),
        PreflightIssueType.INVALID_DESTINATION: translate_text(
            "Step {number} cannot save as {value}. Choose a file name in a folder that exists."
        ),
        PreflightIssueType.UNSUPPORTED_EXTENSION: translate_text(
            "Step {number} cannot save as {value}. Use a name that ends in .xlsx or .csv."
        ),
        PreflightIssueType.WORKFLOW_NOT_FOUND: translate_text("Step {number} cannot find a workflow named “{value}”."),
    }
    value = truncate_text(issue.value, _MAX_VALUE_CHARACTERS)
    return templates[issue.issue_type].format(number=step_numbers[issue.step_id], value=value)


def describe_invalid_document(document: GoalDocument, error: TunewellError) -> str:
    """Describe the `error` that `document.read_goal` raised, without the JSON names of a control's params."""
    if error.code != "goal_text_not_entered":
        if not all(map(_is_control_valid, document.json["guardrails"])):
            return translate_text("A guardrail has a blank that is empty or out of range.")
        if not all(map(_is_control_valid, document.json["checkpoints"])):
            return translate_text("A checkpoint has a blank that is empty or out of range.")
    return format_user_message(error)


def _is_control_valid(control: JsonObject) -> bool:
    try:
        PREDICATES[control["predicate"]].model_validate(control["params"])
    except ValueError:
        return False
    return True


def _find_dangling_reference(goal: Goal, step_numbers: dict[str, str]) -> str:
    for step in iterate_steps(goal.subtasks):
        if not step_numbers.keys() >= set(step.get_referenced_step_ids()):
            text = translate_text("Step {number} uses the result of a step that was removed.")
            return text.format(number=step_numbers[step.id])
    if any(point.active and point.before and point.before not in step_numbers for point in goal.breakpoints):
        return translate_text("A breakpoint stands before a step that was removed.")
    return ""
