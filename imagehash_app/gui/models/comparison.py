"""Compare Methods: runs the report card as a job, and applies the user's choice."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.models.controller import learner_for
from imagehash_app.gui.models.report_card import ReportCardDialog
from imagehash_app.gui.state import AppState
from imagehash_app.library.models.report_card import QUICK_METHODS, SLOW_METHODS, Report
from imagehash_app.progress import Progress
from imagehash_app.records import LOOK, SUBJECT, ModelInfo


class ReportCardController(QObject):
    labels_needed = Signal(object, str)
    """The model that the user wants to teach, and its index."""

    def __init__(
        self, state: AppState, menu: QMenu, parent: QWidget, train: Callable[[ModelInfo, str], None]
    ) -> None:
        super().__init__(state)
        self._state, self._train = state, train
        self._job: Job | None = None
        self._index = LOOK
        self.dialog = dialog = ReportCardDialog(parent)
        add_command(menu, "&Compare Methods…", self.compare).setEnabled(False)
        dialog.slow_button.clicked.connect(lambda: self.compare(with_slow=True))
        dialog.teach_button.clicked.connect(self._teach)
        dialog.chosen.connect(self._use)
        dialog.finished.connect(self._cancel)
        self._state.library_changed.connect(dialog.reject)
        self._state.jobs.progressed.connect(self._show_progress)
        self._state.jobs.changed.connect(self._close_if_abandoned)

    def compare(self, with_slow: bool = False) -> None:
        library = self._state.library
        if library and self._job is None:
            self._index = self._index if with_slow else self._state.index
            methods = QUICK_METHODS + (SLOW_METHODS if with_slow else ())
            work = partial(library.report_card.compare, methods, by=self._index)
            self._job = job = Job(
                "Comparing methods", work, lambda r: self._show(job, r, with_slow)
            )
            self.dialog.show_waiting(self._index == SUBJECT)
            self._state.jobs.start(job)
        self.dialog.show()
        self.dialog.raise_()

    def _show(self, job: Job, report: Report, with_slow: bool) -> None:
        if job is self._job:
            self._job = None
            self.dialog.show_report(report, with_slow)

    def _show_progress(self, progress: Progress) -> None:
        if self._state.jobs.pending[:1] == [self._job]:
            self.dialog.show_progress(progress)

    def _close_if_abandoned(self) -> None:
        """Close if the job failed or was cancelled elsewhere. The window has said why."""
        if self._job and self._job not in self._state.jobs.pending:
            self._job = None
            self.dialog.reject()

    def _cancel(self) -> None:
        job, self._job = self._job, None
        if job:
            self._state.jobs.cancel(job)

    def _use(self, model: ModelInfo) -> None:
        self.dialog.accept()
        self._train(model, self._index)

    def _teach(self) -> None:
        if model := self._state.asked_model(self._index):
            self.dialog.accept()
            self.labels_needed.emit(learner_for(model), self._index)
