"""Tells from a thumbnail whether a picture is blurry, dark, washed out or blank."""

import numpy as np
from PIL import Image, ImageChops, ImageFilter

FLAWS = ("blurry", "dark", "washed_out", "blank")

# Levels are of 255.
_DARK_HIGHLIGHTS = 92
_PALE_SHADOWS, _PALE_PRINT = 115, 190
"""In the thumbnail of a page, even black print is grey."""
_GROUND_LEVELS, _PLAIN_EDGE = 5, 0.7
_WHITE, _CLIPPED = 240, 250
_BURNT_SHADOWS, _BURNT_SHARE = 140, 0.3
_BLANK_RANGE, _BLANK_DETAIL = 48, 10
_FAINTEST_POINT, _TIMES_THE_GRAIN = 20, 10
_FAINTEST_EDGE = 16
_NOISE = 4
"""The bend that a thumbnail's compression alone leaves."""

_SMOOTH_SIDE = 64
_TILE = 32
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
_TINY_SIDE = 64
_SIDES, _LEAST_SHARPNESS = (32, 192), (0.32, 0.4)
"""A picture with few pixels has few edges, so its best one is less sharp."""
_SHAKEN = 0.6
"""A shake that runs between two of the directions leaves both of them this sharp."""


def flaws_of(pixels: Image.Image) -> tuple[str, ...]:
    """Those of ``FLAWS`` that an RGB picture has."""
    grey = np.asarray(pixels.convert("L"), np.int16)
    bands = [np.asarray(band) for band in pixels.split()]
    # A pure blue has little luma and is not dark; a pure yellow has much and is not pale.
    lowest, highest = np.minimum.reduce(bands), np.maximum.reduce(bands)
    is_blank = _is_blank(pixels)
    found = {
        "blurry": not is_blank and _is_blurry(grey),
        "dark": _level_at((grey + highest) // 2, 0.99) < _DARK_HIGHLIGHTS,
        "washed_out": lowest.mean() > _PALE_PRINT
        if is_blank
        else _is_washed_out(grey, lowest, highest),
        "blank": is_blank,
    }
    return tuple(flaw for flaw in FLAWS if found[flaw])


def _level_at(levels: np.ndarray, share: float) -> int:
    """The level that this share of the pixels does not exceed."""
    return int(np.searchsorted(np.bincount(levels.ravel()).cumsum(), share * levels.size))


def _is_washed_out(grey: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> bool:
    """By the lowest and highest channel of each pixel. White does not count, so that a small
    subject on it is judged by its own shadows."""
    is_subject = lowest < _WHITE
    if not is_subject.any():
        return True
    shadows = _level_at(lowest[is_subject], 0.002)
    edge = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    if _plain_share(edge) > _PLAIN_EDGE:  # A product or a page.
        return shadows > _PALE_PRINT
    clipped = min(np.mean(~is_subject), np.mean(highest[is_subject] >= _CLIPPED))
    if clipped > _BURNT_SHARE and _level_at(grey, 0.05) > _BURNT_SHADOWS:
        return True  # Overexposure leaves a few black specks.
    return shadows > (_PALE_PRINT if _plain_share(grey) > 0.5 else _PALE_SHADOWS)


def _plain_share(levels: np.ndarray) -> float:
    """The share of the pixels that have about the commonest level."""
    return np.convolve(np.bincount(levels.ravel()), np.ones(_GROUND_LEVELS)).max() / levels.size


def _is_blank(pixels: Image.Image) -> bool:
    """Grain and uneven light are no content, but one word on a page is, and so are stars."""
    factor = max(max(pixels.size) // _SMOOTH_SIDE, 1)
    size = max(pixels.width // factor, 1), max(pixels.height // factor, 1)
    smooth = np.asarray(pixels.resize(size, Image.Resampling.BOX), np.int16)
    if max(np.ptp(smooth[..., band]) for band in range(3)) > _BLANK_RANGE:
        return False
    steps = (smooth[2:] - smooth[:-2], smooth[:, 2:] - smooth[:, :-2])
    if max(np.abs(each).max(initial=0) for each in steps) > _BLANK_DETAIL:
        return False
    grey = pixels.convert("L")
    fine = np.asarray(ImageChops.difference(grey, grey.filter(ImageFilter.BoxBlur(2))))
    return bool(fine.max() <= max(_FAINTEST_POINT, _TIMES_THE_GRAIN * np.median(fine)))


def _is_blurry(grey: np.ndarray) -> bool:
    """Whether, in some direction, even the sharpest edge is soft. A shake spares one direction."""
    side = max(grey.shape)
    reach = 2 if side <= _TINY_SIDE else 3
    if min(grey.shape) < 4 * reach:
        return False
    found = [each for way in _DIRECTIONS if (each := _sharpness(grey, way, reach)) is not None]
    if not found:  # Shapes without any edge, unless all is too faint to tell.
        return bool(np.ptp(grey) > _BLANK_RANGE)
    is_shaken = side >= _SIDES[1] and min(found) < min(_SHAKEN, max(found) / 2)
    return is_shaken or bool(min(found) < np.interp(side, _SIDES, _LEAST_SHARPNESS))


def _sharpness(grey: np.ndarray, direction: tuple[int, int], reach: int) -> float | None:
    """Of the sharpest tile: how abruptly its levels bend, over the height of its highest edge.
    That is about 1 for a clean step of any contrast. None if no tile has an edge."""
    height, width = grey.shape

    def moved(steps: int) -> np.ndarray:
        top, left = (reach + steps * each for each in direction)
        return grey[top : top + height - 2 * reach, left : left + width - 2 * reach]

    bends = _most_by_tile(np.abs(moved(1) + moved(-1) - 2 * moved(0)))
    edges = _most_by_tile(np.abs(moved(reach) - moved(-reach)))
    has_edge = edges >= _FAINTEST_EDGE
    return float(((bends[has_edge] - _NOISE) / edges[has_edge]).max()) if has_edge.any() else None


def _most_by_tile(values: np.ndarray) -> np.ndarray:
    rows = np.array([values[top : top + _TILE].max(0) for top in range(0, len(values), _TILE)])
    return np.maximum.reduceat(rows, np.arange(0, rows.shape[1], _TILE), axis=1)
