"""Clustering unit-length embeddings without a given number of clusters."""

lazy import numpy as np
lazy from scipy import sparse
lazy from scipy.cluster import hierarchy
lazy from scipy.spatial.distance import squareform

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, IndexArray
from tunewell.features.embeddings import normalize_rows
from tunewell.features.smoothing import DiffusionGraph
from tunewell.predictors.kernel_ridge import split_rows

_MAX_SAMPLE_SIZE = 4000
"""Agglomeration is quadratic. Other rows join the nearest cluster of a sample of this size."""
_MAX_CLUSTER_COUNT = 120
_MIN_MEAN_CLUSTER_SIZE = 8
_CLUSTER_COUNT_GRID_SIZE = 28
_SILHOUETTE_TOLERANCE = 0.05
_CUT_QUANTILE = 0.75
_REFINEMENT_STEP_COUNT = 5


def cluster_embeddings(embeddings: DenseMatrix, job: Job, cluster_count: int | None = None) -> IndexArray:
    """Return the cluster of each row.

    Rows are diffused, joined by Ward's method, and refined by k-means. The silhouette is flat near its maximum, so
    without a `cluster_count` a fine cut is taken from those near it: merging groups is easier than splitting them.
    """
    clusters = np.zeros(len(embeddings), np.intp)
    if len(embeddings) < 2:
        return clusters
    sample_rows, other_rows = np.split(np.random.default_rng(0).permutation(len(embeddings)), [_MAX_SAMPLE_SIZE])
    sample = embeddings[sample_rows]
    graph = DiffusionGraph(sample)
    job.raise_if_cancelled()
    distances = np.sqrt(np.maximum(2 - 2 * graph.diffused @ graph.diffused.T, 0))
    tree = hierarchy.ward(squareform(distances, checks=False))
    cuts = []
    for count in [cluster_count] if cluster_count else _list_cluster_counts(len(sample)):
        job.raise_if_cancelled()
        centroids = _refine_centroids(graph.diffused, hierarchy.fcluster(tree, count, "maxclust"))
        cuts.append((_compute_silhouette(sample, (graph.diffused @ centroids.T).argmax(axis=1)), centroids))
    best_score = max(score for score, _ in cuts)
    good_cuts = [
        centroids for score, centroids in cuts if best_score - score <= _SILHOUETTE_TOLERANCE * abs(best_score)
    ]
    centroids = good_cuts[int(_CUT_QUANTILE * len(good_cuts))]
    clusters[sample_rows] = (graph.diffused @ centroids.T).argmax(axis=1)
    for batch in split_rows(len(other_rows)):
        job.raise_if_cancelled()
        rows = other_rows[batch]
        clusters[rows] = (graph.diffuse_queries(embeddings[rows]) @ centroids.T).argmax(axis=1)
    return clusters


def sum_clusters(embeddings: DenseMatrix, clusters: IndexArray) -> DenseMatrix:
    """Return the sum of each cluster's rows, of shape (clusters.max() + 1, dimension)."""
    indicator = sparse.csr_array((np.ones(len(clusters), np.float32), (clusters, np.arange(len(clusters)))))
    return np.asarray(indicator @ embeddings)


def _list_cluster_counts(row_count: int) -> list[int]:
    max_count = max(min(_MAX_CLUSTER_COUNT, row_count // _MIN_MEAN_CLUSTER_SIZE), 2)
    return sorted({round(count) for count in np.geomspace(2, max_count, _CLUSTER_COUNT_GRID_SIZE).tolist()})


def _refine_centroids(embeddings: DenseMatrix, clusters: IndexArray) -> DenseMatrix:
    """Run spherical k-means from `clusters`. A cluster that becomes empty is dropped."""
    for _ in range(_REFINEMENT_STEP_COUNT):
        centroids = normalize_rows(sum_clusters(embeddings, np.unique(clusters, return_inverse=True)[1]))
        clusters = (embeddings @ centroids.T).argmax(axis=1)
    return centroids


def _compute_silhouette(embeddings: DenseMatrix, clusters: IndexArray) -> float:
    """Return the mean silhouette under cosine distance, which the clusters' sums give in linear time."""
    clusters = np.unique(clusters, return_inverse=True)[1]
    sizes = np.bincount(clusters)
    if len(sizes) < 2:
        return 0
    similarity_sums = embeddings @ sum_clusters(embeddings, clusters).T
    own_cells = np.arange(len(clusters)), clusters
    own_distances = 1 - (similarity_sums[own_cells] - 1) / np.maximum(sizes[clusters] - 1, 1)
    other_distances = 1 - similarity_sums / sizes
    other_distances[own_cells] = np.inf
    nearest_distances = other_distances.min(axis=1)
    scales = np.maximum(np.maximum(own_distances, nearest_distances), np.finfo(np.float32).eps)
    return float(np.where(sizes[clusters] > 1, (nearest_distances - own_distances) / scales, 0).mean())
