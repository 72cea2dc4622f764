"""Retrieval metrics for ranking by Hamming distance.

Short codes tie heavily, so a ranked metric is its exact mean over every order of the ties. That
depends only on how many images, and how many relevant ones, lie at each distance from a query.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imagehash_app.matching.hamming import HammingIndex


@dataclass(frozen=True, eq=False)
class Curve:
    """Precision and recall, from 0 to 1, at each radius within which anything is found."""

    recall: np.ndarray
    precision: np.ndarray

    def area(self) -> float:
        """By trapezoids, with the first precision held back to a recall of 0."""
        precision = np.concatenate([self.precision[:1], self.precision])
        return float(np.trapezoid(precision, np.concatenate([[0], self.recall])))


@dataclass(frozen=True, eq=False)
class RadiusCounts:
    """Images at each distance from each query, and the relevant ones: (queries, distances)."""

    found: np.ndarray
    relevant: np.ndarray

    def mean_average_precision(self) -> float:
        """Over the whole ranking. A query with no relevant image has none, and is left out."""
        totals = self.relevant.sum(axis=1)
        answerable = totals > 0
        if not answerable.any():
            return 0.0
        return float(np.mean(self._precision_sums()[answerable] / totals[answerable]))

    def precision_at(self, k: int) -> float:
        """Mean precision of the first k images, or of all if there are fewer."""
        taken = np.clip(k - _nearer(self.found), 0, self.found)
        hits = _ratio(taken * self.relevant, self.found)
        return float(np.mean(_ratio(hits.sum(axis=1), taken.sum(axis=1))))

    def precision_within(self, radius: int) -> float:
        """Mean precision of a hash look-up. A query that finds nothing counts as 0."""
        inside = np.s_[:, : radius + 1]
        return float(np.mean(_ratio(self.relevant[inside].sum(1), self.found[inside].sum(1))))

    def curve(self) -> Curve:
        """A sweep of the radius, with the counts of all queries pooled."""
        found, hits = self.found.sum(axis=0).cumsum(), self.relevant.sum(axis=0).cumsum()
        reached = found > 0
        return Curve(hits[reached] / max(hits[-1], 1), hits[reached] / found[reached])

    def _precision_sums(self) -> np.ndarray:
        """For each query, the expected sum of the precisions at its relevant images.

        Take a tie of n images, r of them relevant, behind N images with R relevant. Its j-th is
        relevant with chance r / n, and then has precision (R + 1 + (j − 1)s) / (N + j), where
        s = (r − 1) / (n − 1). The sum over j is a difference of harmonic numbers.
        """
        n, r = self.found, self.relevant
        N, R = _nearer(n), _nearer(r)
        s = _ratio(r - 1, n - 1)
        harmonic = np.concatenate([[0], np.cumsum(1 / np.arange(1, (N + n).max() + 1))])
        over_tie = n * s + (R + 1 - s * (N + 1)) * (harmonic[N + n] - harmonic[N])
        return (_ratio(r, n) * over_tie).sum(axis=1)


def count_by_radius(
    queries: np.ndarray, gallery: np.ndarray, relevant_rows: Sequence[np.ndarray]
) -> RadiusCounts:
    """From packed codes, and for each query the rows of the gallery that are relevant to it."""
    index = HammingIndex(gallery)
    n_distances = 8 * gallery.shape[1] + 1
    found, relevant = np.empty((2, len(queries), n_distances), dtype=np.int64)
    for query, (code, rows) in enumerate(zip(queries, relevant_rows, strict=True)):
        distances = index.distances(code)
        found[query] = np.bincount(distances, minlength=n_distances)
        relevant[query] = np.bincount(distances[rows], minlength=n_distances)
    return RadiusCounts(found, relevant)


def _nearer(counts: np.ndarray) -> np.ndarray:
    return counts.cumsum(axis=1) - counts


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """part / whole, or 0 where the whole is empty."""
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
