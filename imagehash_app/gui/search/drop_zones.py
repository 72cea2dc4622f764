"""Drops anywhere on the window, and pastes."""

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from imagehash_app.errors import AppError
from imagehash_app.gui.libraries.controller import Libraries
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.search import drops
from imagehash_app.gui.search.controller import Querying
from imagehash_app.gui.search.drop_overlay import DropOverlay
from imagehash_app.gui.search.marks_panel import AddZone
from imagehash_app.gui.state import AppState


class Dropping(QObject):
    offered = Signal(object)
    """Pictures to add to the present search."""

    def __init__(
        self,
        window: QWidget,
        state: AppState,
        menus: Menus,
        querying: Querying,
        libraries: Libraries,
    ) -> None:
        super().__init__(state)
        self._window, self._state = window, state
        self._querying, self._libraries = querying, libraries
        self.overlay = DropOverlay(window)
        self.add_zone = AddZone(window)
        add_command(menus.edit, "&Paste and Search", self.paste, QKeySequence.StandardKey.Paste)
        add_command(
            menus.edit, "Paste and A&dd to Search", lambda: self.paste(True), "Ctrl+Shift+V"
        )
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def paste(self, adds: bool = False) -> None:
        mime = QGuiApplication.clipboard().mimeData() or QMimeData()
        self._receive(mime, "Pasted picture", adds)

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
            self.overlay.cover(self._querying.card.well if is_own_tile else self._window)
            self.add_zone.cover(self._querying.card.marks)
        elif is_own_tile and not adds and not self.overlay.geometry().contains(point):
            event.ignore()  # A tile let go over the grid is a slip of the hand, not a search.
        else:
            event.accept()
            if not isinstance(event, QDragMoveEvent):
                self._hide_zones()
                self._receive(event.mimeData(), "Dropped picture", adds, is_own_tile)
        return True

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
            self._libraries.add_folders(list(content.folders))
        elif adds:
            self.offered.emit(content.pictures)
        else:
            self._querying.search_for(*content.pictures)
