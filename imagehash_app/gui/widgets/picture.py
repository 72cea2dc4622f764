"""A whole picture, fitted into a widget, with rounded corners."""

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.widgets.basics import fill_rounded

RADIUS = 8


def paint_picture(painter: QPainter, widget: QWidget, image: QImage) -> None:
    if image.isNull():
        fill_rounded(painter, widget.rect(), widget.palette().alternateBase(), RADIUS)
        return
    ratio = widget.devicePixelRatioF()
    fitted = image.scaled(
        widget.size() * ratio,
        Qt.AspectRatioMode.KeepAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )
    size = QSizeF(fitted.size()) / ratio
    corner = QPointF((widget.width() - size.width()) // 2, (widget.height() - size.height()) // 2)
    # Filling the rounded shape with the picture keeps its corners smooth; clipping would not.
    brush = QBrush(fitted)
    brush.setTransform(QTransform().translate(corner.x(), corner.y()).scale(1 / ratio, 1 / ratio))
    fill_rounded(painter, QRectF(corner, size), brush, RADIUS)


class RoundedPicture(QWidget):
    """With ``fills``, the picture is cropped to the widget's shape."""

    def __init__(self, name: str, fills: bool = False) -> None:
        super().__init__()
        self.image, self._fills = QImage(), fills
        self.setAccessibleName(name)

    def set_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        image = self.image
        if self._fills and not image.isNull():
            crop = self.rect()
            crop.setSize(self.size().scaled(image.size(), Qt.AspectRatioMode.KeepAspectRatio))
            crop.moveCenter(image.rect().center())
            image = image.copy(crop & image.rect())
        with QPainter(self) as painter:
            paint_picture(painter, self, image)


def draw_filling(painter: QPainter, image: QImage, rect: QRect, radius: float) -> None:
    """The middle of the image, as a brush: unlike a clip, that has smooth corners."""
    scale = max(rect.width() / image.width(), rect.height() / image.height())
    corner = QRectF(rect).center() - QPointF(image.width(), image.height()) * scale / 2
    brush = QBrush(image)
    brush.setTransform(QTransform(scale, 0, 0, scale, corner.x(), corner.y()))
    fill_rounded(painter, rect, brush, radius)
