"""Whether a file that seems the better was made from a JPEG, told by that JPEG's rounding."""

import numpy as np
from PIL import Image

from imagehash_app.search.duplicates.prediction import Pair, around, busiest_tile
from imagehash_app.search.duplicates.residual import BLOCK, clipped_pixels, coefficients

SIDE, REACH, HALF = 256, 2, BLOCK // 2
LEAST_COUNT = 100
# In steps. Rounding empties the gap, and fills the peak.
GAP, PEAK, MOST_GAP_SHARE = (0.3, 0.5), (0.8, 1.2), 0.65
# Some programs use a fast transform that is not quite exact.
LEAST_STEP, TRANSFORM_ERROR = 3, 0.75
LEAST_STRAYS, MOST_STRAY_SHARE = 40, 0.35


def carries_the_grid(pair: Pair) -> bool:
    """Whether the supposed source, shrunk, is already rounded in the blocks of its JPEG copy, and
    not in blocks that lie between those. No true source is, and any enlargement is."""
    box = busiest_tile(pair.copy, SIDE)
    if min(box[2] - box[0], box[3] - box[1]) < 4 * BLOCK:
        return False
    steps = pair.codec.tables[0].ravel().clip(1)
    plane = _shrunk_back(pair, box, steps)
    counts = []
    for start in (0, HALF):
        part = plane[start : start - BLOCK, start : start - BLOCK]
        waves = (np.abs(coefficients(part)) / steps)[:, 1:]
        counts.append([((waves > low) & (waves < high)).sum() for low, high in (GAP, PEAK)])
    (gap, peak), (gap_between, peak_between) = counts
    is_telling = min(peak, gap_between) >= LEAST_COUNT
    return bool(is_telling and gap * peak_between < MOST_GAP_SHARE * peak * gap_between)


def is_rounded_from(pair: Pair, source_steps: np.ndarray) -> bool:
    """For two JPEGs of one size: whether rounding the coarser source gives the finer copy. Were
    the finer one the true source, the other would often be more than half of its steps away."""
    box = busiest_tile(pair.copy, SIDE)
    tile = pair.copy.crop(box)
    shown, source = (_lightness(each) - 128 for each in (tile, pair.source.crop(box)))
    if min(shown.shape) < 4 * BLOCK:
        return False
    is_unclipped = coefficients(_lightness(clipped_pixels(tile)))[:, :1] == 0
    steps, coarser = pair.codec.tables[0].ravel().clip(1), source_steps.ravel().clip(1)

    def strays(stored: np.ndarray, other: np.ndarray) -> np.ndarray:
        is_stray = np.abs(stored - other) > steps / 2 + TRANSFORM_ERROR
        return is_stray & (stored != 0) & (steps >= LEAST_STEP)

    found = strays(_rounded(coefficients(shown), steps), coefficients(source))
    # Blocks between the true ones show how many to expect if the finer one came first.
    fresh = _rounded(coefficients(shown[HALF:-HALF, HALF:-HALF]), steps)
    expected = strays(fresh, _rounded(fresh, coarser)).mean() * is_unclipped.sum() * BLOCK**2
    is_telling = expected >= LEAST_STRAYS
    return bool(is_telling and (found & is_unclipped).sum() < MOST_STRAY_SHARE * expected)


def _rounded(waves: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.round(waves / steps) * steps


def _shrunk_back(pair: Pair, box: tuple[int, int, int, int], steps: np.ndarray) -> np.ndarray:
    """The source's lightness in a box of the copy. A fitted filter undoes the softening of
    whichever filter enlarged it."""
    shown = _lightness(tile := pair.copy.crop(box))
    area = np.multiply(box, np.tile(np.divide(pair.source.size, pair.copy.size), 2))
    area = np.minimum(area, np.tile(pair.source.size, 2))
    part, inner = around(pair.source, tuple(area.tolist()), pair.reach)
    shrunk = part.convert("L").resize(tile.size, Image.Resampling.LANCZOS, inner)
    rings = _rings(_lightness(shrunk))
    waves = coefficients(np.concatenate([shown, *rings])) * np.r_[0, 1 / steps[1:]].astype("f4")
    products = (flat := waves.reshape(len(rings) + 1, -1).astype(float)) @ flat.T
    weights = np.linalg.lstsq(products[1:, 1:], products[0, 1:], rcond=None)[0].astype(np.float32)
    return np.tensordot(weights, rings, 1)


def _rings(plane: np.ndarray) -> list[np.ndarray]:
    """The plane under each part of a symmetric filter."""
    padded, (height, width) = np.pad(plane, REACH, "reflect"), plane.shape
    rings: dict[tuple[int, ...], np.ndarray] = {}
    for down, across in np.ndindex(2 * REACH + 1, 2 * REACH + 1):
        ring = tuple(sorted((abs(down - REACH), abs(across - REACH))))
        rings[ring] = rings.get(ring, 0) + padded[down : down + height, across : across + width]
    return list(rings.values())


def _lightness(tile: Image.Image) -> np.ndarray:
    """Cut to whole blocks."""
    width, height = (side - side % BLOCK for side in tile.size)
    return np.asarray(tile.convert("L"), np.float32)[:height, :width]
