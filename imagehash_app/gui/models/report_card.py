"""The report card: how well each method finds the library's own images."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from imagehash_app.gui.models.precision_plot import PrecisionPlot
from imagehash_app.gui.models.score_table import ScoreTable, plain_name
from imagehash_app.gui.widgets.basics import Text, button, column, progress_bar, row
from imagehash_app.gui.widgets.dialogs import fit_over_window
from imagehash_app.hashing import METHODS
from imagehash_app.library.models.report_card import (
    JUDGED_RESULTS,
    SLOW_METHODS,
    Report,
    Score,
)
from imagehash_app.progress import Progress

_SIZE = QSize(1060, 680)
_NOTE = (
    f"Right results is the share of the first {JUDGED_RESULTS} (precision at {JUDGED_RESULTS}). "
    "Learning time is an estimate for the whole library, and size is that of its codes."
)


class ReportCardDialog(QDialog):
    chosen = Signal(object)
    """The model to search with from now on."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.report: Report | None = None
        self.verdict, self.basis = Text(kind="hero", wrap=True), Text(kind="muted", wrap=True)
        self.table, self.plot = ScoreTable(), PrecisionPlot()
        self.slow_button = button("Try the Slow Methods Too")
        self.slow_button.setToolTip("\n".join(METHODS[name].title for name in SLOW_METHODS))
        self.teach_button = button("Teach with Labels…")
        self.teach_button.setToolTip("Name what is in your photos, and searches learn from that")
        self._kicker = Text(kind="section")
        self.close_button, self.use_button = button("Close"), button("Use", primary=True)
        self.stage = Text(kind="muted")
        self._bar = progress_bar("Progress of the comparison", 320)
        self._pages = QStackedWidget()
        self._lay_out()
        self.setWindowTitle("Compare Methods")
        self.setAccessibleName("Report card")
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.table.itemSelectionChanged.connect(self._follow_selection)
        self.close_button.clicked.connect(self.reject)
        self.use_button.clicked.connect(lambda: self.chosen.emit(self._selected().model))

    def show_waiting(self, by_subject: bool) -> None:
        if self.isHidden():
            fit_over_window(self, _SIZE)
        self._kicker.setText("REPORT CARD: SAME SUBJECT" if by_subject else "REPORT CARD")
        self.verdict.setText("Comparing methods…")
        self.basis.setText(
            "Each method learns from a sample of your library, then searches with images that it "
            "has not seen. Your index does not change."
        )
        self.show_progress(Progress("Waiting for the present job"))
        self._set_report(None)

    def show_progress(self, progress: Progress) -> None:
        self.stage.setText(progress.stage)
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)

    def show_report(self, report: Report, has_slow: bool) -> None:
        self._set_report(report)
        self.slow_button.setHidden(has_slow)
        self.verdict.setText(_verdict(report))
        self.basis.setText("\n".join([_gain(report) + report.basis, *report.failures.values()]))
        self.table.show_report(report)
        self.table.setFocus()

    def _lay_out(self) -> None:
        waiting, results = QWidget(), QWidget()
        self.stage.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column(None, row(None, self._bar, None), self.stage, None, on=waiting, spacing=12)
        figures = column(self.table, Text(_NOTE, "muted", wrap=True), stretch=self.table)
        plot = column(
            4,
            Text("Right results, further down the list", "muted"),
            self.plot,
            spacing=8,
            stretch=self.plot,
        )
        row(figures, plot, on=results, spacing=24, stretch=plot)
        self._pages.addWidget(waiting)
        self._pages.addWidget(results)
        column(
            column(self._kicker, self.verdict, self.basis, spacing=4),
            self._pages,
            row(self.slow_button, self.teach_button, None, self.close_button, self.use_button),
            on=self,
            margins=(28, 22, 28, 20),
            spacing=18,
            stretch=self._pages,
        )

    def _set_report(self, report: Report | None) -> None:
        self.report, is_ready = report, report is not None
        self._pages.setCurrentIndex(is_ready)
        self.slow_button.setVisible(is_ready)
        self.teach_button.setVisible(report is not None and not report.by_labels)
        self.use_button.setVisible(is_ready)
        self.use_button.setDefault(is_ready)
        self.close_button.setText("Close" if is_ready else "Cancel")
        self.close_button.setAccessibleName(self.close_button.text())

    def _scores(self) -> tuple[Score, ...]:
        return (*self.report.methods, self.report.exact) if self.report else ()

    def _selected(self) -> Score:
        return self._scores()[max(0, self.table.currentRow())]

    def _follow_selection(self) -> None:
        if self.report is None or not self.table.selectedItems():
            return
        score = self._selected()
        self.plot.show_scores(self._scores(), score)
        verb = "Keep" if score.model == self.report.active else "Use"
        self.use_button.setText(
            f"{verb} {plain_name(score)}" if score.model else "For Reference Only"
        )
        self.use_button.setAccessibleName(self.use_button.text())
        self.use_button.setEnabled(score.model is not None)


def _verdict(report: Report) -> str:
    if report.by_labels:
        return f"{plain_name(report.best)} does best on your library"
    return f"{plain_name(report.best)} comes closest to exact search"


def _gain(report: Report) -> str:
    best = report.best
    right = f"{best.precision:.0f}% of its first {JUDGED_RESULTS} results are right"
    if report.is_active_unjudged:
        name = METHODS[report.active.method].caption
        return f"{right}. {name}, which you use now, could not be judged and may be better.\n"
    present = next((score for score in report.methods if score.model == report.active), best)
    if present is best:
        return f"{right}.\n"
    name = plain_name(present)
    return f"{right}, against {present.precision:.0f}% for {name}, which you use now.\n"
