"""Edit > Preferences."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from imagehash_app.errors import AppError
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.shell.preferences_dialog import PreferencesDialog
from imagehash_app.library import preferences
from imagehash_app.library.workers.pool import usable_cores

if TYPE_CHECKING:
    from imagehash_app.gui.main_window import MainWindow


class Preferring(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window.state)
        self._window = window
        window.menus.edit.addSeparator()
        command = add_command(window.menus.edit, "Pre&ferences…", self.ask, "Ctrl+,")
        command.setMenuRole(QAction.MenuRole.PreferencesRole)

    def ask(self) -> None:
        appearance = self._window.view.appearance()
        dialog = PreferencesDialog(self._window, preferences.load(), appearance, usable_cores())
        dialog.accepted.connect(partial(self._save, dialog))
        dialog.open()

    def _save(self, dialog: PreferencesDialog) -> None:
        self._window.view.choose_appearance(dialog.appearance())
        try:
            preferences.save(dialog.preferences())
        except AppError as error:
            self._window.state.report(error)
