"""Short questions to the user."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from imagehash_app.gui.wording import as_text


def ask_for_folder(window: QWidget, title: str, start: Path) -> Path | None:
    # Qt's own dialog would otherwise let a stray key delete or rename a folder.
    options = QFileDialog.Option.ShowDirsOnly | QFileDialog.Option.ReadOnly
    chosen = QFileDialog.getExistingDirectory(window, title, as_text(str(start)), options)
    return Path(chosen) if chosen else None


def confirm(
    window: QWidget, question: str, details: str, verb: str, go_ahead: Callable[[], None]
) -> None:
    box = QMessageBox(window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(f"{verb} Folder")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    box.setInformativeText(details)
    agree = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    agree.clicked.connect(lambda: go_ahead())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()
