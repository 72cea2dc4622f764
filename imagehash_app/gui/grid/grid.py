"""The grid, with the marks on its tiles: good and bad."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.grid.gestures import ThumbnailGrid
from imagehash_app.gui.grid.sections import Sections
from imagehash_app.gui.widgets.badges import draw_mark
from imagehash_app.gui.widgets.basics import faded

_BUTTON = 26
_INSET = 5
_TIPS = {True: "More like this (G)", False: "Less like this (B)"}


class Grid(ThumbnailGrid):
    mark_clicked = Signal(object, bool)
    """An image's id, and whether the button was the good one."""

    def __init__(self, loader: TileLoader) -> None:
        super().__init__(loader)
        self._query: object = None
        self._marks: Mapping[object, bool] = {}

    def show_marks(self, query: object, marks: Mapping[object, bool]) -> None:
        """Pictures are named by digest. With None for a query, nothing can be marked. Words serve
        as a query too."""
        self._query, self._marks = query, marks
        self._repaint()

    def show_reranked(
        self,
        ids: np.ndarray,
        distances: np.ndarray | None,
        sections: Sections | None,
        shapes: np.ndarray | None,
    ) -> None:
        """The view holds still. If the current image leaves it, its successor is selected."""
        top, row = self._origin().y(), self._selection.current
        self.show_images(ids, distances, keep_position=True, sections=sections, shapes=shapes)
        self.scroll_to(top)
        current = self._selection.current
        is_lost = current is None or (current != row and current not in self._rows_in_view())
        if row is not None and is_lost and self.count():
            self._select(self._selection.only(min(row, self.count() - 1)))

    def mark_button(self, row: int, good: bool) -> QRect:
        """In the viewport's coordinates."""
        tile = self.tile_rect(row)
        left = tile.right() + 1 - _INSET - _BUTTON - (_BUTTON + 4 if good else 0)
        return QRect(left, tile.top() + _INSET, _BUTTON, _BUTTON)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        hovered = None if self._pointer is None else self._row_at(self._pointer)
        with QPainter(self.viewport()) as painter:
            for row in self._rows_in_view():
                if digest := self._markable(row):
                    self._draw_marks(painter, row, self._marks.get(digest), row == hovered)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        hit = self._button_at(event.position().toPoint())
        if hit is None or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        else:
            self._select(self._selection.only(hit[0]))
            self.mark_clicked.emit(self.current_id(), hit[1])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._button_at(event.position().toPoint()):
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def _show_tooltip(self, event: QHelpEvent) -> None:
        if hit := self._button_at(event.pos()):
            area = self.mark_button(*hit)
            QToolTip.showText(event.globalPos(), _TIPS[hit[1]], self.viewport(), area)
        else:
            super()._show_tooltip(event)

    def _rows_in_view(self) -> range:
        top = self._origin().y()
        return self._layout.rows_between(top, top + self.viewport().height())

    def _markable(self, row: int) -> bytes | None:
        """The digest of this row's picture, unless it is the query or there is none."""
        info = self._loader.info(int(self._ids[row])) if self._query else None
        return info.picture_digest if info and info.picture_digest != self._query else None

    def _button_at(self, point: QPoint) -> tuple[int, bool] | None:
        row = self._row_at(point)
        if row is not None and self._markable(row):
            for good in (True, False):
                if self.mark_button(row, good).contains(point):
                    return row, good
        return None

    def _draw_marks(self, painter: QPainter, row: int, mark: bool | None, hovered: bool) -> None:
        palette = self.palette()
        if mark is False:
            painter.fillRect(self.tile_rect(row), faded(palette.base().color(), 0.6))
        if hovered:
            for good in (True, False):
                draw_mark(painter, palette, self.mark_button(row, good), good, mark is good)
        elif mark is not None:
            draw_mark(painter, palette, self.mark_button(row, good=False), mark)
