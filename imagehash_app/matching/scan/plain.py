"""The scan in numpy, with a pass for each word. It serves small libraries and checks the kernel."""

import numpy as np

from imagehash_app.matching.scan.tiles import BLOCK_ROWS, TILE_ROWS, Comparisons, Tiles


def nearest(
    tiles: Tiles, comparisons: Comparisons, k: int, allowed: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    every = distances(tiles, comparisons)
    tally = np.bincount(every if allowed is None else every[allowed])
    is_near = every <= int(tally.cumsum().searchsorted(min(k, tiles.rows)))
    rows = np.flatnonzero(is_near if allowed is None else is_near & allowed)
    # A stable sort of short keys is a radix sort, so even a huge tie is cheap.
    rows = rows[np.argsort(every[rows], kind="stable")]
    return rows, every[rows].astype(np.int32)


def distances(tiles: Tiles, comparisons: Comparisons) -> np.ndarray:
    """Of every row, in the narrowest type that holds them."""
    found = np.empty((len(tiles.words), TILE_ROWS), dtype=np.min_scalar_type(comparisons.bits))
    step = max(BLOCK_ROWS // TILE_ROWS // len(comparisons.codes), 1)
    for start in range(0, len(found), step):
        block = slice(start, start + step)
        found[block] = _by_tile(tiles.words[block], comparisons).min(axis=1)
    return found.ravel()[: tiles.rows]


def each_distance(tiles: Tiles, comparisons: Comparisons) -> np.ndarray:
    """Of shape (comparisons, rows)."""
    by_comparison = _by_tile(tiles.words, comparisons).swapaxes(0, 1)
    return by_comparison.reshape(len(by_comparison), -1)[:, : tiles.rows]


def _by_tile(words: np.ndarray, comparisons: Comparisons) -> np.ndarray:
    shape = len(words), len(comparisons.codes), TILE_ROWS
    total = np.zeros(shape, dtype=np.min_scalar_type(comparisons.bits))
    for word, codes in enumerate(comparisons.codes.T):
        differing = words.take(comparisons.first_words + word, axis=1)
        differing ^= codes[:, None]
        if comparisons.masks is not None:
            differing &= comparisons.masks[:, word, None]
        total += np.bitwise_count(differing)
    return total
