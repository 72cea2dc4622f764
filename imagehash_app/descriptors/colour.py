"""What colours a picture has, and where. Pixels are YCbCr: brightness and two opponent axes."""

from functools import cache

import numpy as np

from imagehash_app.descriptors.histograms import circular_bins, root_shares, soft_bins, soft_cells

NEUTRAL = 128
LEVELS = np.arange(256)
HUES = 12
CHROMAS = (2, 16, 50)  # Grey, muted, vivid. Most of a photo is close to grey.
COLOURS = 1 + HUES * (len(CHROMAS) - 1)
LAYOUT_GRID = 3
SUBJECT_SPREAD = 0.3

_FINE_TONES = soft_bins(LEVELS, (20, 90, 160, 235))
_COARSE_TONES = soft_bins(LEVELS, (30, 128, 225))


def colour_shares(pixels: np.ndarray) -> np.ndarray:
    """Each pixel's share in grey, and in each muted and each vivid hue: (pixels, COLOURS)."""
    blue, red = pixels[..., 1].ravel(), pixels[..., 2].ravel()
    return _colour_table().take(blue.astype(np.intp) << 8 | red, axis=0)


def palette(pixels: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """The whole picture's histogram of tone by colour."""
    return root_shares(_FINE_TONES.take(pixels[..., 0].ravel(), axis=0).T @ colours)


def subject_palette(pixels: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """A histogram that favours the middle, where the subject usually is."""
    tones = _COARSE_TONES.take(pixels[..., 0].ravel(), axis=0)
    return root_shares((tones * _middle_weights(len(pixels))).T @ colours)


def layout(pixels: np.ndarray) -> np.ndarray:
    """Mean colours on a coarse grid, from −1 to 1: (rows, columns, channels), flattened."""
    size = len(pixels)
    means = _cell_means(size)
    rows = means @ pixels.reshape(size, -1).astype(np.float32)
    return (means @ rows.reshape(LAYOUT_GRID, size, -1)).ravel() / NEUTRAL - 1


@cache
def _colour_table() -> np.ndarray:
    """``colour_shares`` for every pair of Cb and Cr."""
    opponents = ((LEVELS - NEUTRAL)[:, None] + 1j * (LEVELS - NEUTRAL)).ravel()
    hues = circular_bins(np.angle(opponents) / (2 * np.pi), HUES)
    grey, *rings = soft_bins(np.abs(opponents), CHROMAS).T
    return np.ascontiguousarray(np.column_stack([grey, *(hues * ring[:, None] for ring in rings)]))


@cache
def _middle_weights(size: int) -> np.ndarray:
    falloff = np.exp(-(np.linspace(-1, 1, size, dtype=np.float32) ** 2) / SUBJECT_SPREAD)
    # One column a tone, because numpy is slow to broadcast along so short an axis.
    return np.outer(falloff, falloff).reshape(-1, 1).repeat(_COARSE_TONES.shape[1], axis=1)


@cache
def _cell_means(size: int) -> np.ndarray:
    cells = soft_cells(size, LAYOUT_GRID)
    return cells / cells.sum(axis=1, keepdims=True)
