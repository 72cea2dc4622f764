"""Names the ways in which a query differs from an image that has been laid over it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from imagehash_app.imaging.borders import WHOLE, Box, area, inside_border
from imagehash_app.matching.copies.alignment import SampleGrid, corners_of, foreign_share, scale_of

COLOUR_SIDE = 32
GREY_CHROMA = 2.5
TONE_LEVELS = 5
LEAST_TILT = 0.7  # Degrees.
LEAST_STRETCH = 1.04
WHOLE_SHARE = 0.95
DETAIL_SIDE = 96
LEAST_RETOUCH = 0.006
BORDER_LEVELS = 20


@dataclass(frozen=True)
class Match:
    """``scale`` is image pixels to a query pixel. ``explained`` is the share of the query, without
    its border, that the image covers. ``extent`` is the image's pixels without its border."""

    agreement: float
    scale: float
    explained: float
    extent: float
    changes: tuple[str, ...]


def compare(query: Image.Image, image: Image.Image, warp: np.ndarray, agreement: float) -> Match:
    query, warp, had_border = _without_covering_border(query, image, warp)
    overlay = SampleGrid(query.convert("L"), image.convert("L"), warp, DETAIL_SIDE).overlay(warp)
    explained = _covered(query, inside_border(query), image, warp)
    is_tilted = abs(np.degrees(np.arctan2(warp[1, 0], warp[0, 0]))) > LEAST_TILT
    whole = WHOLE_SHARE - 0.1 * is_tilted  # Tilting alone loses the corners.
    has_more = _covered(query, WHOLE, image, warp) < WHOLE_SHARE and not is_tilted
    widths = np.hypot(*warp[:2, :2])
    found = {
        "tilted": is_tilted,
        "cropped": _covered(image, WHOLE, query, np.linalg.inv(warp)) < whole,
        "stretched": widths.max() > LEAST_STRETCH * widths.min(),
        "bordered": had_border or (has_more and explained >= whole),
        "extended": has_more and explained < whole,
        **_colour_changes(query, image, warp),
        "retouched": foreign_share(overlay) > LEAST_RETOUCH,
    }
    changes = tuple(word for word, is_so in found.items() if is_so)
    return Match(agreement, scale_of(warp), explained, _extent(image), changes)


def unchanged(image: Image.Image) -> Match:
    return Match(1.0, 1.0, 1.0, _extent(image), ())


def _extent(image: Image.Image) -> float:
    return area(inside_border(image)) * image.width * image.height


def _without_covering_border(
    query: Image.Image, image: Image.Image, warp: np.ndarray
) -> tuple[Image.Image, np.ndarray, bool]:
    """A border around a crop lies where the image goes on, and would pass for retouching."""
    left, top, right, bottom = np.rint(np.multiply(inside_border(query), query.size * 2)).tolist()
    if not ((left and right < query.width) or (top and bottom < query.height)):
        return query, warp, False
    grid = SampleGrid(query.convert("L"), image.convert("L"), warp, DETAIL_SIDE)
    overlay, (x, y, _) = grid.overlay(warp), grid.to_query @ grid.points
    in_border = ((x < left) | (x > right) | (y < top) | (y > bottom)) & overlay.inside.ravel()
    border, beneath = overlay.pair.reshape(2, -1)[:, in_border]
    if not in_border.any() or np.median(np.abs(border - beneath)) < BORDER_LEVELS:
        return query, warp, False
    if np.ptp(np.percentile(beneath, [15, 85])) < BORDER_LEVELS:  # The image's own ground, toned.
        return query, warp, False
    shift = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
    return query.crop((left, top, right, bottom)), warp @ shift, True


def _covered(picture: Image.Image, box: Box, other: Image.Image, warp: np.ndarray) -> float:
    """The share of a box of one picture that lands on the other."""
    left, top, right, bottom = np.multiply(box, picture.size * 2)
    across, down = (np.indices((50, 50)).reshape(2, -1) + 0.5) / 50
    at = warp @ [left + across * (right - left), top + down * (bottom - top), np.ones_like(down)]
    return float(((at > 0) & (at <= corners_of(other)[:, 2:3]))[:2].all(axis=0).mean())


def _colour_changes(query: Image.Image, image: Image.Image, warp: np.ndarray) -> dict[str, bool]:
    bands = zip(query.convert("YCbCr").split(), image.convert("YCbCr").split(), strict=True)
    overlays = [SampleGrid(*pair, warp, COLOUR_SIDE).overlay(warp) for pair in bands]
    samples = np.array([each.pair[:, each.inside] for each in overlays])  # Band, picture, sample.
    gaps = np.median(np.abs(samples[:, 0] - samples[:, 1]), axis=1)
    query_chroma, image_chroma = np.percentile(np.hypot(*(samples[1:] - 128)), 75, axis=1)
    greyed = query_chroma < GREY_CHROMA < image_chroma / 2
    coloured = image_chroma < GREY_CHROMA < query_chroma / 2
    toned = (gaps[0] if greyed or coloured else gaps.max()) > TONE_LEVELS
    return {"greyed": greyed, "coloured": coloured, "toned": toned}
