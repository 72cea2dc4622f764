"""The nearest rows by Hamming distance: in numpy if they are few, else by one compiled kernel."""

from contextlib import suppress

import numpy as np

from imagehash_app.matching.scan import kernel, plain
from imagehash_app.matching.scan.tiles import Comparisons, Tiles, as_words

__all__ = ["Comparisons", "Tiles", "as_words", "nearest", "prepare"]

LEAST_COMPILED_ROWS = 100_000
LEAST_COMPILED_COMPARISONS = 3_000_000
"""Below both, numpy takes less time than loading LLVM does."""


def prepare(tiles: Tiles) -> None:
    """Compile in the background, if a scan of these will need it."""
    if _is_worth_compiling(tiles.rows, 1):
        with suppress(RuntimeError):  # As in ``nearest``.
            kernel.compiling()


def nearest(
    tiles: Tiles, comparisons: Comparisons, k: int, allowed: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The k nearest allowed rows and all that tie with the k-th, with their distances. The nearest
    come first, and ties go by row."""
    if not k or not tiles.rows:
        return np.empty(0, np.intp), np.empty(0, np.int32)
    if _is_worth_compiling(tiles.rows, len(comparisons.codes)):
        with suppress(RuntimeError):  # Thread pools refuse work once the main thread has ended.
            if compiled := kernel.compiling().result():
                return _sorted(compiled.candidates(tiles, comparisons, k, allowed), k)
    return plain.nearest(tiles, comparisons, k, allowed)


def _is_worth_compiling(rows: int, comparisons: int) -> bool:
    is_paid_for = kernel.compiling.cache_info().currsize > 0
    enough = LEAST_COMPILED_ROWS if is_paid_for else LEAST_COMPILED_COMPARISONS
    return rows >= LEAST_COMPILED_ROWS or rows * comparisons >= enough


def _sorted(keys: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    row_bits = (1 << kernel.ROW_BITS) - 1
    keys.sort()
    if len(keys) > k:
        keys = keys[: keys.searchsorted(keys[k - 1] | row_bits, side="right")]
    return keys & row_bits, (keys >> kernel.ROW_BITS).astype(np.int32)
