"""The feature extractor protocols."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy import sparse

from tunewell.core.digest import compute_digest
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.llm.protocol import Encoder, HiddenStateModel

# Aliases are evaluated lazily. A dataclass field that named `np` directly would import NumPy at start-up.
type DenseMatrix = NDArray[np.float32]
type IndexArray = NDArray[np.intp]
type SparseMatrix = sparse.csr_array
type EncoderLoader = Callable[[str, Job], Encoder]
type StateModelLoader = Callable[[str, Job], HiddenStateModel]


@dataclass(frozen=True)
class ModelLoader:
    """Opens models by name."""

    load_encoder: EncoderLoader
    load_state_model: StateModelLoader | None = None


class FittedExtractor[F](Protocol):
    """Maps texts to rows of features. A row has an L2 norm of at most 1, so a dot product is a similarity."""

    @property
    def train_features(self) -> F:
        """The features of the texts that the extractor was fitted on, in their order."""

    def transform_texts(self, texts: Sequence[str], job: Job) -> F:
        """Return features of shape (len(texts), feature_count). A row does not depend on the other texts."""


class FeatureExtractor[F](FrozenModel):
    """The configuration of one kind of feature. `F` is its matrix type."""

    name: str

    @abstractmethod
    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> FittedExtractor[F]:
        """Fit on `train_inputs`. Extractors never see targets, so their features are valid out of fold."""

    def compute_digest(self, models: ModelLoader, job: Job) -> str:
        """Return a digest that changes whenever the same train inputs might give different features."""
        return compute_digest(self)
