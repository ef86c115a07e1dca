"""The examples that a data update adds: pending human labels, a table of examples, or an edited export."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.datasets.example_notes import describe_constant_answer
from tunewell.datasets.hashing import compute_input_hash
from tunewell.formats.errors import ColumnSelectionError
from tunewell.formats.list_formatting import format_quoted_list
from tunewell.learning.edited_export import RowEdit, find_row_edits, is_export
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import RowFilter
from tunewell.serving.label_repository import HumanLabelRepository, LabeledRow
from tunewell.tasks.base import TaskType
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.splitting import DatasetSplit
lazy from tunewell.datasets.loading import TableReadOptions, read_table_examples
lazy from tunewell.formats.tables.reader import read_table
lazy from tunewell.formats.tables.table import Table, get_column_cells
lazy from tunewell.versioning.creation import format_skipped_rows

_POSITIONAL_NAME = re.compile(r"Column [A-Z]+")
_MIN_KNOWN_LABEL_FRACTION = 0.5
_MAX_SAMPLE_CELL_COUNT = 2000
_REVIEW_SOURCE = "your reviews"


@dataclass(frozen=True, kw_only=True)
class Additions:
    """New examples, and the stored rows that they come from."""

    pending_rows: Sequence[LabeledRow] = ()
    """Every human label that was pending, including any that is left out."""
    row_edits: Sequence[RowEdit] = ()
    """Labels from a file, for stored rows."""
    examples: Sequence[Example] = ()
    """Examples that belong to no stored row. They replace any label of the same input."""
    excluded_inputs: frozenset[str] = frozenset()
    """Normalized inputs whose labels from rows are left out."""
    source: str = _REVIEW_SOURCE
    notes: Sequence[str] = field(default_factory=list)

    def select_adopted_rows(self) -> list[LabeledRow]:
        return [row for row in self.pending_rows if normalize_text(row.input) not in self.excluded_inputs]

    def build_split(self) -> DatasetSplit:
        """Return the latest label of each input. Only a random row that was labeled blind is held out."""
        labels = [(row.input, row.human_label, row.is_blind) for row in self.select_adopted_rows()]
        labels += [(edit.row.input, edit.label, edit.is_blind) for edit in self.row_edits]
        latest_labels = {normalize_text(label[0]): label for label in labels}
        for example in self.examples:
            latest_labels.pop(normalize_text(example.input), None)
        split = DatasetSplit(train=[], held_out=[])
        for text, target, is_blind in latest_labels.values():
            (split.held_out if is_blind else split.train).append(Example(input=text, expected=target))
        split.train.extend(self.examples)
        return split

    def compute_random_hashes(self) -> set[str]:
        """Return the hashes of the inputs that were drawn at random."""
        inputs = [row.input for row in self.pending_rows if row.is_spot_check]
        inputs += [edit.row.input for edit in self.row_edits if edit.is_blind]
        return set(map(compute_input_hash, inputs))


@dataclass(frozen=True)
class AdditionLoader:
    """Collects additions, and stores nothing."""

    batch_repository: BatchRepository
    label_repository: HumanLabelRepository

    def list_pending_rows(self, record: WorkflowRecord) -> list[LabeledRow]:
        """Return the human labels that are not examples yet. A program's workflow takes its examples from there."""
        if record.draft.python_digest:
            return []
        return self.label_repository.list_labeled_rows(record.id, include_adopted=False)

    def load_additions(
        self,
        record: WorkflowRecord,
        known_labels: Collection[str],
        path: Path | None,
        read_options: TableReadOptions,
        examples: Sequence[Example],
        excluded_inputs: Collection[str],
    ) -> Additions:
        """Combine the pending human labels, the table at `path` and `examples`. Each overrides those before it."""
        row_edits: list[RowEdit] = []
        file_examples: list[Example] = []
        notes: list[str] = []
        if path is not None:
            table = read_table(path, read_options.sheet, header=read_options.header)
            if not read_options.answers and is_export(table):
                row_edits, notes = find_row_edits(table, path.name, record, known_labels, self.batch_repository)
            else:
                options = _select_columns(table, record, known_labels, read_options)
                loaded_examples, _ = read_table_examples(table, path.name, options)
                file_examples = loaded_examples.examples
                # A batch for one label is normal here, although it would be suspect as a whole train set.
                constant_notes = describe_constant_answer(file_examples)
                notes = [note for note in loaded_examples.notes if note not in constant_notes]
                notes = [*format_skipped_rows(loaded_examples), *notes]
        excluded_keys = frozenset(map(normalize_text, excluded_inputs))
        overridden_keys = excluded_keys.union(normalize_text(example.input) for example in examples)
        file_examples = [example for example in file_examples if normalize_text(example.input) not in overridden_keys]
        pool_edits, file_examples = self._match_blind_rows(record, file_examples)
        return Additions(
            pending_rows=self.list_pending_rows(record),
            row_edits=[edit for edit in row_edits if normalize_text(edit.row.input) not in excluded_keys] + pool_edits,
            examples=[*file_examples, *examples],
            excluded_inputs=excluded_keys,
            source=path.name if path else _REVIEW_SOURCE,
            notes=notes,
        )

    def _match_blind_rows(
        self, record: WorkflowRecord, examples: Sequence[Example]
    ) -> tuple[list[RowEdit], list[Example]]:
        """Separate the `examples` that label a row which an unlabeled pool reserves for the held-out set."""
        blind_rows = {
            normalize_text(row.input): row
            for pool in self.batch_repository.list_pools(record)
            for row in self.batch_repository.list_rows(pool, RowFilter.HIDDEN_SPOT_CHECKS)
        }
        edits = []
        other_examples = []
        for example in examples:
            if row := blind_rows.pop(normalize_text(example.input), None):
                edits.append(RowEdit(row, example.expected, is_blind=True))
            else:
                other_examples.append(example)
        return edits, other_examples


def _select_columns(
    table: Table, record: WorkflowRecord, known_labels: Collection[str], options: TableReadOptions
) -> TableReadOptions:
    """Fill in the columns that `options` omits from what is known of the workflow's examples."""
    inputs = options.inputs
    known_names = record.draft.input_columns
    if not inputs and table.has_header and not any(map(_POSITIONAL_NAME.fullmatch, known_names)):
        inputs = known_names
        if missing_names := _list_missing_columns(table, inputs):
            raise ColumnSelectionError(
                f"This sheet has no column called {format_quoted_list(missing_names, 'or')}, which the examples have. "
                f"Its columns are {format_quoted_list(table.columns)}. Rename them, or choose the inputs.",
                code="input_columns_missing",
                missing_names=missing_names,
                column_names=table.columns,
            )
    task_type = record.draft.task.task_type
    answers = options.answers or task_type.exported_column_names
    if not answers:
        input_names = set(map(normalize_text, inputs))
        label_columns = [
            name
            for name in _find_label_columns(table, known_labels, task_type)
            if normalize_text(name) not in input_names
        ]
        answers = tuple(label_columns) if len(label_columns) == 1 else ()
    elif not options.answers and _list_missing_columns(table, answers):
        answers = ()
    return options.copy_with(inputs=inputs, answers=answers, allows_empty_answers=task_type.allows_empty_answer)


def _list_missing_columns(table: Table, names: Sequence[str]) -> list[str]:
    column_names = set(map(normalize_text, table.columns))
    return [name for name in names if normalize_text(name) not in column_names]


def _find_label_columns(table: Table, known_labels: Collection[str], task_type: TaskType) -> list[str]:
    """Return the names of the columns in which most cells have one of `known_labels`."""
    normalized_labels = set(map(normalize_text, known_labels))
    rows = table.get_data_rows()
    names = []
    for index, name in enumerate(table.columns):
        cells = get_column_cells(rows, index)
        answers = task_type.normalize_answers(cells[:: 1 + len(cells) // _MAX_SAMPLE_CELL_COUNT], known_labels)
        label_lists = map(task_type.list_answer_labels, answers)
        known_count = sum(not normalized_labels.isdisjoint(map(normalize_text, labels)) for labels in label_lists)
        if known_count > _MIN_KNOWN_LABEL_FRACTION * len(answers):
            names.append(name)
    return names
