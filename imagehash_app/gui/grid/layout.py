"""Where each tile lies. A "row" is a place in the list of images; a "line" is a band of tiles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize

MARGIN = 14
GAP = 10
PADDING = 6
# Most photos are wider than tall; a square would leave their tiles half empty.
_PICTURE_SHAPE = 0.8


@dataclass(frozen=True)
class GridLayout:
    """Pure arithmetic, in the coordinates of the whole scrolled sheet.

    Tiles are as near to ``tile_size`` wide as lets their columns fill ``width``.
    """

    count: int
    width: int
    tile_size: int
    caption_height: int

    @cached_property
    def columns(self) -> int:
        return max(1, round((self.width - 2 * MARGIN + GAP) / (self.tile_size + GAP)))

    @cached_property
    def tile_width(self) -> int:
        return max(4 * PADDING, (self.width - 2 * MARGIN + GAP) // self.columns - GAP)

    @cached_property
    def picture_box(self) -> QSize:
        width = self.tile_width - 2 * PADDING
        return QSize(width, round(width * _PICTURE_SHAPE))

    @cached_property
    def line_height(self) -> int:
        return PADDING + self.picture_box.height() + self.caption_height + GAP

    @property
    def height(self) -> int:
        lines = -(-self.count // self.columns)
        return lines * self.line_height - GAP + 2 * MARGIN if lines else 0

    def rect(self, row: int) -> QRect:
        line, column = divmod(row, self.columns)
        left = MARGIN + column * (self.tile_width + GAP)
        return QRect(left, MARGIN + line * self.line_height, self.tile_width, self._tile_height)

    def row_at(self, point: QPoint) -> int | None:
        rows = self.rows_touching(QRect(point, QSize(1, 1)))
        return int(rows[0]) if len(rows) else None

    def rows_between(self, top: int, bottom: int) -> range:
        """The rows of every line that reaches into these heights, both included."""
        lines = _cells(top, bottom, self._tile_height)
        return range(lines.start * self.columns, min(self.count, lines.stop * self.columns))

    def rows_touching(self, area: QRect) -> np.ndarray:
        between = self.rows_between(area.top(), area.bottom())
        columns = _cells(area.left(), area.right(), self.tile_width)
        rows = np.arange(between.start, between.stop)
        return rows[(rows % self.columns >= columns.start) & (rows % self.columns < columns.stop)]

    def moved(self, row: int, lines: int) -> int:
        """The row so many lines below, keeping its column as far as the grid allows."""
        line, column = divmod(row, self.columns)
        line = min(max(line + lines, 0), (self.count - 1) // self.columns)
        return min(line * self.columns + column, self.count - 1)

    @property
    def _tile_height(self) -> int:
        return self.line_height - GAP


def _cells(first: int, last: int, size: int) -> range:
    """Along one axis, the cells of ``size`` that hold any pixel from ``first`` to ``last``."""
    pitch = size + GAP
    return range(max(0, (first - MARGIN + GAP) // pitch), (last - MARGIN) // pitch + 1)
