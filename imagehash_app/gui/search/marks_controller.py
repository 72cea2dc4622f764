"""More like this, less like that: marking results, and adding pictures to a search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject

from imagehash_app.errors import AppError
from imagehash_app.gui import marks
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.menus import Menus, add_command, add_menu
from imagehash_app.gui.search.controller import QueryController, Readings, read_pictures
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import UndoEntry, UndoStack
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.search import Mark, Marks, Query, Search

_NAMES = {True: "More Like This", False: "Less Like This"}
_SEARCHES_WITH_UNDO = 10
"""Undo keeps a search's pictures in memory, and a pasted one can be large."""


@dataclass(eq=False)
class _Edit:
    """It can be undone from the moment that it is asked for, while its pictures are being read."""

    pictures: Sequence[OfferedPicture]
    apply: Callable[[Marks, Sequence[Query]], Marks]
    held: int | None = None
    is_wanted: bool = True
    before: Search | None = None
    after: Marks = ()


class MarksController(QObject):
    def __init__(
        self,
        state: AppState,
        menus: Menus,
        grid: Grid,
        images: ActiveList,
        queries: QueryController,
        undo: UndoStack,
    ) -> None:
        super().__init__(state)
        self._state, self._grid, self._queries = state, grid, queries
        self._list = images
        self._panel = queries.card.marks
        self._undo = undo
        self._waiting: dict[_Edit, UndoEntry] = {}
        self._made: dict[object, list[UndoEntry]] = {}
        """By search, the oldest first."""
        menus.image.addSeparator()
        menu = add_menu(menus.image, "&Refine Search")
        self._verdicts = [
            add_command(menu, "&More Like This", partial(self.mark_selection, True), "G"),
            add_command(menu, "&Less Like This", partial(self.mark_selection, False), "B"),
        ]
        self._add = add_command(menu, "&Add Picture to Search…", self._choose, "Ctrl+Shift+A")
        self._clear = add_command(menu, "Clear Mar&ks", self.clear)
        menus.of_picture.add(*self._verdicts, self._add, self._clear)
        self._panel.add_button.clicked.connect(self._choose)
        self._panel.clear_button.clicked.connect(self.clear)
        self._panel.removed.connect(self._remove)
        self._grid.mark_clicked.connect(lambda image_id, good: self._mark([image_id], good))
        self._list.current_changed.connect(self._enable)
        self._state.library_changed.connect(self._made.clear)
        self._state.query_changed.connect(self._forget_waiting)
        self._state.search_changed.connect(self._show)
        self._show()

    def mark_selection(self, good: bool) -> None:
        if ids := self._list.chosen_ids():
            self._mark(ids, good)

    def add(self, pictures: Sequence[OfferedPicture]) -> None:
        if not self._state.is_ranking:
            self._queries.search_for(*pictures)
        else:
            self._request("Add to Search", _Edit(pictures, partial(marks.added, good=True)))

    def clear(self) -> None:
        self._forget_waiting()
        self._make_now("Clear Marks", ())

    def _choose(self) -> None:
        if pictures := self._queries.ask_for_pictures("Add Pictures to the Search"):
            self.add(pictures)

    def _mark(self, ids: list[int], good: bool) -> None:
        held = ids[0] if len(ids) == 1 else None
        pictures = [*map(self._list.picture, ids)]
        self._request(_NAMES[good], _Edit(pictures, partial(marks.toggled, good=good), held))

    def _remove(self, mark: Mark) -> None:
        self._make_now("Remove Mark", marks.without(self._state.search.marks, [mark.query]))

    def _make_now(self, name: str, changed: Marks) -> None:
        if changed != self._state.search.marks:
            edit = _Edit((), lambda *_: changed)
            self._make(edit, self._undo.note(name, partial(self._follow_undo, edit)), changed)

    def _request(self, name: str, edit: _Edit) -> None:
        if library := self._state.library:
            # A new read supersedes the last, so it takes on the edits that one had not made.
            self._waiting[edit] = self._undo.note(name, partial(self._follow_undo, edit))
            self._state.reader.ask("marks", partial(_read, library, [*self._waiting]), self._apply)

    def _apply(self, readings: list[Readings]) -> None:
        waiting, self._waiting = self._waiting, {}
        for (edit, change), reading in zip(waiting.items(), readings, strict=True):
            try:
                if edit.is_wanted:
                    self._use(edit, change, reading.pictures)
            except AppError as error:
                self._state.report(error)
            if edit.before is None:
                self._undo.forget(change)
            if reading.problem:
                self._state.report(reading.problem)

    def _use(self, edit: _Edit, change: UndoEntry, pictures: list[Query]) -> None:
        state = self._state
        own = state.search.query.identity if state.search.query else None
        others = [each for each in pictures if each.identity != own]
        if others:
            changed = edit.apply(state.search.marks, others)
            marks.check_count(len(changed))
            name = "Remove Mark" if len(changed) < len(state.search.marks) else change.name
            what = f"“{others[0].name}”" if len(others) == 1 else f"({len(others)} pictures)"
            self._undo.rename(change, f"{name} {what}")
            self._make(edit, change, changed)
        elif pictures:
            state.informed.emit("That is the picture you are searching with. Mark another.")

    def _make(self, edit: _Edit, change: UndoEntry, changed: Marks) -> None:
        edit.before, edit.after = self._state.search, changed
        search = _search_of(edit.before)
        self._made[search] = [*self._made.pop(search, []), change]
        for old in list(self._made)[:-_SEARCHES_WITH_UNDO]:
            self._undo.forget(*self._made.pop(old))
        self._state.change(edit.held, marks=changed)

    def _follow_undo(self, edit: _Edit, applied: bool) -> None:
        """If the user has gone on to another search, the one that was marked comes back."""
        state, edit.is_wanted = self._state, applied
        if edit.before is None:
            return
        wanted = edit.after if applied else edit.before.marks
        if state.is_ranking and _search_of(state.search) == _search_of(edit.before):
            state.change(marks=wanted)
        else:
            state.restore(replace(edit.before, marks=wanted))

    def _forget_waiting(self) -> None:
        self._undo.forget(*self._waiting.values())
        self._waiting = {}
        self._state.reader.drop("marks")

    def _show(self) -> None:
        state = self._state
        verdicts = {mark.query.identity: mark.good for mark in state.search.marks}
        searched = state.search.query.identity if state.search.query else state.search.words
        self._grid.show_marks(searched if state.is_ranking else None, verdicts)
        self._panel.show_marks(state.search.marks)
        self._panel.setVisible(state.has_distances or (state.is_ranking and bool(verdicts)))
        self._enable()

    def _enable(self) -> None:
        is_searching = self._state.is_ranking
        for verdict in self._verdicts:
            verdict.setEnabled(is_searching and self._list.current_id() is not None)
        self._add.setEnabled(is_searching)
        self._clear.setEnabled(is_searching and bool(self._state.search.marks))


def _search_of(search: Search) -> object:
    return search.query, search.words


def _read(library: AppLibrary, edits: list[_Edit]) -> list[Readings]:
    return [read_pictures(library, edit.pictures) for edit in edits]
