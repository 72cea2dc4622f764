"""Drops anywhere on the window, and pastes."""

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from imagehash_app.errors import AppError
from imagehash_app.gui import drops
from imagehash_app.gui.actions.libraries import Libraries
from imagehash_app.gui.actions.querying import Querying
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.drop_overlay import DropOverlay


class Dropping(QObject):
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
        add_command(menus.edit, "&Paste and Search", self.paste, QKeySequence.StandardKey.Paste)
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def paste(self) -> None:
        self._receive(QGuiApplication.clipboard().mimeData() or QMimeData(), "Pasted picture")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DragLeave:
            self.overlay.hide()
        if not isinstance(event, QDropEvent) or not drops.may_be_usable(event.mimeData()):
            return False
        # Never agree to a move: the source would then delete the user's file.
        event.setDropAction(Qt.DropAction.CopyAction)
        is_own_tile = event.source() is not None
        if isinstance(event, QDragEnterEvent):
            event.accept()
            self.overlay.cover(self._querying.card if is_own_tile else self._window)
        elif is_own_tile and not self.overlay.geometry().contains(event.position().toPoint()):
            event.ignore()  # A tile let go over the grid is a slip of the hand, not a search.
        else:
            event.accept()
            if not isinstance(event, QDragMoveEvent):
                self.overlay.hide()
                self._receive(event.mimeData(), "Dropped picture", is_own_tile)
        return True

    def _receive(self, mime: QMimeData, unnamed: str, own_tiles: bool = False) -> None:
        try:
            content = drops.unpack(mime, unnamed, own_tiles)
        except AppError as error:
            self._state.report(error)
            return
        if isinstance(content, drops.Picture):
            self._querying.search_for(content)
        else:
            self._libraries.add_folders(content)
