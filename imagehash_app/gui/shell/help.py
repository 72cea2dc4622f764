"""The Help menu."""

from importlib.metadata import version

from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QWidget

from imagehash_app.gui import desktop
from imagehash_app.gui.log import log_file
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.shell.shortcuts import all_keys
from imagehash_app.gui.shell.shortcuts_dialog import ShortcutsDialog


def add_help(window: QMainWindow, menu: QMenu) -> None:
    add_command(menu, "&Keyboard Shortcuts", lambda: _show_shortcuts(window), "F1")
    add_command(menu, "Show &Log", lambda: desktop.open_with_system(log_file().absolute()))
    add_command(menu, "&About ImageHash", lambda: _show_about(window))


def _show_shortcuts(window: QMainWindow) -> None:
    ShortcutsDialog(window, all_keys(window.menuBar())).open()


def _show_about(window: QWidget) -> None:
    QMessageBox.about(
        window,
        "About",
        f"ImageHash {version('imagehash-app')}\n\n"
        "Image search with binary codes learned from your own library.\n"
        "Your photos stay on this computer, and are never changed.",
    )
