"""Outlines and surfaces: detail that GIST's broad filters and contrast normalisation lose."""

from functools import cache

import numpy as np

from imagehash_app.descriptors.histograms import circular_bins, root_shares, soft_bins, soft_cells

EDGE_GRID = 3
EDGE_DIRECTIONS = 12
FINE_DIRECTIONS = 96  # Directions are counted this finely first, then shared among the bins.
FAINT_EDGE = 0.02  # Added everywhere, so that a blank picture's noise has no direction.
CELL_DAMPING = 0.5
PATTERN_CONTRAST = 12  # Grey levels: above sensor noise and JPEG artefacts.

_RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
_DIRECTIONS = circular_bins(np.arange(FINE_DIRECTIONS + 1) / FINE_DIRECTIONS - 0.5, EDGE_DIRECTIONS)
_ROUGHNESS = soft_bins(np.arange(256), (2, 15, 60))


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


def colour_by_roughness(strength: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Which colours are smooth and which are busy: a blue sky is not a blue sea."""
    roughness = _ROUGHNESS.take(strength.ravel().astype(np.intp), axis=0, mode="clip")
    return root_shares(roughness.T @ colours)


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
    counts = np.stack([np.bincount(half.ravel(), minlength=256) for half in whole_rings])
    return root_shares(counts @ _pattern_kinds())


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
