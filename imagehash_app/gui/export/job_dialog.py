"""Progress that holds the window, for a job that turns out to take a while."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from imagehash_app.gui.background.jobs import JobQueue
from imagehash_app.gui.widgets.basics import Text, button, column, row
from imagehash_app.progress import Progress

_MILLISECONDS_UNSEEN = 400


class JobDialog(QDialog):
    def __init__(self, window: QWidget, jobs: JobQueue) -> None:
        super().__init__(window)
        self._jobs = jobs
        self._stage, self._bar, stop = Text(), QProgressBar(), button("Stop")
        self._bar.setAccessibleName("Progress")
        self._bar.setTextVisible(False)
        self._bar.setFixedSize(360, 6)
        parts = (self._stage, self._bar, row(None, stop))
        column(*parts, on=self, margins=(20, 18, 20, 16), spacing=14)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._delay = QTimer(self, singleShot=True, interval=_MILLISECONDS_UNSEEN)
        self._delay.timeout.connect(self.show)
        stop.clicked.connect(self.reject)
        self.rejected.connect(jobs.cancel_all)
        jobs.changed.connect(self._follow)
        jobs.progressed.connect(self._show_progress)

    def _follow(self) -> None:
        if live := [job for job in self._jobs.pending if not job.cancelled.is_set()]:
            self.setWindowTitle(live[0].title)
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _show_progress(self, progress: Progress) -> None:
        count = f": {progress.done:,} of {progress.total:,}" if progress.total else "…"
        self._stage.setText(progress.stage + count)
        self._bar.setRange(0, progress.total or 0)
        self._bar.setValue(progress.done)
