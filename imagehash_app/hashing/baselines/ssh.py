"""Semi-supervised hashing by sequential projections (Wang, Kumar and Chang, 2012)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from imagehash_app.hashing.base import SemiSupervisedHasher
from imagehash_app.hashing.labels import draw_across_classes, share_a_label
from imagehash_app.hashing.maths import first_eigenvector, principal_axes
from imagehash_app.progress import Progress, ProgressCallback


@dataclass(eq=False, repr=False)
class SSH(SemiSupervisedHasher):
    """Each bit's direction is the first eigenvector of LᵀSL + ηXᵀX, where L holds the labelled
    rows of X, and S starts as 1 for pairs that share a label and −1 for others. Pairs that a bit
    gets wrong then weigh more in S, and its direction is taken out of X.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    eta : Weight of the variance, a mean over the images, against the labelled pairs' sum
        divided by the number of labelled images.
    rate : The most that one bit can add to a pair's weight.
    n_labelled : Most images whose pairs are in S.
    n_axes : Principal axes within which the directions are sought.
    max_samples : Rows to train on, the labelled ones first.
    random_state : Seed for the sample and the labelled images.
    """

    n_bits: int = 32
    _: KW_ONLY
    eta: float = 10.0
    rate: float = 4.0
    n_labelled: int = 1000
    n_axes: int = 128
    max_samples: int = 5000
    random_state: int | None = None

    _counts = ("n_labelled", "n_axes")
    _non_negative = ("eta", "rate")

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        axes = principal_axes(sample, self.n_axes, progress)
        X = sample @ axes
        covariance = X.T @ X / len(X)
        directions = []
        for bit in range(self.n_bits):
            progress(Progress("Learning bits", bit, self.n_bits))
            if bit % X.shape[1] == 0:  # No variance is left, so start again with other pairs.
                rows = draw_across_classes(labels, self.n_labelled, rng)
                L, remaining = X[rows], covariance
                S = 2 * share_a_label(labels[rows], labels[rows]).astype(X.dtype) - 1
                step = self.rate / (np.square(L).sum(axis=1).max() or 1)
            w = first_eigenvector(L.T @ S @ L / len(S) + self.eta * remaining)
            _stress_mistakes(S, L @ w, step)
            remaining = _without(remaining, w)
            directions.append(w)
        return {"projection": axes @ np.column_stack(directions)}


def _without(covariance: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The covariance once the unit direction w is taken out of every vector."""
    halfway = covariance - np.outer(w, w @ covariance)
    return halfway - np.outer(halfway @ w, w)


def _stress_mistakes(S: np.ndarray, values: np.ndarray, step: float) -> None:
    """Moves S away from zero for the pairs whose values' product has the other sign."""
    products = np.outer(step * values, values)
    products *= products * S < 0
    S -= products
