"""The View menu, and the layout that is remembered between launches."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QMargins, QObject, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from imagehash_app.gui.grid.view import DEFAULT_TILE
from imagehash_app.gui.menus import Menus, add_command, add_menu
from imagehash_app.gui.shell.workspace import BrowsePage
from imagehash_app.gui.theme import APPEARANCES, apply_theme

_Key = QKeySequence.StandardKey
_ZOOM_STEP = 24
_FIRST_SIZE = QSize(1280, 800)
_FRAME = QMargins(4, 40, 4, 8)
"""Room for the title bar, which would otherwise push the status bar off a small screen."""


class ViewMenu(QObject):
    def __init__(self, menus: Menus, workspace: BrowsePage, settings: QSettings) -> None:
        super().__init__(workspace)
        menu, tiles = menus.view, add_menu(menus.view, "T&humbnails")
        self._window = workspace.window()
        self._workspace, self._settings = workspace, settings
        self._slider = workspace.header.size_slider
        menus.of_grid.add(
            add_command(tiles, "&Larger Thumbnails", partial(self._zoom, 1), _Key.ZoomIn, "Ctrl+="),
            add_command(tiles, "S&maller Thumbnails", partial(self._zoom, -1), _Key.ZoomOut),
            add_command(
                tiles, "&Default Size", lambda: self._slider.setValue(DEFAULT_TILE), "Ctrl+0"
            ),
        )
        tiles.addSeparator()
        self._panels = {
            "view/sidebar": _add_toggle(menu, "&Sidebar", workspace.sidebar.setVisible, "F9"),
            "view/details": _add_toggle(menu, "Deta&ils", workspace.show_details, "Ctrl+I"),
            "view/names": _add_toggle(tiles, "File &Names", workspace.grid.show_names, "N"),
        }
        menus.of_grid.add(*self._panels.values())
        workspace.header.info_button.clicked.connect(self._panels["view/details"].toggle)
        self._panels["view/details"].toggled.connect(workspace.header.info_button.setChecked)
        workspace.header.info_button.setChecked(True)
        add_command(menu, "&Full Screen", self._toggle_full_screen, "F11", _Key.FullScreen)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_appearance)
        self._restore()

    def save(self) -> None:
        settings = self._settings
        settings.setValue("view/geometry", self._window.saveGeometry())
        settings.setValue("view/splitter", self._workspace.saveState())
        settings.setValue("view/line_height", self._slider.value())
        for key, toggle in self._panels.items():
            settings.setValue(key, toggle.isChecked())
        settings.setValue("view/code", self._workspace.inspector.code.toggle.isChecked())
        settings.sync()

    def appearance(self) -> str:
        name = str(self._settings.value("view/appearance"))
        return name if name in APPEARANCES else "system"

    def choose_appearance(self, name: str) -> None:
        self._settings.setValue("view/appearance", name)
        self._apply_appearance()

    def _restore(self) -> None:
        settings = self._settings
        self._apply_appearance()
        if not self._window.restoreGeometry(self._saved_bytes("view/geometry")):
            room = self._window.screen().availableSize().shrunkBy(_FRAME)
            self._window.resize(_FIRST_SIZE.boundedTo(room))
        self._workspace.restoreState(self._saved_bytes("view/splitter"))
        tile = str(settings.value("view/line_height"))
        self._slider.setValue(int(tile) if tile.isdecimal() else DEFAULT_TILE)
        self._workspace.inspector.code.toggle.setChecked(
            bool(settings.value("view/code", False, bool))
        )
        for key, toggle in self._panels.items():
            toggle.setChecked(bool(settings.value(key, key == "view/sidebar", bool)))

    def _saved_bytes(self, key: str) -> QByteArray:
        saved = self._settings.value(key)
        return saved if isinstance(saved, QByteArray) else QByteArray()

    def _apply_appearance(self) -> None:
        apply_theme(self.appearance())

    def _zoom(self, direction: int) -> None:
        self._slider.setValue(self._slider.value() + direction * _ZOOM_STEP)

    def _toggle_full_screen(self) -> None:
        window = self._window
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)


def _add_toggle(menu: QMenu, title: str, show: Callable[[bool], None], key: str) -> QAction:
    toggle = QAction(title, menu, checkable=True, checked=True)
    toggle.setShortcut(key)
    toggle.toggled.connect(show)
    menu.addAction(toggle)
    return toggle
