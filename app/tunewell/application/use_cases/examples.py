"""Use cases that change the examples of a workflow."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from tunewell.core.errors import InvalidInputError
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.formats.documents.chunking import split_passages
from tunewell.formats.documents.reader import read_document
from tunewell.formats.tables.csv_reader import read_pasted_grid
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.example_changes import ExampleChange, compute_change, revert_change
from tunewell.versioning.example_service import ExampleService, SplitName
from tunewell.versioning.service import WorkflowService

_PASTED_TEXT_NAME = "Pasted text"


@dataclass(frozen=True, kw_only=True)
class ExampleUseCases:
    """Edits the train set, the held-out set and the reference notes of a draft.

    Examples are identified by their content, because an index changes with every edit. A returned list holds messages
    about the change.
    """

    workflow_service: WorkflowService
    example_service: ExampleService

    def validate_change(self, record: WorkflowRecord, examples: Sequence[Example] = ()) -> None:
        """Raise if one of `examples` is invalid or a round is running, so that a form can report it while open."""
        for example in examples:
            self.example_service.validate_example(record, example)
        self.workflow_service.repository.locks.raise_if_tuning(record)

    def add_examples(self, name: str, examples: Sequence[Example], split_name: SplitName, source: str) -> list[str]:
        return self.example_service.add_examples(name, examples, split_name, source)

    def replace_examples(self, name: str, removed: Collection[Example], added: Sequence[Example]) -> list[str]:
        """Add `added` to the train set as corrections, and delete `removed`, from earlier versions too.

        An added example replaces any that has the same input, without deleting it from earlier versions.
        """
        notes = []
        if added:
            notes += self.example_service.relabel_examples(name, {example.input: example.expected for example in added})
        added_inputs = {normalize_text(example.input) for example in added}
        deleted_examples = {example for example in removed if normalize_text(example.input) not in added_inputs}
        train_set = self.example_service.get_train_set(self.workflow_service.get_workflow(name))
        if indices := [index for index, example in enumerate(train_set.examples) if example in deleted_examples]:
            notes += self.example_service.remove_examples(name, indices)
        return notes

    def track_change[T](self, name: str, edit: Callable[[], T]) -> tuple[T, ExampleChange]:
        """Call `edit`, and return its result and what it changed in the examples, descriptions and notes."""
        before = self.example_service.load_revision(self.workflow_service.get_workflow(name))
        result = edit()
        after = self.example_service.load_revision(self.workflow_service.get_workflow(name))
        return result, compute_change(before, after)

    def revert_change(self, name: str, change: ExampleChange) -> None:
        """Revert `change` in the draft. A deleted example does not return to earlier versions."""
        revert_change(self.example_service, self.workflow_service.get_workflow(name), change)

    def parse_pasted_answers(self, record: WorkflowRecord, text: str, inputs: Sequence[str]) -> list[Example] | None:
        """Pair `inputs` with the rows of answer cells in `text`. One row is repeated for all of them.

        Returns None if `text` has another number of columns than an answer, or if `inputs` is empty.
        """
        task_type = record.draft.task.task_type
        column_count = len(task_type.split_editable_values(""))
        rows = read_pasted_grid(text, _PASTED_TEXT_NAME).rows
        if not inputs or not rows or max(map(len, rows)) > column_count:
            return None
        if len(rows) not in (1, len(inputs)):
            raise InvalidInputError(
                f"The text has {len(rows)} non-empty rows, expected 1 or {len(inputs)}.",
                code="pasted_row_count_mismatch",
                pasted_count=len(rows),
                selected_count=len(inputs),
            )
        answers = [task_type.join_columns([*cells, *[""] * (column_count - len(cells))]) for cells in rows]
        return [
            Example(input=input_text, expected=answers[index % len(rows)]) for index, input_text in enumerate(inputs)
        ]

    def reveal_held_out_example(self, name: str, index: int) -> Example:
        """Return a held-out example, and move it and its near-duplicates to the train set permanently."""
        return self.example_service.reveal_held_out_example(name, index)

    def add_reference_notes(self, name: str, document_path: Path) -> None:
        """Append the passages of a document to the reference notes."""
        existing_notes = self.example_service.get_train_set(self.workflow_service.get_workflow(name)).notes
        passages = split_passages(read_document(document_path))
        self.example_service.set_reference_notes(name, [*existing_notes, *passages])

    def clear_reference_notes(self, name: str) -> None:
        self.example_service.set_reference_notes(name, ())
