"""Finds a picture inside a plain border or letterbox."""

import numpy as np
from PIL import Image

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of a picture's width and height."""

WHOLE: Box = (0.0, 0.0, 1.0, 1.0)
TOLERANCE = 14  # Grey levels by which JPEG disturbs a plain border.
PLAIN_SHARE = 0.96
SMALLEST_SIDE = 0.15


def inside_border(picture: Image.Image) -> Box:
    """What is left once the plain lines at each edge are gone."""
    grey = np.asarray(picture.convert("L"), dtype=np.int16)
    top, bottom = _span(grey)
    left, right = _span(grey[top:bottom].T)
    if (top, bottom) == (0, len(grey)):  # Bars at the sides hide any at the top and bottom.
        top, bottom = _span(grey[:, left:right])
    height, width = grey.shape
    return left / width, top / height, right / width, bottom / height


def within(outer: Box, inner: Box) -> Box:
    """``inner``, given in fractions of ``outer``, in fractions of the whole picture."""
    left, top, right, bottom = outer
    width, height = right - left, bottom - top
    return (
        left + inner[0] * width,
        top + inner[1] * height,
        left + inner[2] * width,
        top + inner[3] * height,
    )


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _span(lines: np.ndarray) -> tuple[int, int]:
    first, last = _plain_lines(lines), len(lines) - _plain_lines(lines[::-1])
    return (first, last) if last - first >= SMALLEST_SIDE * len(lines) else (0, len(lines))


def _plain_lines(lines: np.ndarray) -> int:
    is_close = np.abs(lines - np.int16(np.median(lines[0]))) <= TOLERANCE
    return int(np.argmin(np.append(is_close.mean(axis=1) >= PLAIN_SHARE, False)))
