"""Commands on the selected tiles."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QImage, QKeySequence

from imagehash_app.errors import InvalidRequest
from imagehash_app.gui import desktop
from imagehash_app.gui.background.thumbnails import Moment, to_qimage
from imagehash_app.gui.grid.inspector import Inspector
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.zoom_picture import full_side
from imagehash_app.gui.wording import IS_GONE
from imagehash_app.imaging.file_system import native
from imagehash_app.library.app_library import AppLibrary

_Key = QKeySequence.StandardKey


class TileCommands(QObject):
    def __init__(
        self,
        state: AppState,
        menus: Menus,
        images: ActiveList,
        inspector: Inspector,
        search_for: Callable[..., None],
    ) -> None:
        super().__init__(state)
        self._state, self._list, self._search_for = state, images, search_for
        menu = menus.image
        self._commands = [
            add_command(menu, "&Find Similar", self.find_similar, _Key.Find),
            add_command(menu, "Find Co&pies", self.find_copies, "Ctrl+Shift+F"),
            menu.addSeparator(),
            add_command(menu, "&Copy Image", self.copy_images, _Key.Copy),
        ]
        file = menus.original_file
        self._commands += [
            file.menuAction(),
            add_command(file, "&Open in Default Program", self.open_with_system, "Ctrl+Return"),
            add_command(file, "&Show in File Manager", self.reveal, "Ctrl+Shift+E"),
            add_command(file, "Copy &Path", self.copy_paths, "Ctrl+Shift+C"),
        ]
        menus.of_picture.add(*self._commands)
        menus.of_grid.add(
            add_command(menus.edit, "Select &All", self._list.select_all, _Key.SelectAll)
        )
        inspector.similar_button.clicked.connect(self.find_similar)
        inspector.open_button.clicked.connect(self.open_with_system)
        inspector.reveal_button.clicked.connect(self.reveal)
        self._list.context_menu_requested.connect(lambda position: menu.popup(position))
        self._list.current_changed.connect(self._enable)
        state.results_changed.connect(self._enable)
        self._enable()

    def find_similar(self) -> None:
        if (image_id := self._list.current_id()) is not None:
            selected = self._list.selected_ids()
            others = [each for each in selected if each != image_id]
            self._search_for(*map(self._list.picture, [image_id, *others]), copies=False)

    def find_copies(self) -> None:
        if (image_id := self._list.current_id()) is not None:
            self._search_for(self._list.picture(image_id), copies=True)

    def open_with_system(self) -> None:
        self._with_current_file(partial(desktop.open_path, self._state))

    def reveal(self) -> None:
        self._with_current_file(partial(desktop.reveal_path, self._state))

    def copy_images(self) -> None:
        """A clipboard holds one picture, so several go there as files."""
        library, ids = self._state.library, self._list.chosen_ids()
        if library and len(ids) == 1:
            copy = partial(desktop.copy_picture, self._state)
            read = partial(_picture, library, self._list.moment(ids[0]))
            self._state.reader.ask("clipboard", read, copy)
        else:
            self._with_chosen_paths(partial(desktop.copy_files, self._state))

    def copy_paths(self) -> None:
        self._with_chosen_paths(partial(desktop.copy_paths, self._state))

    def _with_chosen_paths(self, use: Callable[[list[Path]], None]) -> None:
        library, ids = self._state.library, self._list.chosen_ids()
        if library and ids:
            self._state.reader.ask("clipboard", lambda: _paths(library, ids), use)

    def _with_current_file(self, use: Callable[[Path], None]) -> None:
        library, image_id = self._state.library, self._list.current_id()
        if library and image_id is not None:
            self._state.reader.ask("file", lambda: _existing_file(library, image_id), use)

    def _enable(self) -> None:
        for command in self._commands:
            command.setEnabled(self._list.current_id() is not None)


def _picture(library: AppLibrary, moment: Moment) -> QImage:
    image_id, time = moment
    pixels = library.images.cut_out(image_id, full_side(library.images.one(image_id)), time)
    if pixels.mode == "RGB":
        return to_qimage(pixels)
    data = pixels.tobytes()
    return QImage(data, *pixels.size, 4 * pixels.width, QImage.Format.Format_RGBA8888).copy()


def _paths(library: AppLibrary, ids: list[int]) -> list[Path]:
    return [info.path for info in library.images.info(ids)]


def _existing_file(library: AppLibrary, image_id: int) -> Path:
    paths = _paths(library, [image_id])
    if not paths or not os.path.exists(native(paths[0])):
        raise InvalidRequest(f"That file {IS_GONE}.")
    return paths[0]
