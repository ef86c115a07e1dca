"""Applies edits of a workflow's examples and labels in the background, in order, with undo and redo."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject

from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.gui.context import AppContext
from tunewell.gui.text import translate_text
from tunewell.gui.undo import AppliedEditCommand
from tunewell.serving.batch_run import BatchRow

type DatasetEdit = Callable[[], Sequence[str] | None]
"""Changes the examples, the descriptions or the reference notes, and returns any messages about side effects."""
type _Step = Callable[[], object]


@dataclass(frozen=True)
class EditResult:
    revert: _Step
    """Called in the background."""
    notes: Sequence[str] = ()


@dataclass
class _Edit:
    title: str
    apply: Callable[[], EditResult]
    result: EditResult | None = None
    """None while the edit is not in effect."""

    def apply_edit(self) -> str:
        if self.result is None:
            self.result = self.apply()
        return " ".join([translate_text("Done: {edit}.").format(edit=self.title), *self.result.notes])

    def revert_edit(self) -> str:
        if self.result is not None:
            self.result.revert()
            self.result = None
        return translate_text("Undone: {edit}.").format(edit=self.title)


class ExampleEditor(QObject):
    """A queue of edits. It belongs to the context, because the undo stack outlives the tab.

    An edit is on the undo stack as soon as it is submitted, so Undo always refers to the user's last action.
    """

    def __init__(self, context: AppContext, workflow_id: str) -> None:
        super().__init__(context, objectName=_build_job_key(workflow_id))
        self._context = context
        self._workspace = context.workspace
        self._workflow_id = workflow_id
        self._steps: deque[tuple[Callable[[], str], _Step]] = deque()
        """Each step, and the handler of its failure. The first one is running."""

    @property
    def is_busy(self) -> bool:
        return bool(self._steps)

    def submit_edit(self, title: str, apply: Callable[[], EditResult]) -> None:
        """Queue `apply`, which runs again for Redo. `title` completes "Undo" in the Edit menu."""
        edit = _Edit(title, apply)
        command = AppliedEditCommand(
            title, partial(self._queue_step, edit.revert_edit), partial(self._queue_step, edit.apply_edit)
        )
        self._context.undo_stack.push(command)
        self._queue_step(edit.apply_edit, partial(self._discard_command, command))

    def submit_dataset_edit(self, title: str, edit: DatasetEdit, examples: Sequence[Example] = ()) -> None:
        """Queue `edit`. Raises at once if one of `examples` is invalid or a round is running."""
        self.validate_change(examples)

        def apply_edit() -> EditResult:
            notes, change = self._workspace.examples.track_change(self._workflow_id, edit)
            return EditResult(partial(self._workspace.examples.revert_change, self._workflow_id, change), notes or ())

        self.submit_edit(title, apply_edit)

    def validate_change(self, examples: Sequence[Example] = ()) -> None:
        record = self._workspace.workflow_service.get_workflow(self._workflow_id)
        self._workspace.examples.validate_change(record, examples)

    def replace_examples(self, title: str, removed: Collection[Example], added: Sequence[Example]) -> None:
        replace_examples = partial(self._workspace.examples.replace_examples, self._workflow_id, removed, added)
        self.submit_dataset_edit(title, replace_examples, added)

    def label_rows(self, rows: Sequence[BatchRow], label: str) -> None:
        labeling = self._workspace.labeling

        def apply_label() -> EditResult:
            labeling.label_rows(rows, label)
            return EditResult(partial(labeling.clear_labels, rows))

        self.submit_edit(translate_text("label the rows as “{label}”").format(label=label), apply_label)

    def _queue_step(self, step: Callable[[], str], on_failure: _Step = lambda: None) -> bool:
        self._steps.append((step, on_failure))
        if len(self._steps) == 1:
            self._start_step()
        return True

    def _start_step(self) -> None:
        step, on_failure = self._steps[0]

        def run_step(_: Job) -> str:
            return step()

        def report_success(message: str) -> None:
            self._context.show_status(message)
            self._finish_step()

        def report_failure(error: BaseException) -> None:
            on_failure()
            self._context.report_error(error)
            self._finish_step()

        title = translate_text("Changing the examples")
        self._context.start_job(self.objectName(), title, run_step, report_success, report_failure)

    def _finish_step(self) -> None:
        self._steps.popleft()
        if self._steps:
            self._start_step()
        else:
            self._context.workspace_changed.emit()  # Labeling a row adds no entry to the audit log.

    def _discard_command(self, command: AppliedEditCommand) -> None:
        """Remove `command` if it is next to be undone. Deeper in the stack, undoing it has no effect."""
        undo_stack = self._context.undo_stack
        if undo_stack.canUndo() and undo_stack.command(undo_stack.index() - 1) is command:
            command.setObsolete(True)
            undo_stack.undo()


def get_example_editor(context: AppContext, workflow_id: str) -> ExampleEditor:
    """Return the editor of the workflow, which is created on first use."""
    return context.findChild(ExampleEditor, _build_job_key(workflow_id)) or ExampleEditor(context, workflow_id)


def _build_job_key(workflow_id: str) -> str:
    return f"edit examples {workflow_id}"
