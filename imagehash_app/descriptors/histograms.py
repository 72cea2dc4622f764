"""What the default descriptor adds to GIST: histograms of colours, outlines and surfaces.

They are soft: a value is shared between its two nearest bins, so none jumps at a border. Pixels
are YCbCr: brightness and two opponent axes.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

NEUTRAL = 128
LEVELS = np.arange(256)
HUES = 12
CHROMAS = (2, 16, 50)  # Grey, muted, vivid. Most of a photo is close to grey.
COLOURS = 1 + HUES * (len(CHROMAS) - 1)
LAYOUT_GRID = 3
SUBJECT_SPREAD = 0.3

EDGE_GRID = 3
EDGE_DIRECTIONS = 12
FINE_DIRECTIONS = 96  # Directions are counted this finely first, then shared among the bins.
FAINT_EDGE = 0.02  # Added everywhere, so that a blank picture's noise has no direction.
CELL_DAMPING = 0.5
PATTERN_CONTRAST = 12  # Grey levels: above sensor noise and JPEG artefacts.

_RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))


def soft_bins(values: ArrayLike, centres: ArrayLike) -> np.ndarray:
    """Each value's share in each bin: (values, bins), with rows that sum to 1."""
    points, knots = np.asarray(values, dtype=float), np.asarray(centres, dtype=float)
    shares = [np.interp(points, knots, peak) for peak in np.eye(len(knots))]
    return np.stack(shares, axis=-1, dtype=np.float32)


def circular_bins(turns: np.ndarray, count: int) -> np.ndarray:
    """``soft_bins`` for angles, in whole turns, with the first bin at angle 0."""
    shares = soft_bins(turns % 1 * count, np.arange(count + 1))
    shares[..., 0] += shares[..., -1]
    return shares[..., :-1]


def soft_cells(size: int, grid: int) -> np.ndarray:
    """The share of each pixel along one axis in each of a grid's cells: (grid, size)."""
    return soft_bins((np.arange(size) + 0.5) * grid / size, np.arange(grid) + 0.5).T.copy()


def root_shares(counts: np.ndarray) -> np.ndarray:
    """A unit vector, on which Euclidean distance is Hellinger's: no full bin drowns the rest."""
    return np.sqrt(counts.ravel() / counts.sum())


_DIRECTIONS = circular_bins(np.arange(FINE_DIRECTIONS + 1) / FINE_DIRECTIONS - 0.5, EDGE_DIRECTIONS)
_ROUGHNESS, _TONES, _SUBJECT = slice(0, 3), slice(3, 7), slice(7, 10)
_SHARES = 12  # With two to spare, since BLAS is far quicker at a multiple of four.
_BY_ROUGHNESS, _BY_TONE = np.zeros((2, len(LEVELS), _SHARES), np.float32)
_BY_ROUGHNESS[:, _ROUGHNESS] = soft_bins(LEVELS, (2, 15, 60))
_BY_TONE[:, _TONES] = soft_bins(LEVELS, (20, 90, 160, 235))
_BY_TONE[:, _SUBJECT] = soft_bins(LEVELS, (30, 128, 225))


def colour_shares(pixels: np.ndarray) -> np.ndarray:
    """Each pixel's share in grey, and in each muted and each vivid hue: (pixels, COLOURS)."""
    blue, red = pixels[..., 1].ravel(), pixels[..., 2].ravel()
    return _colour_table().take(blue.astype(np.intp) << 8 | red, axis=0)


def palettes(pixels: np.ndarray, strength: np.ndarray) -> list[np.ndarray]:
    """Three histograms of colour. By roughness, since a blue sky is not a blue sea; by tone; and by
    tone again, favouring the middle, where the subject usually is.

    Each pixel's shares in all of them lie side by side, so that one product counts them.
    """
    shares = _BY_TONE.take(pixels[..., 0].ravel(), axis=0)
    shares *= _middle_weights(len(pixels))
    shares += _BY_ROUGHNESS.take(strength.ravel().astype(np.intp), axis=0, mode="clip")
    counts = shares.T @ colour_shares(pixels)
    return [root_shares(counts[rows]) for rows in (_ROUGHNESS, _TONES, _SUBJECT)]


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
    past, hue = np.modf(np.angle(opponents) / (2 * np.pi) % 1 * HUES)
    grey, *rings = soft_bins(np.abs(opponents), CHROMAS).T
    table = np.zeros((len(opponents), COLOURS), np.float32)
    table[:, 0] = grey
    for step, share in enumerate((1 - past, past)):  # Only the two nearest hues have a share.
        places = np.arange(1, table.size, COLOURS) + (hue.astype(np.intp) + step) % HUES
        for number, ring in enumerate(rings):
            table.ravel()[places + number * HUES] = ring * share
    return table


@cache
def _middle_weights(size: int) -> np.ndarray:
    falloff = np.exp(-(np.linspace(-1, 1, size, dtype=np.float32) ** 2) / SUBJECT_SPREAD)
    weights = np.ones((size * size, _SHARES), np.float32)
    weights[:, _SUBJECT] = np.outer(falloff, falloff).reshape(-1, 1)
    return weights


@cache
def _cell_means(size: int) -> np.ndarray:
    cells = soft_cells(size, LAYOUT_GRID)
    return cells / cells.sum(axis=1, keepdims=True)


def gradient(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's edge strength, and its edge direction from −π/2 to π/2."""
    levels = grey.astype(np.float32)
    down, across = np.zeros((2, *grey.shape), dtype=np.float32)
    down[1:-1] = levels[2:] - levels[:-2]
    across[:, 1:-1] = levels[:, 2:] - levels[:, :-2]
    return np.sqrt(down * down + across * across), np.arctan(down / (across + 1e-6))


def outlines(strength: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """A histogram of oriented gradients (Dalal and Triggs, 2005): (rows, columns, directions)."""
    size = len(strength)
    fine = np.rint((direction / np.pi + 0.5) * FINE_DIRECTIONS).astype(np.intp)
    votes = _DIRECTIONS.take(fine, axis=0).reshape(size * size, -1)
    counts = (_cells(size) * strength.ravel()) @ votes + FAINT_EDGE * size
    totals = counts.sum(axis=1, keepdims=True)
    # Partly evens out the cells, so that one busy corner does not speak for the picture.
    return root_shares(counts / (totals + CELL_DAMPING * totals.mean()))


def patterns(grey: np.ndarray) -> np.ndarray:
    """Local ternary patterns (Tan and Triggs, 2010): spots, corners and edges at any angle."""
    size = len(grey)
    # Brighter neighbours, then darker ones. As one run of bytes, a neighbour is a plain offset.
    levels = np.concatenate([grey.ravel(), ~grey.ravel(), np.zeros(2 * size + 2, np.uint8)])
    count = 2 * grey.size
    threshold = np.minimum(levels[size + 1 :][:count], 255 - PATTERN_CONTRAST) + PATTERN_CONTRAST
    codes = np.zeros(count, dtype=np.uint8)
    for top, left in _RING:
        codes += codes
        codes += (levels[top * size + left :][:count] > threshold).view(np.uint8)
    whole_rings = codes.reshape(2, size, size)[:, :-2, :-2]
    counts = np.array([_byte_counts(half) for half in whole_rings], np.float64)
    return root_shares(counts @ _pattern_kinds())


def _byte_counts(values: np.ndarray) -> list[int]:
    """Pillow counts bytes as they are, where ``bincount`` first widens and searches them."""
    return Image.frombytes("L", (values.size, 1), values.tobytes()).histogram()


@cache
def _cells(size: int) -> np.ndarray:
    """Each pixel's share in each cell of the grid: (cells, pixels)."""
    along_axis = soft_cells(size, EDGE_GRID)
    return np.kron(along_axis, along_axis)


@cache
def _pattern_kinds() -> np.ndarray:
    """One-hot kinds of the 256 rings: one arc of 0 to 8 neighbours, or anything more broken."""
    rings = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    is_arc = (rings != np.roll(rings, 1, axis=1)).sum(axis=1) <= 2
    return np.eye(len(_RING) + 2)[np.where(is_arc, rings.sum(axis=1), len(_RING) + 1)]
