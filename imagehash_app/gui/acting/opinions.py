"""Favourite, stars and hide: each written as an edit, announced, and named for Undo."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal

from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import Step, UndoStack
from imagehash_app.gui.wording import counted
from imagehash_app.library.opinions.opinions import Opinion, OpinionChange, Opinions


class OpinionEdits(QObject):
    changed = Signal()

    def __init__(self, state: AppState, images: ActiveList, undo: UndoStack) -> None:
        super().__init__(state)
        self._state, self._list, self._undo = state, images, undo
        self.ids = dict.fromkeys(("favourite", "hidden"), frozenset[int]())
        """Ahead of the library, so that a quick second key sees the first one's effect."""
        state.library_changed.connect(self._follow_overview)
        state.overview_changed.connect(self._follow_overview)

    def set_favourite(self, ids: Sequence[int], is_on: bool) -> None:
        if is_on:
            self._set("favourite", ids, True, "Add to Favourites", "Added {} to Favourites.")
        else:
            self._set(
                "favourite", ids, False, "Remove from Favourites", "Took {} out of Favourites."
            )

    def set_hidden(self, ids: Sequence[int], is_on: bool) -> None:
        if is_on:
            self._set("hidden", ids, True, "Hide", "Hid {}. See Hidden in the sidebar.")
        else:
            self._set("hidden", ids, False, "Unhide", "Brought {} back into view.")

    def set_stars(self, ids: Sequence[int], stars: int) -> None:
        if stars:
            given = counted(stars, "star")
            self._set("rating", ids, stars, f"Give {given.title()}", f"Gave {{}} {given}.")
        else:
            self._set("rating", ids, 0, "Remove Stars", "Took the stars off {}.")

    def _set(self, name: Opinion, ids: Sequence[int], value: int, title: str, news: str) -> None:
        """``news`` has a place for the number of images."""
        if not (ids and (library := self._state.library)):
            return
        news = news.format(counted(len(ids), self._state.noun))
        self._undo.perform(
            title,
            lambda: library.opinions.set(name, library.tiles.with_raws(ids), value),
            lambda change: _undoing(library.opinions, change) if change else None,
            lambda _: self._state.informed.emit(news),
        )
        if self._takes_out_of_view(name, value):
            self._list.step_past(ids)
        if (held := self.ids.get(name)) is not None:
            self.ids[name] = held.union(ids) if value else held.difference(ids)
            self.changed.emit()

    def _takes_out_of_view(self, name: Opinion, value: int) -> bool:
        terms = self._state.results.sentence.terms
        said = (each for term in terms if not term.negated for each in term.readings[:1])
        wanted: dict[str, Any] = {each.field: each.wanted for each in said}
        wanted |= self._state.search.condition.values()
        if name == "hidden":
            return value != wanted.get("hidden", False)
        return bool(value < wanted.get("min_rating" if name == "rating" else name, 0))

    def _follow_overview(self) -> None:
        overview = self._state.overview
        if overview is None:
            self.ids = dict.fromkeys(self.ids, frozenset())
        elif not self._state.edits.is_busy():  # Otherwise it is stale, and another will follow.
            self.ids = {"favourite": overview.tally.favourites, "hidden": overview.tally.hidden}
        self.changed.emit()


def _undoing(opinions: Opinions, change: OpinionChange) -> Step:
    return lambda: _undoing(opinions, opinions.undo(change))
