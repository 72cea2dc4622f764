"""Evens out the main axes of a set of vectors, so that a few of them do not decide everything."""

import numpy as np
from sklearn.preprocessing import normalize

from imagehash_app.hashing.linear import gram_matrix
from imagehash_app.progress import Progress, ProgressCallback

SHRINKAGE = 10  # Axes with less than this many times the mean variance are hardly changed.
IMAGES_PER_AXIS = 4  # Evening out every axis of a small sample would leave all equally far apart.


class Whitening:
    """Learns from a sample (n, d), and then maps vectors to float32 ones of length 1."""

    def __init__(self, sample: np.ndarray, progress: ProgressCallback) -> None:
        self._mean = sample.mean(axis=0, dtype=np.float32)
        gram = gram_matrix(sample - self._mean, progress)
        progress(Progress("Finding principal axes"))
        variances, axes = np.linalg.eigh(gram)
        floor = variances.sum() * max(SHRINKAGE / len(axes), IMAGES_PER_AXIS / len(sample)) or 1.0
        self._projection = (axes / np.sqrt(variances / floor + 1)).astype(np.float32)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return normalize((vectors - self._mean) @ self._projection).astype(np.float32)
