"""The tray: the collection that T fills, shown as a strip under the grid."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QRect, QSettings, Signal

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.collections.commands import CollectionCommands, named
from imagehash_app.gui.collections.drops import GapDrops
from imagehash_app.gui.collections.edits import CollectionEdits, is_tray
from imagehash_app.gui.collections.tray import Tray
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.menus import Menus, add_command, add_menu
from imagehash_app.gui.overview import is_read_only
from imagehash_app.gui.state import AppState
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.collections import TRAY
from imagehash_app.records import CollectionInfo, ImageInfo

MOST_SHOWN = 2000
_Contents = tuple[list[int], list[ImageInfo]]


class TrayController(QObject):
    selection_checked = Signal(bool)
    """Whether the tray holds all the chosen images."""

    def __init__(
        self,
        state: AppState,
        menus: Menus,
        grid: Grid,
        images: ActiveList,
        edits: CollectionEdits,
        commands: CollectionCommands,
        settings: QSettings,
    ) -> None:
        super().__init__(state)
        self._state, self._grid, self._list = state, grid, images
        self._edits, self._commands, self._settings = edits, commands, settings
        self._held: set[int] = set()
        self._has_just_opened = False
        self.images: list[ImageInfo] = []
        """Those in the strip."""
        self._loader = TileLoader(self)
        self.tray = Tray(self._loader)
        self.tray.hide()
        images.add(self.tray.strip)
        self._add_commands(menus)
        self._connect_tray()
        edits.foreseen.connect(self._foresee)
        state.library_changed.connect(self._switch_library)
        state.overview_changed.connect(self._look_up)
        state.search_changed.connect(self._badge_tiles)
        images.current_changed.connect(self._enable)
        images.selection_changed.connect(self._enable)
        self._enable()

    def _add_commands(self, menus: Menus) -> None:
        self._toggle = add_command(menus.image, "Add to &Tray", self.toggle_selection, "T")
        self._toggle.setAutoRepeat(False)
        self._showing = add_command(menus.view, "T&ray", self._toggle_tray, "Ctrl+T")
        self._showing.setCheckable(True)
        menus.of_picture.add(self._toggle)
        menus.of_grid.add(self._showing)
        self._enable_menu = self._commands.fill(add_menu(menus.file, "Tra&y"), self._collection)

    def _connect_tray(self) -> None:
        tray, strip = self.tray, self.tray.strip
        tray.copy_button.clicked.connect(lambda: self._run(self._commands.copy_to_folder))
        tray.sheet_button.clicked.connect(lambda: self._run(self._commands.make_sheet))
        tray.clear_button.clicked.connect(lambda: self._edits.clear(TRAY))
        tray.close_button.clicked.connect(self._toggle_tray)
        tray.tiles_dropped.connect(self.add)
        tray.files_dropped.connect(partial(self._edits.add_files, TRAY))
        tray.remove_button.clicked.connect(lambda: self.remove(strip.selected_ids()))
        strip.removal_asked.connect(tray.remove_button.click)
        self.strip_drops = GapDrops(strip, self._tile_rect, lambda: True)
        self.strip_drops.dropped.connect(self._place)

    def toggle_selection(self) -> None:
        (self.remove if self._holds_selection() else self.add)(self._list.chosen_ids())

    def add(self, ids: Sequence[int]) -> None:
        if new := [each for each in ids if each not in self._held]:
            self._edits.add(TRAY, new)

    def remove(self, ids: Sequence[int]) -> None:
        if held := [each for each in ids if each in self._held]:
            self._edits.remove(TRAY, held)

    def shutdown(self) -> None:
        self._loader.shutdown()

    def _collection(self) -> CollectionInfo | None:
        return named(self._state, TRAY)

    def _run(self, command: Callable[[CollectionInfo], None]) -> None:
        if tray := self._collection():
            command(tray)

    def _tile_rect(self, row: int) -> QRect:
        return self.tray.strip.visualItemRect(self.tray.strip.item(row))

    def _place(self, ids: list[int], before: int | None) -> None:
        (self._edits.place if self._held >= set(ids) else self._edits.insert)(TRAY, ids, before)

    def _foresee(self, name: str, ids: Sequence[int], are_held: bool) -> None:
        if is_tray(name):
            self._state.reader.drop("tray")
            self._held = self._held | set(ids) if are_held else self._held - set(ids)
            self._show_tray(not self._fills_grid() or not self.tray.isHidden())
            self._badge_tiles()
            self._enable()

    def _switch_library(self) -> None:
        self._loader.set_library(library := self._state.library)
        self._adopt(([], []))
        self._show_tray(False)
        self._has_just_opened = True
        if (
            library
            and (former := _former_tray(self._settings, library))
            and not is_read_only(library)
        ):
            self._state.edits.submit(
                partial(library.collections.adopt_tray, former), lambda _: None
            )

    def _look_up(self) -> None:
        if library := self._state.library:
            self._loader.refresh()
            work = partial(_read, library, self._state.edits.barrier())
            self._state.reader.ask("tray", work, self._adopt)

    def _adopt(self, contents: _Contents) -> None:
        ids, self.images = contents
        self._held = set(ids)
        self.tray.show_images(self.images, len(ids))
        if self._has_just_opened and ids:  # A moved image returns only with the first rescan.
            self._show_tray(True)
        self._badge_tiles()
        self._enable()

    def _fills_grid(self) -> bool:
        return is_tray(self._state.search.condition.value("collection") or "")

    def _badge_tiles(self) -> None:
        self._grid.show_collected(set() if self._fills_grid() else self._held)

    def _toggle_tray(self) -> None:
        self._show_tray(self.tray.isHidden())

    def _show_tray(self, is_shown: bool) -> None:
        self._has_just_opened = False
        self.tray.setVisible(is_shown)
        self._showing.setChecked(is_shown)

    def _holds_selection(self) -> bool:
        selection = self._list.chosen_ids() if self._held else []
        return bool(selection) and self._held.issuperset(selection)

    def _enable(self) -> None:
        self._toggle.setEnabled(self._list.current_id() is not None)
        is_held = self._holds_selection()
        self._toggle.setText("Remove from &Tray" if is_held else "Add to &Tray")
        self.selection_checked.emit(is_held)
        self._enable_menu()


def _read(library: AppLibrary, await_edits: Callable[[], None]) -> _Contents:
    await_edits()
    ids = library.collections.ids(TRAY)
    return ids, library.images.info(ids[-MOST_SHOWN:])


def _former_tray(settings: QSettings, library: AppLibrary) -> dict[int, bytes]:
    """Digests by image id, in order, as releases before format 9 kept them. The setting is left
    in place, for whoever goes back to such a release and the library's backup."""
    key = f"trays/{hashlib.sha256(os.fsencode(library.path)).hexdigest()[:16]}"
    pairs = re.findall(r"(\d{1,18}):([0-9a-f]{64})", str(settings.value(key, "")))
    return {int(image_id): bytes.fromhex(digest) for image_id, digest in pairs}
