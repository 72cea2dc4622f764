"""What the window knows. Controllers change it, and follow it through its signals."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from imagehash_app.errors import LibraryDamaged
from imagehash_app.gui.background.edits import Edits
from imagehash_app.gui.background.jobs import JobQueue, ReadLane, explain, or_reason
from imagehash_app.gui.overview import Overview, Surveyor
from imagehash_app.gui.wording import changes, vanishing
from imagehash_app.hashing import DEFAULT_METHOD
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.conditions import ANYTHING, Condition
from imagehash_app.library.search.search import Marks, Query, Results, Search
from imagehash_app.records import (
    FACE,
    LOOK,
    SUBJECT,
    IndexInfo,
    IndexReport,
    ModelInfo,
)


class AppState(QObject):
    library_leaving = Signal()
    """The library is about to be closed. An edit that is submitted now is still written."""
    library_changed = Signal()
    overview_changed = Signal()
    search_changed = Signal()
    """Any part of ``search`` changed."""
    query_changed = Signal()
    """There is another query or there are other words. It comes just before ``search_changed``."""
    results_changed = Signal()
    scanned = Signal()
    """A run of indexing has come to its end."""
    found_damaged = Signal(object)
    """The path of a library that is damaged."""
    warned = Signal(str)
    """A problem, which stays in view until it is dismissed."""
    informed = Signal(str)
    """News, which fades."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.library: AppLibrary | None = None
        self.overview: Overview | None = None
        self.search = Search()
        self.held: int | None = None
        """The image just marked. It keeps its place in the grid, so a slip is easily undone."""
        self.results = Results(np.empty(0, np.int64))
        self.jobs = JobQueue(self)
        self.pass_jobs = JobQueue(self)
        """Getting models and running passes, which may take days."""
        self.reader = ReadLane(self)
        self.edits = Edits(self)
        self.warm_up: list[Future] = []
        """What the first search under the present model would wait for."""
        self._opened: list[AppLibrary] = []
        """The library in use, and any that was opened but given up for another meanwhile."""
        self._surveyor = Surveyor(self, self.reader, self._is_only_filling)
        self._surveyor.surveyed.connect(self._set_overview)
        self.jobs.ended.connect(self.refresh)
        self.pass_jobs.ended.connect(self.refresh)
        self.edits.written.connect(self.refresh)
        for lane in (self.jobs, self.pass_jobs, self.reader, self.edits):
            lane.failed.connect(self.report)

    @property
    def index(self) -> str:
        """The index that compares pictures, which the Method menu and the report card act on."""
        return SUBJECT if self.search.by == SUBJECT and self.model_of(SUBJECT) else LOOK

    @property
    def may_turn_to_subjects(self) -> bool:
        """Whether that index may take over unasked: not if a method that the user chose for the
        look index would be lost by it."""
        look, subject = self.model_of(LOOK), self.model_of(SUBJECT)
        return bool(subject and (look is None or look.method in (DEFAULT_METHOD, subject.method)))

    @property
    def model(self) -> ModelInfo | None:
        return self.model_of(self.index)

    def model_of(self, index: str) -> ModelInfo | None:
        return self.overview.model(index) if self.overview else None

    def asked_model(self, index: str) -> ModelInfo | None:
        """The active model as it was asked for, without any bits that were joined to it."""
        if not (self.overview and (model := self.overview.model(index))):
            return None
        return replace(model, bits=self.overview.status.indexes[index].requested_bits or model.bits)

    @property
    def noun(self) -> str:
        """What the library's files are counted as."""
        return "item" if self.overview and self.overview.status.videos else "image"

    @property
    def subjects(self) -> IndexInfo | None:
        """The subject index, while it is on."""
        return self.overview.status.indexes.get(SUBJECT) if self.overview else None

    @property
    def awaits_subjects(self) -> bool:
        """Whether a picture is to be searched by subject, and that index cannot answer yet."""
        is_wanted = self.has_distances and self.search.by == SUBJECT
        return is_wanted and self.model_of(SUBJECT) is None

    @property
    def is_finding_copies(self) -> bool:
        return self.search.wants_copies and self.search.query is not None

    @property
    def is_ranking(self) -> bool:
        return bool(self.search.query or self.search.words) and not self.is_finding_copies

    @property
    def has_distances(self) -> bool:
        return self.is_ranking and not self.search.words and self.search.by != FACE

    @property
    def condition_in_effect(self) -> Condition:
        condition = self.search.condition
        return condition if self.has_distances else condition.with_values(max_distance=None)

    def open_library(self, path: Path, done: Callable[[str], None]) -> None:
        """Switch to another library, once it is opened and migrated in the background. ``done``
        gets why it could not be, or "" if it was. On failure the present library stays."""

        def load() -> AppLibrary:
            try:
                self._opened.append(library := AppLibrary(path))
            except LibraryDamaged:
                self.found_damaged.emit(path)
                raise
            return library

        def finish(outcome: AppLibrary | str) -> None:
            if isinstance(outcome, AppLibrary):
                self._switch_to(outcome)
            done(outcome if isinstance(outcome, str) else "")

        self.reader.ask("library", partial(or_reason, load), finish)

    def leave_library(self) -> None:
        """It is closed before the next job starts."""
        self._switch_to(None)

    def _switch_to(self, library: AppLibrary | None) -> None:
        self.library_leaving.emit()
        unused = [each for each in self._opened if each is not library]
        self.library, self._opened = library, [library] if library else []
        self._surveyor.follow(library)
        self.overview, self.held = None, None
        self.search = replace(
            self.search, query=None, marks=(), words="", by=LOOK, condition=ANYTHING
        )
        self.jobs.cancel_all()
        self.pass_jobs.cancel_all()
        reads = self.reader.drop_all()
        self.library_changed.emit()
        self.query_changed.emit()
        self.search_changed.emit()
        self.jobs.tidy_up(self.edits.barrier())
        self.jobs.tidy_up(self.pass_jobs.barrier())
        self.jobs.tidy_up(partial(wait, reads))
        for each in unused:
            self.jobs.tidy_up(each.close)
        self.refresh()

    def change(self, held: int | None = None, **changes: Any) -> None:
        """Give the search other values, and say so."""
        former, self.search, self.held = self.search, replace(self.search, **changes), held
        if (self.search.query, self.search.words) != (former.query, former.words):
            self.query_changed.emit()
        self.search_changed.emit()

    def set_query(self, query: Query | None, marks: Marks = (), **others: Any) -> None:
        self.change(query=query, marks=marks, **others)

    def set_words(self, words: str) -> None:
        """Marks stay with a picture. Without one, they were about the former words."""
        search = self.search
        if words != search.words:
            # “This, at night” means the thing, which then looks different.
            is_first = search.query and not search.words and search.by != FACE
            means_subject = is_first and self.may_turn_to_subjects
            self.change(
                words=words,
                marks=search.marks if search.query else (),
                by=SUBJECT if means_subject else search.by,
                wants_copies=search.wants_copies and not words,
            )

    def set_mode(self, by: str, wants_copies: bool = False) -> None:
        """Copies are found by their pixels alone, so choosing them takes the words away."""
        if (by, wants_copies) != (self.search.by, self.search.wants_copies):
            words = "" if wants_copies else self.search.words
            self.change(by=by, wants_copies=wants_copies, words=words)

    def set_condition(self, condition: Condition) -> None:
        """A colour brings its own order with it, and takes it away again."""
        former, order, colour = self.search.condition, self.search.order, condition.value("colour")
        if bool(colour) != bool(former.value("colour")) and order in ("date", "colour"):
            order = "colour" if colour else "date"
        if condition != former:
            self.change(self.held, condition=condition, order=order)

    def restore(self, search: Search) -> None:
        for topic in ("query", "part"):  # A late answer to either would replace this search.
            self.reader.drop(topic)
        self.change(**vars(search))

    def set_results(self, results: Results) -> None:
        self.results = results
        self.results_changed.emit()

    def report(self, error: BaseException) -> None:
        self.warned.emit(explain(error))
        if isinstance(error, LibraryDamaged) and self.library and error.path == self.library.path:
            self.found_damaged.emit(error.path)

    def announce(self, report: IndexReport, otherwise: str = "") -> None:
        """Say what a run of indexing did. ``otherwise`` is for one that changed nothing."""
        news = changes(report, self.noun)
        if report.vanished:
            self.warned.emit(f"{vanishing(report.vanished)} {news}".strip())
        elif news or otherwise:
            self.informed.emit(news or otherwise)
        self.scanned.emit()

    def refresh(self) -> None:
        self._surveyor.refresh()

    def close(self) -> None:
        self.library_leaving.emit()
        self._surveyor.follow(None)
        self.edits.shutdown()
        self.pass_jobs.cancel_all()  # So that they wind down beside the main lane.
        self.jobs.shutdown()
        self.pass_jobs.shutdown()
        self.reader.shutdown()
        self.library = None
        while self._opened:
            self._opened.pop().close()

    def _is_only_filling(self) -> bool:
        return bool(self.pass_jobs.pending) and self.jobs.is_idle()

    def _set_overview(self, overview: Overview) -> None:
        model, has_tiles = overview.model(LOOK), Event()
        if self.library and model and model != self.model_of(LOOK):
            loads = (self.library.searcher.load_codes, self.library.searcher.load_model)
            self.warm_up = [self.reader.prepare(load, has_tiles) for load in loads]
        if self.library and overview.model(SUBJECT) and not self.model_of(SUBJECT):
            self.warm_up.append(self.reader.prepare(self.library.searcher.load_words, has_tiles))
        self.overview = overview
        self.overview_changed.emit()
        self.reader.when_answered("results", has_tiles.set)  # The pictures come first.
