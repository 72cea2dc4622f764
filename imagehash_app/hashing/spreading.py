"""Spreads a few labels over the images that have none."""

from typing import Any

import numpy as np
from scipy import sparse

from imagehash_app.hashing.predictor import LabelPredictor
from imagehash_app.progress import ProgressCallback


def spread_labels(vectors: np.ndarray, labels: Any, progress: ProgressCallback) -> sparse.csr_array:
    """``labels`` with one label in each row that was empty."""
    is_known = np.diff(labels.indptr) > 0
    rows = np.flatnonzero(~is_known)
    predictor = LabelPredictor(vectors[is_known], labels[is_known], progress)
    guesses = predictor.scores(vectors[rows]).argmax(axis=1)
    return labels + sparse.csr_array((np.ones(len(rows)), (rows, guesses)), shape=labels.shape)
