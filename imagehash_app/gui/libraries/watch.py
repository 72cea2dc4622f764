"""Watching the library's folders, and rescanning in the background those that change."""

import time
from functools import partial

from PySide6.QtCore import QObject, QTimer

from imagehash_app.errors import LibraryBusy
from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.overview import is_read_only
from imagehash_app.gui.state import AppState
from imagehash_app.gui.wording import changes
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.folders.watcher import Rescan, Schedule, Watcher
from imagehash_app.library.sample.sample import sample_library
from imagehash_app.progress import Cancelled, ProgressCallback
from imagehash_app.records import IndexReport

_TICK_MILLISECONDS = 200
_SECONDS_AFTER_A_FAULT = 30.0


class FolderWatch(QObject):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self._watcher: Watcher | None = None
        self._paused = False
        self._last_fault = ""
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        state.library_changed.connect(self._switch_library)
        state.overview_changed.connect(self._aim)
        state.jobs.interrupted.connect(self._pause)
        state.jobs.started.connect(self._resume)

    def stop(self) -> None:
        self._timer.stop()
        if self._watcher:
            self._watcher.close()
            self._watcher = None

    def _switch_library(self) -> None:
        self.stop()
        self._paused, self._last_fault = False, ""
        if self._state.library and self._state.library.path != sample_library():
            self._watcher = Watcher()
            self._timer.start()

    def _aim(self) -> None:
        if self._watcher and (overview := self._state.overview):
            self._watcher.aim(overview.status, (folder.path for folder in overview.folders))

    def _pause(self, job: Job) -> None:
        """Stop rescanning once the user cancels indexing, since a rescan would resume it."""
        self._paused |= job.indexes

    def _resume(self, job: Job) -> None:
        self._paused &= not job.indexes

    def _tick(self) -> None:
        state, watcher = self._state, self._watcher
        if watcher is None or state.library is None:
            return
        watcher.poll()
        if self._paused or not state.jobs.is_idle() or not (rescan := watcher.schedule.take()):
            return
        work = partial(_follow, state.library, rescan)
        done = partial(self._finish, watcher.schedule, rescan)
        failed = partial(self._try_later, watcher.schedule, rescan)
        state.jobs.start_quietly(Job("Indexing", work, done, indexes=True), failed)

    def _finish(
        self, schedule: Schedule, rescan: Rescan, result: tuple[IndexReport, float]
    ) -> None:
        report, seconds = result
        self._last_fault = ""
        schedule.finished(rescan, seconds, bool(report.added or report.changed or report.removed))
        self._state.announce(report)
        if changes(report) or report.vanished:
            self._state.refresh()

    def _try_later(self, schedule: Schedule, rescan: Rescan, error: BaseException) -> None:
        if isinstance(error, Cancelled):
            schedule.postpone(rescan, 0)
        elif isinstance(error, LibraryBusy):
            schedule.postpone(rescan)
        else:
            schedule.postpone(rescan, _SECONDS_AFTER_A_FAULT)
            if str(error) != self._last_fault:
                self._last_fault = str(error)
                self._state.report(error)


def _follow(
    library: AppLibrary, rescan: Rescan, progress: ProgressCallback
) -> tuple[IndexReport, float]:
    if is_read_only(library):
        raise LibraryBusy("The library is read-only.")  # So it is tried again, with no message.
    began = time.monotonic()
    return library.roots.follow(rescan.paths, progress), time.monotonic() - began
