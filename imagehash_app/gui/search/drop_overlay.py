"""Shows where a drag can be let go."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.widgets.basics import heading_font


class DropOverlay(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._covers_window = True
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def cover(self, target: QWidget) -> None:
        self._covers_window = target is self.window()
        area = QRect(target.mapTo(self.window(), QPoint()), target.size())
        self.setGeometry(area if target.isVisible() else QRect())
        self.raise_()
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        veil = self.palette().window().color()
        whole = self._covers_window
        veil.setAlphaF(0.94 if whole else 1.0)
        inset = 16 if whole else 1
        text = "Drop a picture to search, or a folder to index" if whole else "Drop to find similar"
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), veil)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().highlight(), 2, Qt.PenStyle.DashLine))
            painter.drawRoundedRect(self.rect().adjusted(inset, inset, -inset, -inset), 12, 12)
            painter.setPen(self.palette().text().color())
            painter.setFont(heading_font(self.font(), "hero" if whole else "strong"))
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text
            )
