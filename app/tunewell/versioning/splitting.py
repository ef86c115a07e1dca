"""Splitting examples into a train set and a held-out set."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from tunewell.core.digest import compute_digest
from tunewell.core.formatting import format_count, truncate_text
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.datasets.grouping import group_examples
from tunewell.datasets.hashing import compute_input_hash
from tunewell.tasks.base import TaskType

MIN_EXAMPLES_TO_SPLIT = 45
MIN_HELD_OUT_COUNT = 30
MAX_HELD_OUT_COUNT = 300
_EXAMPLES_PER_HELD_OUT_EXAMPLE = 3
_MAX_HELD_OUT_GROUP_SIZE = 3
"""Near-duplicates are not independent evidence, so a larger group of them stays in the train set."""
_OFFSET_HEX_DIGITS = 4
_MAX_QUOTED_EXAMPLES = 5
_MAX_QUOTED_CHARACTERS = 40


@dataclass(frozen=True)
class DatasetSplit:
    """Train and held-out examples. `notes` tells the user which examples were dropped or moved."""

    train: list[Example]
    held_out: list[Example]
    notes: list[str] = field(default_factory=list)


def split_examples(
    examples: Sequence[Example], task_type: TaskType, excluded_hashes: Collection[str] = ()
) -> DatasetSplit:
    """Hold out a third of `examples`, stratified by target, with each near-duplicate group on one side.

    Inputs whose hash is in `excluded_hashes` stay in the train set.
    """
    examples, notes = filter_valid_examples(examples, task_type)
    if len(examples) < MIN_EXAMPLES_TO_SPLIT:
        return DatasetSplit(examples, [], notes)
    split = _draw_held_out(examples, task_type, _compute_held_out_count(len(examples)), excluded_hashes)
    if len(split.held_out) < MIN_HELD_OUT_COUNT:
        notes.append(
            "Too many of the examples nearly repeat each other, have an answer of their own, or have been practice, "
            f"to hold out {MIN_HELD_OUT_COUNT}."
        )
    return DatasetSplit(split.train, split.held_out, notes)


def split_additional_examples(
    existing_split: DatasetSplit, examples: Sequence[Example], task_type: TaskType
) -> DatasetSplit:
    """Split `examples` so that, together with `existing_split`, the held-out count is closest to the default."""
    examples, notes = filter_valid_examples(examples, task_type)
    total_count = len(existing_split.train) + len(existing_split.held_out) + len(examples)
    target_count = _compute_held_out_count(total_count) - len(existing_split.held_out)
    if total_count < MIN_EXAMPLES_TO_SPLIT or target_count <= 0:
        return DatasetSplit(examples, [], notes)
    split = _draw_held_out(examples, task_type, target_count)
    return DatasetSplit(split.train, split.held_out, notes)


def validate_user_split(train: Sequence[Example], held_out: Sequence[Example], task_type: TaskType) -> DatasetSplit:
    """Return the user's split without invalid and repeated examples.

    A held-out example that is a near-duplicate of a train example moves to the train set.
    """
    train, notes = filter_valid_examples(train, task_type)
    valid_examples = [example for example in held_out if task_type.validate_example(example) is None]
    if invalid_count := len(held_out) - len(valid_examples):
        notes.append(
            f"{format_count(invalid_count, 'held-out example')} left out, with an answer that is not of this kind."
        )

    distinct_examples = deduplicate_examples(valid_examples)
    input_counts = Counter(normalize_text(example.input) for example in [*train, *distinct_examples])
    unique_examples = [example for example in distinct_examples if input_counts[normalize_text(example.input)] == 1]
    if repeat_count := len(valid_examples) - len(unique_examples):
        notes.append(f"{format_count(repeat_count, 'held-out example')} left out for repeating another example.")
    if not unique_examples:
        return DatasetSplit(train, [], notes)

    group_ids = group_examples([*train, *unique_examples])
    train_group_ids = set(group_ids[: len(train)])
    group_by_example = dict(zip(unique_examples, group_ids[len(train) :], strict=True))
    leaked_examples = [example for example in unique_examples if group_by_example[example] in train_group_ids]
    retained_examples = [example for example in unique_examples if group_by_example[example] not in train_group_ids]
    if leaked_examples:
        leaked_count_text = format_count(len(leaked_examples), "held-out example")
        notes.append(f"{leaked_count_text} moved to practice, for nearly repeating one there.")
    case_count = len({group_by_example[example] for example in retained_examples})
    retained_count = len(retained_examples)
    if case_count < retained_count:
        notes.append(
            f"Some held-out examples nearly repeat each other, so the {retained_count:,} count as {case_count:,}."
        )
    return DatasetSplit([*train, *leaked_examples], retained_examples, notes)


def deduplicate_examples(examples: Iterable[Example]) -> list[Example]:
    """Return the first example of each normalized (input, expected) pair, in order."""
    first_examples: dict[tuple[str, str], Example] = {}
    for example in examples:
        key = (normalize_text(example.input), normalize_text(example.expected))
        first_examples.setdefault(key, example)
    return list(first_examples.values())


def filter_valid_examples(examples: Sequence[Example], task_type: TaskType) -> tuple[list[Example], list[str]]:
    """Return the distinct examples that are valid for `task_type`, and notes on those that were dropped."""
    valid = []
    invalid_by_reason = defaultdict(list)
    for example in examples:
        reason = task_type.validate_example(example)
        if reason is None:
            valid.append(example)
        else:
            invalid_by_reason[reason].append(example)
    notes = [_describe_invalid_examples(invalid, reason) for reason, invalid in invalid_by_reason.items()]
    distinct = deduplicate_examples(valid)
    if repeat_count := len(valid) - len(distinct):
        notes.append(f"{format_count(repeat_count, 'exact repeat')} left out.")
    return distinct, notes


def _describe_invalid_examples(examples: Sequence[Example], reason: str) -> str:
    excerpts = [truncate_text(example.input, _MAX_QUOTED_CHARACTERS) for example in examples[:_MAX_QUOTED_EXAMPLES]]
    quotations = "; ".join(f"“{excerpt}”" for excerpt in excerpts)
    return f"{format_count(len(examples), 'example')} left out, each because {reason}: {quotations}."


def _compute_held_out_count(example_count: int) -> int:
    proportional_count = example_count // _EXAMPLES_PER_HELD_OUT_EXAMPLE
    return min(max(proportional_count, MIN_HELD_OUT_COUNT), MAX_HELD_OUT_COUNT)


def _draw_held_out(
    examples: Sequence[Example], task_type: TaskType, target_count: int, excluded_hashes: Collection[str] = ()
) -> DatasetSplit:
    """Hold out about `target_count` examples. The draw depends on their texts only, not on their order."""
    min_case_count = min(target_count, MIN_HELD_OUT_COUNT)
    held_out: list[Example] = []
    case_count = 0
    for group in _interleave_strata(_stratify_groups(examples, task_type)):
        # A group is one test case, and the gate needs `min_case_count` cases whatever the number of rows.
        has_capacity = len(held_out) + len(group) <= target_count or case_count < min_case_count
        if has_capacity and _can_hold_out(group, excluded_hashes):
            held_out.extend(group)
            case_count += 1
    selected = set(held_out)
    return DatasetSplit([example for example in examples if example not in selected], held_out)


def _stratify_groups(examples: Sequence[Example], task_type: TaskType) -> dict[str, list[list[Example]]]:
    """Return the near-duplicate groups of each stratum, ordered by input hash."""
    groups_by_id = defaultdict(list)
    for example, group_id in zip(examples, group_examples(examples), strict=True):
        groups_by_id[group_id].append(example)
    normalized_labels = {normalize_text(label) for label in task_type.get_labels(examples)}
    strata = defaultdict(list)
    for group in sorted(groups_by_id.values(), key=_compute_min_input_hash):
        expected = min(example.expected for example in group)
        strata[task_type.get_stratification_key(expected, normalized_labels)].append(group)
    return strata


def _compute_min_input_hash(group: Sequence[Example]) -> str:
    return min(compute_input_hash(example.input) for example in group)


def _interleave_strata(strata: dict[str, list[list[Example]]]) -> list[list[Example]]:
    """Order the groups so that every prefix is a stratified sample (systematic sampling).

    Each stratum's groups are spread evenly over [0, 1), from an offset derived from its key. Its last group is
    omitted, so that the train set has every stratum.
    """
    ranked = []
    for key, groups in strata.items():
        offset = int(compute_digest(key)[:_OFFSET_HEX_DIGITS], 16) / 16**_OFFSET_HEX_DIGITS
        for index in range(len(groups) - 1):
            ranked.append(((index + offset) / len(groups), key, index))
    return [strata[key][index] for _, key, index in sorted(ranked)]


def _can_hold_out(group: Sequence[Example], excluded_hashes: Collection[str]) -> bool:
    if len(group) > _MAX_HELD_OUT_GROUP_SIZE:
        return False
    has_conflicting_targets = len({normalize_text(example.input) for example in group}) < len(group)
    is_excluded = any(compute_input_hash(example.input) in excluded_hashes for example in group)
    return not has_conflicting_targets and not is_excluded
