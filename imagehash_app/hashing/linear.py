"""What the methods that project vectors on straight lines share."""

import numpy as np

from imagehash_app.hashing.base import Hasher
from imagehash_app.hashing.maths import row_blocks
from imagehash_app.progress import Progress, ProgressCallback


class LinearHasher(Hasher):
    """Each bit is a side of a hyperplane through the mean."""

    _learned = ("projection",)

    projection_: np.ndarray

    def _project(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.projection_


def gram_matrix(rows: np.ndarray, progress: ProgressCallback) -> np.ndarray:
    """XᵀX, summed in float64."""
    gram = np.zeros((rows.shape[1], rows.shape[1]))
    for block in row_blocks(len(rows), progress, "Measuring covariance"):
        gram += rows[block].T @ rows[block]
    return gram


def principal_axes(sample: np.ndarray, count: int, progress: ProgressCallback) -> np.ndarray:
    """Up to ``count`` axes of a centred sample, as columns, the greatest variance first."""
    gram = gram_matrix(sample, progress)
    progress(Progress("Finding principal axes"))
    return np.linalg.eigh(gram)[1][:, ::-1][:, :count].astype(sample.dtype)
