"""The progress of the passes, in the status bar."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from imagehash_app.gui.shell.status_bar import Pace
from imagehash_app.gui.widgets.basics import ElidedText, button, progress_bar, row
from imagehash_app.library.passes.table import PASSES
from imagehash_app.progress import Progress
from imagehash_app.records import PassStatus

_BAR_STEPS = 1000


class ProgressRow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.position, self._pace = Progress(""), Pace()
        self.text = ElidedText(kind="muted")
        self.button = button("Pause")
        self.button.setFlat(True)
        self._bar = progress_bar("Progress of background work", 64, 4)
        row(self.text, self._bar, self.button, on=self)
        self.hide()

    def show_download(self) -> None:
        now = self.position
        share = f"{100 * now.done // now.total}%" if now.total else ""
        self.show_state([now.stage, share, self._pace.time_left(now)], now, "Cancel")

    def show_running(self, passes: Mapping[str, PassStatus]) -> None:
        """It counts the library's images, where the runner counts only the items of its run."""
        for name, status in passes.items():
            if PASSES[name].stage == self.position.stage:
                self._show_count(name, status, self._pace.time_left(self.position), "Pause")

    def show_resting(self, passes: Mapping[str, PassStatus], halt: str) -> None:
        """``halt`` says why nothing runs, if the user can mend that."""
        self.position, self._pace = Progress(""), Pace()
        waiting = [name for name, status in passes.items() if status.waiting]
        if (waiting and halt) or halt == "stopped":
            name = (waiting or [*passes])[0]
            self._show_count(name, passes[name], halt, "Resume")
        else:
            self.hide()

    def show_state(self, phrases: list[str], now: Progress, verb: str) -> None:
        """``verb`` is what the button does. With none, there is no button."""
        self.text.setText(" · ".join(filter(None, phrases)))
        self._bar.setRange(0, _BAR_STEPS if now.total else 0)
        self._bar.setValue(_BAR_STEPS * now.done // now.total if now.total else 0)
        self.button.setText(verb)
        self.button.setAccessibleName(f"{verb} background work")
        self.button.setVisible(bool(verb))
        self.show()

    def _show_count(self, name: str, status: PassStatus, remark: str, verb: str) -> None:
        now = Progress(PASSES[name].stage, status.done + status.failed, status.total)
        self.show_state([f"{now.stage}: {now.done:,} of {now.total:,}", remark], now, verb)
