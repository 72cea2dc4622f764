"""Things shown each by one picture, with a name and a count, under headings."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from imagehash_app.gui.widgets.basics import LEFT, SMOOTH, Index, fill_rounded, heading_font
from imagehash_app.gui.widgets.picture import draw_filling
from imagehash_app.gui.wording import as_text

_GAP, _RADIUS, _LEAST_WIDTH, _ROUND_WIDTH = 7, 10, 170, 128
_Role = Qt.ItemDataRole
_TOP = QModelIndex()


@dataclass(frozen=True)
class Cover:
    """Without an image it is a heading."""

    title: str
    note: str = ""
    image_id: int | None = None
    key: Any = None
    is_invitation: bool = False
    """Whether the title asks for a name."""


class Pictures(Protocol):
    loaded: Any

    def request(self, ids: Sequence[int], box: QSize) -> None: ...

    def picture(self, image_id: int, /) -> QImage | None: ...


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

    caption_clicked = Signal(object)
    """Of a round cover, in place of ``opened``."""

    def __init__(self, name: str, loader: Pictures, is_round: bool = False) -> None:
        super().__init__()
        self.loader, self.is_round, self._model = loader, is_round, _Model(self)
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_CoverPainter(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(40)
        loader.loaded.connect(self.viewport().update)

    @property
    def covers(self) -> Sequence[Cover]:
        return self._model.covers

    def show_covers(self, covers: Sequence[Cover]) -> None:
        if covers != self.covers:
            top, row = self.verticalScrollBar().value(), self.currentIndex().row()
            self._model.beginResetModel()
            self._model.covers = covers
            self._model.endResetModel()
            self.doItemsLayout()
            self.go_to(row)
            self.verticalScrollBar().setValue(top)

    def go_to(self, row: int) -> None:
        """To the first cover from there on, or else the last."""
        rows = [at for at, cover in enumerate(self.covers) if cover.image_id]
        if rows:
            self.setCurrentIndex(
                self._model.index(next((at for at in rows if at >= row), rows[-1]))
            )

    def chosen(self) -> list[Any]:
        """The selected covers' keys."""
        return [self.covers[index.row()].key for index in self.selectedIndexes()]

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        index = self.indexAt(point)
        if event.button() == Qt.MouseButton.LeftButton and index in self.selectedIndexes():
            is_caption = point.y() > self.visualRect(index).top() + self.cell_width()
            signal = self.caption_clicked if self.is_round and is_caption else self.opened
            signal.emit(self.covers[index.row()].key)

    def room(self) -> int:
        """Without the scroll bar's, whose coming would otherwise resize the covers."""
        return self.width() - self.verticalScrollBar().sizeHint().width() - 4

    def cell_width(self) -> int:
        """As many as fit fill the width."""
        room = self.room()
        return room // max(room // (_ROUND_WIDTH if self.is_round else _LEAST_WIDTH), 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        side = round(1.5 * self.cell_width() * self.devicePixelRatioF())
        self.loader.request(self._ids_in_view(), QSize(side, side))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            for key in self.chosen()[:1]:
                self.opened.emit(key)
        elif event.text().isalpha() or event.key() == Qt.Key.Key_Escape:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _ids_in_view(self) -> list[int]:
        def top_of(row: int) -> int:
            return self.visualRect(self._model.index(row)).top()

        heights = (-2 * self.cell_width(), self.viewport().height())
        first, end = (bisect(range(len(self.covers)), y, key=top_of) for y in heights)
        return [cover.image_id for cover in self.covers[first:end] if cover.image_id]


class _CoverPainter(QStyledItemDelegate):
    def __init__(self, view: CoverList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line, width = self._view.fontMetrics().height(), self._view.cell_width()
        if self._view.covers[index.row()].image_id is None:
            return QSize(self._view.room(), round(2.4 * line))
        height = width - _GAP if self._view.is_round else width * 3 // 4
        return QSize(width, height + self._lines(index) * line + 2 * _GAP)

    def _lines(self, index: Index) -> int:
        return 2 if self._view.covers[index.row()].title else 0

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, room = self._view, option.rect.adjusted(_GAP, _GAP, -_GAP, 0)
        cover, line, palette = view.covers[index.row()], view.fontMetrics().height(), view.palette()
        painter.setRenderHints(SMOOTH)
        if cover.image_id is None:
            self._write(painter, room, cover.title, "title")
            return
        picture = QRect(
            room.topLeft(),
            QSize(room.width(), room.height() - self._lines(index) * line - 2 * _GAP),
        )
        radius = picture.width() // 2 if view.is_round else _RADIUS
        fill_rounded(painter, picture, palette.alternateBase(), radius)
        if image := view.loader.picture(cover.image_id):
            draw_filling(painter, image, picture, radius)
        if option.state & QStyle.StateFlag.State_Selected and (view.is_round or view.hasFocus()):
            painter.setPen(QPen(palette.highlight(), 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(picture.adjusted(-3, -3, 3, 3), radius + 3, radius + 3)
        text = QRect(room.left() + 2, picture.bottom() + _GAP, room.width() - 4, line)
        self._write(painter, text, cover.title, "link" if cover.is_invitation else "strong")
        self._write(painter, text.translated(0, line), cover.note)

    def _write(self, painter: QPainter, rect: QRect, text: str, kind: str = "") -> None:
        font, palette = self._view.font(), self._view.palette()
        painter.setFont(font := heading_font(font, kind) if kind in ("title", "strong") else font)
        painter.setPen(
            {"": palette.placeholderText(), "link": palette.link()}.get(
                kind, palette.text()
            ).color()
        )
        cut = QFontMetrics(font).elidedText(
            as_text(text), Qt.TextElideMode.ElideRight, rect.width()
        )
        is_centred = self._view.is_round and kind != "title"
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter if is_centred else LEFT, cut)
