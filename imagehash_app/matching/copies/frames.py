"""Tells which of a film's frames is closest to a query that has been laid over one of them.

Where the camera stands still, the query lies on every frame in the same way, and only what has
moved tells them apart. Where it moves, no other frame fits there, and the first one stays.
"""

from collections.abc import Sequence

import numpy as np
import scipy
from PIL import Image

from imagehash_app.matching.copies.alignment import scale_of

COMPARED_SIDE = 96
TOLERATED_ENERGY = 100.0  # Squared levels. Beyond it, as under a subtitle, more counts for little.


def as_frame(query: Image.Image, frame: Image.Image, warp: np.ndarray) -> Image.Image:
    """The grey frame, with the query in the place that it covers."""
    sides = np.rint(np.multiply(query.size, min(scale_of(warp), 1))).clip(1).astype(int)
    source = query.convert("L").resize(tuple(sides.tolist()), Image.Resampling.BICUBIC)
    matrix = (np.linalg.inv(warp)[:2] * (sides / query.size)[:, None]).ravel().tolist()
    laid = source.convert("LA").transform(
        frame.size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
    )
    return Image.alpha_composite(frame.convert("RGBA"), laid.convert("RGBA")).convert("L")


def code_gaps(code: np.ndarray, mask: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """From one fingerprint to many, over all the windows. The small ones notice what has moved."""
    return np.bitwise_count((codes ^ code) & mask).sum(axis=(1, 2))


def pixel_gaps(grey: Image.Image, frames: Sequence[Image.Image]) -> np.ndarray:
    """What is left of each frame's difference once its tone is matched."""
    scale = COMPARED_SIDE / max(grey.size)
    size = max(1, round(scale * grey.width)), max(1, round(scale * grey.height))
    wanted, *others = (_levels(each, size) for each in (grey, *frames))
    return np.array([_gap(wanted, other) for other in others])


def _levels(picture: Image.Image, size: tuple[int, int]) -> np.ndarray:
    small = np.asarray(picture.convert("L").resize(size, Image.Resampling.BILINEAR), np.float32)
    levels = scipy.ndimage.gaussian_filter(small, 0.7).ravel()
    return levels - levels.mean()


def _gap(wanted: np.ndarray, other: np.ndarray) -> float:
    gain = np.clip(wanted @ other / (other @ other + 1), 0.5, 2)
    errors = wanted - gain * other
    return float(np.log1p(np.square(errors - np.median(errors)) / TOLERATED_ENERGY).mean())
