"""Draws a row of the sidebar's tree, and gives its name all the room that there is."""

import os
import re
from collections.abc import Iterable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QGuiApplication, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from imagehash_app.gui.resources import icon
from imagehash_app.gui.widgets.badges import IS_OFFLINE, badge_size, draw_badge
from imagehash_app.gui.widgets.basics import LEFT, RIGHT, Index, heading_font

COUNT = Qt.ItemDataRole.UserRole + 2
IS_FOLDED = Qt.ItemDataRole.UserRole + 3
_ICON, _ARROW, _GAP = 16, 10, 6
_WORD = re.compile(r"[^\W_]+")
_LEADING_DATE = re.compile(r"[\d\W_]*")


def shortened(name: str, neighbours: Iterable[str], metrics: QFontMetrics, width: int) -> str:
    """Give up first what does not tell a name from its neighbours: the words that they all start
    with, or a date before words that differ. "2023-07-14 Lake Garda" ends as "…Lake Garda"."""
    if metrics.horizontalAdvance(name) <= width:
        return name
    others = list(neighbours)
    words, their_words = _after_date(name), [*map(_after_date, others)]
    if words not in ("", name, *their_words):
        # The date goes whole, since "…11 Rooftop shoot" would read as a number.
        text, differs_at = f"…{words}", len(name) - len(words) + _shared(words, their_words)
    else:
        differs_at = _shared(name, others)
        text = _without_start(name, differs_at, metrics, width)
    to_the_end = len(name) - differs_at
    cut = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
    if cut == text or len(cut) - 1 > len(text) - to_the_end:
        return cut
    cut = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width)
    if len(cut.rpartition("…")[2]) >= to_the_end:
        return cut
    text = _without_start(name, differs_at, metrics, width)
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)


def _shared(name: str, others: list[str]) -> int:
    """How many of its first letters another name has too."""
    starts = (os.path.commonprefix([name, other]) for other in others)  # noqa: RUF071 - Not paths.
    return max(map(len, starts), default=0)


def _without_start(name: str, most: int, metrics: QFontMetrics, width: int) -> str:
    """Whole words go, up to ``most`` letters, until the rest fits."""
    text = name
    for word in _WORD.finditer(name, 0, most + 1):
        if word.start() and metrics.horizontalAdvance(text) > width:
            text = f"…{name[word.start() :]}"
    return text


def _after_date(name: str) -> str:
    return _LEADING_DATE.sub("", name, count=1)


class RowDelegate(QStyledItemDelegate):
    def __init__(self, tree: QWidget) -> None:
        super().__init__(tree)
        self._arrows = icon("down"), icon("right")

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setPen(QGuiApplication.palette().placeholderText().color())
        if index.flags() & Qt.ItemFlag.ItemIsSelectable:
            self._paint_row(painter, option, index)
        else:
            self._paint_heading(painter, option, index)
        painter.restore()

    def _paint_heading(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        room = QRect(option.rect)
        room.setLeft(_GAP)
        painter.setFont(heading_font(option.font, "section"))
        painter.drawText(room, LEFT, index.data())
        left = room.left() + painter.fontMetrics().horizontalAdvance(index.data()) + _GAP // 2
        arrow = QRect(left, room.center().y() - _ARROW // 2 + 1, _ARROW, _ARROW)
        if (is_folded := index.data(IS_FOLDED)) is not None:
            self._arrows[is_folded].paint(painter, arrow)

    def _paint_row(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        room = option.rect.adjusted(2, 0, -_GAP, 0)
        if symbol := index.data(Qt.ItemDataRole.DecorationRole):
            symbol.paint(
                painter, QRect(room.left(), room.center().y() - _ICON // 2 + 1, _ICON, _ICON)
            )
            room.setLeft(room.left() + _ICON + _GAP)
        else:
            room.setLeft(room.left() + 2)
        if count := index.data(COUNT):
            painter.drawText(room, RIGHT, count)
            room.setRight(room.right() - option.fontMetrics.horizontalAdvance(count) - _GAP)
        if index.data(IS_OFFLINE):
            font = heading_font(option.font, "section")
            badge = QRect(room.topLeft(), badge_size(font))
            badge.moveCenter(room.center())
            badge.moveRight(room.right())
            draw_badge(painter, badge, font)
            room.setRight(badge.left() - _GAP)
        beside = (index.sibling(index.row() + step, 0) for step in (-1, 1))
        neighbours = (each.data() for each in beside if each.isValid())
        name = shortened(index.data(), neighbours, option.fontMetrics, room.width())
        painter.setPen(QGuiApplication.palette().text().color())
        painter.drawText(room, LEFT, name)
