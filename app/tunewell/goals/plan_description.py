"""The text of a plan in its approval request."""

from collections.abc import Sequence

from tunewell.goals.definition import Goal, Subtask, number_steps, replace_step_references

_PARAM_INDENT = " " * 4
_CONTINUATION_INDENT = " " * 8


def format_plan(goal: Goal, steps: Sequence[Subtask]) -> str:
    """List `steps`, which are in execution order, with every param that is set.

    Every line of a value is indented, so that it cannot be mistaken for a step or for another param.
    """
    numbers = number_steps(goal.assign_step_ids().subtasks)
    lines = []
    for step in steps:
        lines.append(f"{numbers[step.id]}. {step.action_class.title}")
        for key, value in step.params.items():
            text = str(value)
            if isinstance(value, str):
                text = replace_step_references(value, lambda step_id: f"[Result of step {numbers[step_id]}]")
            if text:
                title = step.action_class.model_fields[key].title or key
                lines.append(f"{_PARAM_INDENT}{title}: " + f"\n{_CONTINUATION_INDENT}".join(text.splitlines()))
    return "\n".join(lines)
