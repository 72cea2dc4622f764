"""Folders from which nothing may be moved to the trash."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from imagehash_app.gui.menus import add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import UndoStack
from imagehash_app.gui.widgets.dialogs import confirm
from imagehash_app.gui.wording import file_name


class ProtectionController(QObject):
    changed = Signal()

    def __init__(self, state: AppState, menu: QMenu, parent: QWidget, undo: UndoStack) -> None:
        super().__init__(state)
        self._state, self._parent, self._undo = state, parent, undo
        self.folders: list[Path] = []
        self._command = add_command(menu, "&Protect from Trash", self._on_selected)
        self._command.setCheckable(True)
        self._state.overview_changed.connect(self._read)
        self._state.search_changed.connect(self._enable)
        self._enable()

    def toggle(self, folder: Path) -> None:
        guard = self._guard_of(folder)
        if guard is None or guard == folder:
            self._set(folder, guard is None)
            return
        question = f"Stop protecting all of “{file_name(guard)}”?"
        details = f"“{file_name(folder)}” is protected because it lies inside that folder."
        confirm(self._parent, question, details, "Unprotect", partial(self._set, guard, False))

    def _guard_of(self, folder: Path) -> Path | None:
        return min((each for each in self.folders if folder.is_relative_to(each)), default=None)

    def _set(self, folder: Path, protected: bool) -> None:
        if library := self._state.library:
            add = partial(library.protections.add, folder)
            remove = partial(library.protections.remove, folder)
            do, undo = (add, remove) if protected else (remove, add)
            news = f"“{file_name(folder)}” is {'now' if protected else 'no longer'} protected."
            name = f"{'Protect' if protected else 'Unprotect'} “{file_name(folder)}”"
            self._undo.perform_pair(name, do, undo, news)

    def _on_selected(self) -> None:
        if folder := self._state.search.condition.value("folder"):
            self.toggle(folder)
        self._enable()

    def _read(self) -> None:
        if library := self._state.library:
            self._state.reader.ask("protections", library.protections.paths, self._keep)

    def _keep(self, folders: list[Path]) -> None:
        if folders != self.folders:
            self.folders = folders
            self._enable()
            self.changed.emit()

    def _enable(self) -> None:
        folder = self._state.search.condition.value("folder")
        self._command.setEnabled(folder is not None)
        self._command.setChecked(folder is not None and self._guard_of(folder) is not None)
