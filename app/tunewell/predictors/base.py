"""The predictor protocols."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

lazy import numpy as np
lazy from numpy.typing import NDArray

from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.datasets.catalog import Catalog
from tunewell.datasets.example import Example
from tunewell.features.base import DenseMatrix
from tunewell.features.store import FeatureStore
from tunewell.tasks.base import OutputSchema, TaskType
lazy from tunewell.features.matrix import Featurizer

MAX_ALTERNATIVES = 8

type ClassProbabilities = dict[str, float]
"""The probabilities of up to `MAX_ALTERNATIVES` answers, as stored strings. The largest is the prediction."""
type Arrays = Mapping[str, NDArray[Any]]


class RecordProbabilities(dict[str, float]):
    """`ClassProbabilities` of records, with the probability of each field of the likeliest one."""

    field_confidences: dict[str, float]


@dataclass(frozen=True)
class FitContext:
    """Everything that a predictor may learn from. Nothing in it leads to a held-out example."""

    task_type: TaskType
    output_schema: OutputSchema
    examples: Sequence[Example]
    groups: Sequence[int]
    """The near-duplicate group of each example."""
    feature_store: FeatureStore
    encoders: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    """The config's hints and skills."""
    label_descriptions: Mapping[str, str] = field(default_factory=dict)
    unlabeled_inputs: tuple[str, ...] = ()
    catalog: Catalog | None = None
    model_name: str = ""
    """The config's chat model."""
    prompt_template: str = ""
    """The zero-shot prompt for that model, with `INPUT_PLACEHOLDER` in place of the input."""

    @property
    def featurizer(self) -> Featurizer:
        """The default features: the embeddings of `encoders`, and n-grams."""
        return Featurizer(self.feature_store, self.encoders)


class FittedPredictor(ABC):
    @abstractmethod
    def predict(self, texts: Sequence[str], job: Job) -> list[ClassProbabilities]:
        """Return the likeliest answers to each of `texts`, which is not empty. An empty result means no answer."""

    @abstractmethod
    def get_out_of_fold_predictions(self) -> Sequence[ClassProbabilities]:
        """Return a prediction for each train example, from a fit that saw no example of its group."""

    @cached_property
    def out_of_fold_confidences(self) -> list[float]:
        return [max(probabilities.values(), default=0) for probabilities in self.get_out_of_fold_predictions()]

    def export_arrays(self) -> Arrays | None:
        """Return the fitted state for `Predictor.load_arrays`, or None if it is not to be cached."""
        return None


class FittedClassifier(FittedPredictor):
    """A predictor that gives a probability for every label. Matrices have one column for each of `labels`."""

    def __init__(self, labels: Sequence[str], out_of_fold_probabilities: DenseMatrix) -> None:
        self.labels = labels
        self.out_of_fold_probabilities = out_of_fold_probabilities

    @abstractmethod
    def predict_proba(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        """Return probabilities of shape (len(texts), len(labels))."""

    def predict(self, texts: Sequence[str], job: Job) -> list[ClassProbabilities]:
        return self._select_alternatives(self.predict_proba(texts, job))

    def get_out_of_fold_predictions(self) -> Sequence[ClassProbabilities]:
        return self._out_of_fold_predictions

    @cached_property
    def _out_of_fold_predictions(self) -> list[ClassProbabilities]:
        return self._select_alternatives(self.out_of_fold_probabilities)

    def _select_alternatives(self, probabilities: DenseMatrix) -> list[ClassProbabilities]:
        top_columns = (-probabilities).argsort(axis=1, kind="stable")[:, :MAX_ALTERNATIVES]
        top_probabilities = np.take_along_axis(probabilities, top_columns, axis=1)
        return [
            {self.labels[column]: probability for column, probability in zip(columns, row, strict=True)}
            for columns, row in zip(top_columns.tolist(), top_probabilities.tolist(), strict=True)
        ]


class Predictor(FrozenModel):
    """The configuration of a learning algorithm. Every field needs a default."""

    name: str

    title: ClassVar[str]
    uses_encoders: ClassVar[bool] = False
    """Whether `fit` uses the context's encoders, so that tuning should try different ones."""
    is_proposed: ClassVar[bool] = True
    """Whether rounds try it. A predictor that is not proposed still runs the versions that use it."""
    reads_whole_input: ClassVar[bool] = False
    """Whether it also reads what follows the first `MAX_READ_CHARACTERS` of an input."""
    state_version: ClassVar[int] = 1
    """Increment it when a change of code makes cached arrays invalid."""

    @property
    def uses_llm_features(self) -> bool:
        """Whether it runs the config's chat model to extract features."""
        return False

    @classmethod
    @abstractmethod
    def supports_task_type(cls, task_type: TaskType) -> bool:
        """Return whether the predictor can learn targets of `task_type`."""

    @abstractmethod
    def fit(self, context: FitContext, job: Job) -> FittedPredictor:
        """Fit on the examples of `context`. Call `job.raise_if_cancelled` regularly."""

    def enable_llm_features(self) -> Predictor | None:
        """Return the variant that also uses the chat model's features, or None if there is none."""
        return None

    def select_review_encoders(self, encoders: tuple[str, ...], examples: Sequence[Example]) -> tuple[str, ...]:
        """Return those of `encoders` that outlier detection runs on every row. With none, it uses n-grams alone."""
        return encoders[:1]

    def format_label(self) -> str:
        """Return a lowercase phrase that distinguishes it in a config's summary."""
        return self.title.lower()

    def load_arrays(self, arrays: Arrays, context: FitContext, job: Job) -> FittedPredictor:
        """Restore the fit that `FittedPredictor.export_arrays` exported for an equal `context`."""
        return self.fit(context, job)

    def get_fit_dependencies(self, context: FitContext, job: Job) -> object:
        """Return JSON values for what a fit depends on, besides this config, the task type and the train set."""
        return [context.rules, context.featurizer.compute_digest(job) if self.uses_encoders else None]
