"""Predicts labels from whitened vectors by kernel ridge regression, which can leave each example
out at no cost."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from imagehash_app.hashing.maths import (
    eigenpairs,
    gaussian,
    gram_matrix,
    kernel_features,
    squared_distances,
)
from imagehash_app.progress import Progress, ProgressCallback

SHRINKAGE = 10  # Axes with less than this many times the mean variance are hardly changed.
IMAGES_PER_AXIS = 4  # Evening out every axis of a small sample would leave all equally far apart.

MAX_EXAMPLES = 2500  # Time grows with the cube.
KERNEL_WIDTH = 1.0
RIDGE = 0.1
SHARPNESS = 15.0


class Whitening:
    """Evens out the main axes of a sample (n, d), so that a few of them do not decide everything.
    It then maps vectors to float32 ones of length 1."""

    def __init__(self, sample: np.ndarray, progress: ProgressCallback) -> None:
        self._mean = sample.mean(axis=0, dtype=np.float32)
        gram = gram_matrix(sample - self._mean, progress)
        progress(Progress("Finding principal axes"))
        variances, axes = eigenpairs(gram)
        floor = variances.sum() * max(SHRINKAGE / len(axes), IMAGES_PER_AXIS / len(sample)) or 1.0
        self._projection = (axes / np.sqrt(variances / floor + 1)).astype(np.float32)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return normalize((vectors - self._mean) @ self._projection).astype(np.float32)


class LabelPredictor:
    """Learns from whitened vectors (n, d) and their 0/1 labels (n, classes). A label's score is
    near 1 among its examples, and near 0 away from them."""

    def __init__(
        self, examples: np.ndarray, labels: sparse.csr_array, progress: ProgressCallback
    ) -> None:
        kernel, self._sigma = kernel_features(examples, examples, KERNEL_WIDTH, progress)
        kernel[np.diag_indices_from(kernel)] += RIDGE
        progress(Progress("Learning the labels"))
        inverse = np.linalg.inv(kernel)
        self._examples = examples
        self._labels = labels
        self._weights = (labels.T @ inverse).T
        self._inverse_diagonal = inverse.diagonal().copy()

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """Of shape (n, classes)."""
        return gaussian(squared_distances(vectors, self._examples), self._sigma) @ self._weights

    def left_out_scores(self) -> np.ndarray:
        """The scores that each example would get had it not been learned from."""
        return self._labels.toarray() - self._weights / self._inverse_diagonal[:, None]


def confidence(scores: np.ndarray, column: int) -> float:
    """From 0 to 1: how clearly this label leads an image's scores."""
    return float(1 / np.exp(SHARPNESS * (scores - scores[column])).sum())
