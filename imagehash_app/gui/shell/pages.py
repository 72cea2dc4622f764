"""No command acts on a part of the window that is out of sight."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from imagehash_app.gui.main_window import MainWindow


def fit_commands_to_page(window: "MainWindow") -> None:
    page = window.pages.currentWidget()
    window.menus.of_grid.set_enabled(page is window.workspace)
    window.menus.of_picture.set_enabled(page in (window.workspace, window.viewing.page))
