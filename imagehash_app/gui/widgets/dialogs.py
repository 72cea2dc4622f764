"""Short questions to the user."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QAbstractItemView, QDialog, QFileDialog, QMessageBox, QWidget

from imagehash_app.gui.wording import as_text, breakable
from imagehash_app.library.export.file_copies import numbered_names

# Qt's own dialog would otherwise let a stray key delete or rename a file.
READ_ONLY = QFileDialog.Option.ReadOnly
_MOST_OF_THE_WINDOW = 0.94
_LONGEST_WORD = 32


def fit_over_window(dialog: QDialog, wanted: QSize) -> None:
    """The window may fill a small screen, so a dialog is no larger."""
    if parent := dialog.parentWidget():
        wanted = wanted.boundedTo(parent.window().size() * _MOST_OF_THE_WINDOW)
    dialog.resize(wanted)


def ask_for_folder(window: QWidget, title: str, start: Path) -> Path | None:
    options = QFileDialog.Option.ShowDirsOnly | READ_ONLY
    chosen = QFileDialog.getExistingDirectory(window, title, as_text(str(start)), options)
    return Path(chosen) if chosen else None


def ask_for_destination(window: QWidget, title: str, start: Path) -> Path | None:
    """A folder, which may be made in the dialog. ``READ_ONLY`` would forbid that, so the means
    of deleting and renaming are taken out of Qt's own dialog one by one."""
    dialog = QFileDialog(window, title, as_text(str(start)))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    for shortcut in dialog.findChildren(QShortcut):
        shortcut.setEnabled(False)
    for view in dialog.findChildren(QAbstractItemView):
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        view.setDragDropMode(QAbstractItemView.DragDropMode.NoDragDrop)
    chosen = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return Path(chosen[0]) if chosen else None


def ask_for_new_file(
    window: QWidget, title: str, start: Path, kinds: Mapping[str, str]
) -> Path | None:
    """``kinds`` names each suffix. A name that is typed without one gets the chosen kind's."""
    suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    chosen, kind = QFileDialog.getSaveFileName(
        window, title, as_text(str(start)), ";;".join(suffixes), "", READ_ONLY
    )
    if not chosen or Path(chosen).suffix.lower() in kinds:
        return Path(chosen) if chosen else None
    path = Path(chosen + suffixes.get(kind, next(iter(kinds))))
    # The dialog has not asked about replacing a file of this name.
    paths = map(path.with_name, numbered_names(path))
    return next(each for each in paths if not os.path.lexists(each))


def message_box(window: QWidget, title: str, heading: str, details: str) -> QMessageBox:
    box = QMessageBox(window.window())  # A panel would pass its own style on to the buttons.
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(breakable(as_text(heading), _LONGEST_WORD))
    box.setInformativeText(breakable(as_text(details), _LONGEST_WORD))
    box.setContentsMargins(0, 10, 12, 6)
    return box


def confirm(
    window: QWidget, question: str, details: str, verb: str, go_ahead: Callable[[], None]
) -> QMessageBox:
    box = message_box(window, verb, question, details)
    agree = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    agree.clicked.connect(lambda: go_ahead())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()
    return box
