"""Collections in the sidebar, and the commands that put the selection in one or move it there."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from imagehash_app.gui.collections.commands import CollectionCommands, named
from imagehash_app.gui.collections.drops import GapDrops, RowDrops
from imagehash_app.gui.collections.edits import CollectionEdits, quoted
from imagehash_app.gui.export.controller import ExportController
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.libraries.tree_sections import NamedRow
from imagehash_app.gui.menus import Menus, add_command, add_menu, menu_text
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import UndoStack
from imagehash_app.gui.widgets.keys import delete_shortcuts
from imagehash_app.gui.wording import counted
from imagehash_app.library.search.conditions import where
from imagehash_app.records import CollectionInfo


class CollectionController(QObject):
    def __init__(
        self,
        state: AppState,
        menus: Menus,
        tree: LibraryTree,
        grid: Grid,
        images: ActiveList,
        undo: UndoStack,
        exports: ExportController,
    ) -> None:
        super().__init__(state)
        self._state, self._grid, self._list = state, grid, images
        self.edits = CollectionEdits(state, undo)
        self.commands = CollectionCommands(state, tree.window(), self.edits, exports)
        self._known: dict[int, CollectionInfo] = {}
        self._former_names: dict[str, int] = {}
        """Ids by every name that they have had, since Back may return to an old one."""
        self._add_section(tree)
        self._add_commands(menus)
        self.grid_drops = GapDrops(grid, grid.tile_rect, self._is_shown_in_order)
        self.grid_drops.dropped.connect(self._place)
        state.library_changed.connect(self._switch_library)
        state.overview_changed.connect(self._follow_overview)
        state.search_changed.connect(self._follow_request)
        images.current_changed.connect(self._enable)
        self._enable()

    def _add_section(self, tree: LibraryTree) -> None:
        self.section = section = tree.add_section("COLLECTIONS", "collection", "New collection")
        self.row_menu, self._asked = QMenu(tree), 0
        self.row_menu.setAccessibleName("Collection")
        self._enable_row_menu = self.commands.fill(
            self.row_menu, lambda: self._known.get(self._asked)
        )
        section.add_requested.connect(self.commands.create)
        section.menu_requested.connect(self._offer_menu)
        section.rename_requested.connect(lambda key: self.commands.rename(self._known[key]))
        section.delete_requested.connect(lambda key: self.commands.delete(self._known[key]))
        self.row_drops = RowDrops(tree, section)
        self.row_drops.tiles_dropped.connect(self._take_tiles)
        self.row_drops.files_dropped.connect(self._take_files)

    def _add_commands(self, menus: Menus) -> None:
        self.add_menu = add_menu(menus.image, "A&dd to Collection")
        self._choices: list[QAction] = []
        self._new = add_command(self.add_menu, "&New Collection…", self._create, "Ctrl+Shift+N")
        self._remove = add_command(menus.image, "Re&move from Collection", self._take_out)
        self._remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._grid.addAction(self._remove)
        self._move_menu = menu = add_menu(menus.image, "Move in Co&llection")
        self._moves = [
            add_command(menu, "Move &Earlier", partial(self._shift, -1), "["),
            add_command(menu, "Move &Later", partial(self._shift, 1), "]"),
            add_command(menu, "Move to the &Start", partial(self._move_to_end, is_start=True)),
            add_command(menu, "Move to the E&nd", partial(self._move_to_end, is_start=False)),
        ]
        menus.of_picture.add(self.add_menu.menuAction(), self._new, self._remove)
        menus.of_grid.add(self._move_menu.menuAction(), *self._moves)

    def _shown(self) -> CollectionInfo | None:
        return named(self._state, self._state.search.condition.value("collection"))

    def _is_shown_in_order(self) -> bool:
        state = self._state
        return state.search.condition.value("collection") is not None and not (
            state.search.query or state.search.words or state.search.order in ("newest", "oldest")
        )

    def _in_hand(self) -> str | None:
        """The collection that the selection lies in."""
        return self._state.search.condition.value("collection")

    def _create(self) -> None:
        self.commands.create(self._list.selected_ids())

    def _add_to(self, name: str) -> None:
        self.edits.add(name, self._list.chosen_ids())

    def _take_out(self) -> None:
        if (name := self._in_hand()) and (ids := self._list.chosen_ids()):
            self.edits.remove(name, ids)
            self._list.step_past(ids)

    def _shift(self, step: int) -> None:
        if name := self._in_hand():
            self.edits.shift(name, self._list.chosen_ids(), step, self._list.ids().tolist())

    def _move_to_end(self, is_start: bool) -> None:
        if name := self._in_hand():
            before = int(self._list.ids()[0]) if is_start else None
            self.edits.place(name, self._list.chosen_ids(), before)

    def _place(self, ids: list[int], before: int | None) -> None:
        if name := self._state.search.condition.value("collection"):
            is_own = set(ids) <= set(self._grid.ids().tolist())
            (self.edits.place if is_own else self.edits.insert)(name, ids, before)

    def _take_tiles(self, key: int | None, ids: Sequence[int]) -> None:
        if key is None:
            self.commands.create(ids)
        else:
            self.edits.add(self._known[key].name, ids)

    def _take_files(self, key: int, paths: Sequence[Path]) -> None:
        self.edits.add_files(self._known[key].name, paths)

    def _offer_menu(self, key: int, point: QPoint) -> None:
        self._asked = key
        self._enable_row_menu()
        self.row_menu.popup(point)

    def _switch_library(self) -> None:
        self._former_names.clear()
        self._follow_overview()

    def _follow_overview(self) -> None:
        ordered = self._state.overview.collections if self._state.overview else []
        if ordered != list(self._known.values()):
            self._known = {each.id: each for each in ordered}
            self._former_names |= {each.name: each.id for each in ordered}
            self.section.show_rows(map(_row, ordered))
            self._offer_choices([each.name for each in ordered])
        self._follow_request()

    def _follow_request(self) -> None:
        """The grid stays with a collection that is renamed, and leaves one that is deleted."""
        state, name = self._state, self._state.search.condition.value("collection")
        if name is not None and state.overview:
            shown = self._shown() or self._known.get(self._former_names.get(name, 0))
            state.set_condition(
                state.search.condition.with_values(collection=shown.name if shown else None)
            )
            if not shown and name not in self._former_names:
                state.warned.emit(f"There is no collection {quoted(name)} any more.")
        self._enable()

    def _offer_choices(self, names: list[str]) -> None:
        for choice in self._choices:
            self.add_menu.removeAction(choice)
            choice.deleteLater()
        self._choices = [
            add_command(self.add_menu, menu_text(quoted(name)[1:-1]), partial(self._add_to, name))
            for name in names
        ]
        if names:
            self._choices.append(self.add_menu.insertSeparator(self._choices[0]))

    def _enable(self) -> None:
        has_image = self._list.current_id() is not None
        is_in_order = self._is_shown_in_order()
        for choice in self._choices:
            choice.setEnabled(has_image)
        self._remove.setVisible(self._shown() is not None)
        # Outside a collection, Delete is for the trash.
        keys = delete_shortcuts() if self._in_hand() else ()
        self._remove.setShortcuts([*map(QKeySequence, keys)])
        self._move_menu.menuAction().setVisible(is_in_order)
        self._remove.setEnabled(has_image)
        for command in self._moves:
            command.setEnabled(has_image and is_in_order)


def _row(collection: CollectionInfo) -> NamedRow:
    missing = counted(collection.missing, "more image")
    return NamedRow(
        collection.id,
        collection.name,
        collection.images,
        tip=f"{missing}, not in the library now" if collection.missing else "",
        scope=where(collection=collection.name),
    )
