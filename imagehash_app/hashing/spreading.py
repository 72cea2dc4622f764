"""Spreads a few labels over the images that have none.

A predictor gives each unlabelled image a first guess. Then, as with LPH's seeds, the known labels
stay clamped while every other image takes on what the rest of the sample says about it.
"""

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from imagehash_app.hashing.labels import draw_across_classes
from imagehash_app.hashing.maths import gram_matrix, squared_distances
from imagehash_app.hashing.predictor import MAX_EXAMPLES, LabelPredictor, Whitening
from imagehash_app.hashing.stph_start import class_centres
from imagehash_app.progress import Progress, ProgressCallback

SWEEPS = 10
RIDGE = 1.0
SHARPNESS = 15.0
FIRST_GUESS_SHARE = 0.2
MAX_SPREAD_LABELS = 500
STANDARD_ERRORS = 3  # A few labels may lie close together by chance.
MIN_NEW_CLASSES, MAX_NEW_CLASSES = 8, 100
MIN_NEW_CLASS_SIZE = 5


def spread_labels(
    vectors: np.ndarray,
    labels: sparse.csr_array,
    rng: np.random.Generator,
    progress: ProgressCallback,
) -> sparse.csr_array:
    """Beliefs: how likely each class is for each image, in rows that sum to 1.

    ``labels`` is a 0/1 matrix (n, classes) whose empty rows are unlabelled. Kinds of image that
    have no label get classes of their own, in further columns.
    """
    # Square roots keep a descriptor's few large values from drowning its many small ones.
    roots = np.sign(vectors) * np.sqrt(np.abs(vectors), dtype=np.float32)
    sample = Whitening(roots, progress)(roots)
    regression = LeftOutRegression(sample, progress)
    is_known = np.diff(labels.indptr) > 0
    commonest = np.argsort(-labels.sum(axis=0), kind="stable")[:MAX_SPREAD_LABELS]
    new = _new_classes(sample, _strangers(is_known, regression), len(commonest), rng)
    seeds = sparse.hstack([labels[:, commonest], new], format="csr")
    rows = draw_across_classes(seeds, MAX_EXAMPLES, rng)
    first_guess = LabelPredictor(sample[rows], seeds[rows], progress).scores(sample)
    scores = _propagate(seeds.toarray(), is_known, first_guess, regression, progress)
    columns = np.append(commonest, labels.shape[1] + np.arange(new.shape[1]))
    unknown = np.flatnonzero(~is_known)
    given = sparse.hstack([labels, sparse.csr_array(new.shape, dtype=new.dtype)], format="csr")
    chances = softmax(SHARPNESS * scores[unknown], axis=1).ravel()
    places = (np.repeat(unknown, len(columns)), np.tile(columns, len(unknown)))
    return normalize(given, "l1") + sparse.csr_array((chances, places), shape=given.shape)


class LeftOutRegression:
    """Ridge regression that predicts each row of a sample from all the other rows. An image
    that heard from itself would only grow surer of its first guess."""

    def __init__(self, sample: np.ndarray, progress: ProgressCallback) -> None:
        gram = gram_matrix(sample, progress) + RIDGE * np.eye(sample.shape[1])
        self._sample = sample
        self._solved = sample @ np.linalg.inv(gram).astype(sample.dtype)
        self._leverage = np.einsum("ij,ij->i", self._solved, sample)[:, None]

    def predict(self, values: np.ndarray) -> np.ndarray:
        """Of the same shape as ``values``, (n, columns)."""
        fitted = self._solved @ (self._sample.T @ values)
        return (fitted - self._leverage * values) / (1 - self._leverage)


def _propagate(
    beliefs: np.ndarray,
    is_known: np.ndarray,
    first_guess: np.ndarray,
    regression: LeftOutRegression,
    progress: ProgressCallback,
) -> np.ndarray:
    """The scores after the last sweep. Overwrites the unknown rows of ``beliefs``."""
    scores = first_guess
    for sweep in range(SWEEPS):
        progress(Progress("Spreading labels", sweep, SWEEPS))
        beliefs[~is_known] = softmax(SHARPNESS * scores[~is_known], axis=1)
        heard = regression.predict(beliefs)
        scores = FIRST_GUESS_SHARE * first_guess + (1 - FIRST_GUESS_SHARE) * heard
    return scores


def _strangers(is_known: np.ndarray, regression: LeftOutRegression) -> np.ndarray:
    """The unlabelled rows that seem to be of kinds that have no label.

    Were labels dealt evenly, they would be no denser around labelled images than in the whole
    sample. If they are twice as dense, then they cover only half of it.
    """
    overall = is_known.mean()
    density = overall + regression.predict((is_known - overall)[:, None])[:, 0]
    known = density[is_known]
    at_least = known.mean() - STANDARD_ERRORS * known.std() / np.sqrt(len(known))
    covered = overall / max(at_least, overall)
    unknown = np.flatnonzero(~is_known)
    return unknown[np.argsort(density[unknown])[: round(len(density) * (1 - covered))]]


def _new_classes(
    sample: np.ndarray, rows: np.ndarray, label_count: int, rng: np.random.Generator
) -> sparse.csr_array:
    """These rows in k-means clusters, about as many as there are labels."""
    wanted = int(np.clip(label_count, MIN_NEW_CLASSES, MAX_NEW_CLASSES))
    count = min(wanted, len(rows) // MIN_NEW_CLASS_SIZE)
    if not count:
        return sparse.csr_array((len(sample), 0), dtype=np.float32)
    one_class = sparse.csr_array(np.ones((len(rows), 1)))
    centres = class_centres(sample[rows], one_class, rng.choice(len(rows), count, replace=False))
    nearest = squared_distances(sample[rows], centres).argmin(axis=1)
    ones = np.ones(len(rows), dtype=np.float32)
    return sparse.csr_array((ones, (rows, nearest)), shape=(len(sample), count))
