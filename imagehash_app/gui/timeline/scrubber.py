"""The strip of years and months that stands in for the timeline's scroll bar."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import (
    QFocusEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.grid.view import GridView
from imagehash_app.gui.timeline.headings import month_name
from imagehash_app.gui.timeline.scale import Scale
from imagehash_app.gui.widgets.basics import RIGHT, Text, faded, fill_rounded, heading_font

_INSET = 14
"""Above and below the scale."""
_TICKS = 16
"""The width of the lane that holds the ticks and the thumb."""
_TICK_PITCH = 5
_LEAST_THUMB = 14


class Scrubber(QWidget):
    def __init__(self, grid: GridView) -> None:
        super().__init__(grid)
        self._grid, self._bar = grid, grid.verticalScrollBar()
        self._months: np.ndarray = np.empty(0, "datetime64[M]")
        self._rows: np.ndarray = np.empty(0, np.int64)
        self._scale = Scale(self._rows, 0, 0)
        self._marks: tuple[object, QPixmap] | None = None
        """The years, months and ticks as last drawn, and what their look depended on."""
        self._pointer: int | None = None
        self._chosen: tuple[np.datetime64, int] | None = None
        """The month last jumped to, and where that left the grid. The last months, and those that
        share a line, cannot be told apart by the grid's place alone."""
        self.label = Text()
        self.label.setObjectName("scrubberLabel")
        self.label.setParent(grid)
        self.label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.label.hide()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("2000") + _TICKS + 2)
        self.setAccessibleName("Months")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMouseTracking(True)
        self.hide()
        self._bar.valueChanged.connect(self._refresh)
        grid.laid_out.connect(self._measure)

    def show_months(self, months: np.ndarray, rows: np.ndarray) -> None:
        """The grid's months, and the first row of each. One needs no scrubber."""
        self._months, self._rows = months, rows
        self._grid.set_ruler(self if len(months) > 1 else None)
        self._measure()

    def current_month(self) -> int:
        """The number of the month at the top of the grid."""
        if self._chosen and self._chosen[1] == self._bar.value():
            for number in np.flatnonzero(self._months == self._chosen[0]):
                return int(number)
        return self._scale.month_at_top(self._bar.value())

    def go_to(self, number: int) -> None:
        number = min(max(number, 0), len(self._months) - 1)
        self._grid.scroll_to(self._scale.top_of(number))
        self._chosen = self._months[number], self._bar.value()
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        month, years = self.current_month(), self._months.astype("datetime64[Y]")
        first_of_year = int(np.argmax(years == years[max(month - 1, 0)]))
        targets: dict[int, int] = {
            Qt.Key.Key_Up: month - 1,
            Qt.Key.Key_Down: month + 1,
            Qt.Key.Key_PageUp: first_of_year,
            Qt.Key.Key_PageDown: int(np.flatnonzero(years == years[month])[-1]) + 1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: len(years) - 1,
        }
        if event.key() in targets:
            self._pointer = None
            self.go_to(targets[event.key()])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._grid.select_id(int(self._grid.ids()[self._rows[month]]))
            self._grid.setFocus()
        elif event.key() == Qt.Key.Key_Escape:
            self._grid.setFocus()
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # The window would take it to clear the search.
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = min(max(round(event.position().y()) - _INSET, 0), self._length() - 1)
        if event.buttons() & Qt.MouseButton.LeftButton:
            month, top = self._scale.aim(self._pointer)
            self._grid.scroll_to(top)
            self._chosen = self._months[month], self._bar.value()
        self._refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._grid.wheelEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self._refresh()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pointer = None
        self.label.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, lane = self.palette(), self.width() - _TICKS
        centre, look = lane + _TICKS / 2, (palette.cacheKey(), self.devicePixelRatioF())
        if self._marks is None or self._marks[0] != look:
            self._marks = look, self._draw_marks()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._marks[1])
            painter.translate(0, _INSET)
            top, bottom = self._thumb()
            accent = faded(palette.accent().color(), 1 if self.hasFocus() else 0.75)
            fill_rounded(painter, QRectF(centre - 3, top, 6, bottom - top), accent, 3)
            if self._pointer is not None:
                painter.fillRect(lane + 2, self._pointer, _TICKS - 4, 2, palette.text())

    def _draw_marks(self) -> QPixmap:
        palette, lane, line = self.palette(), self.width() - _TICKS, self.fontMetrics().height()
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(palette.base().color())
        font = heading_font(self.font(), "section")
        with QPainter(pixmap) as painter:
            painter.translate(0, _INSET)
            for y, text in self._scale.labels(self._months, line):
                font.setBold(is_year := text.isdigit())
                painter.setFont(font)
                painter.setPen((palette.text() if is_year else palette.placeholderText()).color())
                painter.drawText(QRect(0, y - line // 2, lane, line), RIGHT, text)
            for y in self._scale.ticks(_TICK_PITCH):
                painter.fillRect(lane + _TICKS // 2 - 2, y, 4, 1, palette.placeholderText())
        return pixmap

    def _length(self) -> int:
        return max(self.height() - 2 * _INSET, 1)

    def _thumb(self) -> tuple[float, float]:
        value = self._bar.value()
        top, bottom = map(self._scale.place_of, (value, value + self._bar.pageStep()))
        spare = max(_LEAST_THUMB - (bottom - top), 0) / 2
        return top - spare, bottom + spare

    def _measure(self) -> None:
        # New images are laid out a moment before their months arrive.
        if len(self._rows) < 2 or self._rows[-1] >= self._grid.count():
            return
        tops = self._grid.heading_tops(self._rows)
        self._scale = Scale(tops, self._grid.sheet_height(), self._length())
        self._marks = None
        self._refresh()

    def _refresh(self) -> None:
        if self.isHidden():
            return
        self.update()
        self.label.setVisible(self._pointer is not None or self.hasFocus())
        if self._pointer is not None:
            self._show_label(self._scale.aim(self._pointer)[0], self._pointer)
        elif self.hasFocus():
            self._show_label(self.current_month(), round(self._thumb()[0]) + _LEAST_THUMB // 2)

    def _show_label(self, month: int, y: int) -> None:
        label = self.label
        label.setText(month_name(self._months[month]))
        label.adjustSize()
        top = min(max(y + _INSET - label.height() // 2, 2), self.height() - label.height() - 2)
        label.move(self.pos() + QPoint(-label.width() - 4, top))
        label.raise_()
        self.setAccessibleDescription(label.text())
