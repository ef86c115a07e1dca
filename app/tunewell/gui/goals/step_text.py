"""The text by which the window refers to steps: their outline numbers, and never their ids."""

import re
from collections.abc import Iterable, Mapping

from tunewell.goals.actions import ACTIONS
from tunewell.goals.definition import number_steps
from tunewell.goals.repository import GoalRun
from tunewell.gui.text import translate_text

_STEP_MENTION = re.compile(r"\b([Ss]tep) “([^”]*)”")


def format_step_title(number: str, action_name: str) -> str:
    return translate_text("{number}. {title}").format(number=number, title=ACTIONS[action_name].title)


def replace_step_ids(message: str, step_numbers: Mapping[str, str]) -> str:
    """Replace each mention such as `Step “ask”` in `message` with the step's number."""

    def replace_mention(match: re.Match[str]) -> str:
        return f"{match[1]} {step_numbers[match[2]]}" if match[2] in step_numbers else match[0]

    return _STEP_MENTION.sub(replace_mention, message)


def number_run_steps(run: GoalRun) -> dict[str, str]:
    return number_steps(run.saved.goal.assign_step_ids().subtasks)


def format_run_messages(run: GoalRun, messages: Iterable[str]) -> list[str]:
    step_numbers = number_run_steps(run)
    return [replace_step_ids(message, step_numbers) for message in messages]
