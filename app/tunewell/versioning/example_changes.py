"""Recording what an edit changed in the datasets of a draft, and reverting it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.datasets.grouping import group_examples
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.held_out import HeldOutSet
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.example_service import DatasetRevision, ExampleService
from tunewell.versioning.splitting import DatasetSplit


@dataclass(frozen=True, kw_only=True)
class ExampleChange:
    """The difference between two states of a draft's datasets. Later edits of other examples do not invalidate it."""

    added_examples: frozenset[Example]
    previous_examples: Mapping[int, Example]
    """The earlier examples of each input that lost one, by their earlier train index, in ascending order."""
    added_held_out_hashes: frozenset[str]
    removed_held_out_examples: Mapping[int, Example]
    """The examples that left the held-out set without joining the train set, by their earlier index."""
    previous_descriptions: Mapping[str, str | None]
    """The earlier description of each label whose description changed. None if it was not declared."""
    previous_notes: tuple[str, ...] | None
    """None if the reference notes did not change."""


def compute_change(before: DatasetRevision, after: DatasetRevision) -> ExampleChange:
    """Return the change. An example that moved to the train set counts as having been there: it cannot move back."""
    held_out_before = set(before.held_out_set.examples)
    held_out_after = set(after.held_out_set.examples)
    train_inputs_after = {normalize_text(example.input) for example in after.train_set.examples}
    moved_examples = []
    removed_held_out_examples = {}
    for index, example in enumerate(before.held_out_set.examples):
        if example in held_out_after:
            continue
        if normalize_text(example.input) in train_inputs_after:
            moved_examples.append(example)
        else:
            removed_held_out_examples[index] = example
    examples_before = [*before.train_set.examples, *moved_examples]
    examples_after = set(after.train_set.examples)
    changed_inputs = {normalize_text(example.input) for example in examples_before if example not in examples_after}
    descriptions_before = before.train_set.descriptions
    descriptions_after = after.train_set.descriptions
    return ExampleChange(
        added_examples=frozenset(examples_after.difference(examples_before)),
        previous_examples={
            index: example
            for index, example in enumerate(examples_before)
            if normalize_text(example.input) in changed_inputs
        },
        added_held_out_hashes=frozenset(
            compute_input_hash(example.input) for example in held_out_after - held_out_before
        ),
        removed_held_out_examples=removed_held_out_examples,
        previous_descriptions={
            label: descriptions_before.get(label)
            for label in descriptions_before | descriptions_after
            if descriptions_before.get(label) != descriptions_after.get(label)
        },
        previous_notes=None if before.train_set.notes == after.train_set.notes else before.train_set.notes,
    )


def revert_change(example_service: ExampleService, record: WorkflowRecord, change: ExampleChange) -> None:
    """Revert `change` in the draft. The order is restored too, so that the train set has its earlier digest."""
    current_examples = example_service.get_train_set(record).examples
    added_indices = {index for index, example in enumerate(current_examples) if example in change.added_examples}
    additions = DatasetSplit(
        train=list(change.previous_examples.values()), held_out=list(change.removed_held_out_examples.values())
    )
    # No stored train set has had these examples, so they may be held out again unless they have a near-duplicate.
    unseen_hashes = {compute_input_hash(example.input) for example in additions.held_out}
    record = record.copy_with(used_train_hashes=tuple(set(record.used_train_hashes) - unseen_hashes))
    revision = example_service.prepare_revision(record, additions, removed_indices=added_indices)

    examples = _restore_order(revision.train_set.examples, change.previous_examples)
    descriptions = {**revision.train_set.descriptions, **change.previous_descriptions}
    train_set = revision.train_set.copy_with(
        examples=tuple(examples),
        groups=tuple(group_examples(examples)),
        descriptions={label: text for label, text in descriptions.items() if text is not None},
        notes=revision.train_set.notes if change.previous_notes is None else change.previous_notes,
    )
    held_out_examples = tuple(
        example
        for example in _restore_order(revision.held_out_set.examples, change.removed_held_out_examples)
        if compute_input_hash(example.input) not in change.added_held_out_hashes
    )
    held_out_set = HeldOutSet(examples=held_out_examples)
    example_service.save_revision(replace(revision, train_set=train_set, held_out_set=held_out_set))


def _restore_order(examples: Sequence[Example], previous_examples: Mapping[int, Example]) -> list[Example]:
    """Replace those of `examples` that share an input with one of `previous_examples`, at its earlier index."""
    inputs = {normalize_text(example.input) for example in examples}
    previous_inputs = {normalize_text(example.input) for example in previous_examples.values()}
    ordered_examples = [example for example in examples if normalize_text(example.input) not in previous_inputs]
    for index, example in previous_examples.items():
        if normalize_text(example.input) in inputs:
            ordered_examples.insert(index, example)
    return ordered_examples
