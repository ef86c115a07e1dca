"""Steps that add train examples or reference passages to the prompt."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import Field

from tunewell.core.digest import compute_digest
from tunewell.core.formatting import format_count, truncate_text
from tunewell.datasets.example import Example
from tunewell.tasks.base import TaskType
from tunewell.workflows.components.base import Component
lazy from tunewell.workflows.component_context import ComponentContext
lazy from tunewell.workflows.row_state import RowState
lazy from tunewell.workflows.training_context import TrainingContext

_MAX_TOTAL_CHARACTERS = 4000
_MAX_CLASSIFICATION_INPUT_CHARACTERS = 400
"""The start of a long input is enough to demonstrate its label."""
_MAX_STATIC_POOL_SIZE = 2000
_SHORTLIST_NEIGHBOR_COUNT = 500
_CONFLICTING_STEPS = ("show-working", "weigh-options")


def _collect_examples(indices: Iterable[int], context: TrainingContext) -> list[Example]:
    """Return the examples at `indices`, skipping those that exceed the remaining character budget."""
    examples = []
    remaining_characters = _MAX_TOTAL_CHARACTERS
    for index in indices:
        example = context.examples[index]
        if context.task_type.has_closed_label_set and len(example.input) > _MAX_CLASSIFICATION_INPUT_CHARACTERS:
            example = example.copy_with(input=truncate_text(example.input, _MAX_CLASSIFICATION_INPUT_CHARACTERS))
        character_count = len(example.input) + len(example.expected)
        if character_count <= remaining_characters:
            examples.append(example)
            remaining_characters -= character_count
    return examples


def _interleave_labels(indices: Iterable[int], examples: Sequence[Example]) -> list[int]:
    """Reorder `indices` round-robin by label: each label's first example, then each label's second, and so on."""
    label_counts = Counter[str]()
    ranks = {}
    for index in indices:
        label_counts[examples[index].expected] += 1
        ranks[index] = label_counts[examples[index].expected]
    return sorted(ranks, key=ranks.__getitem__)


class StaticFewShot(Component):
    name: Literal["fixed-examples"] = "fixed-examples"
    count: int = Field(default=12, ge=1, le=100)

    title = "Fixed examples"
    about = "The model sees the same few examples before every row. They cost almost no time."
    rank = 20
    is_optional = False
    conflicts_with = _CONFLICTING_STEPS

    @classmethod
    def suits(cls, kind: TaskType) -> bool:
        return not kind.uses_catalog  # The id of another row's entry demonstrates nothing.

    def format_label(self) -> str:
        return format_count(self.count, "fixed example")

    def format_description(self) -> str:
        return f"The model sees the same {format_count(self.count, 'example')} before every row."

    def before(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        context = batch.training_context
        examples = context.examples
        pool = range(min(len(examples), _MAX_STATIC_POOL_SIZE))
        indices = sorted(pool, key=lambda index: compute_digest(examples[index].input))
        # Other answers keep their natural frequencies, so that the model sees which ones are common.
        if batch.task_type.has_closed_label_set:
            indices = _interleave_labels(indices, examples)
        for row in rows:
            excluded_group = context.get_group(row.train_index)
            allowed_indices = [index for index in indices[: self.count] if context.groups[index] != excluded_group]
            row.prompt.few_shot_examples += _collect_examples(allowed_indices, context)


class NearestNeighborFewShot(Component):
    name: Literal["similar-examples"] = "similar-examples"
    count: int = Field(default=6, ge=1, le=50)

    title = "Similar examples"
    about = "Before each row, the model sees the examples that are most like it."
    rank = 30
    is_optional = False
    uses_encoders = True
    conflicts_with = _CONFLICTING_STEPS

    @classmethod
    def suits(cls, kind: TaskType) -> bool:
        return not kind.uses_catalog  # The id of another row's entry demonstrates nothing.

    def format_label(self) -> str:
        return format_count(self.count, "similar example")

    def format_description(self) -> str:
        return f"Before each row, the model sees the {format_count(self.count, 'example')} most like it."

    def before(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        context = batch.training_context
        max_count = _SHORTLIST_NEIGHBOR_COUNT if any(row.prompt.shortlist for row in rows) else self.count
        inputs = [row.input for row in rows]
        train_indices = [row.train_index for row in rows]
        neighbor_lists = batch.neighbor_index.find_neighbors(inputs, train_indices, max_count, batch.job)
        for row, neighbors in zip(rows, neighbor_lists, strict=True):
            indices = [neighbor.train_index for neighbor in neighbors]
            if row.prompt.shortlist:
                indices = self._balance_labels(indices, row.prompt.shortlist, context.examples)
            # The nearest example goes last, next to the input.
            row.prompt.few_shot_examples += reversed(_collect_examples(indices, context))

    def _balance_labels(self, indices: Sequence[int], labels: Sequence[str], examples: Sequence[Example]) -> list[int]:
        """Give `labels` equal numbers of neighbors. Otherwise the model would only repeat the predictor's answer."""
        candidates = [index for index in indices if examples[index].expected in labels]
        selected = set(_interleave_labels(candidates, examples)[: self.count])
        return [index for index in candidates if index in selected]


class PassageRetrieval(Component):
    name: Literal["reference-notes"] = "reference-notes"
    count: int = Field(default=2, ge=1, le=10)

    title = "Reference notes"
    about = "With each row, the model sees the passages of your documents that bear on it."
    rank = 35
    uses_encoders = True

    def is_useful(self, training_context: TrainingContext) -> bool:
        return bool(training_context.notes)

    def before(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        passages = batch.training_context.notes
        if not passages:
            return
        passage_embeddings = batch.neighbor_index.embed_texts(passages, batch.job)
        input_embeddings = batch.neighbor_index.embed_texts([row.input for row in rows], batch.job)
        for row, cosines in zip(rows, input_embeddings @ passage_embeddings.T, strict=True):
            row.prompt.notes += [passages[index] for index in (-cosines).argsort()[: self.count]]
