"""The commands that act on the chosen images, and the sidebar's rows Favourites and Hidden."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence, QPalette
from PySide6.QtWidgets import QMenu, QWidget

from imagehash_app.gui.acting.opinions import OpinionEdits
from imagehash_app.gui.acting.sharing import ShareCommand
from imagehash_app.gui.acting.trashing import TrashCommand
from imagehash_app.gui.export.controller import ExportController
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.libraries.tree_sections import NamedRow
from imagehash_app.gui.menus import Menus, add_command, add_menu
from imagehash_app.gui.resources import icon
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import UndoStack
from imagehash_app.gui.widgets.keys import delete_shortcuts
from imagehash_app.library.search.conditions import where
from imagehash_app.records import MAX_RATING

_SYMBOLS = ("heart", "favourite", "share", "hidden", "trash")


class Actions(NamedTuple):
    """For buttons. ``favourite`` is checked while all the chosen images are favourites."""

    favourite: QAction
    share: QAction
    hide: QAction
    trash: QAction


class ActingController(QObject):
    def __init__(
        self,
        state: AppState,
        menus: Menus,
        tree: LibraryTree,
        images: ActiveList,
        undo: UndoStack,
        exports: ExportController,
    ) -> None:
        super().__init__(state)
        self._state, self._list = state, images
        self._opinions = OpinionEdits(state, images, undo)
        self.sharing = ShareCommand(state, tree.window(), exports)
        self.trashing = TrashCommand(state, tree.window(), images, undo, exports.jobs)
        self._rows = tree.add_section("", "")
        self._icons = {name: icon(name, QPalette.ColorRole.Text) for name in _SYMBOLS}
        self._add_commands(menus.image)
        menus.of_picture.add(*self._commands)
        self.take_delete_in(images.widget)
        self._opinions.changed.connect(self._show_rows)
        state.search_changed.connect(self._bind_delete)
        for signal in (self._opinions.changed, images.current_changed, images.selection_changed):
            signal.connect(self._enable)
        self._show_rows()
        self._bind_delete()
        self._enable()

    def take_delete_in(self, widget: QWidget) -> None:
        """Delete trashes only where pictures have the focus: in the sidebar it means a row."""
        widget.addAction(self.actions.trash)

    def _add_commands(self, menu: QMenu) -> None:
        menu.addSeparator()
        # In a video, the viewer takes the full stop for the next frame.
        favourite = add_command(menu, "Favo&urite", self._toggle_favourite, ".", "T")
        stars = add_menu(menu, "St&ars")
        ratings = [
            add_command(stars, _stars_text(count), partial(self._rate, count), str(count))
            for count in range(MAX_RATING + 1)
        ]
        hide = add_command(menu, "H&ide", self._toggle_hidden, "H")
        share = add_command(menu, "Shar&e…", self._share, "Ctrl+Shift+S")
        trash = add_command(menu, "Move to &Trash…", self._trash)
        favourite.setCheckable(True)
        trash.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        for action, symbol in ((share, "share"), (hide, "hidden"), (trash, "trash")):
            action.setIcon(self._icons[symbol])
        self.actions = Actions(favourite, share, hide, trash)
        self._commands = [*self.actions, stars.menuAction(), *ratings]
        for command in self._commands:
            command.setAutoRepeat(False)  # A key that is held must not hide picture after picture.
            command.setIconVisibleInMenu(False)

    def _toggle_favourite(self) -> None:
        self._opinions.set_favourite(self._list.chosen_ids(), not self._all_in("favourite"))

    def _toggle_hidden(self) -> None:
        self._opinions.set_hidden(self._list.chosen_ids(), not self._all_in("hidden"))

    def _rate(self, stars: int) -> None:
        self._opinions.set_stars(self._list.chosen_ids(), stars)

    def _share(self) -> None:
        self.sharing.ask(self._list.chosen_ids())

    def _trash(self) -> None:
        self.trashing.ask(self._list.chosen_ids())

    def _all_in(self, name: str) -> bool:
        held = self._opinions.ids[name]
        chosen = self._list.chosen_ids() if held else []
        return bool(chosen) and held.issuperset(chosen)

    def _bind_delete(self) -> None:
        """In a collection, Delete alone takes a picture out of that."""
        is_taken = self._state.search.condition.value("collection") is not None
        keys = [*(() if is_taken else delete_shortcuts()), f"Ctrl+{delete_shortcuts()[0]}"]
        self.actions.trash.setShortcuts([*map(QKeySequence, keys)])

    def _show_rows(self) -> None:
        favourites, hidden = self._opinions.ids["favourite"], self._opinions.ids["hidden"]
        shown, scope = len(favourites - hidden), where(favourite=True)
        rows = [NamedRow("favourite", "Favourites", shown or None, scope=scope, symbol="heart")]
        if hidden:
            tip, scope = "Left out of every other view and search", where(hidden=True)
            rows.append(NamedRow("hidden", "Hidden", len(hidden), tip, scope, "hidden"))
        self._rows.show_rows(rows)

    def _enable(self) -> None:
        for command in self._commands:
            command.setEnabled(self._list.current_id() is not None)
        favourite, hide = self.actions.favourite, self.actions.hide
        favourite.setChecked(is_favourite := self._all_in("favourite"))
        favourite.setIcon(self._icons["favourite" if is_favourite else "heart"])
        verb = "Unh&ide" if self._all_in("hidden") else "H&ide"
        hide.setText(verb)
        hide.setIconText(verb.replace("&", ""))


def _stars_text(count: int) -> str:
    return f"&{count} Star{'s' * (count > 1)}" if count else "&No Stars"
