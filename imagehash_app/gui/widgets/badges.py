"""The badge of a folder or an image whose drive cannot be reached."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QGuiApplication, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from imagehash_app.gui.theme import CONTRAST
from imagehash_app.gui.widgets.basics import heading_font

IS_OFFLINE = Qt.ItemDataRole.UserRole + 1
_TEXT = "Offline"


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
