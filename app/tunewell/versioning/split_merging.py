"""Adding examples to an existing split without leaking train inputs into the held-out set."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from tunewell.core.formatting import format_count
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.datasets.grouping import group_examples
from tunewell.datasets.hashing import compute_input_hash
from tunewell.tasks.base import TaskType
from tunewell.versioning.splitting import MAX_HELD_OUT_COUNT, DatasetSplit, deduplicate_examples, filter_valid_examples


def merge_splits(
    existing_split: DatasetSplit, additions: DatasetSplit, task_type: TaskType, used_train_hashes: Collection[str]
) -> DatasetSplit:
    """Return `existing_split` with `additions`. A new train example replaces an earlier one with the same input.

    An existing held-out example moves to the train set if it is a near-duplicate of a new train example. A new one
    goes there if it is a near-duplicate of any train example, if its input has several targets, or if its hash is in
    `used_train_hashes` (removed train inputs). Past the size limit, the oldest held-out examples move too.
    """
    new_train, train_notes = filter_valid_examples(additions.train, task_type)
    candidates, held_out_notes = filter_valid_examples(additions.held_out, task_type)
    existing_inputs = {normalize_text(example.input) for example in existing_split.held_out}
    candidates = [example for example in candidates if normalize_text(example.input) not in existing_inputs]

    all_examples = [*existing_split.train, *new_train, *existing_split.held_out, *candidates]
    group_ids = dict(zip(all_examples, group_examples(all_examples), strict=True))
    retired_examples = _find_near_duplicates(existing_split.held_out, new_train, group_ids)
    leaked_examples = _find_near_duplicates(candidates, [*existing_split.train, *new_train], group_ids)
    rejected_examples = _find_rejected_candidates(candidates, set(leaked_examples), used_train_hashes)
    moved_examples = {*retired_examples, *rejected_examples}
    held_out = [example for example in [*existing_split.held_out, *candidates] if example not in moved_examples]

    # A held-out set or an addition that the user made larger than the default limit keeps its size.
    max_count = max(MAX_HELD_OUT_COUNT, len(existing_split.held_out), len(candidates))
    excess_count = max(len(held_out) - max_count, 0)
    expired_examples = _find_near_duplicates(held_out, held_out[:excess_count], group_ids)
    moved_examples.update(expired_examples)

    corrected_inputs = {normalize_text(example.input) for example in new_train}
    earlier_train = [*existing_split.train, *retired_examples]
    uncorrected_examples = [
        example for example in earlier_train if normalize_text(example.input) not in corrected_inputs
    ]
    move_notes = _describe_moves(len(retired_examples), len(rejected_examples), len(expired_examples))
    return DatasetSplit(
        train=deduplicate_examples([*uncorrected_examples, *new_train, *rejected_examples, *expired_examples]),
        held_out=[example for example in held_out if example not in moved_examples],
        notes=[*additions.notes, *train_notes, *held_out_notes, *move_notes],
    )


def _find_near_duplicates(
    examples: Sequence[Example], references: Sequence[Example], group_ids: Mapping[Example, int]
) -> list[Example]:
    """Return those of `examples` that share a group with one of `references`."""
    reference_group_ids = {group_ids[example] for example in references}
    return [example for example in examples if group_ids[example] in reference_group_ids]


def _find_rejected_candidates(
    candidates: Sequence[Example], leaked_examples: Collection[Example], used_train_hashes: Collection[str]
) -> list[Example]:
    input_counts = Counter(normalize_text(example.input) for example in candidates)
    rejected_examples = []
    for example in candidates:
        has_conflicting_targets = input_counts[normalize_text(example.input)] > 1
        was_used_for_training = compute_input_hash(example.input) in used_train_hashes
        if example in leaked_examples or has_conflicting_targets or was_used_for_training:
            rejected_examples.append(example)
    return rejected_examples


def _describe_moves(retired_count: int, rejected_count: int, expired_count: int) -> list[str]:
    notes = []
    if retired_count:
        notes.append(f"{format_count(retired_count, 'held-out example')} moved to practice, for resembling a new one.")
    if rejected_count:
        notes.append(
            f"{format_count(rejected_count, 'new example')} added to practice instead, for resembling another."
        )
    if expired_count:
        notes.append(f"The oldest {format_count(expired_count, 'held-out example')} moved to practice, to make room.")
    return notes
