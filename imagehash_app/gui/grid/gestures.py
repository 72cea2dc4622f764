"""The thumbnail grid, with the mouse and keyboard of a file manager."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.grid.drag import MAX_DRAGGED, drag_data, drag_out
from imagehash_app.gui.grid.sections import Sections
from imagehash_app.gui.grid.selection import Selection
from imagehash_app.gui.grid.view import GridView

_CONTROL = Qt.KeyboardModifier.ControlModifier
_SHIFT = Qt.KeyboardModifier.ShiftModifier
_BAND_SCROLL_MS = 16


@dataclass(frozen=True)
class _Press:
    """The left button is down at ``point`` of the sheet: on a tile, or where a band may start."""

    point: QPoint
    row: int | None
    selection: Selection
    narrows_on_release: bool


class ThumbnailGrid(GridView):
    activated = Signal(object)
    context_menu_requested = Signal(object)

    def __init__(self, loader: TileLoader, parent: QWidget | None = None) -> None:
        super().__init__(loader, parent)
        self._press: _Press | None = None
        self._band_scroller = QTimer(self, interval=_BAND_SCROLL_MS)
        self._band_scroller.timeout.connect(self._scroll_after_band)
        self.viewport().setMouseTracking(True)

    def show_images(
        self,
        ids: np.ndarray,
        distances: np.ndarray | None = None,
        keep_position: bool = False,
        sections: Sections | None = None,
        shapes: np.ndarray | None = None,
    ) -> None:
        # A gesture holds rows, which are about to mean other images.
        if self._press is not None and not (keep_position and np.array_equal(ids, self._ids)):
            self._end_gesture()
        super().show_images(ids, distances, keep_position, sections, shapes)

    def current_row(self) -> int | None:
        return self._selection.current

    def step(self, rows: int) -> None:
        """Select alone the tile so far from the current one, or from the first in view."""
        if self.count():
            start = self._selection.current
            row = (self._first_visible_row() if start is None else start) + rows
            self._move_to(min(max(row, 0), self.count() - 1), Qt.KeyboardModifier.NoModifier)

    def select_ids(self, ids: list[int]) -> None:
        """The current tile and the view stay as they are."""
        self._select(replace(self._selection, mask=np.isin(self._ids, ids)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = event.key(), self._selection.current
        if (row := self._row_after_key(event)) is not None:
            self._move_to(row, event.modifiers())
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and current is not None:
            self.activated.emit(self.current_id())
        elif key == Qt.Key.Key_Space and event.modifiers() & _CONTROL and current is not None:
            self._select(self._selection.toggled(current))
        elif key == Qt.Key.Key_Escape and self._selection.mask.any():
            self._select(Selection.empty(self.count()))
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_tab = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        if by_tab and self.count() and self._selection.current is None:
            self._select(self._selection.focused_on(self._first_visible_row()))
        self._repaint()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._repaint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
            return
        point, modifiers = event.position().toPoint(), event.modifiers()
        row, plain = self._row_at(point), not modifiers & (_CONTROL | _SHIFT)
        # A press on a selected tile may start a drag of them all, so the others stay for now.
        narrows = plain and row is not None and bool(self._selection.mask[row])
        if row is None:
            self._select(Selection.empty(self.count()) if plain else self._selection)
        elif narrows:
            self._select(self._selection.focused_on(row))
        elif modifiers & _SHIFT:
            self._select(self._selection.extended_to(row, bool(modifiers & _CONTROL)))
        else:
            self._select(self._selection.only(row) if plain else self._selection.toggled(row))
        self._press = _Press(point + self._origin(), row, self._selection, narrows)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        previous, self._pointer = self._pointer, event.position().toPoint()
        if previous is None or self._row_at(previous) != self._row_at(self._pointer):
            self._repaint()
        if self._press is None or not event.buttons() & Qt.MouseButton.LeftButton:
            return
        travel = (self._pointer + self._origin() - self._press.point).manhattanLength()
        if self._band is None and travel < QApplication.startDragDistance():
            return
        if self._press.row is None:
            self._stretch_band(self._press, self._pointer)
            if not self._band_scroller.isActive():
                self._band_scroller.start()
        else:
            self._start_drag(self._press.row, event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press = self._press
        self._end_gesture()
        if press is not None and press.row is not None and press.narrows_on_release:
            self._select(self._selection.only(press.row))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        row = self._row_at(event.position().toPoint())
        plain = not event.modifiers() & (_CONTROL | _SHIFT)
        if row is None or not plain or event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
        else:
            self._select(self._selection.only(row))
            self.activated.emit(self.current_id())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        row = self._row_at(event.pos()) if by_mouse else self._selection.current
        if row is None:
            return
        self._end_gesture()
        selection = self._selection
        self._select(selection.focused_on(row) if selection.mask[row] else selection.only(row))
        if not by_mouse:
            self._reveal(row)
        centre = self.viewport().mapToGlobal(self.tile_rect(row).center())
        self.context_menu_requested.emit(event.globalPos() if by_mouse else centre)

    def _end_gesture(self) -> None:
        self._press = self._band = None
        self._band_scroller.stop()
        self._repaint()

    def _row_after_key(self, event: QKeyEvent) -> int | None:
        """Where a navigation key leads. None for any other key."""
        if not self.count() or event.modifiers() & Qt.KeyboardModifier.AltModifier:
            return None
        row, last = self._selection.current, self.count() - 1
        step = 0 if row is None else 1
        row = self._first_visible_row() if row is None else row
        page = max(1, self.viewport().height() // self.tile_size())
        targets: dict[int, int] = {
            Qt.Key.Key_Left: max(row - step, 0),
            Qt.Key.Key_Right: min(row + step, last),
            Qt.Key.Key_Up: self._layout.moved(row, -step),
            Qt.Key.Key_Down: self._layout.moved(row, step),
            Qt.Key.Key_PageUp: self._layout.moved(row, -page),
            Qt.Key.Key_PageDown: self._layout.moved(row, page),
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: last,
        }
        return targets.get(event.key())

    def _move_to(self, row: int, modifiers: Qt.KeyboardModifier) -> None:
        self._reveal(row)
        if modifiers & _SHIFT:
            self._select(self._selection.extended_to(row, bool(modifiers & _CONTROL)))
        elif modifiers & _CONTROL:
            self._select(self._selection.focused_on(row))
        else:
            self._select(self._selection.only(row))

    def _stretch_band(self, press: _Press, pointer: QPoint) -> None:
        self._band = QRect.span(press.point, pointer + self._origin())
        rows = self._layout.rows_touching(self._band)
        self._select(press.selection.inverted(rows).with_a_current())

    def _scroll_after_band(self) -> None:
        if self._press is None or self._pointer is None:
            return
        height = self._pointer.y()
        if overshoot := min(height, 0) + max(height - self.viewport().height(), 0):
            self.scroll_to(self._origin().y() + overshoot)
            self._stretch_band(self._press, self._pointer)

    def _start_drag(self, row: int, pointer: QPoint) -> None:
        self._end_gesture()
        if not self._selection.mask[row]:
            self._select(self._selection.toggled(row))
        if len(self._selected()) > MAX_DRAGGED:
            QToolTip.showText(pointer, f"Drag at most {MAX_DRAGGED:,} images at a time.", self)
            return
        thumbnail = self._tile(row).thumbnail
        data = drag_data(self._loader, self.selected_ids())
        drag_out(self, data, None if thumbnail is None else thumbnail.image)
