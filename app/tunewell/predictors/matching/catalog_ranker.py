"""The predictor for matching tasks: retrieval, then a conditional logit over the candidates and "no match"."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

lazy import numpy as np
lazy from scipy.optimize import minimize

from tunewell.core.jobs import Job
from tunewell.datasets.catalog import Catalog
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.features.base import DenseMatrix, IndexArray
from tunewell.predictors.base import (
    MAX_ALTERNATIVES,
    Arrays,
    ClassProbabilities,
    FitContext,
    FittedPredictor,
    Predictor,
)
from tunewell.predictors.matching.entry_candidates import (
    FEATURE_NAMES,
    NO_MATCH,
    PADDING,
    CandidateBatch,
    CandidateFeaturizer,
)
from tunewell.predictors.stacking.meta_learner import apply_softmax
from tunewell.tasks.base import TaskType

_PRIOR_WEIGHTS = {
    "similarity": 2.0,
    "relative_similarity": 4.0,
    "margin": 4.0,
    "id_in_input": 2.0,
    "entry_code_contained": 2.0,
    "input_code_contained": 1.0,
    "unmatched_entry_words": -2.0,
    "unmatched_input_words": -2.0,
    "quantity_conflict": -2.0,
    "example_similarity": 4.0,
    "no_match": 2.5,
    "no_match_example_similarity": 2.0,
}
"""The mean of the Gaussian prior, which decides the ranking while there are few examples. Other means are 0."""
_NONNEGATIVE_FEATURES = ("example_similarity", "no_match_example_similarity")
"""Resembling an example must never count against that example's answer, or a correction would backfire."""
_L2_PENALTY = 0.3
_MIN_NO_MATCH_FRACTION = 0.05
_FOLD_COUNT = 5
_MAX_FIT_ROW_COUNT = 5000
_PREDICTION_BATCH_SIZE = 1024
_MASKED_LOGIT = -1e4
_LBFGS_OPTIONS = {"maxiter": 150, "ftol": 1e-7}


def _fit_weights(batch: CandidateBatch, targets: IndexArray, job: Job) -> DenseMatrix:
    """Return the maximum a posteriori weights. Rows whose target was not retrieved are ignored.

    If few `targets` are `NO_MATCH`, each other row is added again without its entry, as a weak example of that.
    """
    prior = np.array([_PRIOR_WEIGHTS.get(name, 0) for name in FEATURE_NAMES])
    rows, columns = (batch.entries == targets[:, None]).nonzero()
    if not len(rows):
        return prior.astype(np.float32)
    rows, columns = rows[:_MAX_FIT_ROW_COUNT], columns[:_MAX_FIT_ROW_COUNT]
    is_masked = batch.entries[rows] == PADDING
    row_weights = np.ones(len(rows))
    is_match = targets[rows] != NO_MATCH
    if (missing_fraction := _MIN_NO_MATCH_FRACTION - (1 - is_match.mean())) > 0:
        matched_rows = rows[is_match]
        is_masked = np.vstack([is_masked, (is_masked | (batch.entries[rows] == targets[rows, None]))[is_match]])
        columns = np.append(columns, (batch.entries[matched_rows] == NO_MATCH).argmax(axis=1))
        row_weights = np.append(row_weights, np.full(len(matched_rows), missing_fraction))
        rows = np.append(rows, matched_rows)
    features = batch.features[rows].astype(np.float64)
    expected = np.arange(len(rows)), columns

    def compute_loss_and_gradient(weights: DenseMatrix) -> tuple[float, DenseMatrix]:
        job.raise_if_cancelled()
        logits = np.where(is_masked, _MASKED_LOGIT, np.einsum("rcf,f->rc", features, weights))
        logits -= logits.max(axis=1, keepdims=True)
        errors = np.exp(logits)
        partitions = errors.sum(axis=1)
        loss = (row_weights * (np.log(partitions) - logits[expected])).sum()
        errors /= partitions[:, None]
        errors[expected] -= 1
        gradient = np.einsum("rc,rcf->f", errors * row_weights[:, None], features)
        offsets = weights - prior
        return loss + _L2_PENALTY * (offsets**2).sum() / 2, gradient + _L2_PENALTY * offsets

    bounds = [(0 if name in _NONNEGATIVE_FEATURES else None, None) for name in FEATURE_NAMES]
    result = minimize(
        compute_loss_and_gradient, prior, jac=True, method="L-BFGS-B", bounds=bounds, options=_LBFGS_OPTIONS
    )
    return np.asarray(result.x, np.float32)


def _rank_candidates(batch: CandidateBatch, weights: DenseMatrix, catalog: Catalog) -> list[ClassProbabilities]:
    probabilities = apply_softmax(np.where(batch.entries == PADDING, _MASKED_LOGIT, batch.features @ weights))
    columns = (-probabilities).argsort(axis=1, kind="stable")[:, :MAX_ALTERNATIVES]
    top_entries = np.take_along_axis(batch.entries, columns, axis=1).tolist()
    top_probabilities = np.take_along_axis(probabilities, columns, axis=1).tolist()
    return [
        {
            ABSENT_ANSWER if index == NO_MATCH else catalog.get_id(index): probability
            for index, probability in zip(indices, row, strict=True)
            if index != PADDING
        }
        for indices, row in zip(top_entries, top_probabilities, strict=True)
    ]


@dataclass
class FittedCatalogRanker(FittedPredictor):
    featurizer: CandidateFeaturizer
    weights: DenseMatrix
    out_of_fold_predictions: Sequence[ClassProbabilities]

    def predict(self, texts: Sequence[str], job: Job) -> list[ClassProbabilities]:
        predictions = []
        for start in range(0, len(texts), _PREDICTION_BATCH_SIZE):
            batch = self.featurizer.featurize_texts(texts[start : start + _PREDICTION_BATCH_SIZE], job)
            predictions += _rank_candidates(batch, self.weights, self.featurizer.catalog)
        return predictions

    def get_out_of_fold_predictions(self) -> Sequence[ClassProbabilities]:
        return self.out_of_fold_predictions

    def export_arrays(self) -> Arrays:
        out_of_fold_json = json.dumps(self.out_of_fold_predictions).encode()
        return {"weights": self.weights, "out_of_fold_json": np.frombuffer(out_of_fold_json, np.uint8)}


class CatalogRanker(Predictor):
    """Learns which similarities between an input and an entry mean a match. Its weights name no entry."""

    name: Literal["catalog-ranker"] = "catalog-ranker"

    title = "Catalogue ranker"

    @classmethod
    def supports_task_type(cls, task_type: TaskType) -> bool:
        return task_type.uses_catalog

    def fit(self, context: FitContext, job: Job) -> FittedCatalogRanker:
        featurizer = _create_featurizer(context)
        batch = featurizer.featurize_examples(job)
        folds = np.unique(context.groups, return_inverse=True)[1] % _FOLD_COUNT
        predictions: list[ClassProbabilities] = [{} for _ in context.examples]
        for fold in np.unique(folds):
            train_rows, test_rows = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            weights = _fit_weights(batch.select_rows(train_rows), featurizer.targets[train_rows], job)
            fold_predictions = _rank_candidates(batch.select_rows(test_rows), weights, featurizer.catalog)
            for row, prediction in zip(test_rows.tolist(), fold_predictions, strict=True):
                predictions[row] = prediction
        return FittedCatalogRanker(featurizer, _fit_weights(batch, featurizer.targets, job), predictions)

    def load_arrays(self, arrays: Arrays, context: FitContext, job: Job) -> FittedCatalogRanker:
        predictions = json.loads(arrays["out_of_fold_json"].tobytes())
        return FittedCatalogRanker(_create_featurizer(context), arrays["weights"], predictions)

    def get_fit_dependencies(self, context: FitContext, job: Job) -> object:
        return FEATURE_NAMES  # The train set's digest covers the catalog.


def _create_featurizer(context: FitContext) -> CandidateFeaturizer:
    assert context.catalog is not None, "A workflow of a matching task is never stored without a catalog."
    return CandidateFeaturizer(context.catalog, context.examples, context.groups)
