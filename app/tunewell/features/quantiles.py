"""Encoding scalar features as unit vectors, so that they share the cosine kernels of text features."""

lazy import numpy as np

from tunewell.features.base import DenseMatrix


class QuantileEncoder:
    """Maps each column's value to the angle pi * quantile. A dot product is the mean cosine of angle differences."""

    def __init__(self, train_values: DenseMatrix) -> None:
        self._sorted_columns = [np.sort(column[~np.isnan(column)]) for column in train_values.T]

    def encode_values(self, values: DenseMatrix) -> DenseMatrix:
        """Return shape (row_count, 2 * column_count). A NaN, which marks a missing value, contributes zeros."""
        quantiles = np.empty_like(values)
        for index, sorted_column in enumerate(self._sorted_columns):
            lower_ranks = np.searchsorted(sorted_column, values[:, index], "left")
            upper_ranks = np.searchsorted(sorted_column, values[:, index], "right")
            quantiles[:, index] = (lower_ranks + upper_ranks) / (2 * max(len(sorted_column), 1))
        angles = np.pi * quantiles
        scales = ~np.isnan(values) / np.sqrt(max(values.shape[1], 1))
        return np.hstack([scales * np.cos(angles), scales * np.sin(angles)], dtype=np.float32)
