"""Pools of unlabeled rows, and which of their rows to label next."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import format_count
from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.datasets.hashing import compute_input_hash
from tunewell.learning.classifier_provider import ClassifierProvider
from tunewell.learning.selection import rank_classes, select_candidates
from tunewell.llm.protocol import Encoder
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRow, BatchRun, RowFilter, RowOrder
from tunewell.serving.label_repository import HumanLabelRepository
from tunewell.serving.spot_checks import SpotCheckRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.repository import WorkflowRepository
from tunewell.versioning.splitting import MIN_HELD_OUT_COUNT
lazy from tunewell.datasets.input_table import UnlabeledTable
lazy from tunewell.features.embeddings import FieldEmbedder, PooledEmbedder
lazy from tunewell.formats.tables.table import Table
lazy from tunewell.formats.tables.writer import write_table
lazy from tunewell.learning.groups import Topic, attach_rows, discover_groups

MAX_SELECTION_COUNT = 2000
_MAX_SAMPLE_SIZE = 3000
"""Selection and smoothing are quadratic, so each uses a fixed pseudorandom sample of a larger pool."""
_MAX_BLIND_COUNT = 100
_ROWS_PER_BLIND_ROW = 3


class SelectedRow(NamedTuple):
    row: BatchRow
    suggestions: Sequence[str] = ()
    """The likeliest labels first. Empty for a blind row, and if the answers are not labels."""

    @property
    def is_blind(self) -> bool:
        """Whether the row was drawn at random for the held-out set."""
        return bool(self.row.is_spot_check)


class LabelingProgress(NamedTuple):
    """The counts of examples include the labels that are pending."""

    unlabeled_count: int
    train_count: int
    held_out_count: int

    @property
    def is_ready(self) -> bool:
        """Whether a round could prove a gain."""
        return min(self.train_count, self.held_out_count) >= MIN_HELD_OUT_COUNT


@dataclass(frozen=True, kw_only=True)
class PoolService:
    """A pool is a batch run that is never predicted. Its spot checks are reserved for the held-out set."""

    workflow_repository: WorkflowRepository
    batch_repository: BatchRepository
    label_repository: HumanLabelRepository
    spot_check_repository: SpotCheckRepository
    classifier_provider: ClassifierProvider

    def add_pool(self, name: str, unlabeled_table: UnlabeledTable) -> BatchRun:
        """Store a pool. Unless the held-out set is large enough for a test, random rows are reserved for it."""
        record = self.workflow_repository.get_workflow(name)
        known_hashes = set(self.spot_check_repository.get_example_hashes(record))
        reserved_count = record.draft.held_out.count
        for pool in self.batch_repository.list_pools(record):
            known_hashes.update(compute_input_hash(row.input) for row in self.batch_repository.list_rows(pool))
            reserved_count += self.batch_repository.count_rows(pool, RowFilter.HIDDEN_SPOT_CHECKS)
        inputs = unlabeled_table.inputs
        positions_by_hash = {compute_input_hash(text): position for position, text in enumerate(inputs) if text}
        positions = [position for input_hash, position in positions_by_hash.items() if input_hash not in known_hashes]
        if not positions:
            raise InvalidInputError(
                "Every row of this sheet is already an example, or is waiting to be labelled.", code="no_rows_to_label"
            )
        blind_count = min(len(positions) // _ROWS_PER_BLIND_ROW, _MAX_BLIND_COUNT)
        blind_positions = random.SystemRandom().sample(
            positions, blind_count if reserved_count < MIN_HELD_OUT_COUNT else 0
        )
        pool = BatchRun.from_table(record.id, unlabeled_table, "labelling")
        pool = pool.copy_with(completed_count=pool.row_count, state="finished")
        pool = self.batch_repository.add_run(pool, unlabeled_table.table.rows, inputs, set(blind_positions))
        summary = f"Took in {pool.title}, {format_count(len(positions), 'row')} to label, for “{record.name}”."
        self.workflow_repository.log_event(record, summary, run=pool.id)
        return pool

    def get_progress(self, record: WorkflowRecord) -> LabelingProgress:
        pending_rows = self.label_repository.list_labeled_rows(record.id, include_adopted=False)
        blind_count = sum(row.is_blind for row in pending_rows)
        blind_rows, other_rows = self._list_unlabeled_rows(record)
        return LabelingProgress(
            unlabeled_count=len(blind_rows) + len(other_rows),
            train_count=record.draft.train.count + len(pending_rows) - blind_count,
            held_out_count=record.draft.held_out.count + blind_count,
        )

    def sample_inputs(self, record: WorkflowRecord, examples: Sequence[Example]) -> tuple[str, ...]:
        """Return pool inputs for `TrainSet.unlabeled`. None is reserved, or is the input of one of `examples`."""
        labeled_inputs = {normalize_text(example.input) for example in examples}
        _, rows = self._list_unlabeled_rows(record)
        return tuple(row.input for row in rows if normalize_text(row.input) not in labeled_inputs)[:_MAX_SAMPLE_SIZE]

    def discover_topics(self, record: WorkflowRecord, job: Job) -> list[Topic]:
        """Group the unlabeled rows that are not reserved. Seeing a reserved row's group would bias its label."""
        _, rows = self._list_unlabeled_rows(record)
        groups = discover_groups([row.input for row in rows], self.classifier_provider.load_encoder(record, job), job)
        return [attach_rows(group, rows) for group in groups]

    def select_rows(
        self, record: WorkflowRecord, count: int, job: Job, skipped_inputs: Collection[str] = ()
    ) -> list[SelectedRow]:
        """Return up to `count` rows. A third are blind while any is left. Nothing is stored."""
        _validate_count(count)
        blind_rows, rows = self._list_unlabeled_rows(record, skipped_inputs)
        blind_rows = blind_rows[: max(round(count / _ROWS_PER_BLIND_ROW), count - len(rows))]
        rows = rows[:_MAX_SAMPLE_SIZE]
        inputs = [row.input for row in rows]
        selections = self.select_inputs(record, inputs, count - len(blind_rows), job) if rows else []
        return [*map(SelectedRow, blind_rows), *(SelectedRow(rows[index], labels) for index, labels in selections)]

    def select_inputs(
        self, record: WorkflowRecord, inputs: Sequence[str], count: int, job: Job
    ) -> list[tuple[int, list[str]]]:
        """Return the index and the likeliest labels of the `count` most informative of `inputs`."""
        _validate_count(count)
        if not inputs:
            return []
        if len(inputs) > _MAX_SAMPLE_SIZE:
            indices = random.Random(0).sample(range(len(inputs)), _MAX_SAMPLE_SIZE)
            sample = [inputs[index] for index in indices]
            return [(indices[index], labels) for index, labels in self.select_inputs(record, sample, count, job)]
        train_set = self.workflow_repository.datasets.get_train_set(record.id, record.draft.train.digest)
        pending_rows = self.label_repository.list_labeled_rows(record.id, include_adopted=False)
        pending_examples = [
            Example(input=row.input, expected=row.human_label) for row in pending_rows if not row.is_blind
        ]
        examples = [*train_set.examples, *pending_examples]
        examples = examples[:: 1 + len(examples) // _MAX_SAMPLE_SIZE]
        task_type = record.draft.task.task_type
        labels = task_type.infer_output_schema(examples).labels
        class_indices = None
        if task_type.has_closed_label_set:
            columns = {normalize_text(label): column for column, label in enumerate(labels)}
            class_indices = [columns[normalize_text(example.expected)] for example in examples]
        encoder = self.classifier_provider.load_encoder(record, job)
        embeddings = FieldEmbedder(encoder, [*inputs, *(example.input for example in examples)], job).train_features
        selections = select_candidates(embeddings[: len(inputs)], embeddings[len(inputs) :], class_indices, count)
        indices = [index for index, _ in selections]
        if task_type.has_closed_label_set and set(map(normalize_text, train_set.descriptions)) - set(columns):
            texts = [inputs[index] for index in indices]
            suggestions = _suggest_declared_labels(texts, examples, train_set.descriptions, encoder, job)
        else:
            suggestions = [[labels[column] for column in ranking] for _, ranking in selections]
        return list(zip(indices, suggestions, strict=True))

    def save_rows(self, rows: Sequence[BatchRow], path: Path) -> None:
        """Write `rows` with their original columns, in an order that does not show which are blind."""
        pools = {run_id: self.batch_repository.get_run(run_id) for run_id in dict.fromkeys(row.run_id for row in rows)}
        tables = {run_id: self.batch_repository.load_table(pool) for run_id, pool in pools.items()}
        columns = list(dict.fromkeys(name for table in tables.values() for name in table.columns))
        hidden_names = {table.columns[index] for table in tables.values() for index in table.hidden_columns}
        columns = [name for name in columns if name not in hidden_names]
        cells = []
        for row in sorted(rows, key=lambda row: (row.run_id, row.position)):
            table = tables[row.run_id]
            values = dict(zip(table.columns, table.rows[row.position], strict=True))
            cells.append([values.get(name, "") for name in columns])
        separator = next(iter(tables.values())).separator
        write_table(path, Table(columns, cells, list(range(2, len(cells) + 2)), separator=separator), {})

    def _list_unlabeled_rows(
        self, record: WorkflowRecord, skipped_inputs: Collection[str] = ()
    ) -> tuple[list[BatchRow], list[BatchRow]]:
        """Return the reserved rows and the others, in a fixed pseudorandom order. Each input occurs once."""
        pools = self.batch_repository.list_pools(record)
        if not pools:
            return [], []
        labeled_inputs = [row.input for row in self.label_repository.list_labeled_rows(record.id)]
        seen_hashes = set(map(compute_input_hash, ["", *labeled_inputs, *skipped_inputs]))
        seen_hashes.update(self.spot_check_repository.get_example_hashes(record))
        rows = [
            row
            for pool in pools
            for row in self.batch_repository.list_rows(pool, RowFilter.UNLABELED, order=RowOrder.SHUFFLED)
        ]
        blind_rows: list[BatchRow] = []
        other_rows: list[BatchRow] = []
        for row in sorted(rows, key=lambda row: not row.is_spot_check):
            input_hash = compute_input_hash(row.input)
            if input_hash not in seen_hashes:
                seen_hashes.add(input_hash)
                (blind_rows if row.is_spot_check else other_rows).append(row)
        return blind_rows, other_rows


def _suggest_declared_labels(
    texts: Sequence[str], examples: Sequence[Example], descriptions: Mapping[str, str], encoder: Encoder, job: Job
) -> list[list[str]]:
    """Return the likeliest labels for each of `texts`, with each label's name and description as one more example.

    Selection prefers rows that resemble no example, so their label is often one that has no example yet.
    """
    labeled_texts = [(f"{label.replace('_', ' ')} {text}".strip(), label) for label, text in descriptions.items()]
    labeled_texts += [(example.input, example.expected) for example in examples]
    labels_by_key = {normalize_text(label): label for _, label in labeled_texts}
    columns = {key: column for column, key in enumerate(labels_by_key)}
    labels = list(labels_by_key.values())
    embeddings = PooledEmbedder(encoder, [*texts, *(text for text, _ in labeled_texts)], job).train_features
    class_indices = [columns[normalize_text(label)] for _, label in labeled_texts]
    rankings = rank_classes(embeddings[: len(texts)], embeddings[len(texts) :], class_indices)
    return [[labels[column] for column in ranking] for ranking in rankings]


def _validate_count(count: int) -> None:
    if not 1 <= count <= MAX_SELECTION_COUNT:
        raise InvalidInputError(
            f"The number of rows must be from 1 to {MAX_SELECTION_COUNT:,}, got {count:,}.",
            code="selection_count_invalid",
            count=count,
            max_count=MAX_SELECTION_COUNT,
        )
