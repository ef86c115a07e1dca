"""Features from one forward pass of a chat model: its last hidden state, and its probability of each label."""

from collections.abc import Sequence
from typing import Literal

lazy import numpy as np

from tunewell.core.digest import compute_digest
from tunewell.core.errors import ModelError
from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, FeatureExtractor, ModelLoader
from tunewell.features.embeddings import normalize_rows
from tunewell.llm.protocol import ChoiceRequest, HiddenStateModel, Message

INPUT_PLACEHOLDER = "{input}"
_MAX_INPUT_CHARACTERS = 6000
"""The prompt holds only this much of an input. The stack's other features read all of it."""
_MIN_STANDARD_DEVIATION = 1e-6


class PromptedExtractor(FeatureExtractor[DenseMatrix]):
    """The base class of extractors that put each input into `prompt_template` and run `model` on it."""

    model: str
    prompt_template: str
    labels: tuple[str, ...]

    def compute_digest(self, models: ModelLoader, job: Job) -> str:
        return compute_digest(self, self.load_model(models, job).digest)

    def load_model(self, models: ModelLoader, job: Job) -> HiddenStateModel:
        if models.load_state_model is None:
            message = f"The hidden states of the model {self.model} are not available."
            raise ModelError(message, code="hidden_states_unavailable", name=self.model)
        return models.load_state_model(self.model, job)

    def build_requests(self, texts: Sequence[str]) -> list[ChoiceRequest]:
        prompts = (self.prompt_template.replace(INPUT_PLACEHOLDER, text[:_MAX_INPUT_CHARACTERS]) for text in texts)
        return [ChoiceRequest(prompt=(Message(role="user", text=prompt),), options=self.labels) for prompt in prompts]


class HiddenStateScaler:
    """Standardizes each dimension, because a few dimensions of a hidden state dominate its norm."""

    def __init__(
        self, extractor: PromptedExtractor, model: HiddenStateModel, train_inputs: Sequence[str], job: Job
    ) -> None:
        self._extractor = extractor
        self._model = model
        states = self._extract_states(train_inputs, job)
        self._means = states.mean(axis=0)
        self._scales = np.maximum(states.std(axis=0), _MIN_STANDARD_DEVIATION)
        self.train_features = normalize_rows((states - self._means) / self._scales)

    def transform_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        return normalize_rows((self._extract_states(texts, job) - self._means) / self._scales)

    def _extract_states(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        return self._model.extract_states(self._extractor.build_requests(texts), job)[:, : -len(self._extractor.labels)]


class HiddenStates(PromptedExtractor):
    name: Literal["hidden-states"] = "hidden-states"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> HiddenStateScaler:
        return HiddenStateScaler(self, self.load_model(models, job), train_inputs, job)


class LabelProbabilityReader:
    def __init__(
        self, extractor: PromptedExtractor, model: HiddenStateModel, train_inputs: Sequence[str], job: Job
    ) -> None:
        self._extractor = extractor
        self._model = model
        self.train_features = self.transform_texts(train_inputs, job)

    def transform_texts(self, texts: Sequence[str], job: Job) -> DenseMatrix:
        states = self._model.extract_states(self._extractor.build_requests(texts), job)
        log_probabilities = states[:, -len(self._extractor.labels) :]
        probabilities = np.exp(log_probabilities - log_probabilities.max(axis=1, keepdims=True))
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))


class LabelProbabilities(PromptedExtractor):
    """The model's zero-shot probability of each label. The model's cache makes it free beside `HiddenStates`."""

    name: Literal["label-probabilities"] = "label-probabilities"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> LabelProbabilityReader:
        return LabelProbabilityReader(self, self.load_model(models, job), train_inputs, job)
