"""Codes as both scans read them, and what a scan is asked."""

from dataclasses import dataclass

import numpy as np

TILE_ROWS = 32
BLOCK_ROWS = 32768
"""How many rows numpy takes at a time, so that its scratch arrays stay in the cache."""


class Tiles:
    """A copy of packed codes, of shape (n, bytes), in tiles of 32 rows.

    A tile holds its rows' first 64-bit words, then their second, and so on. Vector instructions
    then compare many rows at once, and memory is read straight through, which is twice as fast
    as reading one long column for each word.
    """

    def __init__(self, packed: np.ndarray) -> None:
        self.rows, self.width = len(packed), -(-packed.shape[1] // 8)
        self.words = _aligned((-(-self.rows // TILE_ROWS), self.width, TILE_ROWS))
        for start in range(0, self.rows, BLOCK_ROWS):
            words = as_words(packed[start : start + BLOCK_ROWS])
            first, (whole, rest) = start // TILE_ROWS, divmod(len(words), TILE_ROWS)
            by_row = self.words[first:].swapaxes(1, 2)
            by_row[:whole] = words[: whole * TILE_ROWS].reshape(by_row[:whole].shape)
            if rest:
                by_row[whole, :rest], by_row[whole, rest:] = words[-rest:], 0

    def packed(self, rows: np.ndarray) -> np.ndarray:
        """These rows' codes, filled up to whole words."""
        tiles, places = np.divmod(rows, TILE_ROWS)
        return np.ascontiguousarray(self.words[tiles, :, places]).view(np.uint8)


@dataclass(frozen=True, eq=False)
class Comparisons:
    """A row's distance is the least of these. Each lays a code against some of the row's words."""

    first_words: np.ndarray
    """Of shape (comparisons,)."""
    codes: np.ndarray
    """uint64, of shape (comparisons, words)."""
    masks: np.ndarray | None = None
    """Like ``codes``: the bits that count."""

    @property
    def bits(self) -> int:
        return 64 * self.codes.shape[1]


def as_words(packed: np.ndarray) -> np.ndarray:
    """Codes of shape (n, bytes) as uint64, filled up with zeros."""
    if spare := -packed.shape[1] % 8:
        packed = np.pad(packed, ((0, 0), (0, spare)))
    return np.ascontiguousarray(packed).view(np.uint64)


def _aligned(shape: tuple[int, int, int]) -> np.ndarray:
    """Uninitialised. It starts a cache line, since a vector that straddles two is slow."""
    size = shape[0] * shape[1] * shape[2]
    room = np.empty(size + 7, dtype=np.uint64)
    first = -room.ctypes.data % 64 // 8
    return room[first : first + size].reshape(shape)
