"""The two ways to a frame by mouse: the frames around the one on show, and a line for them all."""

from bisect import bisect_left
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QHelpEvent,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from imagehash_app.gui.background.thumbnails import fitted
from imagehash_app.gui.theme import CONTRAST
from imagehash_app.gui.widgets.basics import SMOOTH, fill_rounded
from imagehash_app.gui.wording import clock

_BOX = QSize(88, 50)
_NARROWEST = 44
_RIM = 4
_KNOB = 6
_WHEEL_NOTCH = 120


def nearest(times: Sequence[float], time: float) -> int:
    after = bisect_left(times, time)
    places = range(max(after - 1, 0), min(after + 1, len(times)))
    return min(places, key=lambda place: abs(times[place] - time))


def filling(thumbnail: bytes, size: QSize) -> QImage:
    """Cropped to fill ``size``."""
    covering, smooth = (
        Qt.AspectRatioMode.KeepAspectRatioByExpanding,
        Qt.TransformationMode.SmoothTransformation,
    )
    image = QImage.fromData(thumbnail).scaled(size, covering, smooth)
    middle = QRect(image.rect().topLeft(), size)
    middle.moveCenter(image.rect().center())
    return image.copy(middle)


def draw_rounded(painter: QPainter, image: QImage, target: QRectF) -> None:
    """Fill a rounded shape with the image: unlike a clip, that has smooth corners."""
    brush = QBrush(image)
    x_scale, y_scale = target.width() / image.width(), target.height() / image.height()
    brush.setTransform(QTransform(x_scale, 0, 0, y_scale, target.left(), target.top()))
    fill_rounded(painter, target, brush, 4)


class Picker(QWidget):
    """A row of places, of which a click or the wheel picks one."""

    picked = Signal(int)
    """A place, which may lie beyond either end."""

    def __init__(self, name: str, height: int) -> None:
        super().__init__()
        self.place = 0
        self._turned = 0
        self.setAccessibleName(name)
        self.setFixedHeight(height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def place_at(self, x: float) -> int | None:
        raise NotImplementedError

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self.place_at(event.position().x())
        if place is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.picked.emit(place)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._turned -= event.angleDelta().x() or event.angleDelta().y()
        if steps := int(self._turned / _WHEEL_NOTCH):  # A touchpad sends fractions of a notch.
            self._turned -= steps * _WHEEL_NOTCH
            self.picked.emit(self.place + steps)


class _FramePicker(Picker):
    def __init__(self, name: str, height: int) -> None:
        super().__init__(name, height)
        self.times: Sequence[float] = ()
        self.found: int | None = None
        """The place of the frame that the search found."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (place := self.place_at(event.x())) is not None:
            remark = ", the moment found" if place == self.found else ""
            QToolTip.showText(event.globalPos(), clock(self.times[place]) + remark, self)
            return True
        return super().event(event)


class Filmstrip(_FramePicker):
    """It holds still while the frame on show is well inside it, so a click moves nothing."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__("Frames around this one", _BOX.height() + 2 * _RIM)
        self.thumbnails: dict[float, QImage] = {}
        self._picture, self._first = _BOX, 0

    def start(self, shape: QSize) -> None:
        """For another video, whose frames have this shape."""
        self._picture = QSize(max(_NARROWEST, fitted(shape, _BOX).width()), _BOX.height())
        self.thumbnails = {}
        self._first = self.place - self._room() // 2

    def follow(self) -> None:
        room = self._room()
        first = min(max(self._first, self.place + 2 - room), self.place - 1)
        self._first = max(0, min(first, len(self.times) - room))
        self.update()
        self.moved.emit()

    def places(self) -> range:
        """Those in view."""
        return range(self._first, min(self._first + self._room(), len(self.times)))

    def cell(self, place: int) -> QRectF:
        left = (self.width() - len(self.places()) * self._pitch()) // 2
        return QRectF(left + (place - self._first) * self._pitch(), 0, self._pitch(), self.height())

    def place_at(self, x: float) -> int | None:
        return next((at for at in self.places() if self.cell(at).contains(x, 1)), None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._first = self.place - self._room() // 2
        self.follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            for place in self.places():
                self._draw_frame(painter, place)

    def _draw_frame(self, painter: QPainter, place: int) -> None:
        cell, palette = self.cell(place), self.palette()
        target = cell.adjusted(_RIM, _RIM, -_RIM, -_RIM)
        image = self.thumbnails.get(self.times[place], QImage())
        if image.isNull():
            fill_rounded(painter, target, palette.alternateBase(), 5)
        else:
            draw_rounded(painter, image, target)
        if place == self.place:
            painter.setPen(QPen(palette.highlight(), 2.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(cell.adjusted(1.5, 1.5, -1.5, -1.5), 7, 7)
        if place == self.found:
            painter.setPen(QPen(palette.base(), 1.2))
            painter.setBrush(palette.color(CONTRAST))
            painter.drawEllipse(target.topRight() + QPointF(-8, 8), 4.5, 4.5)

    def picture_pixels(self) -> QSize:
        return self._picture * self.devicePixelRatioF()

    def _pitch(self) -> int:
        return self._picture.width() + 2 * _RIM

    def _room(self) -> int:
        return max(3, self.width() // self._pitch())


class ScrubLine(_FramePicker):
    """The whole video from left to right. A click or a drag goes to the nearest frame."""

    def __init__(self) -> None:
        super().__init__("Place in the video", 4 * _KNOB)
        self.duration = 1.0

    def x_of(self, time: float) -> float:
        return _KNOB + 1 + self._length() * min(time / self.duration, 1)

    def place_at(self, x: float) -> int | None:
        time = (x - self.x_of(0)) / self._length() * self.duration
        return nearest(self.times, time) if self.times else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.times:
            return
        palette, middle, knob = self.palette(), self.height() / 2, self.x_of(self.times[self.place])
        track = QRectF(self.x_of(0), middle - 2, self._length(), 4)
        with QPainter(self) as painter:
            fill_rounded(painter, track, palette.mid(), 2)
            track.setRight(knob)
            fill_rounded(painter, track, palette.highlight(), 2)
            painter.drawEllipse(QPointF(knob, middle), _KNOB, _KNOB)
            if self.found is not None:
                painter.setBrush(palette.color(CONTRAST))
                painter.drawEllipse(QPointF(self.x_of(self.times[self.found]), middle), 4, 4)

    def _length(self) -> int:
        return max(1, self.width() - 2 * _KNOB - 2)
