"""The grid's contents, scrolling and painting. Only the tiles on screen cost anything."""

from collections.abc import Callable, Container, Mapping
from itertools import chain

import numpy as np
from PySide6.QtCore import (
    QEasingCurve,
    QEvent,
    QPoint,
    QPropertyAnimation,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip, QWidget

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.grid.headings import Headings, PinnedHeading, heading_height
from imagehash_app.gui.grid.layout import TALLEST, USUAL_SHAPE, GridLayout, Shapes
from imagehash_app.gui.grid.sections import Heading, Sections
from imagehash_app.gui.grid.selection import Selection, row_of
from imagehash_app.gui.grid.tile import Tile, TileCache, TilePainter, tooltip
from imagehash_app.gui.widgets.basics import button

MIN_TILE, DEFAULT_TILE, MAX_TILE = 64, 116, 320
"""The usual height of a line."""
FOOT = 60
"""Room for the selection's bar, below the last line and below a tile that a key has reached."""

_WHEEL_NOTCH = 120
_SCROLL_PER_NOTCH = 130
_ZOOM_PER_NOTCH = 16
_GLIDE_MS = 140
_MAX_SCROLL = 2**31 - 1


class GridView(QAbstractScrollArea):
    """Shows tiles and their selection. ``ThumbnailGrid`` adds the gestures that change it."""

    current_changed = Signal(object)
    selection_changed = Signal()
    tile_size_changed = Signal(object)
    laid_out = Signal()

    def __init__(self, loader: TileLoader, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._loader = loader
        self._ids: np.ndarray = np.empty(0, np.int64)
        self._good = 0
        self._distances: np.ndarray | None = None
        self._sections: Sections | None = None
        self._headings: Headings | None = None
        self._pinned = PinnedHeading(self.viewport())
        self._ruler: QWidget | None = None
        self._notes: dict[int, str] = {}
        self._line_of: Callable[[int], str] = lambda _: ""
        self._selection = Selection.empty(0)
        self._with_raws: Container[int] = ()
        self._shows_names = False
        self._shapes = Shapes(np.empty(0))
        self._layout = GridLayout(self._shapes, 0, DEFAULT_TILE)
        self._painted = TileCache()
        self._placeholder = ("", "")
        self.remedy = button("Loosen the search", primary=True)
        """Under the placeholder, while there is a way to find something."""
        self.remedy.setParent(self.viewport())
        self.remedy.hide()
        self._pointer: QPoint | None = None
        self._band: QRect | None = None
        self._glide = QPropertyAnimation(self.verticalScrollBar(), b"value", self)
        self._glide.setDuration(_GLIDE_MS)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.verticalScrollBar().actionTriggered.connect(self._glide.stop)
        self.setAccessibleName("Images")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        loader.loaded.connect(self._repaint)

    def show_images(
        self,
        ids: np.ndarray,
        distances: np.ndarray | None = None,
        keep_position: bool = False,
        sections: Sections | None = None,
        shapes: np.ndarray | None = None,
    ) -> None:
        """With ``keep_position``, the same images stay selected and, once scrolled to, in view.
        ``shapes`` are widths over heights."""
        old_ids, old_current, old_selected = self._ids, self.current_id(), self._selected()
        top_row, top_offset = self._scroll_anchor()
        self._ids, self._distances, self._sections = np.asarray(ids, np.int64), distances, sections
        self._good = self.count()
        shapes = np.full(len(ids), USUAL_SHAPE) if shapes is None else shapes
        if not np.array_equal(shapes, self._shapes.given):
            self._shapes = Shapes(shapes)
        if keep_position:
            self._selection = self._selection.carried_over(old_ids, self._ids)
            moved_to = None if top_row is None else row_of(old_ids[top_row], self._ids)
            self._lay_out(self.tile_size(), top_row if moved_to is None else moved_to, top_offset)
        else:
            self._selection = Selection.empty(self.count())
            self._lay_out(self.tile_size(), None, 0)
        self._announce(old_current, not np.array_equal(old_selected, self._selected()))

    def set_good(self, count: int) -> None:
        """Select All takes only so many of the images that are shown now."""
        self._good = count

    def show_notes(self, notes: dict[int, str]) -> None:
        """Tags to lay over the pictures, by image id."""
        self._notes = notes
        self._repaint()

    def show_lines(self, line_of: Callable[[int], str]) -> None:
        """It gives the line of an image's text that matched, and is asked as tiles are drawn."""
        self._line_of = line_of
        self._repaint()

    def show_raws(self, ids: Container[int]) -> None:
        """The images whose tiles stand for a RAW file too."""
        self._with_raws = ids

    def show_names(self, are_shown: bool) -> None:
        """On every tile, and not only under the pointer."""
        self._shows_names = are_shown
        self._repaint()

    def show_times(self, times: Mapping[int, float]) -> None:
        """The moment found in each video, by image id."""
        self._loader.set_times(times)
        self._repaint()

    def time_of(self, image_id: int) -> float | None:
        return self._loader.time_of(image_id)

    def count(self) -> int:
        return len(self._ids)

    def ids(self) -> np.ndarray:
        return self._ids

    def selected_ids(self) -> list[int]:
        return self._selected().tolist()

    def chosen_ids(self) -> list[int]:
        """What a command acts on: the selection or, without one, the current tile."""
        current = self.current_id()
        return self.selected_ids() or ([] if current is None else [current])

    def selected_count(self) -> int:
        return int(np.count_nonzero(self._selection.mask))

    def has_selection(self) -> bool:
        return bool(self._selection.mask.any())

    def headings(self) -> list[Heading]:
        sections = self._sections
        return [*map(sections.heading, range(len(sections.starts)))] if sections else []

    def current_id(self) -> int | None:
        row = self._selection.current
        return None if row is None else int(self._ids[row])

    def current_distance(self) -> int | None:
        row = self._selection.current
        return None if row is None else self._distance(row)

    def select_id(self, image_id: int) -> None:
        """Select this image alone and scroll to it, if it is in the grid."""
        row = row_of(image_id, self._ids)
        if row is not None:
            self._select(self._selection.only(row))
            self._reveal(row)

    def focus_first(self) -> None:
        """Commands then have an image, though nothing is selected."""
        self._select(self._selection.focused_on(0))

    def first_visible_id(self) -> int | None:
        """Where the grid has been scrolled to, for ``scroll_to_id``. None at the very top."""
        return int(self._ids[self._first_visible_row()]) if self._origin().y() else None

    def scroll_to_id(self, image_id: int) -> None:
        """Bring this image to the top, if it is in the grid. The selection stays."""
        if (row := row_of(image_id, self._ids)) is not None:
            self.scroll_to(self.top_of(row))

    def show_with_heading(self, image_id: int) -> None:
        """Bring its heading to the top or, if it would then be out of view, it to the middle."""
        if (row := row_of(image_id, self._ids)) is not None:
            layout, height = self._layout, self.viewport().height()
            top = self.top_of(layout.rows_of(layout.band_of(row)).start)
            if layout.rect(row).bottom() >= top + height:
                top = min(layout.rect(row).center().y() - height // 2, self.top_of(row))
            self.scroll_to(top)

    def top_of(self, row: int) -> int:
        """Where to scroll to, for this row's line to be the first in full view."""
        return self._layout.top_with_heading(row)

    def heading_tops(self, rows: np.ndarray) -> np.ndarray:
        return self._layout.band_tops(rows)

    def sheet_height(self) -> int:
        return self._layout.height

    def scroll_to(self, top: int) -> None:
        self._glide.stop()
        self.verticalScrollBar().setValue(top)

    def set_ruler(self, ruler: QWidget | None) -> None:
        """A child of fixed width, to stand in for the scroll bar."""
        former, self._ruler = self._ruler, ruler
        if ruler is former:
            return
        if former:
            if former.hasFocus():
                self.setFocus()
            former.hide()
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOff if ruler else policy.ScrollBarAsNeeded
        )
        self.setViewportMargins(0, 0, ruler.width() if ruler else 0, 0)
        self.set_tile_size(self.tile_size())
        if ruler:
            ruler.show()

    def select_all(self) -> None:
        self._select(self._selection.first(self._good))

    def tile_rect(self, row: int) -> QRect:
        """In the viewport's coordinates."""
        return self._layout.rect(row).translated(-self._origin())

    def tile_size(self) -> int:
        return self._layout.tile_size

    def set_tile_size(self, pixels: int) -> None:
        self._lay_out(min(max(pixels, MIN_TILE), MAX_TILE), *self._scroll_anchor())

    def set_placeholder(self, title: str, hint: str) -> None:
        self._placeholder = (title, hint)
        self._repaint()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, top = self.viewport().rect(), self._origin().y()
        visible = self._layout.rows_between(top, top + area.bottom())
        self._request_around(visible)
        hovered = None if self._pointer is None else self._row_at(self._pointer)
        rects = {row: self._layout.rect(row) for row in visible}
        tiles = [(self._tile(row, row == hovered), rect.size()) for row, rect in rects.items()]
        pixmaps = self._painted.pixmaps(tiles, self)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, self.palette().base())
            for rect, pixmap in zip(rects.values(), pixmaps, strict=True):
                painter.drawPixmap(rect.left(), rect.top() - top, pixmap)
            if self._headings:
                self._headings.draw(painter, self.palette(), top, top + area.bottom())
            overlay = TilePainter(painter, self.palette(), self.font())
            if self._band is not None:
                overlay.draw_band(self._band.translated(0, -top))
            if not self.count():
                overlay.draw_placeholder(area, self.font(), *self._placeholder)

    def offer_remedy(self, text: str) -> None:
        self.remedy.setText(text.replace("&", "&&"))
        self.remedy.setAccessibleDescription(text)
        self.remedy.setVisible(bool(text))
        self._place_remedy()

    def _place_remedy(self) -> None:
        self.remedy.adjustSize()
        top = self.viewport().height() * 9 // 20 + 3 * self.fontMetrics().height()
        self.remedy.move((self.viewport().width() - self.remedy.width()) // 2, top)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_remedy()
        self.set_tile_size(self.tile_size())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.set_tile_size(self.tile_size())

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / _WHEEL_NOTCH
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom_by(round(notches * _ZOOM_PER_NOTCH))
        elif event.pixelDelta().isNull():
            self._glide_by(round(-notches * _SCROLL_PER_NOTCH))
        else:
            # A touchpad is smooth already.
            self.scroll_to(self._origin().y() - event.pixelDelta().y())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            self._show_tooltip(event)
            return True
        if event.type() == QEvent.Type.Leave:
            self._pointer = None
            self._repaint()
        return super().viewportEvent(event)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._pinned.follow(self._headings, self._origin().y(), self.viewport().width())
        self._repaint()

    def _repaint(self) -> None:
        self.viewport().update()

    def _origin(self) -> QPoint:
        return QPoint(0, self.verticalScrollBar().value())

    def _first_visible_row(self) -> int:
        top = self._origin().y() + self._layout.heading_height
        return min(self._layout.rows_between(top, top).start, self.count() - 1)

    def _row_at(self, point: QPoint) -> int | None:
        return self._layout.row_at(point + self._origin())

    def _distance(self, row: int) -> int | None:
        return None if self._distances is None else int(self._distances[row])

    def _selected(self) -> np.ndarray:
        return self._ids[self._selection.mask]

    def _tile(self, row: int, hovered: bool = False) -> Tile:
        info = self._loader.info(image_id := int(self._ids[row]))
        thumbnail = None if info is None else self._loader.thumbnail(info)
        focused = row == self._selection.current and self.hasFocus()
        selected = bool(self._selection.mask[row])
        note, is_found = self._notes.get(image_id, ""), self.time_of(image_id) is not None
        distance, is_named = self._distance(row), hovered or self._shows_names
        more = note, is_found, image_id in self._with_raws, self._line_of(image_id)
        return Tile(info, thumbnail, distance, selected, is_named, focused, *more)

    def _request_around(self, visible: range) -> None:
        """Ask for the tiles on screen, then for half a screen below and above."""
        spare = len(visible) // 2 + 1
        below = range(visible.stop, min(visible.stop + spare, self.count()))
        above = range(max(visible.start - spare, 0), min(visible.start, self.count()))
        ids = self._ids[list(chain(visible, below, reversed(above)))].tolist()
        height = round(TALLEST * self.tile_size() * self.devicePixelRatioF())
        self._loader.request(ids, QSize(4 * height, height))

    def _show_tooltip(self, event: QHelpEvent) -> None:
        row = self._row_at(event.pos())
        if row is None or (tile := self._tile(row)).info is None:
            QToolTip.hideText()
        else:
            text = tooltip(tile.info, tile.distance, tile.note, tile.is_found, tile.line)
            QToolTip.showText(event.globalPos(), text, self.viewport(), self.tile_rect(row))

    def _select(self, selection: Selection) -> None:
        old_current, old_mask = self.current_id(), self._selection.mask
        self._selection = selection
        self._announce(old_current, not np.array_equal(old_mask, selection.mask))

    def _announce(self, old_current: int | None, selection_differs: bool) -> None:
        self._repaint()
        if self.current_id() != old_current:
            self.current_changed.emit(self.current_id())
        if selection_differs:
            self.selection_changed.emit()

    def _scroll_anchor(self) -> tuple[int | None, int]:
        """The row to hold still, and its height in the viewport. None holds the very top."""
        top = self._origin().y()
        visible = self._layout.rows_between(top, top + self.viewport().height())
        if top == 0 or not visible:
            return None, 0
        current = self._selection.current
        row = current if current is not None and current in visible else visible[0]
        return row, self.tile_rect(row).top()

    def _lay_out(self, tile_size: int, anchor_row: int | None, anchor_height: int) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        # The bar's room is always set aside: else its coming and going would resize the tiles.
        width = self.width() - (self._ruler.width() if self._ruler else bar.sizeHint().width())
        self._layout, self._headings = self._new_layout(width, tile_size)
        if ruler := self._ruler:
            ruler.setGeometry(self.width() - ruler.width(), 0, ruler.width(), self.height())
        bar.setRange(0, min(max(self._layout.height + FOOT - height, 0), _MAX_SCROLL))
        bar.setPageStep(height)
        bar.setSingleStep(tile_size // 3)
        top = 0
        if anchor_row is not None and self.count():
            top = self._layout.rect(min(anchor_row, self.count() - 1)).top() - anchor_height
        if top != bar.value():
            self.scroll_to(top)
        self.scrollContentsBy(0, 0)
        self.laid_out.emit()

    def _new_layout(self, width: int, tile_size: int) -> tuple[GridLayout, Headings | None]:
        if not (self._sections and self.count()):
            return GridLayout(self._shapes, width, tile_size), None
        starts, height = self._sections.starts, heading_height(self.font())
        layout = GridLayout(self._shapes, width, tile_size, starts, height)
        return layout, Headings(self._sections, layout, self.font())

    def _reveal(self, row: int) -> None:
        lowest_top = self._layout.rect(row).bottom() + 1 + FOOT - self.viewport().height()
        self.scroll_to(min(max(self._origin().y(), lowest_top), self.top_of(row)))

    def _glide_by(self, pixels: int) -> None:
        bar = self.verticalScrollBar()
        gliding = self._glide.state() == QPropertyAnimation.State.Running
        target = (self._glide.endValue() if gliding else bar.value()) + pixels
        self._glide.stop()
        self._glide.setStartValue(bar.value())
        self._glide.setEndValue(min(max(target, 0), bar.maximum()))
        self._glide.start()

    def _zoom_by(self, pixels: int) -> None:
        old_size = self.tile_size()
        self.set_tile_size(old_size + pixels)
        if self.tile_size() != old_size:
            self.tile_size_changed.emit(self.tile_size())
