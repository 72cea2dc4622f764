"""A whole picture, fitted into a widget, with rounded corners."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

RADIUS = 8


def paint_picture(painter: QPainter, widget: QWidget, image: QImage) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    if image.isNull():
        painter.setBrush(widget.palette().alternateBase())
        painter.drawRoundedRect(widget.rect(), RADIUS, RADIUS)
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
    painter.setBrush(brush)
    painter.drawRoundedRect(QRectF(corner, size), RADIUS, RADIUS)


class RoundedPicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName("Preview")

    def set_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return width * 3 // 4

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_picture(painter, self, self.image)
