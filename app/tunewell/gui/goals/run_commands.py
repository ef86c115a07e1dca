"""Starting a goal run in the background, and the banner that offers to resume one."""

from functools import partial

from PySide6.QtWidgets import QWidget

from tunewell.application.overview import ResumableGoalRun
from tunewell.core.formatting import truncate_text
from tunewell.goals.repository import GoalRun
from tunewell.gui.context import AppContext
from tunewell.gui.goals.step_text import format_run_messages
from tunewell.gui.job_keys import build_goal_run_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button
from tunewell.gui.widgets.layouts import create_banner

_MAX_TITLE_CHARACTERS = 80


def start_goal_run(context: AppContext, run_id: str) -> None:
    """Execute or resume the run `run_id`, and post a notification of the status with which it ends."""
    job_key = build_goal_run_key(run_id)
    execute_run = partial(context.workspace.goals.execute_run, run_id)
    context.start_job(job_key, translate_text("Running a goal"), execute_run, partial(_notify_status, context))
    if task := context.job_bridge.find_task(job_key):
        task.posts_own_notification = True


def create_resume_banner(context: AppContext, run: ResumableGoalRun) -> QWidget:
    text = translate_text("The goal “{title}” is paused. Its finished steps are kept.")
    resume_text = translate_text("Resume")
    if run.status == "timed-out":
        text = translate_text("The goal “{title}” asked for your approval and got no answer, so it did not finish.")
        resume_text = translate_text("Ask again")
    elif run.status == "failed":
        text = translate_text("The goal “{title}” met a problem. Open it to see what went wrong.")
    buttons = [create_button(translate_text("Open"), partial(context.goal_requested.emit, run.goal_id))]
    if run.status != "failed" and not run.is_goal_modified:
        buttons.append(create_button(resume_text, partial(start_goal_run, context, run.run_id)))
    return create_banner(text.format(title=truncate_text(run.title, _MAX_TITLE_CHARACTERS)), *buttons, role="warning")


def _notify_status(context: AppContext, run: GoalRun) -> None:
    match run.status:
        case "done":
            title, text = translate_text("The goal is done"), ""
        case "paused":
            title = translate_text("The goal is paused")
            text = translate_text("Take your time. When you are ready, press Resume on Home.")
        case "timed-out":
            title = translate_text("A goal's request got no answer")
            text = translate_text("That step was not done. Press Ask again on Home.")
        case _:
            title = translate_text("The goal did not finish")
            (text,) = format_run_messages(run, [run.message])
    context.show_notification(title, text)
