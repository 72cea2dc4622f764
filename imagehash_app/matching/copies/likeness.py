"""Tells which of several look-alikes a query was made from, by what each leaves unexplained.

Compression, a caption or a watermark leave the same error with every candidate. So an error counts
only as far as it is above or below what the candidates usually have in that place.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from imagehash_app.matching.copies.alignment import scale_of

PATCH = 3  # Samples a side.
DENSITY = 0.8  # Samples to a pixel of the coarser picture. The finest detail is mostly artefacts.
FITTED_SAMPLES = 6000
REFINEMENTS = 2
LEAST_GAIN = 0.2
NOISE_ENERGY = 1.0  # Squared levels.
UNCOVERED_ENERGY = 30.0
OUTLYING_ENERGY = 50.0
TINT_WEIGHT = 0.1
CHANCE_EXCESS = 0.8  # The logarithm of a ratio of errors that noise alone seldom reaches.
OVERALL_WEIGHT = 40.0
TONE_BLOCKS = (12, 12)
SAME_TONE = 1.5  # Levels.
TONE_NOISE = 0.3
TONE_WEIGHT = 15.0
MOST_SLANT = 0.5  # Samples, from one side to the other. The fit of a slight motion takes it up.
_TURNS = Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM, Image.Transpose.TRANSPOSE


@dataclass(frozen=True, eq=False)
class Misfit:
    """The logarithm of each patch's squared error once tones are matched, and the gap in tone."""

    errors: np.ndarray
    tone_gap: float


class Template:
    """A query, sampled as finely as candidates of this ``scale`` allow."""

    def __init__(self, query: Image.Image, scale: float) -> None:
        patches = np.rint(np.multiply(query.size, DENSITY * min(scale, 1) / PATCH)).clip(1)
        width, height = patches.astype(int).tolist()
        self._patches, self._size = (width, height), (PATCH * width, PATCH * height)
        self._query_size = query.size
        self._grey = _levels(query.convert("L").resize(self._size, Image.Resampling.LANCZOS))
        self._colours = _levels(query.resize(self._patches, Image.Resampling.HAMMING))

    def refined(self, image: Image.Image, warp: np.ndarray) -> np.ndarray:
        """A warp found on thumbnails can be a pixel off here, which on text hides all else."""
        grey, (width, height) = image.convert("L"), self._query_size
        centred = np.array([[0, 0, 1], [2 / width, 0, -1], [0, 2 / height, -1]])
        pixels_a_sample = np.divide(self._query_size, self._size)[:, None]
        for _ in range(REFINEMENTS):
            laid = _levels(self._laid(grey, warp, self._size, Image.Resampling.LANCZOS))[0]
            terms = [laid, np.ones_like(laid), *_motion_terms(laid)]
            inside = _unpooled(self._covered(image, warp))
            gain, _, *motions = _factors(self._grey, terms, inside)[:, 0]
            if gain < LEAST_GAIN:
                break
            update = np.reshape(motions, (2, 3)) / gain * pixels_a_sample @ centred
            warp = warp @ (np.eye(3) + np.vstack([update, np.zeros(3)]))
        return warp

    def misfit(self, image: Image.Image, warp: np.ndarray) -> Misfit:
        grey = _levels(self._laid(image.convert("L"), warp, self._size, Image.Resampling.LANCZOS))
        colours = _levels(self._laid(image, warp, self._patches, Image.Resampling.HAMMING))
        covered = self._covered(image, warp)
        inside = _unpooled(covered)
        energy = _pooled(_unexplained(self._grey, _brightness_terms(grey[0]), inside))
        tints = self._colours[[0, 2]] - self._colours[1]
        energy += TINT_WEIGHT * _unexplained(tints, [np.ones_like(energy), *colours], covered)
        errors = np.log(np.where(covered, energy, UNCOVERED_ENERGY) + NOISE_ENERGY)
        return Misfit(errors.astype(np.float16), _tone_gap(self._colours - colours, covered))

    def _laid(
        self, image: Image.Image, warp: np.ndarray, size: tuple[int, int], last: Image.Resampling
    ) -> Image.Image:
        """Warped at twice the density, so that its blur does not depend on where samples fall.
        Without a tilt, resizing alone does as well in a fifth of the time."""
        if laid := _resized(image, warp @ np.diag([*self._query_size, 1]), size, last):
            return laid
        dense = 2 * size[0], 2 * size[1]
        warp = warp @ np.diag([*np.divide(self._query_size, dense), 1])
        sides = np.rint(np.divide(image.size, scale_of(warp))).clip(1).astype(int)
        source = image.resize(tuple(sides.tolist()), Image.Resampling.BICUBIC)
        matrix = (warp[:2] * (sides / image.size)[:, None]).ravel().tolist()
        laid = source.transform(dense, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
        return laid.resize(size, last)

    def _covered(self, image: Image.Image, warp: np.ndarray) -> np.ndarray:
        """The patches that lie on the image, and not at the query's rim, which filters disturb."""
        matrix = (warp @ np.diag([*np.divide(self._query_size, self._patches), 1]))[:2]
        cover = Image.new("L", image.size, 1).transform(
            self._patches, Image.Transform.AFFINE, matrix.ravel().tolist()
        )
        padded = np.pad(np.asarray(cover, bool), 1)
        rows = padded[:-2] & padded[1:-1] & padded[2:]
        return rows[:, :-2] & rows[:, 1:-1] & rows[:, 2:]


def _resized(
    image: Image.Image, warp: np.ndarray, size: tuple[int, int], kind: Image.Resampling
) -> Image.Image | None:
    """The part of the image to which ``warp`` takes a unit square, unless that is tilted."""
    is_swapped = abs(warp[0, 1] * warp[1, 0]) > abs(warp[0, 0] * warp[1, 1])
    axes, size = (warp[:2, 1::-1], size[::-1]) if is_swapped else (warp[:2, :2], size)
    spans, slants = axes.diagonal(), axes[:, ::-1].diagonal()
    if (np.abs(slants / spans) * size > MOST_SLANT).any():
        return None
    middle = warp[:2] @ (0.5, 0.5, 1)
    low, high = middle - np.abs(spans) / 2, middle + np.abs(spans) / 2
    if (low < 0).any() or (high > image.size).any():  # Cropping pads it with black.
        corner = np.floor(low).clip(max=0)
        image = image.crop((*corner, *np.maximum(np.ceil(high), image.size)))
        low, high = low - corner, high - corner
    laid = image.resize(size, kind, (*low, *high))
    for turn, is_due in zip(_TURNS, (*(spans < 0), is_swapped), strict=True):
        laid = laid.transpose(turn) if is_due else laid
    return laid


def unlikeness(misfits: Sequence[Misfit]) -> np.ndarray:
    """For candidates of one template: the least for the one that the query was made from."""
    usual = np.median(np.array([each.errors for each in misfits], np.float32), axis=0)
    scores = np.array([_score(each.errors - usual) for each in misfits])
    gaps = np.array([each.tone_gap for each in misfits])
    if gaps.min() < SAME_TONE:  # Otherwise the query was toned, and its tone tells nothing.
        scores += TONE_WEIGHT * np.log(gaps.clip(max=2 * SAME_TONE) + TONE_NOISE)
    return scores


def _score(excess: np.ndarray) -> float:
    """A digit stands out in a few patches, and another exposure's grain a little in all."""
    overall = excess.mean()
    # Aliasing lifts all of a candidate's errors a little. More than that is evidence.
    local = excess - np.clip(np.median(excess), -CHANCE_EXCESS / 2, CHANCE_EXCESS / 2)
    beyond_chance = local - local.clip(-CHANCE_EXCESS, CHANCE_EXCESS)
    return float((beyond_chance * np.abs(beyond_chance)).sum() + OVERALL_WEIGHT * overall)


def _levels(picture: Image.Image) -> np.ndarray:
    return np.array([np.asarray(band) for band in picture.split()], np.float32)


def _tone_gap(differences: np.ndarray, covered: np.ndarray) -> float:
    """Over blocks, in which noise cancels. The worst are left out, for a caption's sake."""
    sums = [
        np.asarray(Image.fromarray(plane).resize(TONE_BLOCKS, Image.Resampling.BOX))
        for plane in (*(differences * covered), covered.astype(np.float32))
    ]
    is_filled = sums[-1] > 0.5
    gaps = np.sort(np.abs(sums[:-1]).mean(axis=0)[is_filled] / sums[-1][is_filled])
    return float(gaps[: 1 + 2 * len(gaps) // 3].mean()) if len(gaps) else np.inf


def _pooled(samples: np.ndarray) -> np.ndarray:
    return np.array(Image.fromarray(samples).reduce(PATCH))


def _unpooled(patches: np.ndarray) -> np.ndarray:
    return patches.repeat(PATCH, axis=0).repeat(PATCH, axis=1)


def _motion_terms(grey: np.ndarray) -> list[np.ndarray]:
    """Their sums give a slight shift, zoom or turn: across, then down, by 1, x and y."""
    down, across = np.gradient(grey)
    y, x = (np.linspace(-1, 1, length, dtype=np.float32) for length in grey.shape)
    return [slope * place for slope in (across, down) for place in (1, x, y[:, None])]


def _brightness_terms(grey: np.ndarray) -> list[np.ndarray]:
    """Their sums give any tone curve, a slight motion, and a blur."""
    level = grey / 128 - 1
    curve = [np.ones_like(grey), level, level * level, level * level * level]
    return [*curve, *_motion_terms(grey), _curvature(grey)]


def _curvature(grey: np.ndarray) -> np.ndarray:
    around = np.pad(grey, 1, "edge")
    return around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:] - 4 * grey


def _unexplained(bands: np.ndarray, terms: list[np.ndarray], inside: np.ndarray) -> np.ndarray:
    """The squared error of the best sum of the terms."""
    errors = bands.copy()
    for factors, term in zip(_factors(bands, terms, inside).astype(np.float32), terms, strict=True):
        errors -= factors[:, None, None] * term
    return np.square(errors).sum(axis=0)


def _factors(bands: np.ndarray, terms: list[np.ndarray], inside: np.ndarray) -> np.ndarray:
    """Of shape (terms, bands), by least squares. Outliers, such as a caption, get little say."""
    places = np.flatnonzero(inside)
    if len(places) > FITTED_SAMPLES:  # A fixed stride could fall between lines of text.
        places = places[np.random.default_rng(0).integers(len(places), size=FITTED_SAMPLES)]
    samples = np.array([plane.take(places) for plane in (*terms, *bands)], float)
    known, target = np.split(samples, [len(terms)])

    def solved(weighted: np.ndarray) -> np.ndarray:
        normal, right = np.split(weighted @ samples.T, [len(terms)], axis=1)
        return np.linalg.solve(normal + np.eye(len(terms)) / 100, right)

    factors = solved(known)
    for _ in range(2):
        energy = np.square(target - factors.T @ known).sum(axis=0)
        factors = solved(known * (1 / (1 + energy / OUTLYING_ENERGY)))
    return factors
