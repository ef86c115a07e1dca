"""Suggesting new labels from recent rows that resemble each other more than they resemble any example."""

from collections.abc import Sequence
from dataclasses import dataclass

lazy import numpy as np
lazy from scipy.cluster import hierarchy
lazy from scipy.spatial.distance import squareform

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.features.base import DenseMatrix
from tunewell.features.embeddings import FieldEmbedder
from tunewell.learning.classifier_provider import ClassifierProvider, require_closed_label_set
from tunewell.learning.clustering import sum_clusters
from tunewell.learning.groups import Topic, attach_rows, build_groups, sort_by_centrality
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRow, RowFilter, RowOrder
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.example_service import ExampleService

_MAX_RUN_COUNT = 4
_MAX_ROW_COUNT = 2000
_MIN_TOPIC_SIZE = 4
_MAX_TOPIC_COUNT = 6
_MAX_EXAMPLE_COUNT = 4000
_OUTLIER_QUANTILE = 0.35
"""Far looser than for review: it is the cluster, and not one row, that must be far from the examples."""
_MIN_NEIGHBOR_COUNT = 2
_NEIGHBOR_SHARE = 0.25
"""Of the examples that a known topic of the cluster's size would have, the share that it is compared with."""
_LINKAGE_COSINE_SHARE = 0.85
"""Below 1, since a cut at the typical cosine would split half of all labels."""
_MAX_LABEL_FIT = 0.8
_MIN_SCORE = 0.15
"""The least novelty times the square root of the size: a small cluster can be novel by chance."""


def find_novel_clusters(rows: DenseMatrix, examples: DenseMatrix, labels: Sequence[str]) -> list[list[int]]:
    """Cluster the outliers among `rows`, and return the clusters that no example covers, the clearest first.

    Average linkage stops where a cluster is about as tight as one of `labels`, which has one item per example.
    A cluster's novelty is its mean inner cosine, less its mean cosine with its nearest examples. Its fit is its mean
    cosine with the nearest label's examples, as a share of their own.
    """
    example_cosines = examples @ examples.T
    class_indices = np.unique(labels, return_inverse=True)[1]
    same_label_cosines = example_cosines[np.triu(class_indices[:, None] == class_indices, 1)]
    np.fill_diagonal(example_cosines, -1)
    cosines = rows @ examples.T
    outliers = np.flatnonzero(cosines.max(axis=1) < np.quantile(example_cosines.max(axis=1), _OUTLIER_QUANTILE))
    if len(outliers) < _MIN_TOPIC_SIZE or not len(same_label_cosines):
        return []
    typical_cosine = np.median(same_label_cosines)
    label_sums = sum_clusters(examples, class_indices)
    label_sizes = np.bincount(class_indices)
    # One pair at the typical cosine is added to each label, so that a label with one example has a value.
    label_cosines = (np.square(label_sums).sum(axis=1) / label_sizes - 1 + typical_cosine) / label_sizes
    tree = hierarchy.average(squareform(np.maximum(1 - rows[outliers] @ rows[outliers].T, 0), checks=False))
    clusters = hierarchy.fcluster(tree, 1 - _LINKAGE_COSINE_SHARE * typical_cosine, "distance")
    scored_clusters = []
    for cluster in np.flatnonzero(np.bincount(clusters) >= _MIN_TOPIC_SIZE):
        members = outliers[clusters == cluster]
        inner_cosine = (np.square(rows[members].sum(axis=0)).sum() / len(members) - 1) / (len(members) - 1)
        expected_count = len(members) * len(examples) / len(rows)
        neighbor_count = max(_MIN_NEIGHBOR_COUNT, round(_NEIGHBOR_SHARE * expected_count))
        novelty = inner_cosine - np.sort(cosines[members].mean(axis=0))[-neighbor_count:].mean()
        score = novelty * len(members) ** 0.5
        cross_cosines = label_sums @ rows[members].mean(axis=0) / label_sizes
        nearest_label = cross_cosines.argmax()
        if score >= _MIN_SCORE and cross_cosines[nearest_label] < _MAX_LABEL_FIT * label_cosines[nearest_label]:
            scored_clusters.append((score, members.tolist()))
    return [members for _, members in sorted(scored_clusters, reverse=True)]


@dataclass(frozen=True)
class TopicFinder:
    example_service: ExampleService
    batch_repository: BatchRepository
    classifier_provider: ClassifierProvider

    def suggest_topics(self, record: WorkflowRecord, job: Job) -> list[Topic]:
        """Return groups of recent rows that no example covers, the clearest first. No spot check is among them."""
        require_closed_label_set(record)
        train_set = self.example_service.get_train_set(record)
        rows = self._list_recent_rows(record, [example.input for example in train_set.examples])
        examples = list(dict(zip(train_set.groups, train_set.examples, strict=True)).values())
        examples = examples[:: 1 + len(examples) // _MAX_EXAMPLE_COUNT]
        if len(rows) < _MIN_TOPIC_SIZE or not examples:
            return []
        texts = [*(row.input for row in rows), *(example.input for example in examples)]
        embeddings = FieldEmbedder(self.classifier_provider.load_encoder(record, job), texts, job).train_features
        row_embeddings, example_embeddings = np.split(embeddings, [len(rows)])
        targets = [normalize_text(example.expected) for example in examples]
        clusters = find_novel_clusters(row_embeddings, example_embeddings, targets)[:_MAX_TOPIC_COUNT]
        labels = {*train_set.descriptions, *(example.expected for example in train_set.examples)}
        groups = build_groups(texts, [sort_by_centrality(embeddings, members) for members in clusters], labels)
        return [attach_rows(group, rows) for group in groups]

    def _list_recent_rows(self, record: WorkflowRecord, example_inputs: Sequence[str]) -> list[BatchRow]:
        """Return distinct predicted rows of the latest runs that have no human label."""
        seen_inputs = {"", *map(normalize_text, example_inputs)}
        rows: list[BatchRow] = []
        runs = [run for run in self.batch_repository.list_runs(record) if run.purpose == "use"]
        for run in runs[:_MAX_RUN_COUNT]:
            spot_checks = self.batch_repository.list_rows(run, RowFilter.SPOT_CHECKS)
            seen_inputs.update(normalize_text(row.input) for row in spot_checks)
            limit = _MAX_ROW_COUNT - len(rows)
            for row in self.batch_repository.list_rows(run, RowFilter.ASSESSABLE, order=RowOrder.SHUFFLED, limit=limit):
                key = normalize_text(row.input)
                if row.human_label is None and key not in seen_inputs:
                    seen_inputs.add(key)
                    rows.append(row)
        return rows
