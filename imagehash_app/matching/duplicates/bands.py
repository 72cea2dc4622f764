"""Finds the close pairs among many vectors in about linear time, by bands of random bits."""

from collections.abc import Callable

import numpy as np
import scipy

Allowed = Callable[[np.ndarray, np.ndarray], np.ndarray]

BANDS = 32
BAND_BITS = 32
WINDOW = 6
NEIGHBOURS = 4


def close_pairs(
    vectors: np.ndarray,
    radius: float,
    allowed: Allowed | None,
    on_band: Callable[[int, int], None],
) -> np.ndarray:
    """Pairs of rows (n, 2), the smaller first, that lie within ``radius`` and are ``allowed``.
    There must be two rows or more.

    Each band sorts the rows by a code, and compares a row with the next few only. So a bucket of
    thousands of equal codes costs no more than other rows do, and its rows are still linked, each
    to its nearest few.
    """
    count = len(vectors)
    random = np.random.default_rng(0)
    keys, distances = np.empty(0, np.int64), np.empty(0, np.float32)
    for band in range(BANDS):
        on_band(band, BANDS)
        order = _band_order(vectors, random)
        first, second, apart = _within_window(vectors, order, radius)
        kept = allowed(first, second) if allowed else slice(None)
        keys, unique = np.unique(np.r_[keys, (first * count + second)[kept]], return_index=True)
        distances = np.r_[distances, apart[kept]][unique]
        if len(keys) > 2 * NEIGHBOURS * count or band == BANDS - 1:
            keys, distances = _thinned(keys, distances, count)
    return np.column_stack(np.divmod(keys, count))


def _band_order(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    sides = vectors @ random.standard_normal((vectors.shape[1], BAND_BITS), np.float32)
    codes = np.packbits(sides > sides.mean(axis=0), axis=1).view(">u4")[:, 0]
    return np.lexsort((sides[:, 0], codes))


def _within_window(
    vectors: np.ndarray, order: np.ndarray, radius: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    ordered = vectors[order]
    squares = np.einsum("ij,ij->i", ordered, ordered)
    found = []
    for step in range(1, min(WINDOW, len(order) - 1) + 1):
        products = np.einsum("ij,ij->i", ordered[:-step], ordered[step:])
        apart = squares[:-step] + squares[step:] - 2 * products
        at = np.flatnonzero(apart <= radius**2)
        found.append((order[at], order[at + step], apart[at]))
    one, other, apart = map(np.concatenate, zip(*found, strict=True))
    return np.minimum(one, other), np.maximum(one, other), apart


def _thinned(keys: np.ndarray, distances: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest pairs, and a spanning tree so that no cluster falls apart."""
    first, second = np.divmod(keys, count)
    rows = first.astype(np.int32), second.astype(np.int32)  # Older SciPy's trees take no others.
    graph = scipy.sparse.coo_array((distances + 1, rows), (count, count))  # Zero would be no edge.
    tree = scipy.sparse.csgraph.minimum_spanning_tree(graph)
    ends = np.sort(tree.nonzero(), axis=0).astype(np.int64)
    kept = _among_nearest(first, second, distances) | np.isin(keys, ends[0] * count + ends[1])
    return keys[kept], distances[kept]


def _among_nearest(first: np.ndarray, second: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Which pairs are among the ``NEIGHBOURS`` closest of either of their rows."""
    rows = np.r_[first, second]
    order = np.lexsort((np.r_[distances, distances], rows))
    places = np.empty(len(rows), np.int64)
    places[order] = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    return places.reshape(2, -1).min(axis=0) < NEIGHBOURS
