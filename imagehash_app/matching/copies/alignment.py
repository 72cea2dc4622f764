"""Lays a library image over a query, coarse to fine (Lucas-Kanade), and measures their agreement.

A warp is a 3x3 matrix from the query's pixels to the image's, with (0, 0) at the top left corner.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from imagehash_app.imaging.borders import Box


@dataclass(frozen=True)
class Level:
    side: int  # Of a square with as many samples as the overlap gets.
    steps: int
    least_correlation: float  # Below this, a finer look is a waste of time.
    may_stretch: bool


LEVELS = (Level(18, 7, 0.5, False), Level(48, 6, 0.5, True), Level(140, 3, 0.0, True))
NEIGHBOURHOOD = 2.5  # Samples over which brightness and contrast are evened out.
NOISE = 2.0  # Grey levels.
RIM = 1.0  # Samples.
SETTLED = 0.06  # Samples.
SMALLEST_OVERLAP = 0.1
AGREEING_CORRELATION = 0.85
FOREIGN_CORRELATION = 0.6
LITTLE_DETAIL = 0.04
ONE_SIDED_WEIGHT = 0.15  # Detail that only one picture has is often a caption or a border.
STRIP = 32  # Lines that are blurred at once.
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


class SampleGrid:
    """Samples over the part of the query that the image covers."""

    def __init__(self, query: Image.Image, image: Image.Image, warp: np.ndarray, side: int) -> None:
        corners = np.linalg.solve(warp, corners_of(image))[:2]
        low = corners.min(axis=1).clip(0, np.array(query.size) - 1)
        high = corners.max(axis=1).clip(low + 1, query.size)
        scale = scale_of(warp)
        step = max(np.sqrt(np.prod(high - low)) / side, 1, 1 / scale)
        columns, rows = np.rint((high - low) / step).astype(int).clip(4, 4 * side).tolist()
        smooth = Image.Resampling.BILINEAR
        self._query = np.asarray(query.resize((columns, rows), smooth, (*low, *high)), np.float32)
        # Twice the grid's density, then a blur, so that sampling between pixels loses nothing.
        dense = np.rint(np.array(image.size) / max(step * scale / 2, 1)).astype(int).clip(2)
        self._to_dense = (dense / image.size)[:, None]
        blur = max(0.0, (step * scale * self._to_dense.mean()) ** 2 / 6 - 1 / 3) ** 0.5
        pixels = np.asarray(image.resize(tuple(dense.tolist()), smooth), np.float32)
        self._image = Image.fromarray(_blurred(pixels, round(blur, 1)) if blur > 0.3 else pixels)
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


def align(
    query: Image.Image, image: Image.Image, warp: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """For grey pictures: the refined warp and the agreement under it, or None if they part."""
    first_scale = scale_of(warp)
    for level in LEVELS:
        grid = SampleGrid(query, image, warp, level.side)
        from_query = np.linalg.inv(grid.to_query)
        for _ in range(level.steps):
            overlay = grid.overlay(warp)
            if np.count_nonzero(overlay.inside) < SMALLEST_OVERLAP * overlay.inside.size:
                return None
            detail = _normalised(overlay)[0]
            update = _update(detail, overlay.inside, grid.points, level.may_stretch)
            warp = warp + warp @ grid.to_query[:, :2] @ update @ from_query
            if not 0.5 < scale_of(warp) / first_scale < 2:
                return None
            if np.abs(update @ grid.corners).max() < SETTLED:
                break
        if _correlation(detail) < level.least_correlation:
            return None
    share, detailed = _agreement(grid.overlay(warp))
    if detailed < LITTLE_DETAIL:  # A soft picture shows its detail only from further away.
        share = max(
            share, _agreement(SampleGrid(query, image, warp, LEVELS[1].side).overlay(warp))[0]
        )
    return warp, share


def foreign_share(overlay: Overlay) -> float:
    """The share of the area where the query has strong detail that is not the image's."""
    detail, contrast = _normalised(overlay)
    is_foreign = (contrast[0] > 4 * NOISE) & (_local_correlation(detail) < FOREIGN_CORRELATION)
    return float((is_foreign & overlay.inside).mean())


def still_agreement(
    query: Image.Image, frame: Image.Image, warp: np.ndarray
) -> tuple[float, float]:
    """For grey pictures from a camera that stands still: the share of the area in which nothing
    has moved, and the agreement there. Black bars count for nothing."""
    overlay = SampleGrid(query, frame, warp, STILL_SIDE).overlay(warp)
    shown = overlay.inside & (_blurred((overlay.pair.max(axis=0) < BLACK) * 1.0) < 0.05)
    if shown.mean() < SMALLEST_OVERLAP:
        return 0.0, 0.0
    first, second = overlay.pair
    gain = np.clip(np.median(first[shown]) / (np.median(second[shown]) + 1e-6), 0.5, 2)
    moved = np.abs(_blurred(first - gain * second, 1.0)) > MOVED
    still = shown & (_blurred(moved * 1.0) < 0.05)
    return float(still.sum() / shown.sum()), _agreement(Overlay(overlay.pair, still))[0]


def _agreement(overlay: Overlay) -> tuple[float, float]:
    """Of the area that has detail, the share where both pictures have the same; and that area."""
    detail, contrast = _normalised(overlay)
    presence = ((contrast - NOISE) / (2 * NOISE)).clip(0, 1) * overlay.inside
    weight = presence.min(axis=0) + ONE_SIDED_WEIGHT * np.ptp(presence, axis=0)
    agrees = _local_correlation(detail) > AGREEING_CORRELATION
    # The allowance keeps one stray edge from counting as a whole picture.
    return float((weight * agrees).mean() / (weight.mean() + 0.01)), float(weight.mean())


def _normalised(overlay: Overlay) -> tuple[np.ndarray, np.ndarray]:
    """Detail with its local contrast evened out, which no change of tone disturbs; the contrast."""
    inside = overlay.inside.astype(np.float32)
    cover = _blurred(inside) + 1e-6
    detail = (overlay.pair - _blurred(overlay.pair * inside) / cover) * inside
    contrast = np.sqrt(_blurred(detail * detail) / cover)
    return detail / (contrast + NOISE), contrast


def _correlation(detail: np.ndarray) -> float:
    first, second = detail.reshape(2, -1)
    return float(first @ second / (np.sqrt((first @ first) * (second @ second)) + 1e-6))


def _local_correlation(detail: np.ndarray) -> np.ndarray:
    return _blurred(detail[0] * detail[1]) / (np.sqrt(np.multiply(*_blurred(detail**2))) + 1e-4)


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


def _blurred(pixels: np.ndarray, sigma: float = NEIGHBOURHOOD) -> np.ndarray:
    """By matrix products, which at these sizes are several times faster than a filter."""
    rows, columns = pixels.shape[-2:]
    if max(rows, columns) <= 2 * STRIP:
        return _blur(rows, sigma) @ pixels @ _blur(columns, sigma)
    half, blurred = np.empty((2, *pixels.shape), pixels.dtype)
    for strip, near, weights in _strips(rows, sigma):
        np.matmul(weights.T, pixels[..., near, :], out=half[..., strip, :])
    for strip, near, weights in _strips(columns, sigma):
        np.matmul(half[..., near], weights, out=blurred[..., strip])
    return blurred


@lru_cache(maxsize=1024)
def _strips(length: int, sigma: float) -> list[tuple[slice, slice, np.ndarray]]:
    """A long blur is mostly zeros. For each strip of lines: those near it, and their weights."""
    matrix, reach = _blur.__wrapped__(length, sigma), _reach(sigma)
    spans = (
        (slice(start, start + STRIP), slice(max(0, start - reach), start + STRIP + reach))
        for start in range(0, length, STRIP)
    )
    return [(strip, near, matrix[near, strip].copy()) for strip, near in spans]


@lru_cache(maxsize=1024)
def _blur(length: int, sigma: float) -> np.ndarray:
    """A Gaussian that is mirrored at both ends, which makes its matrix symmetric."""
    reach = _reach(sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    mirrored = np.pad(np.arange(length), reach, "symmetric")
    rows, matrix = np.arange(length)[:, None], np.zeros((length, length), np.float32)
    np.add.at(matrix, (rows, mirrored[rows + np.arange(len(weights))]), weights / weights.sum())
    return matrix


def _reach(sigma: float) -> int:
    return int(4 * sigma + 0.5)
