"""Things shown each by one picture, with a name and a count, under headings."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.widgets.basics import LEFT, SMOOTH, Index, fill_rounded, heading_font
from imagehash_app.gui.widgets.picture import draw_filling
from imagehash_app.gui.wording import as_text

_GAP, _RADIUS, _LEAST_WIDTH = 7, 10, 170
_Role = Qt.ItemDataRole
_TOP = QModelIndex()


@dataclass(frozen=True)
class Cover:
    """Without an image it is a heading."""

    title: str
    note: str = ""
    image_id: int | None = None
    key: Any = None


class _Model(QAbstractListModel):
    covers: Sequence[Cover] = ()

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.covers)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        cover = self.covers[index.row()]
        texts: dict[int, str] = {
            _Role.DisplayRole: as_text(cover.title),
            _Role.AccessibleDescriptionRole: cover.note,
        }
        return texts.get(role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_heading = index.isValid() and self.covers[index.row()].image_id is None
        return Qt.ItemFlag.NoItemFlags if is_heading else super().flags(index)


class CoverList(QListView):
    opened = Signal(object)
    """A cover's key."""

    def __init__(self, name: str, loader: TileLoader) -> None:
        super().__init__()
        self.loader, self._model = loader, _Model(self)
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_CoverPainter(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(40)
        self.clicked.connect(self._open)
        loader.loaded.connect(self.viewport().update)

    @property
    def covers(self) -> Sequence[Cover]:
        return self._model.covers

    def show_covers(self, covers: Sequence[Cover]) -> None:
        if covers != self.covers:
            top = self.verticalScrollBar().value()
            self._model.beginResetModel()
            self._model.covers = covers
            self._model.endResetModel()
            self.doItemsLayout()
            self.verticalScrollBar().setValue(top)

    def cell_width(self) -> int:
        """As many as fit fill the width."""
        room = self.viewport().width() - 2
        return room // max(room // _LEAST_WIDTH, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        side = round(1.5 * self.cell_width() * self.devicePixelRatioF())
        self.loader.request(self._ids_in_view(), QSize(side, side))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _ids_in_view(self) -> list[int]:
        def top_of(row: int) -> int:
            return self.visualRect(self._model.index(row)).top()

        heights = (-2 * self.cell_width(), self.viewport().height())
        first, end = (bisect(range(len(self.covers)), y, key=top_of) for y in heights)
        return [cover.image_id for cover in self.covers[first:end] if cover.image_id]

    def _open(self, index: QModelIndex) -> None:
        if index.isValid() and (cover := self.covers[index.row()]).image_id:
            self.opened.emit(cover.key)


class _CoverPainter(QStyledItemDelegate):
    def __init__(self, view: CoverList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line, width = self._view.fontMetrics().height(), self._view.cell_width()
        if self._view.covers[index.row()].image_id is None:
            return QSize(self._view.viewport().width() - 2, round(2.4 * line))
        return QSize(width, width * 3 // 4 + 2 * line + 2 * _GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, room = self._view, option.rect.adjusted(_GAP, _GAP, -_GAP, 0)
        cover, line, palette = view.covers[index.row()], view.fontMetrics().height(), view.palette()
        painter.setRenderHints(SMOOTH)
        if cover.image_id is None:
            self._write(painter, room, cover.title, "title")
            return
        picture = QRect(room.topLeft(), QSize(room.width(), room.height() - 2 * line - 2 * _GAP))
        fill_rounded(painter, picture, palette.alternateBase(), _RADIUS)
        info = view.loader.info(cover.image_id)
        if info and (thumbnail := view.loader.thumbnail(info)) and thumbnail.image:
            draw_filling(painter, thumbnail.image, picture, _RADIUS)
        if option.state & QStyle.StateFlag.State_Selected and view.hasFocus():
            painter.setPen(QPen(palette.highlight(), 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(picture.adjusted(-3, -3, 3, 3), _RADIUS + 3, _RADIUS + 3)
        text = QRect(room.left() + 2, picture.bottom() + _GAP, room.width() - 4, line)
        self._write(painter, text, cover.title, "strong")
        self._write(painter, text.translated(0, line), cover.note)

    def _write(self, painter: QPainter, rect: QRect, text: str, kind: str = "") -> None:
        font, palette = self._view.font(), self._view.palette()
        painter.setFont(font := heading_font(font, kind) if kind else font)
        painter.setPen((palette.text() if kind else palette.placeholderText()).color())
        cut = QFontMetrics(font).elidedText(
            as_text(text), Qt.TextElideMode.ElideRight, rect.width()
        )
        painter.drawText(rect, LEFT, cut)
