"""What the user is told: jobs and news in the status bar, and problems in a banner."""

import time
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import (
    ElidedText,
    Text,
    button,
    icon_button,
    progress_bar,
    row,
)
from imagehash_app.gui.widgets.yielding_row import YieldingRow
from imagehash_app.gui.wording import breakable, counted, folder_name, plain_tooltip, time_left
from imagehash_app.progress import Progress

_MESSAGE_MILLISECONDS = 8000
_SECONDS_BEFORE_ESTIMATING = 1.5
_BAR_STEPS = 1000
_OFFLINE_LISTED = 15
_LONGEST_WORD = 72


class Pace:
    """Tells the time left in a stage, at the pace since it began."""

    def __init__(self) -> None:
        self._first, self._began = Progress(""), 0.0

    def time_left(self, progress: Progress) -> str:
        first, now = self._first, time.monotonic()
        if progress.stage != first.stage or progress.done <= first.done:
            self._first, self._began = progress, now
            return ""
        if now - self._began < _SECONDS_BEFORE_ESTIMATING or progress.total <= progress.done:
            return ""
        pace = (now - self._began) / (progress.done - first.done)
        return time_left(pace * (progress.total - progress.done))


class StatusBar(YieldingRow):
    """News and the running job come first. What is always there makes way for them."""

    def __init__(self) -> None:
        super().__init__()
        self.stage = Text()
        self.detail = Text(kind="muted")
        self.message = ElidedText()
        self.summary = Text(kind="muted")
        self.offline = Text(kind="muted")
        self.skipped_button = button("Skipped files")
        self.skipped_button.setFlat(True)
        self.skipped_button.setToolTip("See which files were skipped, and why")
        self.others_button = button("Other files")
        self.others_button.setFlat(True)
        self.others_button.setToolTip("See which kinds of file no search finds")
        self.cancel_button = button("Cancel")
        self._waiting = Text(kind="muted")
        self._bar = progress_bar("Progress", 120)
        self._job, self._slot = QWidget(), QWidget()
        self._pace = Pace()
        self._fade = QTimer(self, singleShot=True, interval=_MESSAGE_MILLISECONDS)
        self._fade.timeout.connect(lambda: self.show_message(""))
        # Cancel comes before the text that changes, so that it stays still under the pointer.
        row(self._bar, self.cancel_button, on=self._job, spacing=12)
        self.background = row(on=self._slot)
        """For work that goes on beside the jobs."""
        job = (self.stage, self.detail, self._waiting)
        counts = (self.skipped_button, self.others_button, self.offline, self.summary)
        parts = (self._job, *job, self.message, None, self._slot, *counts)
        row(*parts, on=self, margins=(14, 0, 16, 0), spacing=14)
        self.setFixedHeight(self.fontMetrics().height() + 18)
        by_worth = (self.offline, self.skipped_button, self.summary, self.others_button)
        self.offer(self.stage, self.detail, self._slot, self._waiting, *by_worth)
        self.show_jobs([], stopping=False)
        self.show_message("")
        self.show_summary("", 0, ())

    def show_jobs(self, titles: list[str], stopping: bool) -> None:
        if titles and self._job.isHidden():
            self.show_message("")
            self.show_progress(Progress(titles[0]))
        self._job.setVisible(bool(titles))
        self._waiting.setText(f"Next: {titles[1]}" if len(titles) > 1 else "")
        self.offer(self.stage, self.detail, is_wanted=bool(titles))
        self.offer(self._waiting, is_wanted=len(titles) > 1)
        self.cancel_button.setEnabled(not stopping)
        self.cancel_button.setText("Stopping…" if stopping else "Cancel")

    def show_progress(self, progress: Progress) -> None:
        done, total = progress.done, progress.total
        self.stage.setText(progress.stage)
        self._bar.setRange(0, _BAR_STEPS if total else 0)
        self._bar.setValue(_BAR_STEPS * done // total if total else 0)
        count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
        self.detail.setText("  ·  ".join(filter(None, [count, self._pace.time_left(progress)])))
        self.fit()  # A hidden part does not tell that it has become shorter.

    def show_message(self, message: str) -> None:
        self.message.setText(message)
        self.message.setVisible(bool(message))
        if message:
            self._fade.start()

    def show_summary(
        self, size: str, skipped: int, offline: Sequence[Path], others: int = 0
    ) -> None:
        self.summary.setText(size)
        self.skipped_button.setText(f"{counted(skipped, 'file')} skipped")
        self.offer(self.skipped_button, is_wanted=bool(skipped))
        self.others_button.setText(f"{counted(others, 'other file')} not read")
        self.offer(self.others_button, is_wanted=bool(others))
        self.offline.setText(f"{counted(len(offline), 'folder')} offline")
        names = "\n".join(map(folder_name, offline[:_OFFLINE_LISTED]))
        self.offline.setToolTip(plain_tooltip(names))
        self.offer(self.offline, is_wanted=bool(offline))


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.message = Text(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        dismiss = icon_button("Dismiss", "close")
        dismiss.clicked.connect(self.hide)
        row(self.message, dismiss, on=self, margins=(14, 6, 8, 6), stretch=self.message)
        self.setAccessibleName("Problem")
        self.hide()

    def show_message(self, message: str) -> None:
        self.message.setText(breakable(message, _LONGEST_WORD))
        self.show()


class StatusController(QObject):
    def __init__(self, state: AppState, menus: Menus, status: StatusBar, notice: Notice) -> None:
        super().__init__(state)
        self._state, self._status = state, status
        menus.edit.addSeparator()
        self._cancel = add_command(
            menus.edit, "Cancel Indexing or Learnin&g", state.jobs.cancel_running, "Ctrl+."
        )
        status.cancel_button.clicked.connect(self._cancel.trigger)
        state.jobs.changed.connect(self._show_jobs)
        state.jobs.progressed.connect(status.show_progress)
        state.jobs.stopped.connect(self._confirm_cancelling)
        state.overview_changed.connect(self._show_summary)
        state.informed.connect(status.show_message)
        state.warned.connect(notice.show_message)
        # A problem is no longer news once the user has moved on.
        state.search_changed.connect(notice.hide)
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
            size = counted(status.images, self._state.noun) if status.folders else ""
            others = sum(status.passed_over.values())
            self._status.show_summary(size, len(status.skipped), status.offline, others)
