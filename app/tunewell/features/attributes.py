"""Features of an input's categorical and numeric columns."""

from collections.abc import Sequence
from typing import Literal

lazy import numpy as np
lazy from scipy import sparse

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.features.base import DenseMatrix, FeatureExtractor, ModelLoader, SparseMatrix
from tunewell.features.input_layout import InputLayout
from tunewell.features.ngrams import count_tokens
from tunewell.features.quantiles import QuantileEncoder
from tunewell.parsing.numbers import parse_number


class AttributeEncoder:
    """The dot product of two rows is the mean similarity of their attributes."""

    def __init__(self, train_inputs: Sequence[str], job: Job) -> None:
        self._layout = InputLayout.from_inputs(train_inputs)
        train_rows = [self._layout.split_fields(text) for text in train_inputs] if self._layout.field_names else []
        self._quantile_encoder = QuantileEncoder(self._parse_numbers(train_rows))
        self.train_features = self.transform_texts(train_inputs, job)

    def transform_texts(self, texts: Sequence[str], job: Job) -> SparseMatrix:
        layout = self._layout
        if not layout.has_attributes:
            return sparse.csr_array((len(texts), 1), dtype=np.float32)
        rows = [layout.split_fields(text) for text in texts]
        categories = [[f"{index} {normalize_text(row[index])}" for index in layout.categorical_fields] for row in rows]
        numbers = self._quantile_encoder.encode_values(self._parse_numbers(rows)) * len(layout.numeric_fields) ** 0.5
        features = sparse.hstack([count_tokens(categories), sparse.csr_array(numbers)], "csr")
        return features * np.float32((len(layout.categorical_fields) + len(layout.numeric_fields)) ** -0.5)

    def _parse_numbers(self, rows: Sequence[Sequence[str]]) -> DenseMatrix:
        fields = self._layout.numeric_fields
        numbers = [parse_number(row[index]) for row in rows for index in fields]
        values = [np.nan if number is None else float(number) for number in numbers]
        with np.errstate(over="ignore"):
            return np.array(values).astype(np.float32).reshape(len(rows), len(fields))


class ColumnAttributes(FeatureExtractor[SparseMatrix]):
    name: Literal["column-attributes"] = "column-attributes"

    def fit(self, train_inputs: Sequence[str], models: ModelLoader, job: Job) -> AttributeEncoder:
        return AttributeEncoder(train_inputs, job)
