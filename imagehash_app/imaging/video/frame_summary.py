"""A small summary of a frame, and how far the picture has moved on between two."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import scipy

from imagehash_app.imaging.video.film import Timed
from imagehash_app.imaging.video.pixels import settle_matrix

SIDE = 48
REACH = 0.13
"""How far a stored frame may lie off a frame that it stands for, as a share of its sides."""
LEAST_LIKENESS = 0.62
_BY_CHANCE = 0.4
_SEARCHED = 16
_PADDED = (SIDE + _SEARCHED,) * 2
_SHIFTS = np.arange(-_SEARCHED, _SEARCHED + 1)
_OVERLAPS = np.outer(*[1 - np.abs(_SHIFTS) / SIDE] * 2)
_MOVES = np.hypot(*np.meshgrid(_SHIFTS, _SHIFTS)) / SIDE
# In levels of 255.
_PLAIN, _BLACK, _OTHER_COLOUR = 3.0, 20.0, 25.0


class Summariser:
    """Summarises frames with one scaler, which is slower to set up than to run."""

    def __init__(self) -> None:
        from av.video.reformatter import VideoReformatter

        self._scaler = VideoReformatter()

    def __call__(self, timed: Timed) -> FrameSummary:
        settle_matrix(timed.frame)
        small = self._scaler.reformat(
            timed.frame, SIDE, SIDE, "rgb24", interpolation="AREA", threads=1
        )
        return FrameSummary(timed, small.to_ndarray().astype(np.float32))


class FrameSummary:
    def __init__(self, timed: Timed, levels: np.ndarray) -> None:
        self.time, self.frame = timed
        self.colour = levels.reshape(-1, 3).mean(axis=0)
        self._grey = levels @ np.array([0.3, 0.5, 0.2], np.float32)
        self.contrast = float(self._grey.std())
        self.is_plain = self.contrast < _PLAIN
        self.is_black = self.is_plain and self.colour.max() < _BLACK

    def distance(self, other: FrameSummary) -> float:
        """Up to 1, either frame stands for the other, and unrelated ones are infinitely far.
        A fade makes no difference."""
        if self.is_plain and other.is_plain:
            return float(np.abs(self.colour - other.colour).max() / _OTHER_COLOUR)
        if _tint_between(self.colour, other.colour) > _OTHER_COLOUR:
            return np.inf
        products = scipy.fft.irfft2(self._spectrum * other._spectrum.conj(), _PADDED)
        likeness = products[np.ix_(_SHIFTS, _SHIFTS)] / _OVERLAPS
        best = np.argmax(likeness - _MOVES / 2)  # Stripes fit in many places: take the nearest.
        if likeness.flat[best] < _BY_CHANCE:
            return np.inf
        unlikeness = (1 - likeness.flat[best]) / (1 - LEAST_LIKENESS)
        return float(max(_MOVES.flat[best] / REACH, unlikeness))

    @cached_property
    def _spectrum(self) -> np.ndarray:
        """Of the detail inside any letterbox, evened out so that no edge outweighs the rest."""
        blur = scipy.ndimage.gaussian_filter
        inside = _inside_bars(self._grey), _inside_bars(self._grey.T)
        grey, detail = self._grey[inside], np.zeros_like(self._grey)
        detail[inside] = blur(grey, 0.8) - blur(grey, 3)
        detail /= np.abs(detail) + 0.15 * grey.std() + 0.1
        return scipy.fft.rfft2(detail / (np.linalg.norm(detail) + 1e-6), _PADDED)


def _inside_bars(lines: np.ndarray) -> slice:
    """Without the line next to a bar, which is partly bar too."""
    varied = np.flatnonzero(np.ptp(lines, axis=1) > _PLAIN)
    if len(varied) < SIDE / 4:
        return slice(None)
    first, last = varied[[0, -1]]
    return slice(first + (first > 0), last + (last == SIDE - 1))


def _tint_between(first: np.ndarray, second: np.ndarray) -> float:
    """What is left of their difference once the brighter is dimmed to the other."""
    dim, bright = sorted((first, second), key=np.sum)
    return float(np.linalg.norm(dim - bright * (dim @ bright) / (bright @ bright + 1e-6)))
