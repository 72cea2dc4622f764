"""A picture on which a rectangle is drawn, moved and resized, by mouse or by keyboard."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QAbstractButton, QApplication

from imagehash_app.gui.widgets.picture import RADIUS, paint_picture

KEYS_HINT = "Arrow keys move the rectangle, and Shift+arrows resize it."

_WHOLE = QRectF(0, 0, 1, 1)
_FIRST_BY_KEYBOARD = QRectF(0.25, 0.25, 0.5, 0.5)
_KEY_STEP = 0.02
_KEY_PAUSE_MS = 250
_GRIP = 6
_LEAST_PIXELS = 4
_ARROWS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-_KEY_STEP, 0),
    Qt.Key.Key_Right: QPointF(_KEY_STEP, 0),
    Qt.Key.Key_Up: QPointF(0, -_KEY_STEP),
    Qt.Key.Key_Down: QPointF(0, _KEY_STEP),
}
_Edges = tuple[int, int]
"""Across and down: -1 for the first edge, 1 for the last, 0 for neither."""
_CURSORS = {
    (0, 0): Qt.CursorShape.SizeAllCursor,
    **dict.fromkeys([(-1, 0), (1, 0)], Qt.CursorShape.SizeHorCursor),
    **dict.fromkeys([(0, -1), (0, 1)], Qt.CursorShape.SizeVerCursor),
    **dict.fromkeys([(-1, -1), (1, 1)], Qt.CursorShape.SizeFDiagCursor),
    **dict.fromkeys([(-1, 1), (1, -1)], Qt.CursorShape.SizeBDiagCursor),
}


@dataclass
class _Drag:
    start: QPointF
    before: QRectF | None
    edges: _Edges | None
    """None draws a new rectangle."""
    has_moved: bool = False


class PartPicker(QAbstractButton):
    """``part`` is in fractions of the picture. With no part, a click is a button's click."""

    picked = Signal(object)
    """The part that the user settled on, or None for the whole picture."""

    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.part: QRectF | None = None
        self._drag: _Drag | None = None
        self._pause = QTimer(self, interval=_KEY_PAUSE_MS, singleShot=True)
        self._pause.timeout.connect(self._announce)
        self.setMouseTracking(True)

    def show_picture(self, image: QImage | None, part: QRectF | None) -> None:
        # The answer to an earlier gesture must not snatch the rectangle from the present one.
        if image is self.image and part is not None and (self._drag or self._pause.isActive()):
            return
        self._pause.stop()
        self.image, self.part, self._drag = image, part, None
        self.setCursor(Qt.CursorShape.CrossCursor if image else Qt.CursorShape.PointingHandCursor)
        self.update()

    def on_screen(self, part: QRectF = _WHOLE) -> QRectF:
        shape = self.image.size() if self.image else self.size()
        size = QSizeF(shape).scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        width, height = size.width(), size.height()
        left = (self.width() - width) // 2 + part.left() * width
        top = (self.height() - height) // 2 + part.top() * height
        return QRectF(left, top, part.width() * width, part.height() * height)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image is None:
            return
        with QPainter(self) as painter:
            paint_picture(painter, self, self.image)
            if self.part is not None:
                self._paint_part(painter, self.on_screen(self.part))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.image is None or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        else:
            self._drag = _Drag(event.position(), self.part, self._edges_at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, drag = event.position(), self._drag
        if self.image is None:
            super().mouseMoveEvent(event)
        elif drag is None:
            edges = self._edges_at(point)
            self.setCursor(_CURSORS[edges] if edges else Qt.CursorShape.CrossCursor)
        else:
            travel = (point - drag.start).manhattanLength()
            drag.has_moved |= bool(drag.edges) or travel >= QApplication.startDragDistance()
            if drag.has_moved:
                self._propose(self._dragged(drag, point))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag is None:
            super().mouseReleaseEvent(event)
        elif drag.has_moved:
            if self.part is not drag.before:
                self.setFocus()
                self._announce()
        elif self.part is None:
            self.click()
        elif drag.edges is None:
            self.part = None
            self.update()
            self._announce()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _ARROWS.get(event.key())
        if self.image is None or step is None:
            super().keyPressEvent(event)
            return
        if self.part is None:
            self._propose(_FIRST_BY_KEYBOARD)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._propose(self.part.adjusted(0, 0, step.x(), step.y()))
        else:
            self._propose(_moved(self.part, step))
        self._pause.start()

    def _announce(self) -> None:
        self._pause.stop()
        self.picked.emit(self.part)

    def _propose(self, part: QRectF) -> None:
        inside = part.intersected(_WHOLE)
        shown = self.on_screen(inside)
        if part.isValid() and min(shown.width(), shown.height()) >= _LEAST_PIXELS:
            self.part = inside
            self.update()

    def _dragged(self, drag: _Drag, point: QPointF) -> QRectF:
        start, end = self._fraction(drag.start), self._fraction(point)
        if drag.before is None or drag.edges is None:
            return QRectF(start, end).normalized()
        step, (across, down) = end - start, drag.edges
        if not across and not down:
            return _moved(drag.before, step)
        x, y = step.x(), step.y()
        shifts = (x * (across < 0), y * (down < 0), x * (across > 0), y * (down > 0))
        return drag.before.adjusted(*shifts).normalized()

    def _fraction(self, point: QPointF) -> QPointF:
        area = self.on_screen()
        offset = point - area.topLeft()
        return QPointF(offset.x() / area.width(), offset.y() / area.height())

    def _edges_at(self, point: QPointF) -> _Edges | None:
        if self.part is None:
            return None
        shown = self.on_screen(self.part)
        if not shown.adjusted(-_GRIP, -_GRIP, _GRIP, _GRIP).contains(point):
            return None
        return (
            _edge(point.x(), shown.left(), shown.right()),
            _edge(point.y(), shown.top(), shown.bottom()),
        )

    def _paint_part(self, painter: QPainter, shown: QRectF) -> None:
        picture, hole = QPainterPath(), QPainterPath()
        picture.addRoundedRect(self.on_screen(), RADIUS, RADIUS)
        hole.addRect(shown)
        painter.fillPath(picture.subtracted(hole), QColor(0, 0, 0, 140))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.drawRect(shown)
        painter.setBrush(self.palette().highlight())
        for corner in (shown.topLeft(), shown.topRight(), shown.bottomLeft(), shown.bottomRight()):
            painter.drawEllipse(corner, 4, 4)


def _edge(position: float, first: float, last: float) -> int:
    """A small rectangle keeps a middle to be moved by."""
    grip = min(_GRIP, (last - first) / 4)
    return -1 if position < first + grip else int(position > last - grip)


def _moved(part: QRectF, step: QPointF) -> QRectF:
    x = min(max(step.x(), -part.left()), 1 - part.right())
    y = min(max(step.y(), -part.top()), 1 - part.bottom())
    return part.translated(x, y)
