"""Which of two files is the source: it carries detail that the other lacks, and no trace of the
other's rounding."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from imagehash_app.matching.duplicates.prediction import Box, Pair, lightness, tiles_by_detail
from imagehash_app.matching.duplicates.residual import BLOCK, COARSE, ROUNDING, coefficients
from imagehash_app.matching.duplicates.sample import (
    Sample,
    clipped_in,
    plane_of,
    rounded,
    sampled_tiles,
)

SIDE, REACH, HALF = 256, 2, BLOCK // 2
LEAST_COUNT = 100
# In steps. Rounding empties the gap, and fills the peak.
GAP, PEAK, MOST_GAP_SHARE = (0.3, 0.5), (0.8, 1.2), 0.65

TRANSFORM_ERROR = 0.75
"""Some programs use a fast transform that is not quite exact."""
LEAST_STEP, LEAST_STRAYS, LEAST_COST = 4, 40, 0.005
NO_LOSS, LEAST_LOSS, MOST_EXCESS = 0.1, 0.5, 0.1
"""Of the lost share, and of the excess of a copy that was resized as is supposed."""

WEAK_WAVE, WEBP_ERRORS, MOST_KEPT = 0.25, (0.07, 0.18), 0.96
"""The first two are in a WebP's steps."""

DETAIL_SIDE, BUSY_TILES, OTHER_TILES = 96, 6, 4
TAPS, FITTING_ROUNDS = 3, 3
GRAIN_ROOM, NOISE_ROOM, PIXEL_NOISE, ERROR_PER_WEBP_STEP = 1.5, 1.2, 0.1, 0.2
LEAST_DETAIL, FLAT_STRENGTH = 0.03, 100


def carries_the_grid(pair: Pair) -> bool:
    """Whether the supposed source, shrunk, is already rounded in the blocks of its JPEG copy, and
    not in blocks that lie between those. No true source is, and any enlargement is."""
    box = tiles_by_detail(pair.copy, SIDE)[0]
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
    is_conclusive = min(peak, gap_between) >= LEAST_COUNT
    return bool(is_conclusive and gap * peak_between < MOST_GAP_SHARE * peak * gap_between)


def lost_share(sample: Sample, own_steps: np.ndarray) -> float | None:
    """How much a JPEG's steps have cost its supposed source, as a share of what they would cost a
    true one: about 1 if it is true, and 0 if it was itself made from the JPEG. ``own_steps`` are
    the source's. None if they are so coarse, or the copy's so fine, that nothing would show."""
    own_steps = own_steps[1:]

    def costs(source: np.ndarray, copy: np.ndarray) -> np.ndarray:
        beyond = np.abs(source - copy) - own_steps / 2 - TRANSFORM_ERROR
        return np.square(np.clip(beyond / sample.steps, 0, 0.5))[
            (copy != 0) & (sample.steps >= LEAST_STEP)
        ]

    fresh = rounded(sample.between_blocks(), own_steps)
    expected = costs(fresh, sample.rounded(fresh))
    if (
        sample.is_clipped
        or np.count_nonzero(expected) < LEAST_STRAYS
        or expected.mean() < LEAST_COST
    ):
        return None
    found = costs(rounded(sample.predicted, own_steps), sample.rounded(sample.shown))
    return float(found.sum() / max(len(found), 1) / expected.mean())


def has_lost_as_webp(sample: Sample, step: float, source_step: float) -> bool:
    """Whether a smaller WebP has lost what its ``step`` takes from the slowest waves: it is just so
    far off in the strong ones, and has dropped some of the weak. An enlargement keeps them all."""
    shown, predicted = sample.shown[:, COARSE[1:]], sample.predicted[:, COARSE[1:]]
    is_weak = np.abs(predicted) < WEAK_WAVE * step
    if min(is_weak.sum(), (~is_weak).sum()) < LEAST_COUNT:
        return False
    error, weak = np.median(np.abs(shown - predicted)[~is_weak]), predicted[is_weak]
    grain = np.median(np.abs(sample.predicted[:, -BLOCK:]))
    least, most = np.multiply(WEBP_ERRORS, step)
    has_dropped = shown[is_weak] @ weak < MOST_KEPT * (weak @ weak)
    return bool(has_dropped and max(least, 1.4 * grain, source_step / 3) < error < most)


class Detail(NamedTuple):
    """What a picture has that no enlargement of a smaller one gives, in its busier blocks: as a
    ``share`` of all that they have, less its codec's errors and any even grain, and in ``levels``
    with all that."""

    share: float
    levels: float

    @property
    def is_plain(self) -> bool:
        return self.share >= LEAST_DETAIL

    @property
    def is_past_rounding(self) -> bool:
        return self.levels > ROUNDING


def detail_beyond(pair: Pair) -> Detail:
    """For a smaller source. The filter is fitted, so that it may be any, and may sharpen."""
    boxes = sampled_tiles(pair.copy, DETAIL_SIDE, BUSY_TILES, OTHER_TILES)
    if not boxes:
        return Detail(0, np.inf)
    tiles = [pair.copy.crop(box) for box in boxes]
    shown, is_free = plane_of(tiles).astype(np.float32), ~clipped_in(tiles)
    parts = np.concatenate([_enlargements(pair, box) for box in boxes], axis=1)
    plane = np.tensordot(_weights(parts[:, is_free], shown[is_free]), parts, 1).clip(0, 255)
    predicted = coefficients(plane)[:, 1:]
    errors = np.square(coefficients((shown - plane) * is_free)[:, 1:]).mean(axis=1)
    rounding = rounded(predicted, pair.codec.tables[0].ravel()[1:]) - predicted
    noise = np.square(rounding).mean(axis=1) + (ERROR_PER_WEBP_STEP * (pair.codec.step or 0)) ** 2
    excess = np.maximum(errors - NOISE_ROOM * noise - PIXEL_NOISE, 0)
    strength = np.square(predicted).mean(axis=1)
    smooth, *_, busy = np.array_split(np.argsort(strength), min(3, len(strength))) * 2
    beyond = max(excess[busy].mean() - GRAIN_ROOM * excess[smooth].mean(), 0)
    return Detail(
        float(np.sqrt(beyond / (strength[busy].mean() + FLAT_STRENGTH))),
        float(np.sqrt(errors[busy].mean())),
    )


def _enlargements(pair: Pair, box: tuple[int, int, int, int]) -> np.ndarray:
    """A box of the copy, filled from the source by the filter that suits it best, and by each part
    of one that would sharpen it."""
    part, inner = pair.behind(box)
    source, tile = np.asarray(lightness(part), np.float32), pair.copy.crop(box)
    shown, is_free = plane_of([tile]).astype(np.float32), ~clipped_in([tile])

    def enlarged(plane: np.ndarray, size: tuple[int, int], box: Box) -> np.ndarray:
        return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.LANCZOS, box))

    left, top, right, bottom = inner
    taller = enlarged(source, (part.width, tile.height), (0, top, part.width, bottom))
    for _ in range(FITTING_ROUNDS):
        wider = source @ _fitted_filter(taller, shown, is_free, left, right)
        taller = _fitted_filter(wider.T, shown.T, is_free.T, top, bottom).T @ source
    fitted = taller @ _fitted_filter(taller, shown, is_free, left, right)
    return np.stack([fitted, *(enlarged(ring, tile.size, inner) for ring in _rings(source))])


def _fitted_filter(
    narrow: np.ndarray, wide: np.ndarray, is_free: np.ndarray, start: float, end: float
) -> np.ndarray:
    """The matrix that best makes each column of ``wide`` from a few of ``narrow``. Each column has
    weights of its own, since programs place their pixels in different ways."""
    count = wide.shape[1]
    centres = start + (np.arange(count) + 0.5) * (end - start) / count
    taps = (np.rint(centres)[:, None] + np.arange(-TAPS, TAPS)).astype(int)
    taps = taps.clip(0, narrow.shape[1] - 1)
    near = narrow.T[taps].astype(float) * is_free.T[:, None]
    products = near @ near.swapaxes(1, 2) + np.eye(2 * TAPS)
    weights = np.linalg.solve(products, near @ wide.T[..., None])[..., 0]
    matrix = np.zeros((narrow.shape[1], count), np.float32)
    np.add.at(matrix, (taps, np.arange(count)[:, None]), weights)
    return matrix


def _weights(parts: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """By which the parts add up to the whole most nearly."""
    flat = parts.reshape(len(parts), -1).astype(float)
    return np.linalg.lstsq(flat @ flat.T, flat @ whole.ravel(), rcond=None)[0].astype(np.float32)


def _shrunk_back(pair: Pair, box: tuple[int, int, int, int], steps: np.ndarray) -> np.ndarray:
    """The source's lightness in a box of the copy. A fitted filter undoes the softening of
    whichever filter enlarged it."""
    shown = _lightness(tile := pair.copy.crop(box))
    part, inner = pair.behind(box)
    shrunk = part.convert("L").resize(tile.size, Image.Resampling.LANCZOS, inner)
    rings = _rings(_lightness(shrunk))
    waves = coefficients(np.concatenate([shown, *rings])) * np.r_[0, 1 / steps[1:]].astype("f4")
    shown_waves, *ring_waves = np.split(waves, len(rings) + 1)
    return np.tensordot(_weights(np.stack(ring_waves), shown_waves), rings, 1)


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
