"""A picture that can be zoomed and panned. Several follow each other by sharing a ``Framing``."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from imagehash_app.errors import AppError
from imagehash_app.gui.wording import as_text
from imagehash_app.records import ImageInfo

_MOST_PIXELS = 110_000_000
ZOOM_STEP = 1.5
_MOST_MAGNIFIED = 16
_WHEEL_NOTCH = 120


@dataclass(frozen=True)
class Preview:
    """``side`` is the longest side that was asked for. The file may have given less."""

    side: int
    image: QImage
    remark: str = ""


def failed_preview(side: int, error: AppError) -> Preview:
    return Preview(side, QImage(), as_text(f"It cannot be shown. {error}"))


def full_side(image: ImageInfo) -> int:
    scale = min(1, math.sqrt(_MOST_PIXELS / (image.width * image.height)))
    return round(max(image.width, image.height) * scale)


@dataclass(frozen=True)
class Framing:
    """``zoom`` is 1 when the picture just fits. ``x`` and ``y``, from 0 to 1, are its point in
    the middle of the view. So pictures of different sizes show the same part."""

    zoom: float = 1.0
    x: float = 0.5
    y: float = 0.5


class ZoomPicture(QWidget):
    reframed = Signal(object)
    """The framing that the user has just asked for."""
    pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.framing = Framing()
        self.image = QImage()
        self.message = ""
        self._full_size = QSizeF(1, 1)
        self._halvings: list[QImage] = []
        self._grip = QPointF()
        self.setAccessibleName("Picture")
        self.setMinimumSize(80, 60)

    def show_picture(self, image: QImage, full_size: QSize, message: str = "") -> None:
        """``image`` may be a reduction of ``full_size``. If it is null, ``message`` is shown."""
        if image.cacheKey() != self.image.cacheKey():
            self.image, self._halvings = image, [image]
        self._full_size, self.message = QSizeF(full_size.expandedTo(QSize(1, 1))), message
        self.update()

    def set_framing(self, framing: Framing) -> None:
        self.framing = framing
        self.fit_cursor()
        self.update()

    def fit_cursor(self) -> None:
        shape = Qt.CursorShape
        self.setCursor(shape.OpenHandCursor if self.framing.zoom > 1 else shape.ArrowCursor)

    def magnification(self) -> float:
        """Pixels of the screen to one of the file."""
        return self._fit() * self.framing.zoom * self.devicePixelRatioF()

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        """The point under ``anchor`` stays where it is."""
        actual = self._actual_zoom()
        zoom = _clamp(self.framing.zoom * factor, min(1, actual), max(1, actual) * _MOST_MAGNIFIED)
        self._zoom_to(zoom, anchor)

    def toggle_actual_size(self, anchor: QPointF | None = None) -> None:
        self._zoom_to(self._actual_zoom() if self.framing.zoom == 1 else 1, anchor)

    def pan_by(self, right: float, down: float) -> None:
        self._reframe(self.framing.zoom, self._place().topLeft() - QPointF(right, down))

    def _fit(self) -> float:
        full = self._full_size
        return min(self.width() / full.width(), self.height() / full.height())

    def _actual_zoom(self) -> float:
        return 1 / (self._fit() * self.devicePixelRatioF())

    def _size_at(self, zoom: float) -> QSizeF:
        return self._full_size * (self._fit() * zoom)

    def _place(self) -> QRectF:
        size, ratio = self._size_at(self.framing.zoom), self.devicePixelRatioF()
        left = _start(self.framing.x, size.width(), self.width())
        top = _start(self.framing.y, size.height(), self.height())
        # On whole pixels of the screen, or 100% would be blurred.
        return QRectF(QPointF(round(left * ratio), round(top * ratio)) / ratio, size)

    def _zoom_to(self, zoom: float, anchor: QPointF | None) -> None:
        fixed = QRectF(self.rect()).center() if anchor is None else anchor
        growth = zoom / self.framing.zoom
        self._reframe(zoom, fixed + (self._place().topLeft() - fixed) * growth)

    def _reframe(self, zoom: float, corner: QPointF) -> None:
        size = self._size_at(zoom)
        x = _middle(corner.x(), size.width(), self.width())
        y = _middle(corner.y(), size.height(), self.height())
        self.set_framing(Framing(zoom, x, y))
        self.reframed.emit(self.framing)

    def _reduced_for(self, width: float) -> QImage:
        """A painter reduces smoothly only down to half the size."""
        level = 0
        while (image := self._halvings[level]).width() > 2 * max(width, 1):
            level += 1
            if level == len(self._halvings):
                half = (image.size() / 2).expandedTo(QSize(1, 1))
                smooth = Qt.TransformationMode.SmoothTransformation
                self._halvings.append(image.scaled(half, mode=smooth))
        return image

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._draw(painter)

    def _draw(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.palette().alternateBase())
        if self.image.isNull():
            painter.setPen(self.palette().placeholderText().color())
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self.message)
            return
        place = self._place()
        image = self._reduced_for(place.width() * self.devicePixelRatioF())
        is_whole = image.width() >= self._full_size.width()
        shows_pixels = is_whole and self.framing.zoom > 1 and self.magnification() >= 2
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not shows_pixels)
        painter.drawImage(place, image)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH / 2), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()
        self.pressed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._grip = self._grip - event.position(), event.position()
        self.pan_by(moved.x(), moved.y())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.toggle_actual_size(event.position())


def _clamp(value: float, least: float, most: float) -> float:
    return max(least, min(value, most))


def _start(middle: float, length: float, room: int) -> float:
    """Where a side of the picture starts: centred if it fits, and otherwise leaving no gap."""
    if length <= room:
        return (room - length) / 2
    return _clamp(room / 2 - middle * length, room - length, 0)


def _middle(start: float, length: float, room: int) -> float:
    return 0.5 if length <= room else (room / 2 - _clamp(start, room - length, 0)) / length
