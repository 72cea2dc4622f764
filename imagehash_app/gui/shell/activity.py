"""Telling the user what is going on, and letting them stop it."""

from PySide6.QtCore import QObject

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.shell.notice import Notice
from imagehash_app.gui.shell.status_bar import StatusBar
from imagehash_app.gui.state import AppState
from imagehash_app.gui.wording import counted


class Activity(QObject):
    def __init__(self, state: AppState, menus: Menus, status: StatusBar, notice: Notice) -> None:
        super().__init__(state)
        self._state, self._status = state, status
        menus.edit.addSeparator()
        self._cancel = add_command(
            menus.edit, "Cancel Indexing or &Training", state.jobs.cancel_running, "Ctrl+."
        )
        status.cancel_button.clicked.connect(self._cancel.trigger)
        state.jobs.changed.connect(self._show_jobs)
        state.jobs.progressed.connect(status.show_progress)
        state.jobs.stopped.connect(self._confirm_cancelling)
        state.overview_changed.connect(self._show_summary)
        state.informed.connect(status.show_message)
        state.warned.connect(notice.show_message)
        # A problem is no longer news once the user has moved on.
        state.request_changed.connect(notice.hide)
        self._show_jobs()

    def _show_jobs(self) -> None:
        pending = self._state.jobs.pending
        stopping = bool(pending) and pending[0].cancelled.is_set()
        self._cancel.setEnabled(bool(pending) and not stopping)
        self._status.show_jobs([job.title for job in pending], stopping)

    def _confirm_cancelling(self, job: Job) -> None:
        if not self._state.jobs.pending:
            how_to_resume = " File > Rescan Folders continues it." if job.indexes else ""
            self._status.show_message(f"{job.title} was cancelled.{how_to_resume}")

    def _show_summary(self) -> None:
        if overview := self._state.overview:
            status = overview.status
            size = counted(status.images, "image") if status.folders else ""
            self._status.show_summary(size, len(status.skipped), status.offline)
