"""Getting the pretrained model that a descriptor needs: by download, or from a folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from imagehash_app.descriptors.neural.pretrained import Pretrained
from imagehash_app.errors import AppError
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.dialogs import ask_for_folder
from imagehash_app.library.models.download import download
from imagehash_app.progress import ProgressCallback

Preparation = Callable[[ProgressCallback], None]


def when_available(
    window: QWidget,
    state: AppState,
    model: Pretrained | None,
    go_ahead: Callable[[Preparation], None],
) -> None:
    """Call ``go_ahead``, unless the user declines, with what its job must do first."""
    try:
        if model is None or model.find():
            go_ahead(lambda progress: None)
        else:
            _offer(window, model, go_ahead)
    except AppError as error:
        state.report(error)


def _offer(window: QWidget, model: Pretrained, go_ahead: Callable[[Preparation], None]) -> None:
    def choose_folder() -> None:
        if folder := ask_for_folder(window, f"Folder with {model.title}", Path.home()):
            go_ahead(lambda progress: model.use_folder(folder))

    box = QMessageBox(window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Download Model")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"Download {model.title}?")
    box.setInformativeText(
        f"{model.offer} After that it works offline. Your photos never leave this computer."
    )
    agree = box.addButton("Download", QMessageBox.ButtonRole.AcceptRole)
    agree.clicked.connect(lambda: go_ahead(partial(download, model)))
    browse = box.addButton("Use a Folder…", QMessageBox.ButtonRole.ActionRole)
    browse.clicked.connect(lambda: choose_folder())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()
