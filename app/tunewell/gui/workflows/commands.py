"""The workflow actions that more than one view starts."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.job_keys import build_tuning_key
from tunewell.gui.model_downloads import offer_fallback_model
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, create_checkbox
from tunewell.gui.widgets.dialogs import ask_signed_confirmation
from tunewell.gui.widgets.layouts import create_card, create_column, create_text_form
from tunewell.llm.installer import ModelUnavailableError
from tunewell.versioning.definition import WorkflowDefinition
from tunewell.versioning.formatting import format_confirmation_terms
from tunewell.workflows.config import Candidate


def create_terms_card(definition: WorkflowDefinition) -> QWidget:
    return create_card(create_text_form(format_confirmation_terms(definition)))


def open_confirmation_dialog(
    context: AppContext, workflow_id: str, on_confirm: Handler | None = None, action_text: str = ""
) -> None:
    """Ask the user to confirm the draft of a workflow. The confirmation fails if the draft changes in the meantime."""
    record = context.workspace.workflow_service.get_workflow(workflow_id)
    risk_checkbox = create_checkbox(
        translate_text("I accept the high-stakes wording, so that each run need not ask me")
    )
    details = create_column(create_terms_card(record.draft))
    if record.draft.approval_reason:
        details.addWidget(risk_checkbox)

    def confirm_workflow(actor: str) -> None:
        context.remember_actor(actor)
        context.workspace.workflows.confirm_workflow(
            record.id, actor, accept_risky=risk_checkbox.isChecked(), expected_digest=record.draft.digest
        )
        context.poll_changes()
        if on_confirm:
            on_confirm()

    title = translate_text("Confirm “{name}”").format(name=record.name)
    action_text = action_text or translate_text("Confirm")
    ask_signed_confirmation(context.window, title, details, action_text, context.actor, confirm_workflow)


def start_round(
    context: AppContext,
    workflow_id: str,
    minutes: float | None = None,
    candidates: Sequence[Candidate] = (),
    *,
    search_further: bool = False,
) -> None:
    """Start a tuning round that includes `candidates`. `minutes` defaults to the workflow's budget."""
    run_round = partial(
        context.workspace.tuning.run_round,
        workflow_id,
        minutes=minutes,
        candidates=candidates,
        search_further=search_further,
    )
    _start_round_job(context, workflow_id, run_round)


def start_held_out_test(context: AppContext, workflow_id: str, candidate: Candidate) -> None:
    _start_round_job(context, workflow_id, partial(context.workspace.tuning.evaluate_candidate, workflow_id, candidate))


def _start_round_job(context: AppContext, workflow_id: str, run_round: Callable[[Job], object]) -> None:
    """Start `run_round`. It is retried after the user confirms the workflow or accepts a fallback model."""
    retry_round = partial(_start_round_job, context, workflow_id, run_round)
    record = context.workspace.workflow_service.get_workflow(workflow_id)
    if not record.is_confirmed:
        open_confirmation_dialog(context, workflow_id, retry_round, translate_text("Confirm and tune"))
        return

    def use_fallback(unavailable_name: str, fallback_name: str) -> None:
        context.workspace.workflows.switch_model(record, unavailable_name, fallback_name, context.actor)
        retry_round()

    def handle_error(error: BaseException) -> None:
        if isinstance(error, ModelUnavailableError) and error.name in record.draft.task.models:
            offer_fallback_model(context, error, partial(use_fallback, error.name))
        else:
            context.report_error(error)

    title = translate_text("Tuning {name}").format(name=record.name)
    context.start_job(build_tuning_key(workflow_id), title, run_round, on_error=handle_error)
    context.workflow_tab_requested.emit(workflow_id, "Scoreboard")


def request_activation(context: AppContext, workflow_id: str) -> None:
    """Request approval for the recommended version, and open the approval dialog."""

    def create_request(job: Job) -> str:
        return context.workspace.versions.request_activation(workflow_id, job).id

    job_key = f"request activation {workflow_id}"
    context.start_job(
        job_key, translate_text("Checking the evidence"), create_request, context.approval_dialog_requested.emit
    )
