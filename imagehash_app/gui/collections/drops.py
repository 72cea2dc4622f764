"""Drops on a collection's row in the sidebar, and between the tiles of one that is in order."""

import os
from bisect import bisect_left
from collections.abc import Callable, Hashable

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from imagehash_app.gui.grid.drag import dragged_files, own_tiles
from imagehash_app.gui.grid.gestures import ThumbnailGrid
from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.libraries.tree_sections import TreeSection
from imagehash_app.gui.widgets.basics import faded

_EDGE, _SCROLL_STEP, _SCROLL_MS = 24, 14, 16
_CARET = 4


class _Drops(QObject):
    """Takes the drags that it ``wants``, and marks where they would land. Others pass on to the
    window. A drag that rests at an edge scrolls the view."""

    def __init__(self, view: QAbstractScrollArea) -> None:
        super().__init__(view)
        self._view, self._point, self._has_tiles = view, QPoint(), False
        self.marker = _Marker(view)
        self._scroller = QTimer(self, interval=_SCROLL_MS)
        self._scroller.timeout.connect(self._scroll)
        view.viewport().setAcceptDrops(True)
        view.viewport().installEventFilter(self)

    def _wants(self, mime: QMimeData) -> bool:
        raise NotImplementedError

    def _landing(self, point: QPoint) -> QRect | None:
        raise NotImplementedError

    def _take(self, mime: QMimeData, point: QPoint) -> None:
        raise NotImplementedError

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DragLeave:
            self._end()
            return True
        if not isinstance(event, QDropEvent):
            return False
        # Never agree to a move: the source would then delete the user's file.
        event.setDropAction(Qt.DropAction.CopyAction)
        self._point = event.position().toPoint()
        if isinstance(event, QDragEnterEvent):
            self._has_tiles = bool(own_tiles(event.mimeData()))
            event.setAccepted(self._wants(event.mimeData()))
        elif isinstance(event, QDragMoveEvent):
            self._scroller.start()
            event.setAccepted(self._mark())
        else:
            event.setAccepted(self._mark())
            self._end()
            if event.isAccepted():
                self._take(event.mimeData(), self._point)
        return True

    def _mark(self) -> bool:
        if landing := self._landing(self._point):
            self.marker.setGeometry(landing.translated(self._view.viewport().pos()))
            self.marker.raise_()
        self.marker.setVisible(landing is not None)
        return landing is not None

    def _scroll(self) -> None:
        view = self._view
        bar, place, length = view.verticalScrollBar(), self._point.y(), view.viewport().height()
        if direction := (place > length - _EDGE) - (place < _EDGE):
            bar.setValue(bar.value() + direction * _SCROLL_STEP)
            self._mark()

    def _end(self) -> None:
        self._scroller.stop()
        self.marker.hide()


class RowDrops(_Drops):
    tiles_dropped = Signal(object, object)
    """The row's key, or None for the heading, and image ids."""
    files_dropped = Signal(object, object)
    missed = Signal(object)
    """Files that were let go on no collection: Qt will not offer them to the window now."""

    def __init__(self, tree: LibraryTree, section: TreeSection) -> None:
        super().__init__(tree)
        self._tree, self._section = tree, section

    def _wants(self, mime: QMimeData) -> bool:
        files = dragged_files(mime) if self._section.rows and not self._has_tiles else []
        return self._has_tiles or (bool(files) and not any(map(os.path.isdir, files)))

    def _key_at(self, point: QPoint) -> Hashable | None:
        return self._tree.place_at(point)[1]

    def _landing(self, point: QPoint) -> QRect | None:
        section, key = self._tree.place_at(point)
        if section is not self._section or (key is None and not self._has_tiles):
            return None
        row = self._tree.visualRect(self._tree.indexAt(point))
        return QRect(0, row.top(), self._tree.viewport().width(), row.height())

    def _mark(self) -> bool:
        return super()._mark() or not self._has_tiles

    def _take(self, mime: QMimeData, point: QPoint) -> None:
        if self._has_tiles:
            self.tiles_dropped.emit(self._key_at(point), own_tiles(mime))
        elif self._landing(point) is None:
            self.missed.emit(mime)
        else:
            self.files_dropped.emit(self._key_at(point), dragged_files(mime))


class GapDrops(_Drops):
    dropped = Signal(object, object)
    """Image ids, and the image that they are to stand before, or None for the end."""

    def __init__(
        self, images: ThumbnailGrid, tile_rect: Callable[[int], QRect], is_open: Callable[[], bool]
    ) -> None:
        super().__init__(images)
        self._images, self._tile_rect, self._is_open = images, tile_rect, is_open

    def _wants(self, mime: QMimeData) -> bool:
        return self._has_tiles and self._images.count() > 0 and self._is_open()

    def _gap_at(self, point: QPoint) -> int:
        """The row of the first tile that lies after this point, in reading order."""

        def is_after(row: int) -> bool:
            tile = self._tile_rect(row)
            return y < tile.top() or (y <= tile.bottom() and point.x() < tile.center().x())

        y = max(point.y(), self._tile_rect(0).top())
        return bisect_left(range(self._images.count()), True, key=is_after)

    def _landing(self, point: QPoint) -> QRect | None:
        if not self._images.count():
            return None
        gap = self._gap_at(point)
        following = self._tile_rect(gap) if gap < self._images.count() else None
        if following and (gap == 0 or following.top() <= point.y()):
            tile, x = following, following.left() - _CARET // 2 - self._half_gap()
        else:
            tile = self._tile_rect(gap - 1)
            x = tile.right() - _CARET // 2 + self._half_gap()
        return QRect(max(x, 0), tile.top(), _CARET, tile.height())

    def _half_gap(self) -> int:
        first = self._tile_rect(0)
        second = self._tile_rect(min(1, self._images.count() - 1))
        return max(second.left() - first.right(), 0) // 2

    def _take(self, mime: QMimeData, point: QPoint) -> None:
        following = self._images.ids()[self._gap_at(point) :][:1].tolist()
        self.dropped.emit(own_tiles(mime), following[0] if following else None)


class _Marker(QWidget):
    """An outline around a row. As narrow as a caret, it is a solid line."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        colour, radius = self.palette().highlight().color(), min(6, self.width() / 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour, 2))
            painter.setBrush(faded(colour, 0.16))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), radius, radius)
