"""User-facing text for workflow definitions."""

from tunewell.core.formatting import format_count, format_duration, format_list
from tunewell.safety.risk_keywords import describe_high_stakes
from tunewell.versioning.definition import DatasetRef, WorkflowDefinition
from tunewell.workflows.components import COMPONENTS
from tunewell.workflows.task_spec import TaskSpec


def format_confirmation_terms(definition: WorkflowDefinition) -> list[tuple[str, str]]:
    """Return what the user agrees to by confirming `definition`, as (heading, text) pairs."""
    task = definition.task
    budget = definition.budget
    terms = [
        ("Task", task.prompt),
        ("A right answer", task.task_type.format_description()),
        ("Checks", _format_validators(task)),
        ("Tuning may try", _format_optional_steps(task)),
        ("Practice", _format_dataset(definition.train)),
        ("Held out", _format_dataset(definition.held_out)),
        ("Models", format_list([*task.models, *task.encoders])),
        ("A round takes", f"At most {format_duration(budget.minutes * 60)}"),
        ("Must answer", f"{format_count(budget.rows, 'row')} in {format_duration(budget.wait_minutes * 60)}"),
    ]
    if risk := describe_high_stakes(task.prompt):
        acceptor = definition.risk_accepted_by
        consequence = f"Accepted by {acceptor}." if acceptor else "Each run will ask first."
        terms.append(("High stakes", f"{risk} {consequence}"))
    return terms


def _format_validators(task: TaskSpec) -> str:
    if not task.checks:
        return "None"
    requirements = [validator.format_requirement() for validator in task.checks]
    return f"It must {format_list(requirements)}."


def _format_optional_steps(task: TaskSpec) -> str:
    titles = [COMPONENTS[name].title.lower() for name in task.optional_steps]
    titles.extend(step.format_label() for step in task.user_steps)
    if task.allow_code:
        titles.append("code")
    return format_list(titles).capitalize() or "No optional steps"


def _format_dataset(dataset: DatasetRef) -> str:
    return f"{format_count(dataset.count, 'example')}, from {dataset.source}"
