"""What sizes and small pictures can say: which pairs are worth decoding, which are shots of one
scene, and which shot is the sharpest."""

import numpy as np
from PIL import Image, ImageFilter

from imagehash_app.matching.copies.alignment import align, box_warp
from imagehash_app.matching.copies.grey import blurred

VERSION = 2
"""Raise it when an answer could change, so that the remembered ones are made again."""
OUTLINE_SIDE, CONTRAST_FLOOR = 32, 8.0
MOST_GAP_OF_A_COPY, MOST_GAP_IN_A_BURST = 0.3, 0.7
COARSE_SIDE, MOST_COARSE_ERROR = 48, 12
LEAST_AGREEMENT, LEAST_AGREEMENT_IN_A_BURST = 0.45, 0.2
SHARPNESS_SIDE, SHARPNESS_TILES, SHARPEST_SHARE = 1280, 40, 0.1
GRAIN = 0.85  # Pixels.
_WHOLE = (0.0, 0.0, 1.0, 1.0)


def same_shape(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Whether sizes (..., 2) have one aspect ratio, but for rounding to whole pixels."""
    skew = np.log(first[..., 0] / first[..., 1]) - np.log(second[..., 0] / second[..., 1])
    return np.abs(skew) <= 0.01 + (1 / np.minimum(first, second)).sum(axis=-1)


def may_be_one_picture(first: Image.Image, second: Image.Image) -> bool:
    """It is lenient, since one of them may have lost its colour profile."""
    return _gap(first, second) <= MOST_GAP_OF_A_COPY


def look_the_same(first: Image.Image, second: Image.Image) -> bool:
    """All that can be said of a file that is offline."""
    size = (
        min(COARSE_SIDE, first.width, second.width),
        min(COARSE_SIDE, first.height, second.height),
    )
    one, other = (
        np.asarray(each.resize(size, Image.Resampling.BILINEAR).filter(ImageFilter.BoxBlur(1)), int)
        for each in (first, second)
    )
    return bool(np.abs(one - other).max() <= MOST_COARSE_ERROR)


def are_similar(first: Image.Image, second: Image.Image, is_burst: bool) -> bool:
    """Whether much of the detail agrees once one is laid over the other, whatever their tones.
    Less will do for shots that were taken within moments."""
    if is_burst and _gap(first, second) <= MOST_GAP_IN_A_BURST:
        return True
    one, other = first.convert("L"), second.convert("L")
    found = align(one, other, box_warp(one, _WHOLE, other, _WHOLE, stretch=False))
    least = LEAST_AGREEMENT_IN_A_BURST if is_burst else LEAST_AGREEMENT
    return found is not None and found.agreement >= least


def sharpness(picture: Image.Image) -> float:
    """The slope of the edges in the sharpest places, so that a soft background costs nothing. It is
    in contrasts for each length of the picture, whatever its size. Grain is smoothed away."""
    grey = np.asarray(picture.convert("L"), np.float32)
    slopes = np.square(np.gradient(np.pad(blurred(grey, GRAIN), 1, "edge"))).sum(axis=0)[1:-1, 1:-1]
    tiles = np.asarray(Image.fromarray(slopes).reduce(max(1, max(picture.size) // SHARPNESS_TILES)))
    sharpest = tiles[tiles >= np.quantile(tiles, 1 - SHARPEST_SHARE)]
    return float(np.sqrt(sharpest.mean()) * max(picture.size) / (grey.std() + CONTRAST_FLOOR))


def _gap(first: Image.Image, second: Image.Image) -> float:
    """How far the outlines differ, as a share of their contrast."""
    one, other = (
        np.asarray(each.convert("L").resize((OUTLINE_SIDE,) * 2, Image.Resampling.BILINEAR), float)
        for each in (first, second)
    )
    return float((one - other).std() / (max(one.std(), other.std()) + CONTRAST_FLOOR))
