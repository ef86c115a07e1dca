"""Recording human labels as undoable edits, which the Results and Review tabs both do."""

from collections.abc import Callable, Sequence
from functools import partial

from tunewell.core.errors import InvalidStateError
from tunewell.core.jobs import Job
from tunewell.gui.context import AppContext
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.job_keys import build_monitoring_key, build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.serving.batch_run import BatchRow, BatchRun

_MAX_SYNCHRONOUS_ROW_COUNT = 50


class CorrectionRecorder:
    """A large edit runs as a job. Each edit, undo and redo emits `workspace_changed`, since none is an audit entry."""

    def __init__(self, context: AppContext, workflow_id: str) -> None:
        self._context = context
        self._workflow_id = workflow_id
        self._failed_comparison_run_id: str | None = None

    def record_review(self, run: BatchRun, row: BatchRow, human_label: str, on_undo: Callable[[], object]) -> None:
        """Label `row`, which may be a hidden spot check. Raises `TunewellError` if the label is invalid."""
        results = self._context.workspace.results
        scheduler = partial(self._schedule_comparison, run)

        def apply_label() -> list[BatchRow]:
            return results.correct_rows(run, [row.position], human_label, scheduler, includes_hidden_rows=True)

        def revert_label() -> None:
            results.restore_labels(previous_rows, scheduler)
            on_undo()

        previous_rows = apply_label()
        self._push_edit(translate_text("Review a row"), revert_label, apply_label, row_count=1)

    def correct_rows(self, run: BatchRun, positions: Sequence[int], human_label: str) -> None:
        """Label the rows at `positions`, except hidden spot checks. A small edit raises if the label is invalid."""
        results = self._context.workspace.results
        is_synchronous = len(positions) <= _MAX_SYNCHRONOUS_ROW_COUNT
        scheduler = partial(self._schedule_comparison, run) if is_synchronous else None
        apply_labels = partial(results.correct_rows, run, positions, human_label, scheduler)

        def finish_edit(previous_rows: list[BatchRow]) -> None:
            if previous_rows:
                revert_labels = partial(results.restore_labels, previous_rows, scheduler)
                self._push_edit(translate_text("Change answers"), revert_labels, apply_labels, len(positions))
            self._context.show_status(_format_edit_summary(len(previous_rows), len(positions)))

        self._run_edit(apply_labels, len(positions), finish_edit)

    def _push_edit(self, text: str, undo: Callable[[], object], redo: Callable[[], object], row_count: int) -> None:
        def announce_change(_: object = None) -> None:
            self._context.workspace_changed.emit()

        self._context.record_edit(
            text,
            partial(self._run_edit, undo, row_count, announce_change),
            partial(self._run_edit, redo, row_count, announce_change),
        )
        announce_change()

    def _run_edit[T](self, edit: Callable[[], T], row_count: int, on_success: Callable[[T], object]) -> None:
        job_key = build_workflow_key(self._workflow_id)
        if row_count <= _MAX_SYNCHRONOUS_ROW_COUNT:
            on_success(edit())
        elif self._context.is_job_running(job_key):
            raise InvalidStateError(f"The job “{job_key}” is running.", code="bulk_edit_blocked")
        else:
            self._context.start_job(job_key, translate_text("Changing answers"), lambda _: edit(), on_success)

    def _schedule_comparison(self, run: BatchRun, compare_versions: Callable[[Job], object]) -> None:
        """Run `compare_versions`, unless it has failed or been rejected for `run`: each label would ask again."""
        if run.id == self._failed_comparison_run_id:
            return

        def report_failure(error: BaseException) -> None:
            self._failed_comparison_run_id = run.id
            advice = translate_text("To try again, open “How much to check” and choose “Has it got worse?”")
            self._context.show_status(f"{format_user_message(error)} {advice}")

        title = translate_text("Going over the spot checks")
        job_key = build_monitoring_key(self._workflow_id)
        self._context.start_job(job_key, title, compare_versions, on_error=report_failure)


def _format_edit_summary(changed_count: int, selected_count: int) -> str:
    if changed_count == selected_count:
        text = translate_text("Rows changed: {count:,}.")
    else:
        text = translate_text("Rows changed: {count:,}. Spot checks and rows without an answer were left as they are.")
    return text.format(count=changed_count)
