"""What the window knows. Controllers change it, and follow it through its signals."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from imagehash_app.errors import LibraryDamaged
from imagehash_app.gui.background.edits import Edits
from imagehash_app.gui.background.jobs import JobQueue, ReadLane, explain, or_reason
from imagehash_app.gui.marks import Marks, Query
from imagehash_app.gui.overview import Overview, Surveyor
from imagehash_app.gui.wording import changes, vanishing
from imagehash_app.library.library import Library
from imagehash_app.records import (
    LOOK,
    SUBJECT,
    Filters,
    IndexInfo,
    IndexReport,
    Listing,
    ModelInfo,
    Order,
    Ranking,
)


@dataclass(frozen=True, eq=False)
class Results:
    """What the grid shows. There is no ranking when it browses or shows copies."""

    ids: np.ndarray
    ranking: Ranking | None = None
    changes: dict[int, str] = field(default_factory=dict)
    """How the query differs from each copy, by image id."""
    listing: Listing | None = None
    """Only while it browses in the order that the user chose."""


@dataclass(frozen=True)
class Request:
    """All that decides what the grid shows."""

    query: Query | None
    marks: Marks
    wants_copies: bool
    filters: Filters
    words: str = ""
    by: str = LOOK
    by_date: bool = False
    order: Order = "date"


class AppState(QObject):
    library_leaving = Signal()
    """The library is about to be closed. An edit that is submitted now is still written."""
    library_changed = Signal()
    overview_changed = Signal()
    request_changed = Signal()
    """The query, the words, the marks, the mode, the order or the filters changed."""
    query_changed = Signal()
    """There is another query or there are other words. It comes just before ``request_changed``."""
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
        self.library: Library | None = None
        self.overview: Overview | None = None
        self.query: Query | None = None
        self.marks: Marks = ()
        self.words = ""
        self.wants_copies = False
        self.by = LOOK
        """The index that a picture is searched in, unless copies are wanted."""
        self.by_date = False
        """Whether the good matches of words are sorted by date."""
        self.order: Order = "date"
        """Of the images, while there is no query."""
        self.held: int | None = None
        """The image just marked. It keeps its place in the grid, so a slip is easily undone."""
        self.filters = Filters()
        self.results = Results(np.empty(0, np.int64))
        self.jobs = JobQueue(self)
        self.subject_jobs = JobQueue(self)
        """Getting the subject model and filling its index, which may take days."""
        self.video_jobs = JobQueue(self)
        """Reading the frames of videos, which may take hours."""
        self.reader = ReadLane(self)
        self.edits = Edits(self)
        self.warm_up: list[Future] = []
        """What the first search under the present model would wait for."""
        self._opened: list[Library] = []
        """The library in use, and any that was opened but given up for another meanwhile."""
        self._surveyor = Surveyor(self, self.reader, self._is_only_filling)
        self._surveyor.surveyed.connect(self._set_overview)
        self.jobs.ended.connect(self.refresh)
        self.subject_jobs.ended.connect(self.refresh)
        self.edits.written.connect(self.refresh)
        for lane in (self.jobs, self.subject_jobs, self.video_jobs, self.reader, self.edits):
            lane.failed.connect(self.report)

    @property
    def index(self) -> str:
        """The index in use, which the Method menu and the report card act on."""
        wants_subjects = self.by == SUBJECT or (bool(self.words) and self.query is None)
        return SUBJECT if wants_subjects and self.model_of(SUBJECT) else LOOK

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
        is_wanted = self.has_distances and self.by == SUBJECT
        return is_wanted and self.model_of(SUBJECT) is None

    @property
    def is_finding_copies(self) -> bool:
        return self.wants_copies and self.query is not None

    @property
    def is_ranking(self) -> bool:
        return bool(self.query or self.words) and not self.is_finding_copies

    @property
    def has_distances(self) -> bool:
        return self.is_ranking and not self.words

    @property
    def filters_in_effect(self) -> Filters:
        return self.filters if self.has_distances else replace(self.filters, max_distance=None)

    @property
    def request(self) -> Request:
        return Request(
            self.query,
            self.marks,
            self.wants_copies,
            self.filters,
            self.words,
            self.by,
            self.by_date,
            self.order,
        )

    def open_library(self, path: Path, done: Callable[[str], None]) -> None:
        """Switch to another library, once it is opened and migrated in the background. ``done``
        gets why it could not be, or "" if it was. On failure the present library stays."""

        def load() -> Library:
            try:
                self._opened.append(library := Library(path))
            except LibraryDamaged:
                self.found_damaged.emit(path)
                raise
            return library

        def finish(outcome: Library | str) -> None:
            if isinstance(outcome, Library):
                self._switch_to(outcome)
            done(outcome if isinstance(outcome, str) else "")

        self.reader.ask("library", partial(or_reason, load), finish)

    def leave_library(self) -> None:
        """It is closed before the next job starts."""
        self._switch_to(None)

    def _switch_to(self, library: Library | None) -> None:
        self.library_leaving.emit()
        unused = [each for each in self._opened if each is not library]
        self.library, self._opened = library, [library] if library else []
        self._surveyor.follow(library)
        self.overview, self.query, self.filters = None, None, Filters()
        self.marks, self.held, self.words, self.by = (), None, "", LOOK
        self.jobs.cancel_all()
        self.subject_jobs.cancel_all()
        self.video_jobs.cancel_all()
        reads = self.reader.drop_all()
        self.library_changed.emit()
        self.query_changed.emit()
        self.request_changed.emit()
        self.jobs.tidy_up(self.edits.barrier())
        self.jobs.tidy_up(self.subject_jobs.barrier())
        self.jobs.tidy_up(self.video_jobs.barrier())
        self.jobs.tidy_up(partial(wait, reads))
        for each in unused:
            self.jobs.tidy_up(each.close)
        self.refresh()

    def set_query(self, query: Query | None, marks: Marks = (), words: str | None = None) -> None:
        """The words stay, unless others are given."""
        former = (self.query, self.words)
        self.query, self.words = query, self.words if words is None else words
        if (self.query, self.words) != former:
            self.query_changed.emit()
        self.set_marks(marks)

    def set_words(self, words: str) -> None:
        """Marks stay with a picture. Without one, they were about the former words."""
        if words != self.words:
            self.wants_copies &= not words
            if self.query and not self.words and self.model_of(SUBJECT):
                self.by = SUBJECT  # “This, at night” means the thing, which then looks different.
            self.set_query(self.query, self.marks if self.query else (), words)

    def set_marks(self, marks: Marks, held: int | None = None) -> None:
        self.marks, self.held = marks, held
        self.request_changed.emit()

    def set_mode(self, by: str, wants_copies: bool = False) -> None:
        """Copies are found by their pixels alone, so choosing them takes the words away."""
        if (by, wants_copies) != (self.by, self.wants_copies):
            self.by, self.wants_copies = by, wants_copies
            self.set_query(self.query, self.marks, "" if wants_copies else None)

    def set_by_date(self, by_date: bool) -> None:
        if by_date != self.by_date:
            self.by_date, self.held = by_date, None
            self.request_changed.emit()

    def set_order(self, order: Order) -> None:
        if order != self.order:
            self.order = order
            self.request_changed.emit()

    def set_filters(self, filters: Filters) -> None:
        if filters != self.filters:
            is_switched = bool(filters.colour) != bool(self.filters.colour)
            if is_switched and self.order in ("date", "colour"):
                self.order = "colour" if filters.colour else "date"
            self.filters = filters
            self.request_changed.emit()

    def restore(self, request: Request) -> None:
        for topic in ("query", "part"):  # A late answer to either would replace this search.
            self.reader.drop(topic)
        self.wants_copies, self.filters = request.wants_copies, request.filters
        self.by, self.by_date, self.order = request.by, request.by_date, request.order
        self.set_query(request.query, request.marks, request.words)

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
        self.subject_jobs.cancel_all()  # So that they wind down beside the main lane.
        self.video_jobs.cancel_all()
        self.jobs.shutdown()
        self.subject_jobs.shutdown()
        self.video_jobs.shutdown()
        self.reader.shutdown()
        self.library = None
        while self._opened:
            self._opened.pop().close()

    def _is_only_filling(self) -> bool:
        return bool(self.subject_jobs.pending or self.video_jobs.pending) and self.jobs.is_idle()

    def _set_overview(self, overview: Overview) -> None:
        model = overview.model(LOOK)
        if self.library and model and model != self.model_of(LOOK):
            loads = (self.library.similar.load_codes, self.library.similar.load_model)
            self.warm_up = [self.reader.prepare(load) for load in loads]
        self.overview = overview
        self.overview_changed.emit()
