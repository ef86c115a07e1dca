"""Changing a workflow's examples. Every change needs a new confirmation."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tunewell.core.errors import InvalidInputError, InvalidStateError
from tunewell.core.formatting import format_count
from tunewell.core.text import normalize_text
from tunewell.datasets.catalog import Catalog
from tunewell.datasets.example import Example
from tunewell.datasets.grouping import group_examples
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.held_out import HeldOutSet
from tunewell.datasets.label_spelling import normalize_label
from tunewell.datasets.train_set import TrainSet
from tunewell.storage import Database
from tunewell.tasks.base import TaskType
from tunewell.versioning.catalog_revision import find_outdated_examples, resolve_example_ids, validate_entry_id
from tunewell.versioning.definition import SOURCE_SEPARATOR, DatasetRef, WorkflowDefinition, WorkflowRecord
from tunewell.versioning.example_erasure import ExampleEraser
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.split_merging import merge_splits
from tunewell.versioning.splitting import DatasetSplit, split_additional_examples
lazy from tunewell.versioning.builder import validate_example_count

SplitName = Literal["practice", "held-out", "both"]

EXAMPLE_CHANGE_WARNING = (
    "You will need to confirm the workflow again. A recommendation that is waiting becomes void. "
    "The active version carries on with the examples that it was approved with."
)
EXAMPLE_REMOVAL_WARNING = (
    "The text is deleted for good, and every version carries on without it. You will need to confirm the workflow "
    "again. A recommendation that is waiting becomes void."
)
_MAX_REFERENCE_NOTE_COUNT = 5000


@dataclass(frozen=True, kw_only=True)
class DatasetRevision:
    """Datasets that are to replace those of the draft of `record`."""

    record: WorkflowRecord
    train_set: TrainSet
    held_out_set: HeldOutSet
    removed_hashes: frozenset[str] = frozenset()
    """The hashes of the inputs that leave the train set. They can never be held out."""
    corrected_hashes: frozenset[str] = frozenset()
    non_random_hashes: frozenset[str] = frozenset()
    """With `corrected_hashes`, additions to the fields of `WorkflowRecord` that have these names."""
    train_source: str = ""
    held_out_source: str = ""
    notes: Sequence[str] = ()


class ExampleService:
    """A method that changes examples returns notes for the user on its side effects."""

    def __init__(self, database: Database, workflow_service: WorkflowService, eraser: ExampleEraser) -> None:
        self._database = database
        self._workflow_service = workflow_service
        self._repository = workflow_service.repository
        self._datasets = workflow_service.repository.datasets
        self._eraser = eraser

    def get_train_set(self, record: WorkflowRecord) -> TrainSet:
        """Return the train set of the draft."""
        return self._datasets.get_train_set(record.id, record.draft.train.digest)

    def validate_example(self, record: WorkflowRecord, example: Example, catalog: Catalog | None = None) -> None:
        """Raise `InvalidInputError` if `example` has an empty field, or is invalid for the workflow's task type.

        Its target must be in `catalog`, which defaults to that of the draft, if the workflow has one.
        """
        if not example.input.strip() or not example.expected.strip():
            raise InvalidInputError("An example needs both an input and an answer.", code="example_incomplete")
        if reason := record.draft.task.task_type.validate_example(example):
            raise InvalidInputError(
                f"The example is invalid for this task type: {reason}.", code="example_invalid", reason=reason
            )
        if catalog := catalog or self._datasets.get_catalog(record):
            validate_entry_id(example.expected, catalog)

    def add_examples(self, name: str, examples: Sequence[Example], split_name: SplitName, source: str) -> list[str]:
        """Add `examples` to one side, or with "both" split them.

        Only examples that were labeled with no prediction showing may go to "held-out" or "both".
        """
        record = self._repository.get_workflow(name)
        if split_name == "both":
            task_type = record.draft.task.task_type
            existing_split = self._load_split(record)
            examples = task_type.normalize_examples(examples, task_type.get_labels(existing_split.train))
            additions = split_additional_examples(existing_split, examples, task_type)
        elif split_name == "practice":
            additions = DatasetSplit(train=list(examples), held_out=[])
        else:
            additions = DatasetSplit(train=[], held_out=list(examples))
        return self.extend_split(record, additions, source)

    def extend_split(
        self, record: WorkflowRecord, additions: DatasetSplit, source: str = "", removed_indices: Collection[int] = ()
    ) -> list[str]:
        """Merge `additions` into the draft's split, and remove the train examples at `removed_indices`."""
        return self.save_revision(self.prepare_revision(record, additions, source, removed_indices))

    def load_revision(self, record: WorkflowRecord) -> DatasetRevision:
        """Return a revision that changes nothing."""
        held_out_set = self._datasets.get_held_out_set(record.id, record.draft.held_out.digest)
        return DatasetRevision(record=record, train_set=self.get_train_set(record), held_out_set=held_out_set)

    def prepare_revision(
        self,
        record: WorkflowRecord,
        additions: DatasetSplit,
        source: str = "",
        removed_indices: Collection[int] = (),
        catalog: Catalog | None = None,
    ) -> DatasetRevision:
        """Compute the datasets that `extend_split` would store. `catalog` replaces that of the draft."""
        task_type = record.draft.task.task_type
        current = self.load_revision(record)
        if catalog is not None:
            current = _replace_catalog(current, catalog)
        if current.train_set.catalog:
            additions = _resolve_split_ids(additions, current.train_set.catalog)
        train = current.train_set.examples
        removed_hashes = frozenset(compute_input_hash(train[index].input) for index in removed_indices)
        remaining = [example for index, example in enumerate(train) if index not in removed_indices]
        held_out = list(current.held_out_set.examples)
        # The train set's spelling wins. A new label of a closed set keeps the spelling of its first example.
        new_labels = task_type.get_labels([*additions.train, *additions.held_out]) if task_type.is_categorical else ()
        labels = [*new_labels, *current.train_set.descriptions, *task_type.get_labels(train)]
        split = merge_splits(
            DatasetSplit(remaining, held_out),
            _canonicalize_labels(additions, labels, task_type),
            task_type,
            {*record.used_train_hashes, *removed_hashes, *current.removed_hashes},
        )
        validate_example_count(len(split.train) + len(split.held_out))
        return replace(
            current,
            train_set=replace_examples(current.train_set, split.train),
            held_out_set=HeldOutSet(examples=tuple(split.held_out)),
            removed_hashes=removed_hashes | current.removed_hashes,
            train_source=source if additions.train else "",
            held_out_source=source if additions.held_out else "",
            notes=[*current.notes, *split.notes],
        )

    def relabel_examples(self, name: str, targets_by_input: Mapping[str, str]) -> list[str]:
        """Give each input its target, as a correction. An input that is not a train example becomes one."""
        record = self._repository.get_workflow(name)
        examples = [Example(input=text, expected=target.strip()) for text, target in targets_by_input.items()]
        for example in examples:
            self.validate_example(record, example)
        revision = self.prepare_revision(record, DatasetSplit(train=examples, held_out=[]))
        corrected_hashes = frozenset(map(compute_input_hash, targets_by_input))
        return self.save_revision(replace(revision, corrected_hashes=corrected_hashes))

    def edit_example(self, name: str, example_index: int | None, example: Example) -> list[str]:
        """Replace the train example at `example_index`, or add one if that is None. A replaced input is erased."""
        record = self._repository.get_workflow(name)
        self.validate_example(record, example)
        additions = DatasetSplit(train=[example], held_out=[])
        if example_index is None:
            return self.extend_split(record, additions)
        previous_input = self.get_train_set(record).examples[example_index].input
        is_same_input = normalize_text(previous_input) == normalize_text(example.input)
        erased_inputs = [] if is_same_input else [previous_input]
        revision = self.prepare_revision(record, additions, removed_indices=[example_index])
        with self._eraser.erase_texts(record, erased_inputs):
            corrected_hashes = frozenset({compute_input_hash(example.input)})
            return self.save_revision(replace(revision, corrected_hashes=corrected_hashes))

    def remove_examples(self, name: str, indices: Collection[int]) -> list[str]:
        """Erase train examples, from earlier versions too. An input that another example has is not erased."""
        record = self._repository.get_workflow(name)
        removed_indices = set(indices)
        inputs = [example.input for example in self.get_train_set(record).examples]
        remaining_inputs = {normalize_text(text) for index, text in enumerate(inputs) if index not in removed_indices}
        removed_inputs = [inputs[index] for index in removed_indices]
        erased_inputs = [text for text in removed_inputs if normalize_text(text) not in remaining_inputs]
        with self._eraser.erase_texts(record, erased_inputs):
            notes = self.extend_split(record, DatasetSplit(train=[], held_out=[]), removed_indices=removed_indices)
        return notes + self._eraser.describe_remaining_copies(record, erased_inputs)

    def reveal_held_out_example(self, name: str, index: int) -> Example:
        """Return a held-out example, after moving it and its near-duplicates to the train set permanently."""
        record = self._repository.get_workflow(name)
        example = self._load_split(record).held_out[index]
        self.extend_split(record, DatasetSplit(train=[example], held_out=[]))
        return example

    def reveal_held_out_label(self, record: WorkflowRecord, normalized_label: str) -> None:
        """Move the held-out examples that have `normalized_label` to the train set permanently."""
        held_out = self._load_split(record).held_out
        if examples := [example for example in held_out if normalize_text(example.expected) == normalized_label]:
            self.extend_split(record, DatasetSplit(train=examples, held_out=[]))

    def list_held_out_labels(self, record: WorkflowRecord) -> list[str]:
        """Return the distinct labels of the held-out set, in an order that says nothing about any example."""
        return sorted(record.draft.task.task_type.get_labels(self._load_split(record).held_out))

    def set_reference_notes(self, name: str, notes: Sequence[str]) -> None:
        """Replace the reference passages with `notes`. Passages that are dropped are erased."""
        if len(notes) > _MAX_REFERENCE_NOTE_COUNT:
            raise InvalidInputError(
                f"The documents have {len(notes):,} passages, and a workflow takes {_MAX_REFERENCE_NOTE_COUNT:,}.",
                code="too_many_passages",
                passage_count=len(notes),
            )
        record = self._repository.get_workflow(name)
        revision = self.load_revision(record)
        with self._eraser.erase_texts(record, (), set(revision.train_set.notes) - set(notes)):
            self.save_revision(replace(revision, train_set=revision.train_set.copy_with(notes=tuple(notes))))

    def save_revision(self, revision: DatasetRevision) -> list[str]:
        """Store `revision`. Raises `InvalidStateError` if the draft's datasets changed after it was prepared."""
        record = revision.record
        raise_if_defined_in_python(record)

        def replace_datasets(draft: WorkflowDefinition) -> WorkflowDefinition:
            if draft.train != record.draft.train or draft.held_out != record.draft.held_out:
                raise InvalidStateError(
                    f"The examples of “{record.name}” were modified concurrently. Reload them, and try again.",
                    code="examples_modified_concurrently",
                    workflow_name=record.name,
                )
            train_source = _append_source(draft.train, revision.train_source)
            held_out_source = _append_source(draft.held_out, revision.held_out_source)
            return draft.copy_with(
                train=self._datasets.save_dataset(record.id, revision.train_set, train_source),
                held_out=self._datasets.save_dataset(record.id, revision.held_out_set, held_out_source),
            )

        with self._database.open_transaction():
            revised = self._workflow_service.revise_definition(record.id, replace_datasets, "the examples")
            labels = {normalize_text(example.expected) for example in revision.train_set.examples}
            updated_record = revised.copy_with(
                used_train_hashes=tuple(sorted(revision.removed_hashes.union(revised.used_train_hashes))),
                corrected_hashes=tuple(sorted(revision.corrected_hashes.union(revised.corrected_hashes))),
                non_random_hashes=tuple(sorted(revision.non_random_hashes.union(revised.non_random_hashes))),
                retired_labels=tuple(label for label in revised.retired_labels if label not in labels),
            )
            self._repository.save_workflow(updated_record)
        return list(revision.notes)

    def _load_split(self, record: WorkflowRecord) -> DatasetSplit:
        revision = self.load_revision(record)
        return DatasetSplit(list(revision.train_set.examples), list(revision.held_out_set.examples))


def raise_if_defined_in_python(record: WorkflowRecord) -> None:
    if record.draft.python_digest:
        raise InvalidStateError(
            f"A program defines “{record.name}”, so change its examples there.",
            code="examples_defined_in_python",
            workflow_name=record.name,
        )


def replace_examples(train_set: TrainSet, examples: Sequence[Example]) -> TrainSet:
    """Return `train_set` with `examples`. It is returned as it is, and keeps its digest, if only the order differs."""
    if set(examples) == set(train_set.examples):
        return train_set
    return train_set.copy_with(examples=tuple(examples), groups=tuple(group_examples(examples)))


def _resolve_split_ids(split: DatasetSplit, catalog: Catalog) -> DatasetSplit:
    train, train_notes = resolve_example_ids(split.train, catalog)
    held_out, held_out_notes = resolve_example_ids(split.held_out, catalog, is_held_out=True)
    return DatasetSplit(train, held_out, [*split.notes, *train_notes, *held_out_notes])


def _replace_catalog(revision: DatasetRevision, catalog: Catalog) -> DatasetRevision:
    """Return `revision` with `catalog`, and without the examples whose target it makes unknown or doubtful."""
    train_set = revision.train_set
    assert train_set.catalog is not None
    split = _resolve_split_ids(DatasetSplit(list(train_set.examples), list(revision.held_out_set.examples)), catalog)
    notes = split.notes
    if outdated := find_outdated_examples([*split.train, *split.held_out], train_set.catalog, catalog):
        notes = [*notes, f"{format_count(len(outdated), 'example')} with no match left out: a new entry may match now."]
    train = [example for example in split.train if example not in outdated]
    removed_inputs = {example.input for example in train_set.examples} - {example.input for example in train}
    return replace(
        revision,
        train_set=replace_examples(train_set, train).attach_catalog(catalog),
        held_out_set=HeldOutSet(examples=tuple(example for example in split.held_out if example not in outdated)),
        removed_hashes=frozenset(map(compute_input_hash, removed_inputs)),
        notes=notes,
    )


def _canonicalize_labels(split: DatasetSplit, labels: Sequence[str], task_type: TaskType) -> DatasetSplit:
    """Return `split` with each target that normalizes to one of `labels` spelled as the last such label."""
    spellings = {normalize_label(label): label for label in labels}

    def canonicalize_example(example: Example) -> Example:
        return example.copy_with(expected=spellings.get(normalize_label(example.expected), example.expected))

    examples = task_type.normalize_examples(list(map(canonicalize_example, [*split.train, *split.held_out])), labels)
    return DatasetSplit(examples[: len(split.train)], examples[len(split.train) :], split.notes)


def _append_source(dataset: DatasetRef, new_source: str) -> str:
    """Return the `source` of `dataset` once examples from `new_source`, which may be empty, are added."""
    if new_source in dataset.source:
        return dataset.source
    if dataset.count == 0:
        return new_source
    return f"{dataset.source}{SOURCE_SEPARATOR}{new_source}"
