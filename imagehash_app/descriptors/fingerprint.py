"""Codes for many windows of a picture, which survive the edits that a copy goes through.

Each bit is the sign of a slow cosine wave across a window, in a map of brightness or of edges.
Nothing is learned, so a code means the same in every library. To change anything that is stored,
add a schema script that empties the table of fingerprints.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import scipy
from PIL import Image

from imagehash_app.imaging.borders import WHOLE, Box, inside_border

MAP_SIDE = 96
WAVES = 5  # Along each axis. Faster ones lose their sign when a window is a little off.
CODE_BYTES = 24
FAINT = 1e-3
TRUSTED_BITS = 116  # Three fifths.
ORDERS = (2, 3, 4)  # Of the harmonics of the edges' direction.


def grid(columns: Sequence[tuple[float, float]], rows: Sequence[tuple[float, float]]) -> list[Box]:
    return [(left, top, right, bottom) for (left, right), (top, bottom) in product(columns, rows)]


def spans(length: float, count: int = 3) -> list[tuple[float, float]]:
    return [(start, start + length) for start in np.linspace(0, 1 - length, count).tolist()]


_FULL = [(0.0, 1.0)]
SMALL_WINDOWS = grid(spans(0.38, 5), spans(0.38, 5))
FIXED_WINDOWS = (
    *SMALL_WINDOWS,
    *grid(_FULL + spans(0.76), _FULL + spans(0.76)),
    *grid(spans(0.56), [(0.03, 0.97)]),
    *grid([(0.03, 0.97)], spans(0.56)),
    *grid(spans(0.54), spans(0.54)),
)
WINDOWS = len(FIXED_WINDOWS) + 1
LARGE_WINDOWS = range(len(SMALL_WINDOWS), WINDOWS)
WHOLE_WINDOWS = (FIXED_WINDOWS.index(WHOLE), WINDOWS - 1)


def window(picture: Image.Image, number: int) -> Box:
    """The last window is the picture without its border."""
    return FIXED_WINDOWS[number] if number < len(FIXED_WINDOWS) else inside_border(picture)


def windows(picture: Image.Image) -> list[Box]:
    return [window(picture, number) for number in range(WINDOWS)]


def fingerprint(picture: Image.Image) -> np.ndarray:
    """Packed codes, of shape (WINDOWS, CODE_BYTES)."""
    grey = picture.convert("L")
    return _packed(amplitudes(grey, windows(grey)) > FAINT)


def probes(waves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From a query's ``amplitudes``: a packed code for each box, and a mask of the bits least
    likely to have flipped."""
    by_map = np.abs(_without_means(waves))
    strength = (by_map / (by_map.mean(axis=2, keepdims=True) + FAINT)).reshape(len(waves), -1)
    strongest = np.argsort(-strength, axis=1, kind="stable")
    is_trusted = np.zeros(strength.shape, bool)
    np.put_along_axis(is_trusted, strongest[:, :TRUSTED_BITS], True, axis=1)
    return _packed(waves > FAINT), np.packbits(is_trusted, axis=1)


def amplitudes(grey: Image.Image, boxes: Sequence[Box]) -> np.ndarray:
    """Of shape (boxes, maps, waves down, waves across)."""
    maps = _maps(grey)
    left, top, right, bottom = np.array(boxes, dtype=np.float32).T
    down, across = _waves(top, bottom, maps.shape[1]), _waves(left, right, maps.shape[2])
    waves = down[:, None] @ maps @ across.swapaxes(1, 2)[:, None]
    waves *= 1 + np.hypot(*np.indices((WAVES, WAVES))) / 2  # Faster waves are weaker.
    return waves


def posed(waves: np.ndarray, posing: np.ndarray) -> np.ndarray:
    """The ``amplitudes`` that a picture and its boxes would have once mirrored or turned by
    quarters. ``posing`` is the 2x2 matrix that does so to x and y."""
    (right, down), is_swapped = posing.sum(axis=1), posing[0, 0] == 0
    signs = np.outer(down ** np.arange(WAVES), right ** np.arange(WAVES)).astype(np.float32)
    moved = (waves.swapaxes(2, 3) if is_swapped else waves) * signs
    # Edges turn with the picture: as complex numbers, a mirror conjugates them first.
    harmonics = moved[:, 2::2] + 1j * moved[:, 3::2]
    if np.linalg.det(posing) < 0:
        harmonics = harmonics.conj()
    harmonics *= np.array([complex(*posing[:, 0]) ** order for order in ORDERS])[:, None, None]
    moved[:, 2::2], moved[:, 3::2] = harmonics.real, harmonics.imag
    return moved


def _without_means(waves: np.ndarray) -> np.ndarray:
    return waves.reshape(*waves.shape[:2], -1)[:, :, 1:]


def _packed(bits: np.ndarray) -> np.ndarray:
    return np.packbits(_without_means(bits).reshape(len(bits), -1), axis=1)


def _waves(starts: np.ndarray, ends: np.ndarray, length: int) -> np.ndarray:
    """Shape (boxes, WAVES, length). They fade towards a box's edges, where crops disagree."""
    centres = (np.arange(length, dtype=np.float32) + 0.5) / length
    position = ((centres - starts[:, None]) / (ends - starts)[:, None]).clip(0, 1)[:, None]
    taper = np.sqrt(4 * position * (1 - position))
    taper /= taper.sum(axis=2, keepdims=True) + 1e-6
    waves = np.cos(np.pi * np.arange(WAVES, dtype=np.float32)[:, None] * position)
    waves[:, 1:] -= (waves * taper).sum(axis=2, keepdims=True)[:, 1:]  # Blind to a constant.
    return waves * taper


def _maps(grey: Image.Image) -> np.ndarray:
    """Brightness, edge strength, and three harmonics of the edges' direction."""
    aspect = np.clip(grey.width / grey.height, 1 / 16, 16) ** 0.5
    size = round(MAP_SIDE * aspect), round(MAP_SIDE / aspect)
    pixels = np.asarray(grey.resize(size, Image.Resampling.BILINEAR), dtype=np.float32)
    down, across = np.gradient(scipy.ndimage.gaussian_filter(pixels, 0.6))
    slope = np.hypot(across, down)
    direction = (across + 1j * down) / (slope + 1e-6)
    strength = slope / (slope + slope.mean() + 0.5)
    harmonics = [strength * direction**order for order in ORDERS]
    parts = [part for each in harmonics for part in (each.real, each.imag)]
    return np.array([pixels / 255, strength, *parts], dtype=np.float32)
