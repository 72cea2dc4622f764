"""Predicts labels by kernel ridge regression, which can leave each example out at no cost."""

from typing import Any

import numpy as np

from imagehash_app.hashing.distances import gaussian, kernel_features, squared_distances
from imagehash_app.progress import Progress, ProgressCallback

KERNEL_WIDTH = 0.5
RIDGE = 0.1
SHARPNESS = 10.0


class LabelPredictor:
    """Learns from vectors (n, d) and their sparse 0/1 labels (n, classes). A score is near 1
    among a label's examples, and near 0 away from them."""

    def __init__(self, vectors: np.ndarray, labels: Any, progress: ProgressCallback) -> None:
        self._mean = vectors.mean(axis=0, dtype=np.float32)
        self._examples = vectors - self._mean
        kernel, self._sigma = kernel_features(
            self._examples, self._examples, KERNEL_WIDTH, progress
        )
        kernel[np.diag_indices_from(kernel)] += RIDGE
        progress(Progress("Learning the labels"))
        inverse = np.linalg.inv(kernel)
        self._labels = labels
        self._weights = (labels.T @ inverse).T
        self._leverage = inverse.diagonal().copy()

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """Of shape (n, classes)."""
        squared = squared_distances(vectors - self._mean, self._examples)
        return gaussian(squared, self._sigma) @ self._weights

    def left_out_scores(self) -> np.ndarray:
        """The score that each example would get had it not been learned from."""
        return self._labels.toarray() - self._weights / self._leverage[:, None]


def confidence(scores: np.ndarray, column: int) -> float:
    """From 0 to 1: how clearly this label leads an image's scores."""
    return float(1 / np.exp(SHARPNESS * (scores - scores[column])).sum())
