"""Quick ways to get and to blur the small grey pictures that alignment works on."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image

NEIGHBOURHOOD = 2.5  # Samples over which brightness and contrast are evened out.
STRIP = 32  # Lines that are blurred at once.


def grey_thumbnail(jpeg: bytes | None) -> Image.Image | None:
    """The brightness of a cached thumbnail, which takes a third of the time that its colours do.
    None if it is missing or damaged."""
    try:
        image = Image.open(io.BytesIO(jpeg or b""), formats=["JPEG"])
        image.draft("L", None)
        return image.convert("L")
    except (OSError, Image.DecompressionBombError):
        return None


def blurred(pixels: np.ndarray, sigma: float = NEIGHBOURHOOD) -> np.ndarray:
    """By matrix products, which at these sizes are several times faster than a filter."""
    rows, columns = pixels.shape[-2:]
    if max(rows, columns) <= 2 * STRIP:
        return _blur(rows, sigma) @ pixels @ _blur(columns, sigma)
    half, whole = np.empty((2, *pixels.shape), pixels.dtype)
    for strip, near, weights in _strips(rows, sigma):
        np.matmul(weights.T, pixels[..., near, :], out=half[..., strip, :])
    for strip, near, weights in _strips(columns, sigma):
        np.matmul(half[..., near], weights, out=whole[..., strip])
    return whole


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
