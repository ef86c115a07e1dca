"""The actions that predict a table with a workflow, and that save the predictions."""

import re

from pydantic import field_validator

from tunewell.core.digest import compute_digest
from tunewell.core.errors import InvalidStateError
from tunewell.core.formatting import format_count, truncate_text
from tunewell.formats.tables.reader import read_table
from tunewell.formats.tables.writer import check_destination
from tunewell.goals.actions.base import Action, ActionContext, Preview, Result, given
from tunewell.goals.actions.files import SHORT_DIGEST_LENGTH, create_backup_copy, describe_destination
from tunewell.goals.actions.workflows import WorkflowAction
from tunewell.safety.approvals import Evidence
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.serving.export import export_batch_run

_PREVIEW_ROW_COUNT = 10
_PREVIEW_INPUT_CHARACTERS = 60
_DEFAULT_EXTENSION = ".xlsx"
_EXTENSION_OR_SEPARATOR = re.compile(r"(\.[A-Za-z]{2,5}|[/\\]|^[~.]*)$")


def add_default_extension(path_text: str) -> str:
    """Append .xlsx to a file name that has no extension. A numeric suffix, as in "week 2.1", is not an extension."""
    path_text = path_text.strip()
    return path_text if _EXTENSION_OR_SEPARATOR.search(path_text) else path_text.rstrip(".") + _DEFAULT_EXTENSION


class RunWorkflow(WorkflowAction):
    """Predicts every row of a table with the workflow's active version, as a batch run."""

    name = "run_workflow"
    title = "Answer a sheet with a workflow"
    operation = "ask_model"
    metrics = ("rows", "needs_review_share")
    input_field = "workflow"
    workflow: str = given("Workflow", "workflow")
    path: str = given("Sheet", "sheet")

    def preview(self, context: ActionContext) -> Preview:
        path = context.path(self.path, is_content_disclosed=False)
        return Preview(summary=f"Answer {path} with “{self.workflow}”.")

    def perform(self, context: ActionContext) -> Result:
        services = context.services
        path = context.path(self.path, is_content_disclosed=False)
        run = services.batch_service.create_batch_run(self.workflow, read_table(path), path)
        run = services.batch_service.execute_batch_run(run.id, context.job)
        if context.access:
            context.access.record_batch_run(run.workflow_id, run.id)
        review_count = services.batch_repository.count_rows_needing_review(run)
        return Result(
            text=self.workflow,
            note=f"Answered {format_count(run.row_count, 'row')}; {review_count:,} need review.",
            metrics={"rows": run.row_count, "needs_review_share": review_count / run.row_count},
            batch_run_id=run.id,
        )


class SavePredictions(Action):
    """Exports a finished batch run: one of this goal run's if there is any, or else the workflow's latest."""

    name = "save_answers"
    title = "Save a workflow's latest answered sheet"
    operation = "change_files"
    metrics = ()
    input_field = "workflow"
    workflow: str = given("Workflow", "workflow")
    path: str = given("Save as", "new-file")

    @field_validator("path")
    @classmethod
    def _normalize_path(cls, path: str) -> str:
        """Runs at validation, so that guardrails, grants and the request all see the path that is written."""
        return add_default_extension(path)

    def preview(self, context: ActionContext) -> Preview:
        run = self._select_batch_run(context)
        path = context.path(self.path, is_content_disclosed=False)
        check_destination(path, run.source)
        rows = context.services.batch_repository.list_rows(run)
        lines = [_format_row(row) for row in rows[:_PREVIEW_ROW_COUNT] if not row.is_prediction_hidden]
        checksum = compute_digest(rows)[:SHORT_DIGEST_LENGTH]
        row_evidence = Evidence(title=f"The first of {format_count(run.row_count, 'row')}", text="\n".join(lines))
        checksum_evidence = Evidence(title="Checksum", text=f"The answered rows: {checksum}")
        summary = f"Save {run.title} with its answers as {path}."
        return Preview(summary=summary, evidence=(*describe_destination(path), row_evidence, checksum_evidence))

    def perform(self, context: ActionContext) -> Result:
        path = context.path(self.path, is_content_disclosed=False)
        workflow_service = context.services.workflow_service
        record = workflow_service.get_workflow(self.workflow)
        task_type = record.draft.task.task_type
        catalog = workflow_service.repository.datasets.get_catalog(record)
        backup_note = create_backup_copy(path)
        export_batch_run(context.services.batch_repository, self._select_batch_run(context), task_type, path, catalog)
        return Result(text=str(path), note=backup_note)

    def _select_batch_run(self, context: ActionContext) -> BatchRun:
        record = context.services.workflow_service.get_workflow(self.workflow)
        runs = [run for run in context.services.batch_repository.list_runs(record) if run.purpose == "use"]
        if context.access:
            runs = [run for run in runs if context.access.owns_batch_run(run.workflow_id, run.id)]
        # The user, or another step, may have started a newer batch run since this goal run executed its own.
        runs_by_id = {run.id: run for run in runs}
        own_runs = [runs_by_id[run_id] for run_id in context.batch_run_ids if run_id in runs_by_id]
        candidates = own_runs or runs
        if not candidates or candidates[0].state != "finished":
            raise InvalidStateError(
                f"“{self.workflow}” has no finished sheet to save.", code="finished_batch_run_missing", name=record.name
            )
        return candidates[0]


def _format_row(row: BatchRow) -> str:
    answer = row.answer if row.human_label is None else row.human_label
    return f"{truncate_text(row.input, _PREVIEW_INPUT_CHARACTERS)} → {answer}"
