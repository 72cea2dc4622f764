"""Commands on the selected tiles."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QKeySequence

from imagehash_app.errors import InvalidRequest
from imagehash_app.gui import desktop
from imagehash_app.gui.actions.querying import Querying
from imagehash_app.gui.drops import Picture
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.thumbnails import display_name
from imagehash_app.gui.widgets.workspace import Workspace
from imagehash_app.gui.wording import counted, file_name
from imagehash_app.library.library import Library

_Key = QKeySequence.StandardKey


class TileCommands(QObject):
    def __init__(
        self, state: AppState, menus: Menus, workspace: Workspace, querying: Querying
    ) -> None:
        super().__init__(state)
        self._state, self._grid, self._querying = state, workspace.grid, querying
        menu = menus.image
        self._commands = [
            add_command(menu, "&Find Similar", self.find_similar, _Key.Find),
            menu.addSeparator(),
            add_command(menu, "&Open in Viewer", self.open_in_viewer, "Ctrl+Return"),
            add_command(menu, "&Show in File Manager", self.reveal, "Ctrl+Shift+E"),
            add_command(menu, "&Copy Path", self.copy_paths, _Key.Copy),
        ]
        add_command(menus.edit, "Select &All", self._grid.select_all, _Key.SelectAll)
        workspace.inspector.similar_button.clicked.connect(self.find_similar)
        workspace.inspector.open_button.clicked.connect(self.open_in_viewer)
        workspace.inspector.reveal_button.clicked.connect(self.reveal)
        self._grid.activated.connect(self.open_in_viewer)
        self._grid.context_menu_requested.connect(lambda position: menu.popup(position))
        self._grid.current_changed.connect(self._enable)
        state.results_changed.connect(self._enable)
        self._enable()

    def find_similar(self) -> None:
        if (image_id := self._grid.current_id()) is not None:
            self._querying.search_for(Picture(image_id))

    def open_in_viewer(self) -> None:
        self._with_current_file(self._open)

    def reveal(self) -> None:
        self._with_current_file(self._reveal)

    def copy_paths(self) -> None:
        library, current = self._state.library, self._grid.current_id()
        if library and current is not None:
            ids = self._grid.selected_ids() or [current]
            self._state.reader.ask("paths", lambda: _paths(library, ids), self._copy)

    def _with_current_file(self, use: Callable[[Path], None]) -> None:
        library, image_id = self._state.library, self._grid.current_id()
        if library and image_id is not None:
            self._state.reader.ask("file", lambda: _existing_file(library, image_id), use)

    def _open(self, path: Path) -> None:
        if not desktop.open_with_system(path):
            self._state.warned.emit(f"No program is set up to open “{file_name(path)}”.")

    def _reveal(self, path: Path) -> None:
        def fall_back_on_folder(selected: bool) -> None:
            if not selected:
                self._open(path.parent)

        self._state.reader.ask(
            "reveal", lambda: desktop.select_in_file_manager(path), fall_back_on_folder
        )

    def _copy(self, paths: list[Path]) -> None:
        text = "\n".join(map(_path_as_text, paths))
        QGuiApplication.clipboard().setText(text)
        self._state.informed.emit(f"Copied {counted(len(paths), 'path')}.")

    def _enable(self) -> None:
        for command in self._commands:
            command.setEnabled(self._grid.current_id() is not None)


def _paths(library: Library, ids: list[int]) -> list[Path]:
    return [info.path for info in library.images.info(ids)]


def _existing_file(library: Library, image_id: int) -> Path:
    paths = _paths(library, [image_id])
    if not paths or not os.path.exists(paths[0]):
        raise InvalidRequest("That file has been moved or deleted, or its drive is not connected.")
    return paths[0]


def _path_as_text(path: Path) -> str:
    """A path that text cannot spell exactly is given as a URL, which still names the same file."""
    return str(path) if display_name(path) == str(path) else path.as_uri()
