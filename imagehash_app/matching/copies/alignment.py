"""Lays a library image over a query, coarse to fine (Lucas-Kanade), and measures their agreement.

A warp is a 3x3 matrix from the query's pixels to the image's, with (0, 0) at the top left corner.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from imagehash_app.imaging.borders import Box
from imagehash_app.matching.copies.grey import blurred


@dataclass(frozen=True)
class Level:
    side: int  # Of a square with as many samples as the overlap gets.
    steps: int
    least_correlation: float  # Below this, a finer look is a waste of time.
    may_stretch: bool


LEVELS = (Level(18, 7, 0.5, False), Level(48, 6, 0.5, True), Level(140, 5, 0.0, True))
NOISE = 2.0  # Grey levels.
RIM = 1.0  # Samples.
SETTLED = 0.06  # Samples.
SMALLEST_OVERLAP = 0.1
AGREEING_CORRELATION = 0.85
FOREIGN_CORRELATION = 0.6
LITTLE_DETAIL = 0.04
ONE_SIDED_WEIGHT = 0.15  # Detail that only one picture has is often a caption or a border.
HOPED_STEPS = 3  # If so many more steps like the last would not do, a guess is given up.
STALLED_GAIN = 0.005  # Of correlation, in a step.
FEW_SAMPLES = 64**2
CHANCE_LIKENESS = 0.9  # Fisher's z of the local correlation that aligning wrings from strangers.
STILL_SIDE = 100
BLACK, MOVED = 12, 16  # Grey levels.
_MOTIONS = np.array(
    [  # What each adds to the two rows of a warp.
        [0, 0, 1, 0, 0, 0],  # Right.
        [0, 0, 0, 0, 0, 1],  # Down.
        [1, 0, 0, 0, 1, 0],  # Zoom.
        [0, -1, 0, 1, 0, 0],  # Turn.
        [1, 0, 0, 0, -1, 0],  # Stretch.
    ],
    float,
)


@dataclass(frozen=True, eq=False)
class Overlay:
    """Both pictures sampled on one grid, of shape (2, rows, columns), and where both exist."""

    pair: np.ndarray
    inside: np.ndarray

    @cached_property
    def normalised(self) -> tuple[np.ndarray, np.ndarray]:
        """Detail with its local contrast evened out, which no change of tone disturbs; and that
        contrast."""
        inside = self.inside.astype(np.float32)
        cover = blurred(inside) + 1e-6
        detail = (self.pair - blurred(self.pair * inside) / cover) * inside
        contrast = np.sqrt(blurred(detail * detail) / cover)
        return detail / (contrast + NOISE), contrast


class Alignment(NamedTuple):
    """``agreement`` is the share of the detail that is the same in both pictures. ``evidence``
    weighs how closely they agree by how many pixels they have, and is infinite with plenty."""

    warp: np.ndarray
    agreement: float
    evidence: float


class SampleGrid:
    """Samples over the part of the query that the image covers."""

    def __init__(self, query: Image.Image, image: Image.Image, warp: np.ndarray, side: int) -> None:
        corners = np.linalg.solve(warp, corners_of(image))[:2]
        low = corners.min(axis=1).clip(0, np.array(query.size) - 1)
        high = corners.max(axis=1).clip(low + 1, query.size)
        scale = scale_of(warp)
        step = max(np.sqrt(np.prod(high - low)) / side, 1, 1 / scale)
        self.is_finest = step == max(1, 1 / scale)
        columns, rows = np.rint((high - low) / step).astype(int).clip(4, 4 * side).tolist()
        smooth = Image.Resampling.BILINEAR
        self._query = np.asarray(query.resize((columns, rows), smooth, (*low, *high)), np.float32)
        # Twice the grid's density, then a blur, so that sampling between pixels loses nothing.
        dense = np.rint(np.array(image.size) / max(step * scale / 2, 1)).astype(int).clip(2)
        self._to_dense = (dense / image.size)[:, None]
        blur = max(0.0, (step * scale * self._to_dense.mean()) ** 2 / 6 - 1 / 3) ** 0.5
        pixels = np.asarray(image.resize(tuple(dense.tolist()), smooth), np.float32)
        self._image = Image.fromarray(blurred(pixels, round(blur, 1)) if blur > 0.3 else pixels)
        # A sample on the image's rim is mixed with whatever surrounds it in the query.
        self._low = np.minimum(RIM * step * scale * self._to_dense, dense[:, None] / 4)
        self._high = dense[:, None] - self._low
        self.points = _points(rows, columns)
        self.corners = self.points[:, [0, columns - 1, -columns, -1]].astype(float)
        (x, y), (width, height) = (low + high) / 2, (high - low) / (columns, rows)
        self.to_query = np.array([[width, 0, x], [0, height, y], [0, 0, 1]])

    def overlay(self, warp: np.ndarray) -> Overlay:
        """Well beyond the image, its samples are zero."""
        rows, columns = self._query.shape
        matrix = (warp @ self.to_query)[:2] * self._to_dense
        at = matrix @ self.points
        across, down = (at > self._low) & (at < self._high)
        matrix[:, 2] = matrix @ (-columns / 2, -rows / 2, 1)  # Pillow counts from the corner.
        image = self._image.transform(
            (columns, rows),
            Image.Transform.AFFINE,
            matrix.ravel().tolist(),
            Image.Resampling.BILINEAR,
        )
        pair = np.frombuffer(self._query.tobytes() + image.tobytes(), np.float32)
        return Overlay(pair.reshape(2, rows, columns), (across & down).reshape(rows, columns))


def _points(rows: int, columns: int) -> np.ndarray:
    """The x, y and 1 of each sample, from the middle of the grid."""
    points = np.ones((3, rows, columns), np.float32)
    points[0] = np.arange(columns) - (columns - 1) / 2
    points[1] = np.arange(rows)[:, None] - (rows - 1) / 2
    return points.reshape(3, -1)


def corners_of(picture: Image.Image) -> np.ndarray:
    width, height = picture.size
    return np.array([[0, width, width, 0], [0, 0, height, height], [1, 1, 1, 1]], dtype=float)


def scale_of(warp: np.ndarray) -> float:
    return float(abs(warp[0, 0] * warp[1, 1] - warp[0, 1] * warp[1, 0]) ** 0.5)


def box_warp(
    query: Image.Image, query_box: Box, image: Image.Image, image_box: Box, stretch: bool
) -> np.ndarray:
    """The warp that lays one box on the other."""
    source = np.reshape(query_box, (2, 2)) * query.size
    target = np.reshape(image_box, (2, 2)) * image.size
    scales = (target[1] - target[0]) / (source[1] - source[0])
    if not stretch:
        scales[:] = np.sqrt(scales.prod())
    x, y = target.mean(axis=0) - scales * source.mean(axis=0)
    return np.array([[scales[0], 0, x], [0, scales[1], y], [0, 0, 1]])


def align(query: Image.Image, image: Image.Image, warp: np.ndarray) -> Alignment | None:
    """Refines a guess at the warp between two grey pictures. None if they part."""
    first_scale = scale_of(warp)
    for level in LEVELS:
        grid = SampleGrid(query, image, warp, level.side)
        if (refined := _refined(grid, warp, level, first_scale)) is None:
            return None
        warp, overlay = refined
        if grid.is_finest and level.may_stretch:
            break
    overlay = overlay or grid.overlay(warp)
    share, detailed = _agreement(overlay)
    if detailed < LITTLE_DETAIL:  # A soft picture shows its detail only from further away.
        share = max(
            share, _agreement(SampleGrid(query, image, warp, LEVELS[1].side).overlay(warp))[0]
        )
    return Alignment(warp, share, _evidence(overlay))


def _refined(
    grid: SampleGrid, warp: np.ndarray, level: Level, first_scale: float
) -> tuple[np.ndarray, Overlay | None] | None:
    """The warp after one level's steps, with its overlay if that has been made. None as soon as
    they lead nowhere."""
    from_query, correlation, last = np.linalg.inv(grid.to_query), -np.inf, warp
    for _ in range(level.steps):
        overlay = grid.overlay(warp)
        if np.count_nonzero(overlay.inside) < SMALLEST_OVERLAP * overlay.inside.size:
            return None
        detail = overlay.normalised[0]
        former, correlation = correlation, _correlation(detail)
        gain = correlation - former
        if max(former, correlation + HOPED_STEPS * gain) < level.least_correlation:
            return None
        if gain < -STALLED_GAIN:  # Steps overshoot on fine detail, such as text.
            return (warp + last) / 2, None
        if gain < STALLED_GAIN:
            return warp, overlay
        update = _update(detail, overlay.inside, grid.points, level.may_stretch)
        last, warp = warp, warp + warp @ grid.to_query[:, :2] @ update @ from_query
        if not 0.5 < scale_of(warp) / first_scale < 2:
            return None
        if np.abs(update @ grid.corners).max() < SETTLED:
            break
    return (warp, None) if correlation >= level.least_correlation else None


def foreign_share(overlay: Overlay) -> float:
    """The share of the area where the query has strong detail that is not the image's."""
    detail, contrast = overlay.normalised
    is_foreign = (contrast[0] > 4 * NOISE) & (_local_correlation(detail) < FOREIGN_CORRELATION)
    return float((is_foreign & overlay.inside).mean())


def still_agreement(
    query: Image.Image, frame: Image.Image, warp: np.ndarray
) -> tuple[float, float]:
    """For grey pictures from a camera that stands still: the share of the area in which nothing
    has moved, and the agreement there. Black bars count for nothing."""
    overlay = SampleGrid(query, frame, warp, STILL_SIDE).overlay(warp)
    shown = overlay.inside & (blurred((overlay.pair.max(axis=0) < BLACK) * 1.0) < 0.05)
    if shown.mean() < SMALLEST_OVERLAP:
        return 0.0, 0.0
    first, second = overlay.pair
    gain = np.clip(np.median(first[shown]) / (np.median(second[shown]) + 1e-6), 0.5, 2)
    moved = np.abs(blurred(first - gain * second, 1.0)) > MOVED
    still = shown & (blurred(moved * 1.0) < 0.05)
    return float(still.sum() / shown.sum()), _agreement(Overlay(overlay.pair, still))[0]


def _agreement(overlay: Overlay) -> tuple[float, float]:
    """Of the area that has detail, the share where both pictures have the same; and that area."""
    detail, contrast = overlay.normalised
    presence = _presence(contrast) * overlay.inside
    weight = presence.min(axis=0) + ONE_SIDED_WEIGHT * np.ptp(presence, axis=0)
    agrees = _local_correlation(detail) > AGREEING_CORRELATION
    # The allowance keeps one stray edge from counting as a whole picture.
    return float((weight * agrees).mean() / (weight.mean() + 0.01)), float(weight.mean())


def _evidence(overlay: Overlay) -> float:
    """A few dozen pixels agree by chance with some part of some image, in any large library. Chance
    falls with the root of their number."""
    if np.count_nonzero(overlay.inside) >= FEW_SAMPLES:
        return np.inf
    detail, contrast = overlay.normalised
    weight = _presence(contrast).min(axis=0) * overlay.inside
    likeness = np.arctanh(_local_correlation(detail).clip(0, 0.995))
    return float((weight * (likeness - CHANCE_LIKENESS)).sum() / np.sqrt(weight.sum() + 1e-6))


def _presence(contrast: np.ndarray) -> np.ndarray:
    """From 0 where a picture has only noise, to 1 where it has detail."""
    return ((contrast - NOISE) / (2 * NOISE)).clip(0, 1)


def _correlation(detail: np.ndarray) -> float:
    first, second = detail.reshape(2, -1)
    return float(first @ second / (np.sqrt((first @ first) * (second @ second)) + 1e-6))


def _local_correlation(detail: np.ndarray) -> np.ndarray:
    return blurred(detail[0] * detail[1]) / (np.sqrt(np.multiply(*blurred(detail**2))) + 1e-4)


def _update(
    detail: np.ndarray, inside: np.ndarray, points: np.ndarray, may_stretch: bool
) -> np.ndarray:
    """One Gauss-Newton step. Parts that disagree, such as a caption, get little say."""
    first, second = detail
    mean, slopes = (first + second) / 4, np.zeros(detail.shape, np.float32)
    slopes[0, :, 1:-1] = mean[:, 2:] - mean[:, :-2]
    slopes[1, 1:-1] = mean[2:] - mean[:-2]
    # Each slope by x, y and 1. Any affine motion is a sum of these six.
    terms = (slopes.reshape(2, 1, -1) * points).reshape(6, -1)
    weighted = terms * ((np.maximum(_local_correlation(detail), 0) ** 2 + 0.1) * inside).ravel()
    motions = _MOTIONS if may_stretch else _MOTIONS[:-1]
    hessian = motions @ (weighted @ terms.T) @ motions.T
    hessian.flat[:: len(motions) + 1] = 1.01 * hessian.diagonal() + 1e-3
    solved = np.linalg.solve(hessian, motions @ (weighted @ (first - second).ravel()))
    return (solved @ motions).reshape(2, 3)
