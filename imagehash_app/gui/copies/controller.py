"""The Copies mode: the grid while it shows verified copies of the query."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.filters.scope import count_conditions, scope_name
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.state import AppState
from imagehash_app.gui.wording import shortened
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.conditions import Condition
from imagehash_app.library.search.search import Query, Results

MOST_COPIES = 50
_IDENTICAL, _ALIKE = "identical file", "looks the same"


@dataclass(frozen=True)
class _Answer:
    changes: dict[int, str] = field(default_factory=dict)
    """By image id, the likeliest original first."""
    is_complete: bool = True
    problem: Exception | None = None
    times: dict[int, float] = field(default_factory=dict)
    shapes: np.ndarray | None = None


class CopiesController(QObject):
    def __init__(self, state: AppState, grid: Grid, header: Header) -> None:
        super().__init__(state)
        self._state, self._grid, self._header = state, grid, header
        self._question: object = None
        self._answer: _Answer | None = None
        self._job: Job | None = None
        self._may_prepare = True
        """False once fingerprinting starts, so that it is not restarted if cancelled or failed."""
        self._has_just_prepared = False
        state.search_changed.connect(self._follow)
        state.overview_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        state = self._state
        if not (state.search.wants_copies and state.library and state.search.query):
            state.reader.drop("copies")
            self._question = None
            return
        question = (state.library, state.search.query, state.condition_in_effect)
        if question != self._question:
            self._question, self._answer, self._may_prepare = question, None, True
            self._fill_grid(_Answer())
        if not self._is_preparing():
            prepares = self._may_prepare and not self._has_just_prepared
            state.reader.ask("copies", partial(_find, *question, prepares), self._receive)
        self._describe()

    def _is_preparing(self) -> bool:
        return self._job in self._state.pass_jobs.pending

    def _receive(self, answer: _Answer | None) -> None:
        state = self._state
        if answer is not None:
            self._answer = answer
            self._may_prepare |= self._has_just_prepared
            self._has_just_prepared = False
            self._fill_grid(answer)
            if answer.problem:
                state.report(answer.problem)
        elif state.library:
            self._may_prepare = False
            self._job = Job("Preparing to find copies", state.library.copies.prepare, self._done)
            state.pass_jobs.cancel_all()  # The other passes go on afterwards.
            state.pass_jobs.start(self._job)
        self._describe()

    def _done(self, _: None) -> None:
        self._has_just_prepared = True  # The end of any job asks the question again.

    def _fill_grid(self, answer: _Answer) -> None:
        changes = answer.changes
        ids = np.array(list(changes), np.int64)
        is_update = bool(self._grid.count() and changes)
        self._grid.show_times(answer.times)
        self._grid.show_images(ids, keep_position=is_update, shapes=answer.shapes)
        self._grid.show_notes({image_id: _tag(text) for image_id, text in changes.items()})
        if changes and not is_update:
            self._grid.focus_first()
        self._state.set_results(Results(ids, changes=changes))

    def _describe(self) -> None:
        query, filters, answer = (
            self._state.search.query,
            self._state.condition_in_effect,
            self._answer,
        )
        if query is None:
            return
        if answer is not None:
            summary, placeholder = _summary(answer, filters), _verdict(answer, query, filters)
        elif self._is_preparing():
            summary = "Preparing…"
            placeholder = (
                "Preparing to find copies",
                "Each image is fingerprinted once. Results appear when that is done.",
            )
        else:
            summary = "Checking…"
            placeholder = "Looking for copies…", "The likely images are compared pixel by pixel."
        self._header.show_heading(f"Copies of {query.name}", summary)
        self._grid.set_placeholder(*placeholder)


def _find(library: AppLibrary, query: Query, filters: Condition, prepares: bool) -> _Answer | None:
    """None if the library must be prepared first."""
    whole = query.whole.example
    source = None if query.cut_from else query.source
    try:
        is_ready = library.copies.is_ready()
        if prepares and not is_ready:
            return None
        found = library.copies.find(query.example, MOST_COPIES + 1, filters, source=source)
        copies = [copy for copy in found if copy.image_id != whole.image_id][:MOST_COPIES]
        times = {copy.image_id: copy.time for copy in copies if copy.time is not None}
        ids = [copy.image_id for copy in copies]
        infos, shapes = (
            library.images.info(ids, times),
            library.tiles.shapes(np.array(ids, np.int64)),
        )
        is_complete = is_ready and not library.copies.awaits_indexing()
    except Exception as error:  # The grid must not be left saying that it is busy.
        return _Answer(problem=error)
    digest = query.example.digest
    same = {each.id: _IDENTICAL for each in infos if digest == each.picture_digest}
    changes = {
        copy.image_id: same.get(copy.image_id) or ", ".join(copy.changes) or _ALIKE
        for copy in copies
    }
    return _Answer(changes, is_complete, times=times, shapes=shapes)


def _tag(changes: str) -> str:
    """A change says what was done to the query. Alone, it would be read as a word on its tile."""
    return changes if changes in (_IDENTICAL, _ALIKE) else f"yours is {changes}"


def _summary(answer: _Answer, filters: Condition) -> str:
    if answer.problem:
        return "Not checked"
    count = len(answer.changes)
    first = "The first " if count == MOST_COPIES else ""
    found = {0: "No copies", 1: "1 copy"}.get(count, f"{first}{count} copies")
    found += f" in {shortened(scope)}" if (scope := scope_name(filters)) else ""
    found += " matching the filters" if count_conditions(filters) else ""
    if not answer.is_complete:
        return f"{found} so far; some images are not checked yet"
    return f"{found}, the likeliest original first" if count else found


def _verdict(answer: _Answer, query: Query, filters: Condition) -> tuple[str, str]:
    if answer.problem:
        return "The search for copies failed", "Help > Show Log has the details."
    if not answer.is_complete:
        return "No copy so far", "Some images are not checked yet. Search again to continue."
    if count_conditions(filters):
        return "No copy matches the filters", "Loosen or clear the filters (Ctrl+L)."
    scope = scope_name(filters)
    is_indexed = query.whole.example.image_id is not None
    title = f"No {'other ' if is_indexed else ''}copy in {scope or 'this library'}"
    if scope:
        return title, "Choose All images to search the whole library."
    resembling = "Looks alike shows pictures that only resemble it."
    if query.cut_from:
        return title, f"Try a box around more of it. {resembling}"
    return title, (
        "If the photo is only a part of your picture, as in a screenshot, drag a box around it "
        f"in the sidebar, or press Ctrl+Shift+X. {resembling}"
    )
