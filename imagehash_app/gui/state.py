"""What the window knows. Controllers change it, and follow it through its signals."""

import os
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from imagehash_app.errors import AppError
from imagehash_app.gui.background.edits import Edits
from imagehash_app.gui.background.jobs import JobQueue, Reader, explain, or_reason
from imagehash_app.gui.marks import Marks, Query
from imagehash_app.library.library import Library
from imagehash_app.records import Filters, FolderInfo, ModelInfo, Ranking, Status

_POLL_MILLISECONDS = 1000


@dataclass(frozen=True)
class Overview:
    """The library as a whole, at one moment."""

    status: Status
    folders: list[FolderInfo]
    labels: dict[str, int]
    is_read_only: bool

    @property
    def model(self) -> ModelInfo | None:
        method, bits, descriptor = self.status.method, self.status.bits, self.status.descriptor
        return ModelInfo(method, bits, descriptor) if method and bits and descriptor else None


@dataclass(frozen=True, eq=False)
class Results:
    """What the grid shows. There is no ranking when it browses or shows copies."""

    ids: np.ndarray
    ranking: Ranking | None = None
    changes: dict[int, str] = field(default_factory=dict)
    """How the query differs from each copy, by image id."""


@dataclass(frozen=True)
class Request:
    """All that decides what the grid shows."""

    query: Query | None
    marks: Marks
    wants_copies: bool
    filters: Filters


class AppState(QObject):
    library_changed = Signal()
    overview_changed = Signal()
    request_changed = Signal()
    """The query, its marks, the mode or the filters changed."""
    query_changed = Signal()
    """There is another query, or none. It comes just before ``request_changed``."""
    results_changed = Signal()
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
        self.wants_copies = False
        self.held: int | None = None
        """The image just marked. It keeps its place in the grid, so a slip is easily undone."""
        self.filters = Filters()
        self.results = Results(np.empty(0, np.int64))
        self.jobs = JobQueue(self)
        self.reader = Reader(self)
        self.edits = Edits(self)
        self.warm_up: list[Future] = []
        """What the first search under the present model would wait for."""
        self._opened: list[Library] = []
        """The library in use, and any that was opened but given up for another meanwhile."""
        self._revision: int | None = None
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._ask_for_revision)
        self.jobs.ended.connect(self.refresh)
        self.edits.written.connect(self.refresh)
        for lane in (self.jobs, self.reader, self.edits):
            lane.failed.connect(self.report)

    @property
    def model(self) -> ModelInfo | None:
        return self.overview.model if self.overview else None

    @property
    def is_finding_copies(self) -> bool:
        return self.wants_copies and self.query is not None

    @property
    def is_ranking(self) -> bool:
        return self.query is not None and not self.wants_copies

    @property
    def filters_in_effect(self) -> Filters:
        """Only a ranking has distances to cut off."""
        return self.filters if self.is_ranking else replace(self.filters, max_distance=None)

    @property
    def request(self) -> Request:
        return Request(self.query, self.marks, self.wants_copies, self.filters)

    def open_library(self, path: Path, done: Callable[[str], None]) -> None:
        """Switch to another library, once it is opened and migrated in the background. ``done``
        gets why it could not be, or "" if it was. On failure the present library stays."""

        def load() -> Library:
            self._opened.append(library := Library(path))
            return library

        def finish(outcome: Library | str) -> None:
            if isinstance(outcome, Library):
                self._switch_to(outcome)
            done(outcome if isinstance(outcome, str) else "")

        self.reader.ask("library", partial(or_reason, load), finish)

    def _switch_to(self, library: Library) -> None:
        unused = [each for each in self._opened if each is not library]
        self.library, self._opened = library, [library]
        self.overview, self.query, self.filters = None, None, Filters()
        self.marks, self.held = (), None
        self.jobs.cancel_all()
        reads = self.reader.drop_all()
        self.library_changed.emit()
        self.query_changed.emit()
        self.request_changed.emit()
        self.jobs.tidy_up(self.edits.barrier())
        self.jobs.tidy_up(partial(wait, reads))
        for each in unused:
            self.jobs.tidy_up(each.close)
        self.refresh()
        self._poll.start()

    def set_query(self, query: Query | None, marks: Marks = ()) -> None:
        former, self.query = self.query, query
        if query is not former:
            self.query_changed.emit()
        self.set_marks(marks)

    def set_marks(self, marks: Marks, held: int | None = None) -> None:
        self.marks, self.held = marks, held
        self.request_changed.emit()

    def set_wants_copies(self, wants_copies: bool) -> None:
        if wants_copies != self.wants_copies:
            self.wants_copies, self.held = wants_copies, None
            self.request_changed.emit()

    def set_filters(self, filters: Filters) -> None:
        if filters != self.filters:
            self.filters = filters
            self.request_changed.emit()

    def restore(self, request: Request) -> None:
        self.wants_copies, self.filters = request.wants_copies, request.filters
        self.set_query(request.query, request.marks)

    def set_results(self, results: Results) -> None:
        self.results = results
        self.results_changed.emit()

    def report(self, error: BaseException) -> None:
        self.warned.emit(explain(error))

    def refresh(self) -> None:
        if self.library:
            self.reader.ask("overview", partial(self._survey, self.library), self._set_overview)

    def close(self) -> None:
        self._poll.stop()
        self.edits.shutdown()
        self.jobs.shutdown()
        self.reader.shutdown()
        self.library = None
        while self._opened:
            self._opened.pop().close()

    def _ask_for_revision(self) -> None:
        if self.library and not self.reader.is_busy():
            self.reader.ask("revision", partial(_revision_of, self.library), self._refresh_if_stale)

    def _refresh_if_stale(self, revision: int | None) -> None:
        # Asking again while a read runs would supersede it, and a slow one would never show.
        if revision != self._revision and not self.reader.is_busy():
            self.refresh()

    def _survey(self, library: Library) -> Overview:
        self._revision = _revision_of(library)  # First, so that a later change is noticed.
        status, folders = library.status(), library.folders.tree()
        return Overview(status, folders, library.labels.counts(), is_read_only(library))

    def _set_overview(self, overview: Overview) -> None:
        if self.library and overview.model and overview.model != self.model:
            loads = (self.library.similar.load_codes, self.library.similar.load_model)
            self.warm_up = [self.reader.prepare(load) for load in loads]
        self.overview = overview
        self.overview_changed.emit()


def is_read_only(library: Library) -> bool:
    return not all(os.access(path, os.W_OK) for path in (library.path, library.path.parent))


def _revision_of(library: Library) -> int | None:
    """None if it cannot be read. The survey then says why: once, and not at every poll."""
    try:
        return library.revision()
    except AppError:
        return None
