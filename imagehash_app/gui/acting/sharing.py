"""Image > Share: asks how, and where to, and makes the smaller copies."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QStandardPaths, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QListView, QWidget

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.desktop import standard_folder
from imagehash_app.gui.export.controller import ExportController
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import Text, column, dialog_buttons, row
from imagehash_app.gui.widgets.dialogs import ask_for_destination
from imagehash_app.gui.wording import counted
from imagehash_app.library.export.sharing import ShareOptions

_SIZES = {1024: "Small, for messages", 2048: "Medium, for screens", 4096: "Large, for prints"}
_NOTE = (
    "Makes smaller JPEG copies. They keep their file names and dates, "
    "and lose people’s names, captions and places."
)
_WIDTH = 420


class ShareDialog(QDialog):
    """The position is asked for each time, since it is the next receiver who would learn it."""

    def __init__(self, window: QWidget, what: str, last: ShareOptions) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Share")
        self.setFixedWidth(_WIDTH)
        self.sizes = QComboBox(self)  # Its rows are measured in the style of its parent.
        self.sizes.setView(QListView())  # The style sheet does not reach the usual one's rows.
        for part in (self.sizes, self.sizes.view()):
            part.setAccessibleName("Size")
        for side, name in _SIZES.items():
            self.sizes.addItem(f"{name} ({side:,} pixels)", side)
        self.sizes.setCurrentIndex(self.sizes.findData(last.longest_side))
        self.as_zip = QCheckBox("Pack into one &ZIP file")
        self.as_zip.setChecked(last.as_zip)
        self.keep_position = QCheckBox("Keep the GPS &position")
        for box in (self.as_zip, self.keep_position):
            box.setAccessibleName(box.text().replace("&", ""))
        cancel, self.agree = dialog_buttons(self, "Choose Folder…")
        parts = (Text(f"Share {what}", "title"), Text(_NOTE, "muted", wrap=True), 4, self.sizes, 2)
        choices = (self.as_zip, self.keep_position, 8, row(None, cancel, self.agree))
        column(*parts, *choices, on=self, margins=(20, 18, 20, 16), spacing=8)

    def options(self) -> ShareOptions:
        side = self.sizes.currentData()
        return ShareOptions(side, self.keep_position.isChecked(), self.as_zip.isChecked())


class ShareCommand(QObject):
    def __init__(self, state: AppState, window: QWidget, exports: ExportController) -> None:
        super().__init__(state)
        self._state, self._window, self._exports = state, window, exports
        self._options = ShareOptions()
        self._folder = standard_folder(QStandardPaths.StandardLocation.DownloadLocation)

    def ask(self, ids: Sequence[int]) -> None:
        """One copy for each tile, so none of a RAW file that stands behind its JPEG."""
        dialog = ShareDialog(self._window, counted(len(ids), self._state.noun), self._options)
        dialog.accepted.connect(lambda: self._share(ids, dialog.options()))
        dialog.open()

    def _share(self, ids: Sequence[int], options: ShareOptions) -> None:
        self._options = options
        folder = ask_for_destination(self._window, "Share to a Folder", self._folder)
        if folder and (library := self._state.library):
            self._folder = folder
            work = partial(library.sharing.share, ids, folder, options)
            announce = self._exports.announce_copies
            self._exports.jobs.start(Job("Sharing", work, lambda made: announce(*made)))
