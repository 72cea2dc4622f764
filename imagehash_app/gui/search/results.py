"""Keeping the grid in step with the query, the filters and the library."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.filters.conditions import count_conditions, scope_name
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.grid.selection import row_of
from imagehash_app.gui.marks import Marks, Query
from imagehash_app.gui.state import AppState, Results
from imagehash_app.gui.wording import counted
from imagehash_app.library.library import Library
from imagehash_app.records import Filters

_NOTHING = Results(np.empty(0, np.int64))


class ResultsController(QObject):
    def __init__(self, state: AppState, grid: Grid, header: Header, loader: TileLoader) -> None:
        super().__init__(state)
        self._state, self._loader = state, loader
        self._grid, self._header = grid, header
        self._shown: object = None
        self._shown_marks: Marks = ()
        state.library_changed.connect(self._switch_library)
        state.overview_changed.connect(self._follow_overview)
        state.request_changed.connect(self._fetch)
        state.jobs.changed.connect(self._explain_emptiness)

    def _switch_library(self) -> None:
        self._loader.set_library(self._state.library)
        self._show(_NOTHING)

    def _follow_overview(self) -> None:
        self._loader.refresh()
        self._fetch()

    def _fetch(self) -> None:
        state = self._state
        if state.is_finding_copies:  # The copies controller fills the grid.
            state.reader.drop("results")
            self._shown = None
        elif state.library and state.overview and (state.model or not state.query):
            filters = state.filters_in_effect
            work = partial(_find, state.library, state.query, state.marks, filters)
            state.reader.ask("results", work, self._show)
        else:
            state.reader.drop("results")
            self._show(_NOTHING)

    def _show(self, results: Results) -> None:
        state, grid = self._state, self._grid
        # More images for the same question must not move the grid under the user's eyes.
        question = (state.library, state.query, state.filters, state.query and state.model)
        is_update, self._shown = question == self._shown, question
        is_reranked, self._shown_marks = state.marks != self._shown_marks, state.marks
        self._header.show_heading(*_heading(state, len(results.ids)))
        if is_update and state.held is not None:
            results = _holding(state.held, state.results, results)
        grid.show_notes({})
        distances = results.ranking.distances if results.ranking else None
        if is_update and is_reranked:
            grid.show_reranked(results.ids, distances)
        else:
            grid.show_images(results.ids, distances, keep_position=is_update)
        if not is_update and results.ranking and len(results.ids):
            grid.select_id(int(results.ids[0]))
        self._explain_emptiness()
        state.set_results(results)

    def _explain_emptiness(self) -> None:
        if not self._state.is_finding_copies:
            self._grid.set_placeholder(*_placeholder(self._state))


def _find(library: Library, query: Query | None, marks: Marks, filters: Filters) -> Results:
    if query is None:
        return Results(library.images.ids(filters))
    liked = [mark.query.example for mark in marks if mark.good]
    unliked = [mark.query.example for mark in marks if not mark.good]
    ranking = library.rank(query.example, filters=filters, liked=liked, unliked=unliked)
    return Results(ranking.ids, ranking)


def _holding(image_id: int, before: Results, after: Results) -> Results:
    """The new results, but with this image kept in its old place, even if they leave it out."""
    row = row_of(image_id, before.ids)
    if row is None or before.ranking is None or after.ranking is None:
        return after
    others = after.ids != image_id
    distance = before.ranking.distances[row] if others.all() else after.ranking.distances[~others]
    row = min(row, int(others.sum()))
    ids = np.insert(after.ids[others], row, image_id)
    distances = np.insert(after.ranking.distances[others], row, distance)
    return Results(ids, replace(after.ranking, ids=ids, distances=distances))


def _heading(state: AppState, count: int) -> tuple[str, str]:
    query, filters = state.query, state.filters_in_effect
    scope = scope_name(filters)
    images = counted(count, "matching image" if count_conditions(filters) else "image")
    if query is None:
        return scope or "All images", images
    within = f" in {scope}" if scope else ""
    return f"Similar to {query.name}", f"{images}{within}, {_order(state.marks)}"


def _order(marks: Marks) -> str:
    if not marks:
        return "fewest differing bits first"
    counts = Counter("good" if mark.good else "bad" for mark in marks)
    kinds = [kind for kind in ("good", "bad") if counts[kind]]
    phrase = " and ".join(f"{counts[kind]} {kind}" for kind in kinds)
    return f"refined by {phrase} example{'s' if counts[kinds[-1]] > 1 else ''}"


def _placeholder(state: AppState) -> tuple[str, str]:
    if state.overview is None:
        return "", ""
    if state.query and state.overview.status.images and not state.model:
        if state.jobs.pending:
            return "Almost ready", "Results appear as soon as the first images are indexed."
        return "Indexing is not finished", "Choose File > Rescan Folders to finish it."
    filters = state.filters_in_effect
    if count_conditions(filters) == 1 and filters.max_distance is not None:
        title = f"Nothing within {counted(filters.max_distance, 'bit')}"
        return title, "Raise the distance in the filters (Ctrl+L), or clear it."
    if count_conditions(filters):
        wider = ", or choose All images" if scope_name(filters) else ""
        return "No images match the filters", f"Loosen or clear the filters (Ctrl+L){wider}."
    if scope_name(filters):
        return "No images here", "Choose All images to see the whole library."
    if state.jobs.pending:
        return "Getting your library ready", "Images appear here as they are indexed."
    return "No images yet", "Drop a folder of photos here, or choose File > Rescan Folders."
