"""Embeddings diffused over their nearest-neighbor graph, which moves each toward the center of its cluster."""

from collections.abc import Sequence
from typing import Literal

lazy import numpy as np
lazy from scipy import sparse

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, ModelLoader, SparseMatrix
from tunewell.features.embeddings import EncoderExtractor, FieldEmbedder, normalize_rows

_MAX_NEIGHBOR_COUNT = 10
_ROWS_PER_NEIGHBOR = 20
_STEP_COUNT = 6
_RESTART_PROBABILITY = 0.2
_QUERY_BATCH_SIZE = 1000


class DiffusionGraph:
    """Personalized PageRank on the symmetric nearest-neighbor graph of `embeddings`.

    Attributes:
        diffused: One unit-length row for each row of `embeddings`.
    """

    def __init__(self, embeddings: DenseMatrix) -> None:
        self._embeddings = embeddings
        self._neighbor_count = max(min(_MAX_NEIGHBOR_COUNT, len(embeddings) // _ROWS_PER_NEIGHBOR), 1)
        adjacency = self._link_neighbors(embeddings)
        adjacency = adjacency + adjacency.T
        scaling = sparse.diags_array(adjacency.sum(axis=1) ** -0.5)
        transitions = (1 - _RESTART_PROBABILITY) * (scaling @ adjacency @ scaling)
        diffused = embeddings
        for _ in range(_STEP_COUNT):
            diffused = transitions @ diffused + _RESTART_PROBABILITY * embeddings
        self.diffused = normalize_rows(diffused)

    def diffuse_queries(self, queries: DenseMatrix) -> DenseMatrix:
        """Apply one step of the diffusion to rows that are not part of the graph."""
        neighbor_means = normalize_rows(self._link_neighbors(queries) @ self.diffused)
        return normalize_rows((1 - _RESTART_PROBABILITY) * neighbor_means + _RESTART_PROBABILITY * queries)

    def _link_neighbors(self, queries: DenseMatrix) -> SparseMatrix:
        """Return a matrix with a 1 for each of the nearest graph rows of each query."""
        count = self._neighbor_count
        batches = np.split(queries, range(_QUERY_BATCH_SIZE, len(queries), _QUERY_BATCH_SIZE))
        columns = np.concatenate(
            [np.argpartition(batch @ self._embeddings.T, -count, axis=1)[:, -count:].ravel() for batch in batches]
        )
        row_starts = np.arange(0, len(columns) + 1, count)
        shape = len(queries), len(self._embeddings)
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, row_starts), shape)


class DiffusedEmbedder:
    """Moves each embedding toward its neighbors among `graph_inputs`."""

    def __init__(self, embedder: FieldEmbedder, graph_inputs: Sequence[str], job: Job) -> None:
        self._embedder = embedder
        self._graph = DiffusionGraph(embedder.transform_texts(graph_inputs, job))
        self.train_features = self._graph.diffuse_queries(embedder.train_features)

    def transform_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        return self._graph.diffuse_queries(self._embedder.transform_texts(texts, job))


class DiffusedEmbeddings(EncoderExtractor):
    """Learns from unlabeled inputs. Unlike self-training it uses no target, so out-of-fold scores stay valid."""

    name: Literal["diffused-embeddings"] = "diffused-embeddings"
    unlabeled_inputs: tuple[str, ...] = ()
    """With none, the graph is that of the train inputs."""

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> DiffusedEmbedder:
        embedder = FieldEmbedder(models.load_encoder(self.encoder, job), train_inputs, job)
        return DiffusedEmbedder(embedder, self.unlabeled_inputs or train_inputs, job)
