"""Keeping examples consistent with a catalog."""

from collections.abc import Sequence
from typing import NamedTuple

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import format_count, format_list, truncate_text
from tunewell.core.jobs import Job
from tunewell.datasets.catalog import Catalog
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.example import Example
from tunewell.tasks.base import TaskType
lazy from tunewell.predictors.matching.catalog_index import get_catalog_index

_MAX_UNKNOWN_FRACTION = 0.5
_MAX_QUOTED_EXAMPLE_COUNT = 5
_MAX_QUOTED_CHARACTERS = 40


class CatalogChange(NamedTuple):
    """How `catalog` differs from the one that it replaces."""

    catalog: Catalog
    added_count: int
    changed_count: int
    removed_count: int

    @classmethod
    def from_catalogs(cls, previous: Catalog, catalog: Catalog) -> CatalogChange:
        added_count = changed_count = 0
        for entry in map(catalog.get_entry, range(len(catalog))):
            previous_entry = previous.find_entry(entry.id)
            added_count += previous_entry is None
            changed_count += previous_entry not in (None, entry)
        return cls(catalog, added_count, changed_count, len(previous) - len(catalog) + added_count)

    def format_summary(self) -> str:
        return (
            f"The catalogue has {format_count(len(self.catalog), 'entry', 'entries')}: {self.added_count:,} new, "
            f"{self.changed_count:,} changed and {self.removed_count:,} removed."
        )


def validate_catalog_use(task_type: TaskType, *, has_catalog: bool) -> None:
    """Raise `InvalidInputError` unless a catalog is supplied exactly if `task_type` uses one."""
    if task_type.uses_catalog and not has_catalog:
        raise InvalidInputError(
            f"The task type {task_type.name} requires a catalogue. Pass one when the workflow is created.",
            code="catalog_required",
        )
    if has_catalog and not task_type.uses_catalog:
        raise InvalidInputError(f"The task type {task_type.name} takes no catalogue.", code="catalog_not_supported")


def validate_entry_id(text: str, catalog: Catalog) -> str:
    """Return the stored answer that `text` spells. Raises `InvalidInputError` if `catalog` has no such entry."""
    answer = catalog.resolve_answer(text)
    if answer is None:
        entry_id = truncate_text(text)
        raise InvalidInputError(
            f"The catalogue has no entry with the id “{entry_id}”.", code="catalog_entry_not_found", entry_id=entry_id
        )
    return answer


def resolve_example_ids(
    examples: Sequence[Example], catalog: Catalog, *, is_held_out: bool = False
) -> tuple[list[Example], list[str]]:
    """Return the `examples` whose target is in `catalog`, and a note on the others. Held-out ones are not quoted."""
    resolved, unresolved = catalog.resolve_examples(examples)
    if not unresolved:
        return resolved, []
    count_text = format_count(len(unresolved), "held-out example" if is_held_out else "example")
    note = f"{count_text} left out, with an id that is not in the catalogue"
    quotations = [
        f"“{truncate_text(example.input, _MAX_QUOTED_CHARACTERS)}” ({truncate_text(example.expected)})"
        for example in unresolved[:_MAX_QUOTED_EXAMPLE_COUNT]
    ]
    return resolved, [f"{note}." if is_held_out else f"{note}: {format_list(quotations)}."]


def validate_example_ids(examples: Sequence[Example], catalog: Catalog) -> None:
    """Raise `InvalidInputError` if most of the ids in `examples` are not in `catalog`."""
    answers = [catalog.resolve_answer(example.expected) for example in examples]
    id_count = len(answers) - answers.count(ABSENT_ANSWER)
    if (unknown_count := answers.count(None)) > _MAX_UNKNOWN_FRACTION * id_count:
        header = catalog.header
        column_name = header.columns[header.id_index]
        raise InvalidInputError(
            f"{unknown_count:,} of the {id_count:,} ids in the examples are not in the column “{column_name}” of "
            f"{header.source}.",
            code="catalog_ids_unknown",
            unknown_count=unknown_count,
            id_count=id_count,
            column_name=column_name,
            file_name=header.source,
        )


def find_outdated_examples(examples: Sequence[Example], previous: Catalog, catalog: Catalog) -> set[Example]:
    """Return the `examples` that matched no entry of `previous`, and are now most similar to a new entry."""
    unmatched = [example for example in examples if example.expected == ABSENT_ANSWER]
    retrievals = get_catalog_index(catalog).retrieve_documents([example.input for example in unmatched], 1, Job())
    return {
        example
        for example, retrieval in zip(unmatched, retrievals, strict=True)
        if any(previous.find_index(catalog.get_id(index)) is None for index in retrieval.indices.tolist())
    }
