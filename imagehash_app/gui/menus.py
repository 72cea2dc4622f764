"""The menus, empty. Each controller adds its own commands to them."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from imagehash_app.gui.wording import as_text

Shortcut = str | QKeySequence.StandardKey


class CommandSet:
    """Commands that are switched off together. Each keeps its own state for when they return."""

    def __init__(self, bar: QMenuBar) -> None:
        self._loose = QActionGroup(bar)
        self._loose.setExclusive(False)
        self._groups = {self._loose}

    def add(self, *commands: QAction) -> None:
        for command in commands:
            if group := command.actionGroup():  # A command can be in one group only.
                self._groups.add(group)
            else:
                self._loose.addAction(command)

    def set_enabled(self, is_enabled: bool) -> None:
        for group in self._groups:
            group.setEnabled(is_enabled)


class Menus:
    def __init__(self, bar: QMenuBar) -> None:
        bar.setAccessibleName("Menu bar")
        self.file = add_menu(bar, "&File")
        self.edit = add_menu(bar, "&Edit")
        self.folder = add_menu(bar, "F&older")
        """Commands on the selected folder. It is also the folders' context menu."""
        self.image = add_menu(bar, "&Image")
        """Commands on the selection. It is also the tiles' context menu."""
        self.labels = add_menu(bar, "&Labels")
        self.method = add_menu(bar, "&Method")
        self.view = add_menu(bar, "&View")
        self.help = add_menu(bar, "&Help")
        self.of_grid = CommandSet(bar)
        """Commands that need the grid in view."""
        self.of_picture = CommandSet(bar)
        """Those that also serve the viewer, which shows the grid's current image."""

    # Sub-menus that several controllers fill. Each takes its place when it is first used.

    @cached_property
    def search(self) -> QMenu:
        return add_menu(self.edit, "&Search")

    @cached_property
    def original_file(self) -> QMenu:
        return add_menu(self.image, "&Original File")


def menu_text(text: str) -> str:
    """The user's text, for a menu: there "&" would mark a mnemonic and a tab start a shortcut."""
    return " ".join(as_text(text).split()).replace("&", "&&")


def add_menu(parent: QMenu | QMenuBar, title: str) -> QMenu:
    menu = QMenu(title, parent)
    menu.setAccessibleName(title.replace("&", ""))
    menu.setToolTipsVisible(True)
    parent.addMenu(menu)
    return menu


def add_command(menu: QWidget, text: str, run: Callable[[], object], *keys: Shortcut) -> QAction:
    """Its ``iconText`` is its name in the list of shortcuts, and stays when its text changes.
    Added to the window and not to a menu, it is a shortcut alone."""
    action = QAction(text, menu)
    action.setIconText(action.iconText())
    sequences: list[QKeySequence] = []
    for key in keys:
        bound = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        # A sequence that is listed twice is ambiguous to Qt, and then does nothing.
        sequences += [sequence for sequence in bound if sequence not in sequences]
    action.setShortcuts(sequences)
    action.triggered.connect(lambda: run())
    menu.addAction(action)
    return action


def add_choice(
    menu: QMenu, group: QActionGroup, text: str, run: Callable[[], object], *keys: Shortcut
) -> QAction:
    action = add_command(menu, text, run, *keys)
    action.setCheckable(True)
    group.addAction(action)
    return action
