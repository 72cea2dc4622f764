"""Badges: a good or a bad example, and a drive that is offline."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QIcon,
    QPainter,
    QPalette,
    QPen,
)

from imagehash_app.gui.resources import icon
from imagehash_app.gui.theme import CONTRAST
from imagehash_app.gui.widgets.basics import fill_rounded

_Role = QPalette.ColorRole
IS_OFFLINE = Qt.ItemDataRole.UserRole + 1
_TEXT = "Offline"


def draw_mark(
    painter: QPainter, palette: QPalette, rect: QRect, good: bool, is_set: bool = True
) -> None:
    """A mark that is not set is drawn as a button that offers it."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(palette.base() if is_set else palette.mid(), 1.2))
    fill = _Role.Highlight if good else CONTRAST
    painter.setBrush(palette.color(fill if is_set else _Role.Button))
    painter.drawEllipse(QRectF(rect))
    # A bad mark's orange is bright in the dark theme, so its symbol takes the canvas's colour.
    ink = (_Role.HighlightedText if good else _Role.Base) if is_set else _Role.Text
    inset = rect.width() // 5
    _icon("good" if good else "bad", ink).paint(
        painter, rect.adjusted(inset, inset, -inset, -inset)
    )


@cache
def _icon(name: str, ink: QPalette.ColorRole) -> QIcon:
    return icon(name, ink)


def badge_size(font: QFont) -> QSize:
    metrics = QFontMetrics(font)
    return QSize(metrics.horizontalAdvance(_TEXT) + 12, metrics.height() + 2)


def draw_badge(painter: QPainter, rect: QRect, font: QFont) -> None:
    painter.save()
    fill_rounded(painter, rect, QGuiApplication.palette().color(CONTRAST), rect.height() / 2)
    painter.setFont(font)
    painter.setPen(QColor(Qt.GlobalColor.black))  # The fill is bright in either theme.
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, _TEXT)
    painter.restore()
