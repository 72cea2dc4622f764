"""Saving the search on screen, and the sidebar's list of those that are saved."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu

from imagehash_app.gui.filters.scope import count_conditions, scope_name
from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.libraries.tree_sections import NamedRow
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import Step, UndoStack
from imagehash_app.gui.widgets.naming import NameDialog, Outlook
from imagehash_app.gui.wording import counted, file_name
from imagehash_app.library.search.conditions import ANYTHING, Condition
from imagehash_app.library.search.saved import (
    MAX_NAME_LENGTH,
    Gone,
    Opened,
    SavedSearch,
    Searches,
    Version,
)
from imagehash_app.library.search.search import Search
from imagehash_app.text import identity


class SavedSearchController(QObject):
    """It must hear of a choice in the tree before the filters do: see ``_leave``."""

    def __init__(self, state: AppState, menus: Menus, tree: LibraryTree, undo: UndoStack) -> None:
        super().__init__(state)
        self._state, self._tree, self._undo = state, tree, undo
        self._saved: dict[int, SavedSearch] = {}
        self._last: tuple[int, Search] | None = None
        """The search that was last opened or saved, and what it asks."""
        self.section = section = tree.add_section("SAVED SEARCHES", "search", "Save this search")
        menus.of_grid.add(add_command(menus.search, "Sa&ve Search…", self.ask_to_save, "Ctrl+S"))
        section.add_requested.connect(self.ask_to_save)
        section.chosen.connect(self.open)
        section.menu_requested.connect(self._offer_menu)
        section.rename_requested.connect(self.ask_to_rename)
        section.delete_requested.connect(self.delete)
        tree.filters_chosen.connect(self._leave)
        state.library_changed.connect(self._switch_library)
        state.overview_changed.connect(self._fetch)
        state.search_changed.connect(self._highlight)

    def open(self, search_id: int) -> None:
        if library := self._state.library:
            work = partial(_open, library.searches, search_id, self._state.edits.barrier())
            self._state.reader.ask("query", work, partial(self._show, search_id))

    def ask_to_save(self) -> None:
        search = self._state.search
        if not _asks_something(search):
            self._state.informed.emit("Search for something or set a filter, and then save that.")
            return
        name = self._name_of_refined(search) or _suggested_name(search)
        save = partial(self._store, "Save", search=search)
        self._ask_for_name("Save this search", name, self._foresee_saving, save)

    def update(self, search_id: int) -> None:
        if saved := self._saved.get(search_id):
            self._store("Update", saved.name, self._state.search)

    def ask_to_rename(self, search_id: int) -> None:
        def foresee(name: str) -> Outlook:
            is_taken = self._is_taken(name, search_id)
            return Outlook(
                "Rename", "Another search has this name." if is_taken else "", not is_taken
            )

        if saved := self._saved.get(search_id):
            rename = partial(self._rename, saved)
            self._ask_for_name(f"Rename “{saved.name}”", saved.name, foresee, rename)

    def delete(self, search_id: int) -> None:
        if saved := self._saved.get(search_id):
            news = f"The search “{saved.name}” was deleted. Edit > Undo brings it back."
            self._change(f"Delete Search “{saved.name}”", lambda s: s.delete(search_id), news)

    def _ask_for_name(
        self, heading: str, name: str, foresee: Callable[[str], Outlook], use: Callable[[str], None]
    ) -> None:
        dialog = NameDialog(self._tree.window(), heading, name, foresee, MAX_NAME_LENGTH)
        dialog.named.connect(use)
        dialog.open()

    def _foresee_saving(self, name: str) -> Outlook:
        if self._is_taken(name):
            return Outlook("Replace", "This replaces the saved search of that name.")
        return Outlook(
            "Save", "It will stand in the sidebar, and show what matches whenever you open it."
        )

    def _is_taken(self, name: str, own_id: int | None = None) -> bool:
        others = (each for each in self._saved.values() if each.id != own_id)
        return any(identity(each.name) == identity(name) for each in others)

    def _rename(self, saved: SavedSearch, name: str) -> None:
        if name != saved.name:
            news = f"“{saved.name}” is now “{name}”."
            self._change(f"Rename Search “{saved.name}”", lambda s: s.rename(saved.id, name), news)

    def _store(self, verb: str, name: str, search: Search) -> None:
        news = f"The search is saved as “{name}”."
        self._change(f"{verb} Search “{name}”", lambda s: s.save(name, search), news, search)

    def _change(
        self,
        name: str,
        work: Callable[[Searches], Version],
        news: str,
        search: Search | None = None,
    ) -> None:
        """``search`` is what the search will ask, if that changes."""
        if not (library := self._state.library):
            return

        def done(former: Version) -> None:
            if search and library is self._state.library:
                self.note(former.id, search)
            self._state.informed.emit(news)

        def follow(applied: bool) -> None:
            if search and not applied:
                self._last = None
                self._highlight()

        searches = library.searches
        reversal = partial(_step_to, searches)
        self._undo.perform(name, partial(work, searches), reversal, done, follow)

    def _show(self, search_id: int, opened: Opened) -> None:
        self._state.restore(search := opened.search)
        self.note(search_id, search)
        if opened.gone:
            self._state.warned.emit(f"{loss(opened.gone)}, so all images were searched.")

    def note(self, search_id: int, search: Search) -> None:
        """Highlight this search whenever the window asks just that."""
        self._last = search_id, search
        self._highlight()

    def on_show(self) -> int | None:
        last = self._last
        return (
            last[0] if last and last[0] in self._saved and last[1] == self._state.search else None
        )

    def _highlight(self) -> None:
        self.section.show_current(self.on_show())

    def _name_of_refined(self, search: Search) -> str:
        """The last search's name, if this is that search with other marks or filters."""
        if not self._last or self._last[0] not in self._saved:
            return ""
        search_id, last = self._last
        is_same = (last.query, last.words) == (search.query, search.words)
        return self._saved[search_id].name if is_same and (last.query or last.words) else ""

    def _leave(self, scope: Condition) -> None:
        """A folder or a label narrows a saved search like any other, but "All images" leaves it."""
        if scope == ANYTHING and self.on_show() is not None:
            search = self._state.search
            self._state.restore(replace(search, query=None, marks=(), words="", condition=scope))

    def _offer_menu(self, search_id: int, point: QPoint) -> None:
        menu = QMenu(self._tree)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName("Saved search")
        update = add_command(
            menu, "&Update to the Search on Screen", partial(self.update, search_id)
        )
        update.setEnabled(_asks_something(self._state.search))
        add_command(menu, "&Rename…", partial(self.ask_to_rename, search_id))
        menu.addSeparator()
        add_command(menu, "&Delete", partial(self.delete, search_id))
        menu.popup(point)

    def _switch_library(self) -> None:
        self._last = None
        self._list([])

    def _fetch(self) -> None:
        if library := self._state.library:
            self._state.reader.ask("saved searches", library.searches.all, self._list)

    def _list(self, searches: list[SavedSearch]) -> None:
        self._saved = {each.id: each for each in searches}
        self.section.show_rows(map(_row, searches))
        self._highlight()


def _asks_something(search: Search) -> bool:
    return bool(search.query or search.words) or search.condition != ANYTHING


def _row(saved: SavedSearch) -> NamedRow:
    symbol = "image" if saved.picture is not None else "search" if saved.words else "filter"
    return NamedRow(saved.id, saved.name, tip=_description(saved), symbol=symbol)


def _open(searches: Searches, search_id: int, await_edits: Callable[[], None]) -> Opened:
    await_edits()
    return searches.open(search_id)


def _step_to(searches: Searches, version: Version) -> Step:
    return lambda: _step_to(searches, searches.revert(version))


def _suggested_name(search: Search) -> str:
    if search.query and not search.words:
        return f"{'Copies of' if search.wants_copies else 'Like'} {search.query.name}"
    return search.words or scope_name(search.condition) or search.condition.value("name") or ""


def _description(saved: SavedSearch) -> str:
    scope, conditions = scope_name(saved.condition), count_conditions(saved.condition)
    parts = [
        saved.words and f"Words: {saved.words}",
        saved.picture and f"Picture: {saved.picture}",
        saved.marks and counted(saved.marks, "mark"),
        conditions and counted(conditions, "filter"),
        f"{loss(saved.gone)}." if saved.gone else scope and f"In {scope}",
    ]
    return "\n".join(str(part) for part in parts if part)


def loss(gone: Gone) -> str:
    kind, scope = next(iter(gone.items()))
    name = file_name(scope) if isinstance(scope, Path) else scope
    return f"The {kind} “{name}” is no longer in this library"
