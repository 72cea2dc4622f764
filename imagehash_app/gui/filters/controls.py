"""The filter bar's controls. Each has a ``value``, which is None when it lets everything pass."""

from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QListView

from imagehash_app.library.search.fields import Field

_TYPING_PAUSE_MILLISECONDS = 350


class EntryBox(QLineEdit):
    chosen = Signal()

    def __init__(self, field: Field) -> None:
        super().__init__()
        self._parse = field.kind.parse
        self.setAccessibleName(field.title)
        self.setToolTip(f"{field.help}. {field.kind.advice}".strip())
        self.setPlaceholderText(field.hint)
        self.setMinimumWidth(56)
        if field.kind.advice:  # Its values are short.
            self.setFixedWidth(
                self.fontMetrics().horizontalAdvance(field.kind.metavar.replace("N", "00000")) + 18
            )
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.chosen)
        self.textEdited.connect(lambda: self._pause.start())
        self.editingFinished.connect(self._finish)

    def value(self) -> Any:
        text = self.text().strip()
        return self._parse(text) if text else None

    def show_value(self, value: object) -> None:
        self._pause.stop()
        self.setText("" if value is None else str(value))

    def _finish(self) -> None:
        if self._pause.isActive():
            self._pause.stop()
            self.chosen.emit()


class ChoiceBox(QComboBox):
    chosen = Signal()

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.setAccessibleName(field.title)
        self.setToolTip(field.help)
        self.setView(QListView())  # The style sheet does not reach the rows of the usual one.
        self.view().setAccessibleName(field.title)
        self.setMaxVisibleItems(16)
        self.addItem(field.hint)
        for value, title in (field.kind.choices or {}).items():
            self.addItem(title, value)
        self.activated.connect(self.chosen)

    def value(self) -> Any:
        return self.currentData()

    def show_value(self, value: object) -> None:
        self.setCurrentIndex(0 if value is None else self.findData(value))
