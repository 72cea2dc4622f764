"""Exact nearest neighbours by Hamming distance."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from imagehash_app.errors import InvalidRequest

BLOCK_ROWS = 32768  # A block's scratch arrays stay in the processor's cache.
WORDS_PER_BYTE_SUM = 3  # 192 differing bits fit a uint8, and 256 do not.
SAMPLE_STRIDE = 128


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
        self._words = _aligned_words((self._n_bytes + 7) // 8, len(packed))
        for start in range(0, len(packed), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            self._words[:, block] = _as_words(packed[block]).T

    def __len__(self) -> int:
        return self._words.shape[1]

    def codes(self, rows: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self._words[:, rows].T).view(np.uint8)[:, : self._n_bytes]

    def distances(self, code: ArrayLike) -> np.ndarray:
        """The distance to every row: int32, of shape (n,)."""
        return self._scan(code).astype(np.int32)

    def nearest(
        self, code: ArrayLike, k: int = 10, mask: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest rows and their distances, nearest first and ties by row.

        ``mask`` is boolean, of shape (n,), and true for the rows that may be returned.
        """
        rows, distances = self.within(code, k, mask)
        # A stable sort of 16-bit keys is a radix sort, so even a huge tie is cheap.
        order = np.argsort(distances.astype(np.uint16), kind="stable")[:k]
        return rows[order], distances[order]

    def within(
        self, code: ArrayLike, k: int, mask: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest rows and all that tie with the k-th, in row order, with distances."""
        if not isinstance(k, Integral) or k < 0:
            raise InvalidRequest(f"k must be a whole number, zero or more, not {k!r}.")
        allowed = self._checked_mask(mask)
        distances = self._scan(code)
        rows = _candidates(distances, k, allowed) if k else np.empty(0, dtype=np.intp)
        found = distances[rows]
        close = np.flatnonzero(found <= _kth_smallest(found, k))
        return rows[close], found[close].astype(np.int32)

    def _checked_mask(self, mask: ArrayLike | None) -> np.ndarray | None:
        if mask is None:
            return None
        allowed = np.asarray(mask)
        if allowed.shape != (len(self),) or (allowed.size and allowed.dtype != bool):
            raise InvalidRequest(f"The mask must be {len(self):,} booleans, one for each row.")
        return allowed.astype(bool, copy=False)

    def _scan(self, code: ArrayLike) -> np.ndarray:
        """Distances in the narrowest type that holds them."""
        query = _as_bytes(code)
        if not len(self):
            return np.empty(0, dtype=np.uint8)
        if query.shape not in ((self._n_bytes,), (1, self._n_bytes)):
            raise InvalidRequest(
                f"The index holds codes of {self._n_bytes} bytes, "
                f"but the query has the shape {query.shape}."
            )
        words = _as_words(query.reshape(1, -1))[0]
        distances = np.empty(len(self), dtype=np.min_scalar_type(8 * self._n_bytes))
        scratch = _aligned_words(1, min(len(self), BLOCK_ROWS))[0]
        for start in range(0, len(self), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            _scan_block(self._words[:, block], words, scratch, distances[block])
        return distances


def _aligned_words(rows: int, columns: int) -> np.ndarray:
    """Uninitialised. Each row starts a cache line, since a vector that straddles two is slow."""
    stride = -(-columns // 8) * 8
    room = np.empty(rows * stride + 7, dtype=np.uint64)
    first = -room.ctypes.data % 64 // 8
    return room[first : first + rows * stride].reshape(rows, stride)[:, :columns]


def _scan_block(
    columns: np.ndarray, query: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> None:
    differing = scratch[: len(out)]
    if len(query) == 1:
        np.bitwise_count(np.bitwise_xor(columns[0], query[0], out=differing), out=out)
        return
    for first in range(0, len(query), WORDS_PER_BYTE_SUM):
        counts = np.bitwise_count(np.bitwise_xor(columns[first], query[first], out=differing))
        for word in range(first + 1, min(first + WORDS_PER_BYTE_SUM, len(query))):
            counts += np.bitwise_count(np.bitwise_xor(columns[word], query[word], out=differing))
        if first:
            out += counts
        else:
            out[:] = counts


def _candidates(distances: np.ndarray, k: int, allowed: np.ndarray | None) -> np.ndarray:
    """Rows that include the answer. A sample tells about where the k-th distance lies, and if
    that guess falls short, the sample's own k-th distance is a sure bound."""
    sample = distances[::SAMPLE_STRIDE].copy()
    if allowed is not None:
        sample = sample[allowed[::SAMPLE_STRIDE]]
    for rank in (min(k, 2 * k // SAMPLE_STRIDE + 4), k):
        close = distances <= _kth_smallest(sample, rank)
        rows = np.flatnonzero(close if allowed is None else close & allowed)
        if len(rows) >= k:
            break
    return rows


def _kth_smallest(distances: np.ndarray, k: int) -> int:
    """The k-th smallest, or a bound above any distance if there are fewer than k."""
    if len(distances) < k:
        return np.iinfo(distances.dtype).max
    return int(np.searchsorted(np.bincount(distances).cumsum(), k))


def _as_bytes(codes: ArrayLike) -> np.ndarray:
    packed = np.asarray(codes)
    if packed.dtype != np.uint8:
        raise InvalidRequest(
            f"Codes must be bits packed into uint8, as np.packbits gives, not {packed.dtype}."
        )
    return packed


def _as_words(codes: np.ndarray) -> np.ndarray:
    count, n_bytes = codes.shape
    padded = np.zeros((count, -(-n_bytes // 8) * 8), dtype=np.uint8)
    padded[:, :n_bytes] = codes
    return padded.view(np.uint64)
