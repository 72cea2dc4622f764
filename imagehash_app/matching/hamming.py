"""Exact nearest neighbours by Hamming distance."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from imagehash_app.errors import InvalidRequest
from imagehash_app.matching import scan
from imagehash_app.matching.scan import plain


class HammingIndex:
    """A linear scan over packed codes: uint8, of shape (n, bytes), as ``transform`` gives them.

    The index keeps its own copy and never changes it, so threads may search it together.
    Public are ``nearest`` and ``len``; the rest serves the library and may change.
    """

    def __init__(self, codes: ArrayLike) -> None:
        packed = _as_bytes(codes)
        if packed.ndim != 2 or (len(packed) and not packed.shape[1]):
            raise InvalidRequest(f"Codes must have the shape (n, bytes), not {packed.shape}.")
        self._n_bytes = packed.shape[1]
        self._tiles = scan.Tiles(packed)
        scan.prepare(self._tiles)

    def __len__(self) -> int:
        return self._tiles.rows

    def codes(self, rows: np.ndarray) -> np.ndarray:
        return self._tiles.packed(rows)[:, : self._n_bytes]

    def distances(self, code: ArrayLike) -> np.ndarray:
        """The distance to every row: int32, of shape (n,)."""
        return plain.distances(self._tiles, self._comparison(code)).astype(np.int32)

    def nearest(
        self, code: ArrayLike, k: int = 10, mask: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest rows and their distances, nearest first and ties by row.

        ``mask`` is boolean, of shape (n,), and true for the rows that may be returned.
        """
        rows, distances = self._nearest_with_ties(code, k, mask)
        return rows[:k], distances[:k]

    def within(
        self, code: ArrayLike, k: int, mask: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest rows and all that tie with the k-th, in row order, with distances."""
        rows, distances = self._nearest_with_ties(code, k, mask)
        order = np.argsort(rows, kind="stable")
        return rows[order], distances[order]

    def _nearest_with_ties(
        self, code: ArrayLike, k: int, mask: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray]:
        if not isinstance(k, Integral) or k < 0:
            raise InvalidRequest(f"k must be a whole number, zero or more, not {k!r}.")
        allowed = self._checked_mask(mask)
        return scan.nearest(self._tiles, self._comparison(code), int(k), allowed)

    def _checked_mask(self, mask: ArrayLike | None) -> np.ndarray | None:
        if mask is None:
            return None
        allowed = np.asarray(mask)
        if allowed.shape != (len(self),) or (allowed.size and allowed.dtype != bool):
            raise InvalidRequest(f"The mask must be {len(self):,} booleans, one for each row.")
        return allowed.astype(bool, copy=False)

    def _comparison(self, code: ArrayLike) -> scan.Comparisons:
        query = _as_bytes(code)
        if len(self) and query.shape not in ((self._n_bytes,), (1, self._n_bytes)):
            raise InvalidRequest(
                f"The index holds codes of {self._n_bytes} bytes, "
                f"but the query has the shape {query.shape}."
            )
        return scan.Comparisons(np.zeros(1, np.intp), scan.as_words(query.reshape(1, -1)))


def _as_bytes(codes: ArrayLike) -> np.ndarray:
    packed = np.asarray(codes)
    if packed.dtype != np.uint8:
        raise InvalidRequest(
            f"Codes must be bits packed into uint8, as np.packbits gives, not {packed.dtype}."
        )
    return packed
