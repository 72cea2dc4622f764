"""Where each tile lies. A "row" is a place in the list of images, a "line" holds tiles side by
side, and a "band" is the lines under one strip of headings."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize

MARGIN = 4
GAP = 3
USUAL_SHAPE = 4 / 3
_SHAPE_RANGE = (0.4, 4)
"""A picture that is narrower or wider still gets a tile of that shape, and does not fill it."""
TALLEST = 1.45
"""Of the tile size. A band's only line is left short if it must be taller to fill the width."""
_FULLEST = 1.15
"""Small sections share a line until it is so much fuller than a usual one."""


class Shapes:
    """The pictures laid end to end at a height of 1."""

    def __init__(self, shapes: np.ndarray) -> None:
        self.given, widths = shapes, shapes.clip(*_SHAPE_RANGE)
        self.edges = np.zeros(len(widths) + 1)
        np.cumsum(widths, dtype=float, out=self.edges[1:])
        self.middles = self.edges[1:] - widths / 2


class GridLayout:
    """Justified lines, in the coordinates of the whole scrolled sheet.

    A band is cut into equal lengths, each of which is a line about ``tile_size`` high. No line
    depends on the one before, so a million pictures are laid out in a few array operations.
    """

    def __init__(
        self,
        shapes: Shapes,
        width: int,
        tile_size: int,
        sections: np.ndarray | None = None,
        heading_height: int = 0,
    ) -> None:
        """``sections`` are the first rows of those that have a heading."""
        self.count, self.width, self.tile_size = len(shapes.middles), width, tile_size
        self.heading_height, self._edges = heading_height, shapes.edges
        self._room = max(width - 2 * MARGIN, 1)
        length = self._room / (tile_size + GAP / USUAL_SHAPE)
        self.starts = np.zeros(1, np.int64) if sections is None else self._bands(sections, length)
        """The first row of each band."""
        self._lines = self._cut(shapes.middles, length)
        """The first row of each line, and then the count."""
        first_lines = self._lines.searchsorted(self.starts)
        self._scales = self._line_scales(first_lines)
        self._heights = self._scales.round().clip(min=1).astype(np.int64)
        steps = np.append(0 if heading_height else MARGIN, self._heights + GAP)
        steps[first_lines] += heading_height
        self._tops = np.cumsum(steps)
        self._band_tops = self._tops[first_lines] - heading_height
        self.height = int(self._tops[-1]) - GAP + MARGIN if self.count else 0

    def _bands(self, sections: np.ndarray, length: float) -> np.ndarray:
        """A section joins the line of the last if it fits there whole, so that a photo a day still
        fills the lines."""
        sizes = np.diff(self._edges[sections], append=self._edges[-1])
        is_start, small = np.ones(len(sections), bool), np.flatnonzero(sizes < length)
        room, previous = 0.0, -1
        for section, size in zip(small.tolist(), sizes[small].tolist(), strict=True):
            if section == previous + 1 and size <= room:
                is_start[section] = False
            else:
                room = _FULLEST * length
            room, previous = room - size, section
        return sections[is_start]

    def _cut(self, middles: np.ndarray, length: float) -> np.ndarray:
        begins = self._edges[self.starts]
        sizes = np.diff(begins, append=self._edges[-1])
        counts = np.maximum(np.floor(sizes / length + 0.6), 1).astype(np.int64)
        numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        cuts = np.repeat(begins, counts) + numbers * np.repeat(sizes / counts, counts)
        rows = np.append(middles.searchsorted(cuts), self.count)
        return rows[np.diff(rows, prepend=-1) > 0]

    def _line_scales(self, first_lines: np.ndarray) -> np.ndarray:
        """Each line's height, before it is rounded."""
        room = self._room - GAP * (np.diff(self._lines) - 1)
        scales = (room / np.diff(self._edges[self._lines])).clip(max=2 * TALLEST * self.tile_size)
        lone = first_lines[np.diff(first_lines, append=len(scales)) == 1]
        scales[lone[scales[lone] > TALLEST * self.tile_size]] = self.tile_size
        return scales

    def rect(self, row: int) -> QRect:
        line = _holder(self._lines, row)
        first, scale, height = (
            int(self._lines[line]),
            float(self._scales[line]),
            int(self._heights[line]),
        )
        start, left, right = self._edges[[first, row, row + 1]].tolist()
        left, right = (
            MARGIN + GAP * (row - first) + round((x - start) * scale) for x in (left, right)
        )
        return QRect(left, int(self._tops[line]), max(right - left, 1), height)

    def band_of(self, row: int) -> int:
        return _holder(self.starts, row)

    def band_tops(self, rows: np.ndarray) -> np.ndarray:
        return self._band_tops[self.starts.searchsorted(rows, "right") - 1]

    def rows_of(self, band: int) -> range:
        end = self.starts[band + 1] if band + 1 < len(self.starts) else self.count
        return range(self.starts[band], end)

    def heading_rect(self, band: int) -> QRect:
        return QRect(MARGIN, int(self._band_tops[band]), self._room, self.heading_height)

    def top_with_heading(self, row: int) -> int:
        """From where to show the sheet, for a tile to be at the top under a heading."""
        line = _holder(self._lines, row)
        return int(self._tops[line]) - self.heading_height if line else 0

    def row_at(self, point: QPoint) -> int | None:
        rows = self.rows_touching(QRect(point, QSize(1, 1)))
        return int(rows[0]) if len(rows) else None

    def rows_between(self, top: int, bottom: int) -> range:
        """The rows of every line that reaches into these heights, both included."""
        if not self.count:
            return range(0)
        first = _holder(self._tops[:-1], top)
        first += top >= self._tops[first] + self._heights[first]
        return range(self._lines[first], self._lines[self._tops[:-1].searchsorted(bottom, "right")])

    def bands_between(self, top: int, bottom: int) -> range:
        return range(_holder(self._band_tops, top), _holder(self._band_tops, bottom) + 1)

    def rows_touching(self, area: QRect) -> np.ndarray:
        rows = self.rows_between(area.top(), area.bottom())
        return np.array([row for row in rows if self.rect(row).intersects(area)], np.int64)

    def moved(self, row: int, lines: int) -> int:
        """The row so many lines below, as nearly under this one as can be."""
        line = min(max(_holder(self._lines, row) + lines, 0), len(self._heights) - 1)
        middle = self.rect(row).center().x()
        rows = range(*self._lines[line : line + 2].tolist())
        return min(rows, key=lambda each: abs(self.rect(each).center().x() - middle))


def _holder(starts: np.ndarray, value: int) -> int:
    """The last of the rising ``starts`` that is not past ``value``, or else the first."""
    return max(int(starts.searchsorted(value, "right")) - 1, 0)
