"""Reopening each library where it was left."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from imagehash_app.errors import AppError
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.saved_searches.controller import SavedSearchController, loss
from imagehash_app.gui.state import AppState
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.saved import Opened, Place


class Resume(QObject):
    """The search is asked only once the grid has been filled, so that opening never waits for it.
    Whatever the user does before then wins."""

    def __init__(self, state: AppState, grid: Grid, saved: SavedSearchController) -> None:
        super().__init__(state)
        self._state, self._grid, self._saved = state, grid, saved
        self._start = state.search
        self._is_due = self._is_filled = False
        self._left: Opened | None = None
        self._awaited: Place | None = None
        """Where to go once the images of the search that was asked again arrive."""
        state.library_changed.connect(self._read)
        state.library_leaving.connect(self._write)
        state.search_changed.connect(self._follow_request)
        state.results_changed.connect(self._follow_results)

    def give_way(self) -> None:
        self._is_due, self._left, self._awaited = False, None, None

    def _read(self) -> None:
        self.give_way()
        self._is_due, self._is_filled, self._start = True, False, self._state.search
        if library := self._state.library:
            work = partial(_left_off, library, self._state.edits.barrier())
            self._state.reader.ask("left off", work, self._receive)

    def _receive(self, left: Opened | None) -> None:
        self._left, self._is_due = left, self._is_due and left is not None
        self._ask_again()

    def _ask_again(self) -> None:
        if self._is_due and self._is_filled and (left := self._left):
            self.give_way()
            self._state.restore(left.search)
            self._awaited = left.place
            if left.place.saved_id is not None:
                self._saved.note(left.place.saved_id, self._state.search)
            if left.gone:
                self._state.informed.emit(f"{loss(left.gone)}.")

    def _follow_request(self) -> None:
        self._awaited = None
        if replace(self._state.search, by=self._start.by) != self._start:
            self.give_way()

    def _follow_results(self) -> None:
        grid = self._grid
        if (place := self._awaited) and grid.count():
            self._awaited = None
            if place.selected_id is not None:
                grid.select_id(place.selected_id)
            grid.scroll_to_id(place.top_id or int(grid.ids()[0]))
        self._is_filled = self._state.overview is not None
        self._ask_again()

    def _write(self) -> None:
        library, grid = self._state.library, self._grid
        if library is None or self._is_due:
            return
        search = self._state.search
        place = Place(grid.first_visible_id(), grid.current_id(), self._saved.on_show())
        place = self._awaited or place

        def write() -> None:
            with suppress(AppError):  # Nobody asked for it, and the library may be read-only.
                library.searches.leave_off(search, place)

        self._state.edits.submit(write, lambda _: None)


def _left_off(library: AppLibrary, await_edits: Callable[[], None]) -> Opened | None:
    await_edits()
    with suppress(AppError):
        return library.searches.left_off()
    return None
