"""Scores candidates from a few good and bad examples, by kernel ridge regression.

A random background counts as faintly bad. It teaches what the good examples share that the
library at large does not, which helps even when nothing has been marked bad.
"""

import numpy as np

BAD_TARGET = -0.25
MARK_RIDGE = 0.1
BACKGROUND_RIDGE = 3.0


def relevance(
    candidates: np.ndarray, background: np.ndarray, good: np.ndarray, bad: np.ndarray
) -> np.ndarray:
    """A score for each row of ``candidates``, higher for better. ``background`` lists those of
    its rows that were drawn at random; ``good`` and ``bad`` are vectors."""
    teachers = np.vstack([good, bad, candidates[background]])
    counts = (len(good), len(bad), len(background))
    targets = np.repeat([1, BAD_TARGET, 0], counts)
    ridges = np.repeat([MARK_RIDGE, MARK_RIDGE, BACKGROUND_RIDGE], counts)
    width = spread(candidates[background])
    inverse = np.linalg.inv(_kernel(teachers, teachers, width) + np.diag(ridges))
    weights = inverse @ targets
    scores = _kernel(candidates, teachers, width) @ weights
    # Being drawn for the background must not count against a row: use its leave-one-out score.
    scores[background] = (targets - weights / inverse.diagonal())[len(good) + len(bad) :]
    return scores


def spread(vectors: np.ndarray) -> float:
    """The mean squared distance between two rows, or 1 if there is none."""
    return 2 * float(vectors.var(axis=0).sum()) or 1.0


def _kernel(rows: np.ndarray, columns: np.ndarray, width: float) -> np.ndarray:
    squared = np.square(rows).sum(axis=1)[:, None] + np.square(columns).sum(axis=1)
    return np.exp(-np.maximum(squared - 2 * rows @ columns.T, 0) / width)
