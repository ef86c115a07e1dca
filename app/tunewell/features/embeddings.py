"""One embedding for each input, however long, from a sentence encoder."""

from collections.abc import Sequence
from typing import Literal

lazy import numpy as np
lazy from scipy.special import softmax

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, EncoderLoader, FeatureExtractor, ModelLoader
from tunewell.features.chunking import Chunker
from tunewell.features.input_layout import InputLayout
from tunewell.llm.protocol import Encoder

_ATTENTION_INVERSE_TEMPERATURE = 20
_MIN_NORM = 1e-6


def normalize_rows(vectors: DenseMatrix) -> DenseMatrix:
    """Scale each row to L2 norm 1. A row of zeros stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), _MIN_NORM))


def concatenate_embeddings(blocks: Sequence[DenseMatrix]) -> DenseMatrix:
    """Join blocks side by side, scaled so that a dot product is the mean of the blocks' dot products."""
    return np.hstack([block / len(blocks) ** 0.5 for block in blocks], dtype=np.float32)


def select_contextual_encoder(names: Sequence[str], load_encoder: EncoderLoader, job: Job) -> Encoder:
    """Return the first encoder of `names` that is not static, or else the last one."""
    for name in names:
        encoder = load_encoder(name, job)
        if not encoder.is_static:
            break
    return encoder


class EncoderExtractor(FeatureExtractor[DenseMatrix]):
    """The base class of extractors that use the encoder named `encoder`."""

    encoder: str

    def compute_digest(self, models: ModelLoader, job: Job) -> str:
        return compute_digest(self, models.load_encoder(self.encoder, job).digest)


class PooledEmbedder:
    """Pools the chunk vectors of each text, and centers them on the mean of the train inputs."""

    def __init__(self, encoder: Encoder, train_inputs: Sequence[str], job: Job) -> None:
        self._encoder = encoder
        self._chunker = Chunker(train_inputs)
        uncentered = self._pool_chunks(train_inputs, job)
        self._center = uncentered.mean(axis=0)
        self.train_features = normalize_rows(uncentered - self._center)

    def transform_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        return normalize_rows(self._pool_chunks(texts, job) - self._center)

    def _pool_chunks(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        chunk_lists = [self._chunker.split_text(text) for text in texts]
        vectors = self._encoder.embed_texts([chunk for chunks in chunk_lists for chunk in chunks], job)
        if len(vectors) == len(texts):
            return vectors
        boundaries = np.cumsum([len(chunks) for chunks in chunk_lists])[:-1]
        pooled = []
        for text, chunks, chunk_vectors in zip(texts, chunk_lists, np.split(vectors, boundaries), strict=True):
            if self._chunker.is_overlong(text):
                weights = self._compute_attention(chunk_vectors)
            else:
                weights = np.array([len(chunk) or 1 for chunk in chunks], np.float32)
            pooled.append(weights @ chunk_vectors)
        return normalize_rows(np.array(pooled, np.float32))

    def _compute_attention(self, chunk_vectors: DenseMatrix) -> DenseMatrix:
        """Weight chunks by their similarity to the train inputs, so that filler does not dilute the relevant text."""
        similarities = normalize_rows(chunk_vectors - self._center) @ self.train_features.T
        return np.asarray(softmax(_ATTENTION_INVERSE_TEMPERATURE * similarities.max(axis=1)))


class TextEmbeddings(EncoderExtractor):
    name: Literal["embeddings"] = "embeddings"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> PooledEmbedder:
        return PooledEmbedder(models.load_encoder(self.encoder, job), train_inputs, job)


class FieldEmbedder:
    """Embeds each text group of the inputs' layout separately, and concatenates the results."""

    def __init__(self, encoder: Encoder, train_inputs: Sequence[str], job: Job) -> None:
        self._layout = InputLayout.from_inputs(train_inputs)
        self._embedders = [PooledEmbedder(encoder, texts, job) for texts in self._layout.split_texts(train_inputs)]
        self.train_embeddings = [embedder.train_features for embedder in self._embedders]
        self.train_features = concatenate_embeddings(self.train_embeddings)

    def embed_fields(self, texts: Sequence[str], job: Job) -> list[DenseMatrix]:
        """Return one matrix for each text group."""
        groups = zip(self._embedders, self._layout.split_texts(texts), strict=True)
        return [embedder.transform_texts(group_texts, job) for embedder, group_texts in groups]

    def transform_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        return concatenate_embeddings(self.embed_fields(texts, job))


class FieldEmbeddings(EncoderExtractor):
    """Like `TextEmbeddings`, but without column names and attributes, and with the texts of a pair apart."""

    name: Literal["field-embeddings"] = "field-embeddings"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> FieldEmbedder:
        return FieldEmbedder(models.load_encoder(self.encoder, job), train_inputs, job)
