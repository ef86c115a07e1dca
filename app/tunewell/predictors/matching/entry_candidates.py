"""The candidate answers of a matching task for each input, with their features."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

lazy import numpy as np

from tunewell.core.jobs import Job
from tunewell.datasets.catalog import Catalog
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.example import Example
from tunewell.features.base import DenseMatrix, IndexArray
from tunewell.predictors.matching.entry_pairs import PAIR_FEATURE_NAMES, EntryComparer
lazy from tunewell.predictors.matching.catalog_index import LexicalIndex, Retrieval, get_catalog_index

NO_MATCH = -1
PADDING = -2
UNKNOWN_ENTRY = -3

_CANDIDATE_FEATURE_NAMES = (
    "similarity",
    "relative_similarity",
    "margin",
    "mean_similarity",
    "example_similarity",
    "has_dissimilar_example",
)
_NO_MATCH_FEATURE_NAMES = ("no_match", "no_match_example_similarity")
FEATURE_NAMES = (*_CANDIDATE_FEATURE_NAMES, *PAIR_FEATURE_NAMES, *_NO_MATCH_FEATURE_NAMES)

_RETRIEVED_COUNT = 10
_MAX_RECALLED_COUNT = 2
"""The most candidates that come only from similar examples."""
_NEIGHBOR_COUNT = 10
_MIN_NEIGHBOR_SIMILARITY = 0.3
_MIN_REPEAT_SIMILARITY = 0.8


class CandidateBatch(NamedTuple):
    entries: IndexArray
    """Shape (row_count, candidate_count). Each value is an index into the catalog, `NO_MATCH` or `PADDING`."""
    features: DenseMatrix
    """Shape (row_count, candidate_count, len(FEATURE_NAMES))."""

    def select_rows(self, rows: IndexArray) -> CandidateBatch:
        return CandidateBatch(self.entries[rows], self.features[rows])


class CandidateFeaturizer:
    """The candidates are the most similar entries, the entries of the most similar `examples`, and no match.

    Attributes:
        targets: The catalog index of each example's target, `NO_MATCH`, or `UNKNOWN_ENTRY`.
    """

    def __init__(self, catalog: Catalog, examples: Sequence[Example], groups: Sequence[int]) -> None:
        self.catalog = catalog
        self.targets = np.array([_find_target(example, catalog) for example in examples], np.intp)
        self._inputs = [example.input for example in examples]
        self._groups = np.array(groups, np.intp)
        self._catalog_index = get_catalog_index(catalog)
        self._comparer = EntryComparer(catalog)
        self._example_index = LexicalIndex([(text, "") for text in self._inputs]) if examples else None
        self._groups_by_entry = defaultdict[int, set[int]](set)
        for target, group in zip(self.targets.tolist(), groups, strict=True):
            self._groups_by_entry[target].add(group)

    def featurize_texts(self, texts: Sequence[str], job: Job) -> CandidateBatch:
        return self._build_batch(texts, [None] * len(texts), job)

    def featurize_examples(self, job: Job) -> CandidateBatch:
        """Featurize each example as if its near-duplicate group were not among the examples."""
        return self._build_batch(self._inputs, self._groups.tolist(), job)

    def _build_batch(self, texts: Sequence[str], excluded_groups: Sequence[int | None], job: Job) -> CandidateBatch:
        shape = len(texts), 1 + _RETRIEVED_COUNT + _MAX_RECALLED_COUNT
        batch = CandidateBatch(np.full(shape, PADDING, np.intp), np.zeros((*shape, len(FEATURE_NAMES)), np.float32))
        if self._example_index is None:
            neighbor_lists: Sequence[Retrieval | None] = [None] * len(texts)
        else:
            neighbor_lists = self._example_index.retrieve_documents(texts, _NEIGHBOR_COUNT, job)
        retrievals = self._catalog_index.retrieve_documents(texts, _RETRIEVED_COUNT, job)
        for row, (text, group) in enumerate(zip(texts, excluded_groups, strict=True)):
            job.raise_if_cancelled()
            example_similarities = self._compute_example_similarities(neighbor_lists[row], group)
            batch.entries[row, 0] = NO_MATCH
            batch.features[row, 0, -len(_NO_MATCH_FEATURE_NAMES) :] = 1, example_similarities.pop(NO_MATCH, 0)
            similarities = dict(zip(*(values.tolist() for values in retrievals[row]), strict=True))
            recalled_entries = [entry for entry in example_similarities if entry not in similarities]
            similarities |= dict.fromkeys(recalled_entries[:_MAX_RECALLED_COUNT], 0)
            if similarities:
                columns = slice(1, 1 + len(similarities))
                batch.entries[row, columns] = list(similarities)
                batch.features[row, columns, : -len(_NO_MATCH_FEATURE_NAMES)] = self._compute_features(
                    text, similarities, example_similarities, group
                )
        return batch

    def _compute_example_similarities(
        self, neighbors: Retrieval | None, excluded_group: int | None
    ) -> dict[int, float]:
        """Return the similarity of the nearest example of each target among `neighbors`, the highest first."""
        similarities: dict[int, float] = {}
        for index, similarity in zip(*(values.tolist() for values in neighbors or ()), strict=True):
            target = int(self.targets[index])
            is_usable = target != UNKNOWN_ENTRY and self._groups[index] != excluded_group
            if is_usable and similarity >= _MIN_NEIGHBOR_SIMILARITY:
                similarities.setdefault(target, similarity)
        return similarities

    def _compute_features(
        self,
        text: str,
        similarities: dict[int, float],
        example_similarities: dict[int, float],
        excluded_group: int | None,
    ) -> list[list[float]]:
        first_similarity, second_similarity, *_ = *similarities.values(), 0
        mean_similarity = sum(similarities.values()) / _RETRIEVED_COUNT
        rows: list[list[float]] = []
        pair_features = self._comparer.compare_entries(text, list(similarities))
        for (entry, similarity), pair_row in zip(similarities.items(), pair_features, strict=True):
            example_similarity = example_similarities.get(entry, 0)
            # Where each entry matches one input, this counts against an entry. Where entries recur, it counts for one.
            has_example = any(group != excluded_group for group in self._groups_by_entry.get(entry, ()))
            has_dissimilar_example = has_example and example_similarity < _MIN_REPEAT_SIMILARITY
            rows.append(
                [
                    similarity,
                    similarity / (first_similarity or 1),
                    similarity - (first_similarity if rows else second_similarity),
                    mean_similarity,
                    example_similarity**2,
                    has_dissimilar_example,
                    *pair_row,
                ]
            )
        return rows


def _find_target(example: Example, catalog: Catalog) -> int:
    if example.expected == ABSENT_ANSWER:
        return NO_MATCH
    index = catalog.find_index(example.expected)
    return UNKNOWN_ENTRY if index is None else index
