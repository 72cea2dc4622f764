"""Asks what a label file leaves open, such as which of its columns holds the labels."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QLineEdit, QWidget

from imagehash_app.gui.widgets.basics import (
    ElidedText,
    Part,
    Text,
    button,
    column,
    dialog_buttons,
    row,
)
from imagehash_app.gui.widgets.dialogs import ask_for_folder
from imagehash_app.gui.wording import as_text, file_name
from imagehash_app.library.labels import AmbiguousLabelFile

Answers = dict[str, Any]
"""Keyword arguments of ``Labels.import_csv``."""

_WIDTH = 520
_TITLES = {
    "path_column": "Column that names the images",
    "label_column": "Column that holds the labels",
    "separator": "Between several labels in a cell",
    "relative_to": "Folder that holds the images",
    "suffix": "Suffix that the names lack",
}
_SEPARATORS = {
    "Nothing: a cell is one label": None,
    "Spaces": " ",
    "Commas": ",",
    "Semicolons": ";",
    "Bars": "|",
}


class ImportQuestion(QDialog):
    def __init__(
        self, window: QWidget, file: Path, doubt: AmbiguousLabelFile, earlier: Answers
    ) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Import Labels")
        self.setFixedWidth(_WIDTH)
        self._file, self._doubt, self._earlier = file, doubt, earlier
        self._given: Answers = {}
        self.fields: dict[str, Any] = {}
        cancel, self.import_button = dialog_buttons(self, "Import")
        asked = {*doubt.options, *["separator"] * ("label_column" in doubt.options)}
        parts: list[Part] = [ElidedText(file_name(file), "title"), Text(doubt.cause, wrap=True)]
        for option in filter(asked.__contains__, _TITLES):
            parts += [8, Text(_TITLES[option], "strong"), self._build(option)]
            self.fields[option].setAccessibleName(_TITLES[option])
        buttons = row(Text("No label has been changed.", "muted"), None, cancel, self.import_button)
        layout = column(*parts, 16, buttons, on=self, margins=(20, 18, 20, 16), spacing=8)
        self.setFixedHeight(layout.totalHeightForWidth(_WIDTH))
        self.fields[next(iter(self.fields))].setFocus()
        self._enable()

    def answers(self) -> Answers:
        return self._earlier | self._given

    def _build(self, option: str) -> Part:
        if option == "relative_to":
            self._shown_folder = ElidedText("None chosen", "muted")
            self.fields[option] = choose = button("Choose…")
            choose.clicked.connect(self._choose_folder)
            return row(self._shown_folder, choose, stretch=self._shown_folder)
        if option == "suffix":
            self.fields[option] = entry = QLineEdit(placeholderText=".jpg")
            entry.textChanged.connect(lambda text: self._answer(option, text.strip()))
            return entry
        self.fields[option] = choice = QComboBox(placeholderText="Choose a column")
        for title, value in (_SEPARATORS if option == "separator" else self._columns()).items():
            choice.addItem(title, value)
        choice.setCurrentIndex(0 if option == "separator" else -1)
        choice.currentIndexChanged.connect(lambda: self._answer(option, choice.currentData()))
        return choice

    def _columns(self) -> dict[str, Any]:
        """By number, since headings may be missing or alike."""
        numbered = enumerate(self._doubt.columns[:1000], start=1)
        return {
            f"{number}: {as_text(heading.strip()[:50])}": number for number, heading in numbered
        }

    def _choose_folder(self) -> None:
        if folder := ask_for_folder(self, _TITLES["relative_to"], self._file.parent):
            self._shown_folder.setText(str(folder))
            self._answer("relative_to", folder)

    def _answer(self, option: str, value: object) -> None:
        self._given[option] = value or None
        self._enable()

    def _enable(self) -> None:
        options = self._doubt.options
        enough = any if "separator" in options else all  # A separator is the other way out.
        self.import_button.setEnabled(enough(self._given.get(option) for option in options))
