"""Pastes, and drops anywhere on the window, with the zones that show where to let go."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QMargins, QMimeData, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragMoveEvent,
    QDropEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QApplication, QWidget

from imagehash_app.errors import AppError
from imagehash_app.gui.grid.search_box import SearchBox, clipboard_holds_pictures
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.search import drops
from imagehash_app.gui.search.controller import QueryController
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import faded, heading_font


class DropController(QObject):
    offered = Signal(object)
    """Pictures to add to the present search."""

    def __init__(
        self,
        state: AppState,
        menus: Menus,
        queries: QueryController,
        box: SearchBox,
        add_folders: Callable[[list[Path]], None],
    ) -> None:
        super().__init__(state)
        window = queries.card.window()
        self._state, self._box = state, box
        self._queries, self._add_folders = queries, add_folders
        self.overlay, self.add_zone = DropZone(window), DropZone(window)
        add_command(menus.search, "&Paste and Search", self.paste, QKeySequence.StandardKey.Paste)
        add_command(
            menus.search, "Paste and A&dd to Search", lambda: self.paste(True), "Ctrl+Shift+V"
        )
        window.setAcceptDrops(True)
        window.installEventFilter(self)
        _FieldPastes(window, self.paste)

    def paste(self, adds: bool = False) -> None:
        mime = QGuiApplication.clipboard().mimeData() or QMimeData()
        self._receive(mime, "Pasted picture", adds)

    def take_drop(self, mime: QMimeData, adds: bool = False, own_tiles: bool = False) -> None:
        self._receive(mime, "Dropped picture", adds, own_tiles)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DragLeave:
            self._hide_zones()
        if not isinstance(event, QDropEvent) or not drops.may_be_usable(event.mimeData()):
            return False
        # Never agree to a move: the source would then delete the user's file.
        event.setDropAction(Qt.DropAction.CopyAction)
        is_own_tile = event.source() is not None
        point = event.position().toPoint()
        adds = self.add_zone.holds(point)
        if isinstance(event, QDragEnterEvent):
            event.accept()
            self._show_zones(is_own_tile)
        elif is_own_tile and not adds and not self.overlay.holds(point):
            event.ignore()  # A tile let go over the grid is a slip of the hand, not a search.
        else:
            event.accept()
            if not isinstance(event, QDragMoveEvent):
                self._hide_zones()
                self.take_drop(event.mimeData(), adds, is_own_tile)
        return True

    def _show_zones(self, is_own_tile: bool) -> None:
        card = self._queries.card
        if is_own_tile:
            target = card.well if card.well.isVisible() else self._box
            self.overlay.cover(target, "Drop to find similar", QMargins() + 1)
        else:
            advice = "Drop a picture to search, or a folder to index"
            self.overlay.cover(card.window(), advice, QMargins() + 16)
        self.add_zone.cover(card.marks, "Drop to add to this search", QMargins(1, 7, 1, 1))

    def _hide_zones(self) -> None:
        self.overlay.hide()
        self.add_zone.hide()

    def _receive(self, mime: QMimeData, unnamed: str, adds: bool, own_tiles: bool = False) -> None:
        try:
            content = drops.unpack(mime, unnamed, own_tiles)
        except AppError as error:
            self._state.report(error)
            return
        if content.folders:
            self._add_folders(list(content.folders))
        elif adds:
            self.offered.emit(content.pictures)
        else:
            self._queries.search_for(*content.pictures)


class _FieldPastes(QObject):
    """A text field keeps Paste for itself, and would do nothing with a picture. The search box
    passes pictures on, and keeps the keys for more words."""

    def __init__(self, window: QWidget, paste: Callable[[], None]) -> None:
        super().__init__(window)
        self._window, self._paste = window, paste
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._watch)

    def _watch(self, _: QWidget | None, focused: QWidget | None) -> None:
        if focused is None or focused.window() is not self._window:
            return
        takes_text = focused.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        if takes_text and not isinstance(focused, SearchBox):
            focused.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.matches(QKeySequence.StandardKey.Paste) and clipboard_holds_pictures():
            self._paste()
            return True
        return False


class DropZone(QWidget):
    """Lies over a widget during a drag, and says what a drop there will do."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._text, self._inset, self._covers_window = "", QMargins(), False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def cover(self, target: QWidget, text: str, inset: QMargins) -> None:
        self._text, self._inset, self._covers_window = text, inset, target is self.window()
        self.setGeometry(QRect(target.mapTo(self.window(), QPoint()), target.size()))
        self.setVisible(target.isVisible())
        self.raise_()

    def holds(self, point: QPoint) -> bool:
        return self.isVisible() and self.geometry().contains(point)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, palette, whole = self.rect() - self._inset, self.palette(), self._covers_window
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), faded(palette.window().color(), 0.94 if whole else 1))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(palette.highlight(), 2, Qt.PenStyle.DashLine))
            painter.drawRoundedRect(area, 12, 12)
            painter.setPen(palette.text().color())
            painter.setFont(heading_font(self.font(), "hero" if whole else "strong"))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(area, flags, self._text)
