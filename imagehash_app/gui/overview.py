"""The library as a whole, and reading it again whenever anyone changes it."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from imagehash_app.errors import AppError
from imagehash_app.gui.background.jobs import ReadLane
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.opinions.opinions import Tally
from imagehash_app.records import CollectionInfo, FolderInfo, ModelInfo, Status

_POLL_MILLISECONDS = 1000
_IMAGES_PER_SECOND_OF_REST = 50_000


@dataclass(frozen=True)
class Overview:
    """The library as a whole, at one moment."""

    status: Status
    folders: list[FolderInfo]
    labels: dict[str, int]
    is_read_only: bool
    collections: list[CollectionInfo]
    videos_waiting: int
    """Those that were met, and not indexed, while videos are off."""
    date_labels: set[str]
    tally: Tally

    def model(self, index: str) -> ModelInfo | None:
        info = self.status.indexes.get(index)
        if info and info.method and info.bits and info.descriptor:
            return ModelInfo(info.method, info.bits, info.descriptor)
        return None


class Surveyor(QObject):
    """``is_filling`` says whether subjects and videos are the only work in hand."""

    surveyed = Signal(object)

    def __init__(self, parent: QObject, reader: ReadLane, is_filling: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._reader, self._is_filling = reader, is_filling
        self._library: AppLibrary | None = None
        self._revision: int | None = None
        self._rested_at = 0.0
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._ask_for_revision)

    def follow(self, library: AppLibrary | None) -> None:
        self._library, self._rested_at = library, 0.0
        if library:
            self._poll.start()
        else:
            self._poll.stop()

    def refresh(self) -> None:
        if self._library:
            self._reader.ask("overview", partial(self._survey, self._library), self._announce)

    def _ask_for_revision(self) -> None:
        if self._library and not self._reader.is_busy() and not self._is_resting():
            work = partial(_revision_of, self._library)
            self._reader.ask("revision", work, self._refresh_if_stale)

    def _is_resting(self) -> bool:
        """Filling changes the library every few seconds, and a large one is slow to read again."""
        return self._is_filling() and time.monotonic() < self._rested_at

    def _refresh_if_stale(self, revision: int | None) -> None:
        # Asking again while a read runs would supersede it, and a slow one would never show.
        if revision != self._revision and not self._reader.is_busy():
            self.refresh()

    def _survey(self, library: AppLibrary) -> Overview:
        self._revision = _revision_of(library)  # First, so that a later change is noticed.
        status, folders = library.status(), library.folders.tree()
        labels, collections = library.labels.counts(), library.collections.summaries()
        waiting, tally = library.images.videos_waiting(), library.opinions.tally()
        return Overview(
            status,
            folders,
            {name: count - tally.hidden_labels[name] for name, count in labels.items()},
            is_read_only(library),
            collections,
            waiting,
            library.date_labels(labels),
            tally,
        )

    def _announce(self, overview: Overview) -> None:
        self._rested_at = time.monotonic() + overview.status.images / _IMAGES_PER_SECOND_OF_REST
        self.surveyed.emit(overview)


def is_read_only(library: AppLibrary) -> bool:
    return not all(os.access(path, os.W_OK) for path in (library.path, library.path.parent))


def _revision_of(library: AppLibrary) -> int | None:
    """None if it cannot be read. The survey then says why: once, and not at every poll."""
    try:
        return library.revision()
    except AppError:
        return None
