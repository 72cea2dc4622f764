"""Names the ways in which a query differs from an image that has been laid over it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from imagehash_app.imaging.borders import WHOLE, Box, inside_border
from imagehash_app.search.alignment import Grid, corners_of, scale_of

COLOUR_SIDE = 32
GREY_CHROMA = 2.5
TONE_LEVELS = 5
LEAST_TILT = 0.7  # Degrees.
LEAST_STRETCH = 1.04
WHOLE_SHARE = 0.95
UNMARKED_AGREEMENT = 0.9


@dataclass(frozen=True)
class Match:
    """``scale`` is image pixels to a query pixel. ``explained`` is the share of the query, without
    its border, that the image covers."""

    agreement: float
    scale: float
    explained: float
    changes: tuple[str, ...]


def compare(query: Image.Image, image: Image.Image, warp: np.ndarray, agreement: float) -> Match:
    explained = _covered(query, inside_border(query), image, warp)
    is_tilted = abs(np.degrees(np.arctan2(warp[1, 0], warp[0, 0]))) > LEAST_TILT
    whole = WHOLE_SHARE - 0.1 * is_tilted  # Tilting alone loses the corners.
    has_more = _covered(query, WHOLE, image, warp) < WHOLE_SHARE and not is_tilted
    widths = np.hypot(*warp[:2, :2])
    found = {
        "tilted": is_tilted,
        "cropped": _covered(image, WHOLE, query, np.linalg.inv(warp)) < whole,
        "stretched": widths.max() > LEAST_STRETCH * widths.min(),
        "bordered": has_more and explained >= whole,
        "extended": has_more and explained < whole,
        **_colour_changes(query, image, warp),
        "retouched": agreement < UNMARKED_AGREEMENT,
    }
    changes = tuple(word for word, is_so in found.items() if is_so)
    return Match(agreement, scale_of(warp), explained, changes)


def _covered(picture: Image.Image, box: Box, other: Image.Image, warp: np.ndarray) -> float:
    """The share of a box of one picture that lands on the other."""
    left, top, right, bottom = np.multiply(box, picture.size * 2)
    across, down = (np.indices((50, 50)).reshape(2, -1) + 0.5) / 50
    at = warp @ [left + across * (right - left), top + down * (bottom - top), np.ones_like(down)]
    return float(((at > 0) & (at <= corners_of(other)[:, 2:3]))[:2].all(axis=0).mean())


def _colour_changes(query: Image.Image, image: Image.Image, warp: np.ndarray) -> dict[str, bool]:
    bands = zip(query.convert("YCbCr").split(), image.convert("YCbCr").split(), strict=True)
    overlays = [Grid(*pair, warp, COLOUR_SIDE).overlay(warp) for pair in bands]
    samples = np.array([each.pair[:, each.inside] for each in overlays])  # Band, picture, sample.
    gaps = np.median(np.abs(samples[:, 0] - samples[:, 1]), axis=1)
    query_chroma, image_chroma = np.percentile(np.hypot(*(samples[1:] - 128)), 75, axis=1)
    greyed = query_chroma < GREY_CHROMA < image_chroma / 2
    coloured = image_chroma < GREY_CHROMA < query_chroma / 2
    toned = (gaps[0] if greyed or coloured else gaps.max()) > TONE_LEVELS
    return {"greyed": greyed, "coloured": coloured, "toned": toned}
