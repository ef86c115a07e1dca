"""Kernel ridge regression with closed-form leave-one-group-out predictions, which scikit-learn lacks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy import linalg

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix, IndexArray

type GroupIndices = Sequence[list[int]]
"""The row indices of each group that has more than one row."""
type KernelFunction = Callable[[IndexArray], DenseMatrix]
"""Returns a new matrix of the kernel between the train rows at the given indices and the landmarks."""


_MAX_EXACT_ROW_COUNT = 3500
"""A larger train set is fitted by the Nyström approximation."""
_LANDMARK_COUNT = 2000
_LANDMARK_JITTER = 1e-3
_ROW_BATCH_SIZE = 2000


@dataclass(frozen=True)
class RidgeSolution:
    dual_coefficients: DenseMatrix
    """Shape (landmark_count, class_count)."""
    leave_one_out_scores: DenseMatrix
    """Each train row's scores from a fit without its group. Shape (row_count, class_count)."""


def select_landmarks(row_count: int) -> IndexArray:
    """Return the train rows that a kernel compares with: all of them in order, or a sample of a large set."""
    if row_count <= _MAX_EXACT_ROW_COUNT:
        return np.arange(row_count)
    return np.random.default_rng(0).permutation(row_count)[:_LANDMARK_COUNT]


def solve_kernel_ridge(
    compute_kernel: KernelFunction,
    landmark_indices: IndexArray,
    targets: DenseMatrix,
    groups: GroupIndices,
    alpha: float,
    job: Job,
) -> RidgeSolution:
    """Solve exactly if every row is a landmark, and otherwise by the Nyström approximation."""
    job.raise_if_cancelled()
    if len(landmark_indices) == len(targets):
        return solve_exact(compute_kernel(landmark_indices), targets, groups, alpha)
    return _solve_nystroem(compute_kernel, landmark_indices, targets, groups, alpha, job)


def solve_exact(kernel: DenseMatrix, targets: DenseMatrix, groups: GroupIndices, alpha: float) -> RidgeSolution:
    """Solve the dual problem, in time that is cubic in the number of rows. `kernel` is overwritten."""
    factor = _compute_cholesky_factor(kernel, alpha)
    # inverse_factor @ inverse_factor.T is the inverse of the regularized kernel.
    inverse_factor = linalg.lapack.strtri(factor, lower=True, overwrite_c=True)[0].T
    coefficients = inverse_factor @ (inverse_factor.T @ targets)
    inverse_diagonal = np.einsum("ij,ij->i", inverse_factor, inverse_factor)
    residuals = coefficients / inverse_diagonal[:, None]
    for rows in groups:
        block = inverse_factor[rows].astype(float)
        residuals[rows] = np.linalg.solve(block @ block.T, coefficients[rows])
    return RidgeSolution(coefficients, targets - residuals)


def _solve_nystroem(
    compute_kernel: KernelFunction,
    landmark_indices: IndexArray,
    targets: DenseMatrix,
    groups: GroupIndices,
    alpha: float,
    job: Job,
) -> RidgeSolution:
    """Solve linear ridge regression on Nyström features, in time that is linear in the number of rows."""
    row_indices = np.arange(len(targets))
    landmark_factor = _compute_cholesky_factor(compute_kernel(landmark_indices), _LANDMARK_JITTER)
    design = np.empty((len(targets), len(landmark_indices)), np.float32)
    for batch in split_rows(len(targets)):
        job.raise_if_cancelled()
        design[batch] = _whiten_rows(landmark_factor, compute_kernel(row_indices[batch]))

    # After this second whitening, design @ design.T is the hat matrix.
    gram_factor = _compute_cholesky_factor(design.T @ design, alpha)
    for batch in split_rows(len(targets)):
        job.raise_if_cancelled()
        design[batch] = _whiten_rows(gram_factor, design[batch])

    projected_targets = design.T @ targets
    train_residuals = targets - design @ projected_targets
    leverages = np.einsum("ij,ij->i", design, design)
    residuals = train_residuals / (1 - leverages)[:, None]
    for rows in groups:
        residuals[rows] = _compute_group_residuals(design[rows].astype(float), train_residuals[rows])
    primal_coefficients = linalg.solve_triangular(gram_factor.T, projected_targets)
    return RidgeSolution(linalg.solve_triangular(landmark_factor.T, primal_coefficients), targets - residuals)


def _compute_group_residuals(block: NDArray[np.float64], train_residuals: DenseMatrix) -> DenseMatrix:
    """Solve (I - block @ block.T) x = train_residuals, by Woodbury's identity where that system is smaller."""
    row_count, column_count = block.shape
    if row_count <= column_count:
        return np.asarray(linalg.solve(np.eye(row_count) - block @ block.T, train_residuals))
    correction = linalg.solve(np.eye(column_count) - block.T @ block, block.T @ train_residuals)
    return np.asarray(train_residuals + block @ correction)


def _compute_cholesky_factor(matrix: DenseMatrix, alpha: float) -> DenseMatrix:
    """Return the lower Cholesky factor of `matrix` + `alpha` * I. `matrix` is overwritten."""
    matrix[np.diag_indices_from(matrix)] += alpha
    return np.asarray(linalg.cholesky(matrix, lower=True, overwrite_a=True, check_finite=False))


def _whiten_rows(lower_factor: DenseMatrix, rows: DenseMatrix) -> DenseMatrix:
    return np.asarray(linalg.solve_triangular(lower_factor, rows.T, lower=True, check_finite=False).T)


def split_rows(row_count: int) -> list[slice]:
    """Return batches that are small enough for their kernel matrices to bound memory."""
    return [slice(start, start + _ROW_BATCH_SIZE) for start in range(0, row_count, _ROW_BATCH_SIZE)]


def collect_group_indices(groups: Sequence[int]) -> GroupIndices:
    rows_by_group = defaultdict(list)
    for row, group in enumerate(groups):
        rows_by_group[group].append(row)
    return [rows for rows in rows_by_group.values() if len(rows) > 1]
