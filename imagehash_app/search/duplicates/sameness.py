"""Whether two pictures are one picture in one framing, judged by their pixels.

Resizing and compression leave an error that is spread all over, and grows with the local contrast.
A moved camera leaves a larger one, and a changed detail one that stands out in one place.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image

BLOCK = 4
CONTRAST_FLOOR = 12.0
MOST_TYPICAL = 0.16
LEAST_ALLOWED = 0.12
MOST_ALLOWED = 0.5
ALLOWED_PER_TYPICAL = 4
MOST_COLOUR_SHIFT = 10
BLANK_CONTRAST = 1.0


@dataclass(frozen=True)
class Difference:
    """``typical`` and ``worst`` are errors of lightness in small patches, as shares of their
    contrast. ``colour`` is the worst error in a patch's mean colour, in levels of 255. ``blank``
    is the share of the patches that show nothing."""

    typical: float
    worst: float
    colour: float
    blank: float

    @property
    def is_only_noise(self) -> bool:
        allowed = min(MOST_ALLOWED, LEAST_ALLOWED + ALLOWED_PER_TYPICAL * self.typical)
        return (
            self.typical <= MOST_TYPICAL
            and self.worst <= allowed
            and self.colour <= MOST_COLOUR_SHIFT
        )


def same_shape(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Whether sizes (..., 2) have one aspect ratio, but for rounding to whole pixels."""
    skew = np.log(first[..., 0] / first[..., 1]) - np.log(second[..., 0] / second[..., 1])
    return np.abs(skew) <= 0.01 + (1 / np.minimum(first, second)).sum(axis=-1)


def difference(first: Image.Image, second: Image.Image, slack: float = 0) -> Difference:
    """Either picture may have up to ``slack`` of its longer side in padding at an edge."""
    # Half the smaller size drops the finest detail, where filters and codecs disagree the most.
    width, height = (
        BLOCK * max(2, round(min(sides) / (2 * BLOCK)))
        for sides in zip(first.size, second.size, strict=True)
    )
    untrimmed = np.zeros(4)
    one, other = (_reduced(picture, (width, height), untrimmed) for picture in (first, second))
    measured = _measure(one, other)
    if measured.is_only_noise or not slack:
        return measured
    limits = slack * max(width, height) / np.array([width, height, width, height])
    excess = _excess(_lightness(one), _lightness(other)).clip(-limits, limits)
    return _measure(
        _reduced(first, one.size, excess.clip(0, 0.25)),
        _reduced(second, one.size, (-excess).clip(0, 0.25)),
    )


def _reduced(picture: Image.Image, size: tuple[int, int], trims: np.ndarray) -> Image.Image:
    """``trims`` are the shares to leave out at the left, top, right and bottom."""
    left, top, right, bottom = trims * (picture.size * 2)
    box = left, top, picture.width - right, picture.height - bottom
    return picture.resize(size, Image.Resampling.BILINEAR, box).convert("YCbCr")


def _lightness(picture: Image.Image) -> np.ndarray:
    return np.asarray(picture.getchannel(0), np.float32)


def _excess(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The trims that would make ``one`` most like ``other``, by one step of least squares."""
    height, width = one.shape
    down, across = np.gradient((one + other) / 2)
    y, x = np.indices(one.shape, np.float32)
    effects = np.stack([across * (width - x), down * (height - y), -across * x, -down * y])
    effects = effects.reshape(4, -1)
    return np.linalg.lstsq(effects @ effects.T, effects @ (other - one).ravel())[0]


def _measure(one: Image.Image, other: Image.Image) -> Difference:
    light, other_light = _lightness(one), _lightness(other)
    mean = (light + other_light) / 2
    contrast = np.sqrt(np.maximum(0, _patch_means(mean**2) - _patch_means(mean) ** 2))
    errors = np.sqrt(_patch_means((light - other_light) ** 2)) / (contrast + CONTRAST_FLOOR)
    # Blank ground agrees in any two pages, so it must not count towards what is typical.
    is_detailed = contrast >= min(contrast.mean(), contrast.max())
    return Difference(
        typical=float(np.median(errors[is_detailed])),
        worst=float(errors.max()),
        colour=_colour_shift(one, other),
        blank=float(np.mean(contrast < BLANK_CONTRAST)),
    )


def _patch_means(values: np.ndarray) -> np.ndarray:
    """Over patches of two blocks a side, which overlap by one."""
    blocks = np.asarray(Image.fromarray(values).reduce(BLOCK))
    rows = blocks[1:] + blocks[:-1]
    return (rows[:, 1:] + rows[:, :-1]) / 4


def _colour_shift(one: Image.Image, other: Image.Image) -> float:
    size = one.width // (2 * BLOCK), one.height // (2 * BLOCK)
    first, second = (
        np.asarray(each.resize(size, Image.Resampling.BOX), np.int16) for each in (one, other)
    )
    return float(np.abs(first - second).max())
