"""Commands on the folder that is selected in the sidebar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QMenu

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.desktop import reveal_path
from imagehash_app.gui.grid.inspector import Inspector
from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.dialogs import ask_for_folder, confirm
from imagehash_app.gui.wording import about_damaged_copy, counted, file_name
from imagehash_app.library import locations
from imagehash_app.records import FolderInfo, IndexReport

_UNTOUCHED = "Its files stay on the disk, untouched. Its images no longer appear in searches."


class FolderCommands(QObject):
    def __init__(
        self, state: AppState, menu: QMenu, tree: LibraryTree, inspector: Inspector
    ) -> None:
        super().__init__(state)
        self._state, self._tree, self._inspector = state, tree, inspector
        self._rescan = add_command(menu, "&Rescan", self._on_selected(self.rescan), "Shift+F5")
        self._reveal = add_command(
            menu, "&Show in File Manager", self._on_selected(partial(reveal_path, state))
        )
        menu.addSeparator()
        self._relocate = add_command(menu, "Re&locate…", self._on_selected(self.relocate))
        self._remove = add_command(menu, "Re&move from Library…", self._on_selected(self.remove))
        self._exclude = add_command(menu, "E&xclude…", self._on_selected(self.exclude))
        tree.folder_menu_requested.connect(lambda point: menu.popup(point))
        self._inspector.locate_button.clicked.connect(self._locate_inspected)
        state.search_changed.connect(self._enable)
        state.overview_changed.connect(self._enable)
        self._enable()

    def rescan(self, folder: Path) -> None:
        if library := self._state.library:
            work = partial(library.roots.follow, [folder])
            self._state.jobs.start(Job("Rescanning", work, self._announce_changes, indexes=True))

    def relocate(self, root: Path) -> None:
        library = self._state.library
        chosen = ask_for_folder(self._tree, f"Where Is “{file_name(root)}” Now?", Path.home())
        if library and chosen:
            work = partial(library.roots.relocate, root, locations.absolute(chosen))
            news = f"“{file_name(root)}” was found in its new place."
            done = partial(self._announce_changes, otherwise=news)
            self._state.jobs.start(Job("Relocating", work, done, indexes=True))

    def remove(self, root: Path) -> None:
        question = f"Remove “{file_name(root)}” from the library?"
        details = (
            f"{_UNTOUCHED} Unless you have it forgotten, your work returns if you add it again."
        )
        self._ask(root, question, details, "Remove")

    def exclude(self, folder: Path) -> None:
        """A root cannot be excluded, so for one it asks which of its sub-folders is meant."""
        chosen: Path | None = folder
        if folder in self._roots():
            chosen = ask_for_folder(self._tree, "Exclude a Sub-folder", folder)
        if chosen in self._roots():
            self._state.warned.emit("Choose a folder inside it, or use Remove from Library.")
        elif chosen:
            question = f"Exclude “{file_name(chosen)}” from the library?"
            details = f"{_UNTOUCHED} Folder > Left Out > Excluded Folders brings it back."
            self._ask(chosen, question, details, "Exclude")

    def _ask(self, folder: Path, question: str, details: str, verb: str) -> None:
        also = QCheckBox("Forget its labels, collections and saved searches, in backups too")
        if library := self._state.library:
            fate = "still names its files, and is deleted whole if you tick the box"
            details += about_damaged_copy(library.path, fate)
        box = confirm(
            self._tree, question, details, verb, lambda: self._forget(folder, also.isChecked())
        )
        box.setCheckBox(also)

    def _forget(self, folder: Path, with_work: bool) -> None:
        def announce(images: int) -> None:
            left = counted(images, self._state.noun)
            self._state.informed.emit(f"{left} left the library. No file was touched.")

        if library := self._state.library:
            work = partial(library.roots.remove, folder, forget_work=with_work)
            self._state.jobs.start(Job("Removing", work, announce))

    def _announce_changes(self, report: IndexReport, otherwise: str = "No changes found.") -> None:
        self._state.announce(report, otherwise)

    def _locate_inspected(self) -> None:
        if root := self._inspector.offline_root:
            self.relocate(root)

    def _roots(self) -> tuple[Path, ...]:
        return self._state.overview.status.folders if self._state.overview else ()

    def _selected(self) -> FolderInfo | None:
        overview, path = self._state.overview, self._state.search.condition.value("folder")
        folders = overview.folders if overview and path else []
        return next((folder for folder in folders if folder.path == path), None)

    def _on_selected(self, run: Callable[[Path], None]) -> Callable[[], None]:
        return lambda: run(folder.path) if (folder := self._selected()) else None

    def _enable(self) -> None:
        folder = self._selected()
        is_root = folder is not None and folder.path == folder.root
        is_online = folder is not None and folder.online
        self._rescan.setEnabled(folder is not None)
        self._reveal.setEnabled(is_online)
        self._relocate.setEnabled(is_root)
        self._relocate.setText("&Locate…" if is_root and not is_online else "Re&locate…")
        self._remove.setEnabled(is_root)
        self._exclude.setEnabled(is_online if is_root else folder is not None)
