"""Keeping the grid in step with the query, the words, the filters and the library."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from imagehash_app.gui.background.jobs import Job, or_reason
from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.grid.selection import row_of
from imagehash_app.gui.search import captions
from imagehash_app.gui.state import AppState
from imagehash_app.gui.timeline.headings import sections_of
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.passes.flaws import Flaws
from imagehash_app.library.passes.redraw import Redraw
from imagehash_app.library.search.by_flaws import NotChecked
from imagehash_app.library.search.search import Marks, Results, Search
from imagehash_app.progress import Progress
from imagehash_app.records import FACE

_NOTHING = Results(np.empty(0, np.int64))
_LINE_SHAPE = 1.2


class ResultsController(QObject):
    def __init__(self, state: AppState, grid: Grid, header: Header, loader: TileLoader) -> None:
        super().__init__(state)
        self._state, self._loader = state, loader
        self._grid, self._header = grid, header
        self._shown: object = None
        self._shown_marks: Marks = ()
        self._problem = ""
        """Why the words could not be searched for."""
        self._check: Job | None = None
        self._checked_for: object = None
        """The question whose check has not succeeded, so that a stopped one is not restarted."""
        self._awaits_check = False
        state.library_changed.connect(self._switch_library)
        state.overview_changed.connect(self._follow_overview)
        state.search_changed.connect(self._fetch)
        state.jobs.changed.connect(self._explain_emptiness)
        state.pass_jobs.changed.connect(self._explain_emptiness)
        state.pass_jobs.progressed.connect(self._note_redrawing)
        state.pass_jobs.ended.connect(self._show_redrawn)
        self._is_redrawing = False

    def _note_redrawing(self, progress: Progress) -> None:
        self._is_redrawing |= progress.stage == Redraw.stage

    def _show_redrawn(self) -> None:
        """Thumbnails are held by content, and an upgrade has changed some."""
        if self._is_redrawing:
            self._is_redrawing = False
            self._loader.reload()

    def _switch_library(self) -> None:
        self._loader.set_library(self._state.library)
        self._show(_NOTHING)
        if library := self._state.library:
            self._state.reader.prepare(library.tiles.load)

    def _follow_overview(self) -> None:
        self._loader.refresh()
        self._fetch()

    def _fetch(self) -> None:
        state = self._state
        if state.is_finding_copies:  # The copies controller fills the grid.
            state.reader.drop("results")
            self._shown = None
        elif state.library and self._can_answer():
            by = FACE if state.search.by == FACE else state.index
            search = replace(state.search, condition=state.condition_in_effect, by=by)
            work: Callable[[], Results | str | None] = partial(_tiles, state.library, search)
            if state.search.words or by == FACE:  # What goes wrong is then said in place.
                work = partial(or_reason, work)
                self._announce_search()
            state.reader.ask("results", work, self._receive)
        else:
            state.reader.drop("results")
            self._show(_NOTHING)

    def _can_answer(self) -> bool:
        state = self._state
        has_model = state.model is not None and not state.awaits_subjects
        return state.overview is not None and (has_model or not state.search.query)

    def _question(self) -> object:
        state = self._state
        search = state.is_ranking and (
            state.search.query,
            state.search.words,
            state.search.by_date,
            state.search.by == FACE,
            state.model,
        )
        return state.library, state.search.condition, search

    def _announce_search(self) -> None:
        """The first words wait a few seconds for the model."""
        if self._question() != self._shown:
            coverage = self._header.coverage.text()  # It stays, so that the grid holds still.
            self._header.show_heading(captions.title(self._state), "Searching…", coverage)

    def _receive(self, outcome: Results | str | None) -> None:
        if outcome is not None:
            self._checked_for = None
            self._show(outcome)
            return
        state = self._state
        if state.library and not self._is_checking() and self._checked_for != self._question():
            self._checked_for = self._question()
            self._check = Job(Flaws.stage, state.library.searcher.check_flaws, self._checked)
            state.pass_jobs.cancel_all()  # The other passes go on afterwards.
            state.pass_jobs.start(self._check)
        self._show(_NOTHING, awaits_check=True)

    def _is_checking(self) -> bool:
        return self._check in self._state.pass_jobs.pending

    def _checked(self, _: None) -> None:
        self._checked_for = None
        self._fetch()

    def _show(self, outcome: Results | str, awaits_check: bool = False) -> None:
        state, grid, self._awaits_check = self._state, self._grid, awaits_check
        results, self._problem = (_NOTHING, outcome) if isinstance(outcome, str) else (outcome, "")
        # More images for the same question must not move the grid under the user's eyes.
        is_update, self._shown = self._question() == self._shown, self._question()
        is_reranked, self._shown_marks = state.search.marks != self._shown_marks, state.search.marks
        coverage = results.warning or captions.coverage_note(state, results.ranking)
        subtitle = "" if awaits_check else captions.subtitle(state, results)
        self._header.show_heading(captions.title(state), subtitle, coverage)
        # Words and marks decide the order, which the distances would then seem to contradict.
        is_by_distance = state.has_distances and not state.search.marks
        if is_update and state.held is not None and not is_by_distance:
            results = _holding(state.held, state.results, results)
        grid.show_raws(results.with_raws)
        grid.show_notes({})
        grid.show_times(results.ranking.times if results.ranking else {})
        distances = results.ranking.distances if results.ranking and is_by_distance else None
        sections = captions.sections(results, state.search.by_date)
        if results.listing and state.overview:
            sections = sections_of(results.listing, state.overview.status.folders, state.noun)
        if is_update and is_reranked:
            grid.show_reranked(results.ids, distances, sections, results.shapes)
        else:
            grid.show_images(results.ids, distances, is_update, sections, results.shapes)
        grid.set_good(len(results.good_ids))
        if not is_update and state.is_ranking and len(results.ids):
            grid.focus_first()
        state.set_results(results)
        self._explain_emptiness()

    def _explain_emptiness(self) -> None:
        if self._state.is_finding_copies:
            return
        if self._awaits_check:
            self._grid.set_placeholder(*captions.before_flaws(self._is_checking()))
        elif self._problem:
            asked = "These words" if self._state.search.words else "This picture"
            self._grid.set_placeholder(f"{asked} could not be searched for", self._problem)
        else:
            self._grid.set_placeholder(*captions.placeholder(self._state))


def _tiles(library: AppLibrary, search: Search) -> Results | None:
    """None if the pictures must first be checked for flaws."""
    try:
        results = library.tiles.of(library.searcher.answer_now(search))
    except NotChecked:
        return None
    if results.by_text and results.shapes is not None:  # A receipt is too narrow for its line.
        has_line = results.by_text.content_ids.take(results.ids, mode="clip") > 0
        results = replace(results, shapes=np.maximum(results.shapes, has_line * _LINE_SHAPE))
    return results


def _holding(image_id: int, before: Results, after: Results) -> Results:
    """The new results, but with this image kept in its old place, even if they leave it out."""
    old_row, old, new = row_of(image_id, before.ids), before.ranking, after.ranking
    if old_row is None or old is None or new is None:
        return after
    others = new.ids != image_id
    row = min(old_row, int(others.sum()))

    def held(old_values: np.ndarray, values: np.ndarray) -> np.ndarray:
        own = old_values[old_row] if others.all() else values[~others]
        return np.insert(values[others], row, own)

    ranking = replace(new, ids=held(old.ids, new.ids), distances=held(old.distances, new.distances))
    if image_id in old.times:  # The mark is on that frame.
        ranking = replace(ranking, times={**new.times, image_id: old.times[image_id]})
    if old.scores is not None and new.scores is not None:
        good = int(others[: new.good].sum())
        good += row < good or (row == good and old_row < old.good)
        ranking = replace(ranking, scores=held(old.scores, new.scores), good=good)
    shapes = (
        None if before.shapes is None or after.shapes is None else held(before.shapes, after.shapes)
    )
    return replace(after, ids=ranking.ids, ranking=ranking, shapes=shapes)
