"""Distances, kernels, graphs, covariances and decompositions that methods share."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import scipy  # Its parts load at their first use, and encoding needs none.

from imagehash_app.errors import InvalidRequest
from imagehash_app.progress import Progress, ProgressCallback, ignore_progress

BLOCK_ROWS = 512
# Symmetric tiny training sets put vectors exactly on a boundary; rounding must not pick the side.
_ROUNDING_NOISE = 1e-10


def row_blocks(
    count: int, progress: ProgressCallback = ignore_progress, stage: str = ""
) -> Iterator[slice]:
    """Blocks small enough to bound both memory and the wait for a cancel."""
    for start in range(0, count, BLOCK_ROWS):
        progress(Progress(stage, start, count))
        yield slice(start, min(start + BLOCK_ROWS, count))


def finite_float64(vectors: np.ndarray) -> np.ndarray:
    widened = vectors.astype(np.float64)
    if not np.isfinite(widened).all():
        raise InvalidRequest("The vectors contain NaN or infinity.")
    return widened


def standardise(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sample centred and scaled, with its mean and scale. Overwrites its argument."""
    origin = sample[0].copy()
    sample -= origin  # Identical rows become exactly zero, which their mean would not ensure.
    shift = sample.mean(axis=0)
    sample -= shift
    scale = np.linalg.norm(sample) / np.sqrt(len(sample)) or np.linalg.norm(origin) or 1.0
    sample /= scale
    return sample.astype(np.float32), origin + shift, np.asarray(scale)


def packed_signs(
    vectors: np.ndarray,
    mean: np.ndarray,
    scale: np.ndarray,
    project: Callable[[np.ndarray], np.ndarray],
    n_bits: int,
) -> np.ndarray:
    """The codes of vectors, given the projection of standardised ones."""
    codes = np.empty((len(vectors), (n_bits + 7) // 8), dtype=np.uint8)
    for block in row_blocks(len(vectors)):
        # In float32, rounding that varies with the batch's size would flip the odd bit.
        standardised = (finite_float64(vectors[block]) - mean) / scale
        codes[block] = np.packbits(project(standardised) > _ROUNDING_NOISE, axis=1)
    return codes


def squared_distances(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    squared = (-2 * rows) @ columns.T
    squared += np.einsum("ij,ij->i", rows, rows)[:, None]
    squared += np.einsum("ij,ij->i", columns, columns)
    return np.maximum(squared, 0, out=squared)


def distances_to_others(vectors: np.ndarray, block: slice) -> np.ndarray:
    """Squared distances from a block to all rows, infinite from a row to itself."""
    squared = squared_distances(vectors[block], vectors)
    np.fill_diagonal(squared[:, block], np.inf)
    return squared


def gaussian(squared: np.ndarray, width: float) -> np.ndarray:
    """exp(−squared / width), in place."""
    squared /= -width
    # Subnormal numbers would slow every later matrix product many times over.
    squared[squared < -40] = -np.inf
    return np.exp(squared, out=squared)


def kernel_features(
    sample: np.ndarray, anchors: np.ndarray, kernel_width: float, progress: ProgressCallback
) -> tuple[np.ndarray, float]:
    """exp(−‖x − anchor‖² / σ), and σ: ``kernel_width`` times the mean squared distance."""
    squared = np.empty((len(sample), len(anchors)), dtype=sample.dtype)
    for block in row_blocks(len(sample), progress, "Comparing with anchors"):
        squared[block] = squared_distances(sample[block], anchors)
    sigma = kernel_width * float(squared.mean()) or 1.0
    return gaussian(squared, sigma), sigma


def neighbour_laplacian(
    vectors: np.ndarray, n_neighbours: int, progress: ProgressCallback = ignore_progress
) -> "scipy.sparse.csr_array":
    """I − D^-½ A D^-½, where A joins two rows if either is among the other's nearest."""
    count = len(vectors)
    n_neighbours = min(n_neighbours, count - 1)
    nearest = np.empty((count, n_neighbours), dtype=np.intp)
    for block in row_blocks(count, progress, "Finding neighbours"):
        squared = distances_to_others(vectors, block)
        for found in nearest[block].T:  # For a few neighbours, far quicker than partitioning.
            found[:] = squared.argmin(axis=1)
            squared[np.arange(len(found)), found] = np.inf
    edges = (np.repeat(np.arange(count), n_neighbours), nearest.ravel())
    directed = scipy.sparse.csr_array((np.ones(nearest.size), edges), shape=(count, count))
    adjacency = directed.maximum(directed.T)
    scaling = scipy.sparse.diags_array(adjacency.sum(axis=1) ** -0.5)
    laplacian = scipy.sparse.eye_array(count) - scaling @ adjacency @ scaling
    return scipy.sparse.csr_array(laplacian, dtype=vectors.dtype)


def gram_matrix(rows: np.ndarray, progress: ProgressCallback) -> np.ndarray:
    """XᵀX, summed in float64."""
    gram = np.zeros((rows.shape[1], rows.shape[1]))
    for block in row_blocks(len(rows), progress, "Measuring covariance"):
        gram += rows[block].T @ rows[block]
    return gram


def ridged_gram_matrix(rows: np.ndarray, ridge: float, progress: ProgressCallback) -> np.ndarray:
    """XᵀX + ρI, where ρ is ``ridge`` times the mean diagonal, or 1 if that is zero."""
    gram = gram_matrix(rows, progress)
    gram[np.diag_indices_from(gram)] += ridge * gram.diagonal().mean() or 1.0
    return gram


def eigenpairs(
    matrix: np.ndarray, metric: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Rising λ, and the columns w, for which a symmetric matrix·w = λ·metric·w.

    LAPACK's quick divide and conquer can fail where many values are equal, as they are in a
    sample with fewer images than dimensions. QR iteration is several times slower, and sure.
    """
    try:
        return np.linalg.eigh(matrix) if metric is None else scipy.linalg.eigh(matrix, metric)
    except np.linalg.LinAlgError:
        return scipy.linalg.eigh(matrix, metric, driver="ev" if metric is None else "gv")


def first_eigenvector(matrix: np.ndarray) -> np.ndarray:
    """That of a symmetric matrix's greatest eigenvalue."""
    last = len(matrix) - 1
    # Seeking one is far quicker than finding all, but among equal values it may fail or find none.
    with suppress(np.linalg.LinAlgError, IndexError):
        return scipy.linalg.eigh(matrix, subset_by_index=(last, last), check_finite=False)[1][:, 0]
    return eigenpairs(matrix)[1][:, last]


def nearest_orthonormal(matrix: np.ndarray) -> np.ndarray:
    """Solves the orthogonal Procrustes problem. It falls back as ``eigenpairs`` does."""
    try:
        left, _, right = np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        left, _, right = scipy.linalg.svd(matrix, full_matrices=False, lapack_driver="gesvd")
    return left @ right


def principal_axes(sample: np.ndarray, count: int, progress: ProgressCallback) -> np.ndarray:
    """Up to ``count`` axes of a centred sample, as columns, the greatest variance first."""
    gram = gram_matrix(sample, progress)
    progress(Progress("Finding principal axes"))
    return eigenpairs(gram)[1][:, ::-1][:, :count].astype(sample.dtype)
