"""Badges: a good or a bad example, an image in the tray, and a drive that is offline."""

from functools import cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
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
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from imagehash_app.gui.resources import icon
from imagehash_app.gui.theme import CONTRAST
from imagehash_app.gui.widgets.basics import heading_font

_Role = QPalette.ColorRole
IS_OFFLINE = Qt.ItemDataRole.UserRole + 1
_TEXT = "Offline"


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


def badge_size(font: QFont) -> QSize:
    metrics = QFontMetrics(font)
    return QSize(metrics.horizontalAdvance(_TEXT) + 12, metrics.height() + 2)


def draw_badge(painter: QPainter, rect: QRect, font: QFont) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QGuiApplication.palette().color(CONTRAST))
    painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2)
    painter.setFont(font)
    painter.setPen(QColor(Qt.GlobalColor.black))  # The fill is bright in either theme.
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, _TEXT)
    painter.restore()


class BadgeDelegate(QStyledItemDelegate):
    """Ends an offline row with the badge. A long name gives way to it."""

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        if index.data(IS_OFFLINE):
            font = heading_font(option.font, "section")
            badge = QRect(option.rect.topLeft(), badge_size(font))
            badge.moveCenter(option.rect.center())
            badge.moveRight(option.rect.right())
            draw_badge(painter, badge, font)
            option = QStyleOptionViewItem(option)
            option.rect = option.rect.adjusted(0, 0, -badge.width(), 0)
        super().paint(painter, option, index)
