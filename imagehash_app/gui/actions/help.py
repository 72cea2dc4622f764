"""The Help menu."""

from importlib.metadata import version

from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from imagehash_app.gui import desktop
from imagehash_app.gui.log import log_file
from imagehash_app.gui.menus import add_command


def add_help(window: QWidget, menu: QMenu) -> None:
    add_command(menu, "Show &Log", lambda: desktop.open_with_system(log_file().absolute()))
    add_command(menu, "&About ImageHash", lambda: _show_about(window))


def _show_about(window: QWidget) -> None:
    QMessageBox.about(
        window,
        "About",
        f"ImageHash {version('imagehash-app')}\n\n"
        "Image search with binary codes learned from your own library.\n"
        "Your photos stay on this computer, and are never changed.",
    )
