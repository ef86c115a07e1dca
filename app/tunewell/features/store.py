"""The fitted feature extractors of one train set."""

from collections.abc import Sequence
from typing import Any, cast

from tunewell.core.jobs import Job
from tunewell.features.base import FeatureExtractor, FittedExtractor, ModelLoader


class FeatureStore:
    """Fits each extractor once, and shares it among the predictors and the neighbor index."""

    def __init__(self, train_inputs: Sequence[str], models: ModelLoader) -> None:
        self.train_inputs = train_inputs
        self.models = models
        self._fitted_extractors: dict[FeatureExtractor[Any], FittedExtractor[Any]] = {}
        self._digests: dict[FeatureExtractor[Any], str] = {}
        self._latest_batches: dict[FeatureExtractor[Any], tuple[tuple[str, ...], object]] = {}

    def get_train_features[F](self, extractor: FeatureExtractor[F], job: Job) -> F:
        """Return the features of the train inputs, fitting `extractor` on first use."""
        return self._get_fitted_extractor(extractor, job).train_features

    def transform_texts[F](self, extractor: FeatureExtractor[F], texts: Sequence[str], job: Job) -> F:
        """Return the features of `texts`, which the caller must not modify.

        The latest batch is cached, because prediction, outlier detection and review all transform the same rows.
        """
        batch = tuple(texts)
        cached = self._latest_batches.get(extractor)
        if cached is not None and cached[0] == batch:
            return cast("F", cached[1])
        features = self._get_fitted_extractor(extractor, job).transform_texts(batch, job)
        self._latest_batches[extractor] = (batch, features)
        return features

    def compute_digest(self, extractor: FeatureExtractor[Any], job: Job) -> str:
        """Return the digest of `extractor`. Like its features, it is computed once for the life of the store."""
        if extractor not in self._digests:
            self._digests[extractor] = extractor.compute_digest(self.models, job)
        return self._digests[extractor]

    def _get_fitted_extractor[F](self, extractor: FeatureExtractor[F], job: Job) -> FittedExtractor[F]:
        if extractor not in self._fitted_extractors:
            self._fitted_extractors[extractor] = extractor.fit(self.train_inputs, self.models, job)
        return self._fitted_extractors[extractor]
