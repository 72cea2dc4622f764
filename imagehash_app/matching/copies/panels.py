"""Finds the pictures inside a screenshot, a slide or a collage.

Such a page is cut again and again along its gutters: runs of flat lines that repeat the line before
them. A photo seldom has one, since even a clear sky has a gradient or grain.
"""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from imagehash_app.imaging.borders import Box

MOST_PANELS = 4
LONGEST_SIDE = 1600
RIPPLE = 10  # Grey levels by which JPEG disturbs a line beside an edge.
FLAT_SHARE = 0.9  # Of a gutter's pixels, so many equal the next, both along it and across.
GUTTER = 3  # Lines.
LEAST_SIDE = 64  # Pixels.
MOST_AREA = 0.6  # A larger panel is found without being cut out.

_Edges = tuple[int, int, int, int]


def panels(picture: Image.Image) -> list[Box]:
    """The largest first."""
    page = picture.convert("L")
    page.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.NEAREST)
    if min(page.size) < LEAST_SIDE:
        return []
    grey = np.asarray(page, np.int16)
    pieces = [
        edges for edges in _pieces(grey, (0, 0, *page.size)) if _area(edges) < MOST_AREA * grey.size
    ]
    pieces.sort(key=_area, reverse=True)
    width, height = page.size
    return [
        (left / width, top / height, right / width, bottom / height)
        for left, top, right, bottom in pieces[:MOST_PANELS]
    ]


def _pieces(grey: np.ndarray, edges: _Edges) -> Iterator[_Edges]:
    left, top, right, bottom = edges
    lines = _inside(grey, edges)
    parts = [(left, top + start, right, top + end) for start, end in _between_gutters(lines)]
    if parts == [edges]:
        parts = [
            (left + start, top, left + end, bottom) for start, end in _between_gutters(lines.T)
        ]
    if parts == [edges]:
        yield edges
    else:
        for part in parts:
            yield from _pieces(grey, part)


def _between_gutters(lines: np.ndarray) -> list[tuple[int, int]]:
    """The first line and the end of each stretch that is long enough for a picture."""
    steps = np.abs(np.diff(lines, axis=0))
    is_flat = (steps[:, 1:] == 0) & (np.diff(lines[1:], axis=1) == 0)
    repeats = (steps.max(axis=1) <= RIPPLE) & (is_flat.mean(axis=1) >= FLAT_SHARE)
    starts_gutter = np.convolve(repeats, np.ones(GUTTER - 1), "valid") == GUTTER - 1
    in_gutter = np.convolve(starts_gutter, np.ones(GUTTER)) > 0
    bounds = np.flatnonzero(np.diff(in_gutter, prepend=True, append=True)).reshape(-1, 2)
    return [(start, end) for start, end in bounds.tolist() if end - start >= LEAST_SIDE]


def _inside(grey: np.ndarray, edges: _Edges) -> np.ndarray:
    left, top, right, bottom = edges
    return grey[top:bottom, left:right]


def _area(edges: _Edges) -> int:
    left, top, right, bottom = edges
    return (right - left) * (bottom - top)
