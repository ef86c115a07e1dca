"""Grouping examples into independent cases."""

from collections.abc import Sequence

from tunewell.datasets.deduplication import group_near_duplicates
from tunewell.datasets.example import Example


def group_examples(examples: Sequence[Example]) -> list[int]:
    """Return a group id for each example. Examples whose inputs are near-duplicates share one."""
    return group_near_duplicates([example.input for example in examples])


def select_independent_cases(held_out_inputs: Sequence[str], train_inputs: Sequence[str]) -> list[int]:
    """Return the index of the oldest held-out input of each near-duplicate group that has no train input."""
    if not held_out_inputs:
        return []
    group_ids = group_near_duplicates([*train_inputs, *held_out_inputs])
    train_group_ids = set(group_ids[: len(train_inputs)])
    first_index_by_group: dict[int, int] = {}
    for index, group_id in enumerate(group_ids[len(train_inputs) :]):
        if group_id not in train_group_ids:
            first_index_by_group.setdefault(group_id, index)
    return list(first_index_by_group.values())
