"""Soft histograms: a value is shared between its two nearest bins, so none jumps at a border."""

import numpy as np
from numpy.typing import ArrayLike


def soft_bins(values: ArrayLike, centres: ArrayLike) -> np.ndarray:
    """Each value's share in each bin: (values, bins), with rows that sum to 1."""
    points, knots = np.asarray(values, dtype=float), np.asarray(centres, dtype=float)
    shares = [np.interp(points, knots, peak) for peak in np.eye(len(knots))]
    return np.stack(shares, axis=-1, dtype=np.float32)


def circular_bins(turns: np.ndarray, count: int) -> np.ndarray:
    """``soft_bins`` for angles, in whole turns, with the first bin at angle 0."""
    shares = soft_bins(turns % 1 * count, np.arange(count + 1))
    shares[..., 0] += shares[..., -1]
    return shares[..., :-1]


def soft_cells(size: int, grid: int) -> np.ndarray:
    """The share of each pixel along one axis in each of a grid's cells: (grid, size)."""
    return soft_bins((np.arange(size) + 0.5) * grid / size, np.arange(grid) + 0.5).T.copy()


def root_shares(counts: np.ndarray) -> np.ndarray:
    """A unit vector, on which Euclidean distance is Hellinger's: no full bin drowns the rest."""
    return np.sqrt(counts.ravel() / counts.sum())
