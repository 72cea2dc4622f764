"""The round badges for a good example, a bad one, and an image in the tray."""

from functools import cache

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPen

from imagehash_app.gui.resources import icon
from imagehash_app.gui.theme import CONTRAST

_Role = QPalette.ColorRole


def mark_colour(palette: QPalette, good: bool) -> QColor:
    return palette.color(_Role.Highlight if good else CONTRAST)


def draw_mark(
    painter: QPainter, palette: QPalette, rect: QRect, good: bool, is_set: bool = True
) -> None:
    """A mark that is not set is drawn as a button that offers it."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(palette.base() if is_set else palette.mid(), 1.2))
    painter.setBrush(mark_colour(palette, good) if is_set else palette.button())
    painter.drawEllipse(QRectF(rect))
    # The second colour is bright in the dark theme, and takes the dark of the canvas.
    ink = (_Role.HighlightedText if good else _Role.Base) if is_set else _Role.Text
    inset = rect.width() // 5
    _icon("good" if good else "bad", ink).paint(
        painter, rect.adjusted(inset, inset, -inset, -inset)
    )


def draw_collected(painter: QPainter, palette: QPalette, rect: QRect) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(palette.base(), 1.2))
    painter.setBrush(palette.text())
    painter.drawEllipse(QRectF(rect))
    _icon("tray", _Role.Base).paint(painter, rect.adjusted(5, 5, -5, -5))


@cache
def _icon(name: str, ink: QPalette.ColorRole) -> QIcon:
    return icon(name, ink)
